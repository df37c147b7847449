// Package croupier is the Go client for Croupier, a dealer as a service.
//
// A [Client] has a method for each RPC, which takes and returns the contract's messages. It fills
// in request ids, retries what is safe to retry, and reports each failure as an [*Error].
// [Client.WatchTable], [Client.WatchGame] and [Client.Feed] resume by themselves.
package croupier

import (
	"fmt"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/keepalive"
)

const (
	// A call has time to notice a silent connection, by the keepalive below, and to try another.
	defaultTimeout = 15 * time.Second
	// A new install compiles its kernels during the first analysis.
	analysisTimeout = 5 * time.Minute
	// A RunCommands of the largest games has the largest reply, which is far past gRPC's 4 MiB.
	maxReplyBytes = 32 << 20
)

// Client calls a Croupier server. It is safe for concurrent use, so a program needs only one.
//
// A unary call is retried until its context's deadline. With none, it has 15 seconds, or five
// minutes for an analysis.
type Client struct {
	BlackjackServiceClient
	CardServiceClient
	DeckServiceClient
	FeedServiceClient
	GameServiceClient
	HandServiceClient
	PracticeServiceClient
	ProofServiceClient
	RequirementServiceClient
	StrategyServiceClient
	TokenServiceClient

	conn *connection
}

// NewClient returns a client for an address such as "127.0.0.1:50051". It connects at the first
// call. It uses TLS with the system's authorities, unless the address is on this machine.
func NewClient(address string, options ...Option) (*Client, error) {
	settings := defaultSettings(address)
	for _, option := range options {
		if err := option(&settings); err != nil {
			return nil, fmt.Errorf("croupier: %w", err)
		}
	}
	channel, err := grpc.NewClient(address, append([]grpc.DialOption{
		grpc.WithTransportCredentials(settings.transport),
		grpc.WithDisableServiceConfig(),
		grpc.WithDefaultServiceConfig(`{"loadBalancingConfig": [{"round_robin": {}}]}`),
		// gRPC's own pauses between attempts to connect grow to two minutes.
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: 100 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: time.Second},
			MinConnectTimeout: 3 * time.Second,
		}),
		// gRPC for Go allows no shorter time between pings.
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 10 * time.Second, Timeout: 3 * time.Second, PermitWithoutStream: true}),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxReplyBytes)),
	}, settings.dialOptions...)...)
	if err != nil {
		return nil, fmt.Errorf("croupier: %w", err)
	}
	conn := &connection{channel, settings}
	return &Client{
		NewBlackjackServiceClient(conn),
		NewCardServiceClient(conn),
		NewDeckServiceClient(conn),
		NewFeedServiceClient(conn),
		NewGameServiceClient(conn),
		NewHandServiceClient(conn),
		NewPracticeServiceClient(conn),
		NewProofServiceClient(conn),
		NewRequirementServiceClient(conn),
		NewStrategyServiceClient(conn),
		NewTokenServiceClient(conn),
		conn,
	}, nil
}

// Close ends the client's connections, and any calls and watches that are under way.
func (c *Client) Close() error { return c.conn.channel.Close() }
