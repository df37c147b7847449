package croupier

import (
	"context"
	"io"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

// connection stands between the generated stubs and gRPC, so that every RPC gets the key, a request
// id, retries and an [*Error].
type connection struct {
	channel *grpc.ClientConn
	settings
}

func (c *connection) Invoke(ctx context.Context, method string, message, reply any, options ...grpc.CallOption) error {
	if _, ok := ctx.Deadline(); !ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.timeoutOf(method))
		defer cancel()
	}
	ctx = c.withKey(ctx)
	request := withRequestIDs(message.(proto.Message))
	failure := retry(ctx, func() *Error {
		if err := c.channel.Invoke(ctx, method, request, reply, options...); err != nil {
			return c.explain(ctx, request, err)
		}
		return nil
	})
	if failure == nil {
		return nil
	}
	if change, ok := request.(change); ok {
		failure.RequestID = change.GetRequestId()
	}
	return failure
}

func (c *connection) NewStream(ctx context.Context, kind *grpc.StreamDesc, method string, options ...grpc.CallOption) (grpc.ClientStream, error) {
	ctx = c.withKey(ctx)
	open := func() (grpc.ClientStream, error) { return c.channel.NewStream(ctx, kind, method, options...) }
	opened, err := open()
	if err != nil {
		return nil, c.explain(ctx, nil, err)
	}
	if kind.ClientStreams {
		open = nil
	}
	return &stream{ClientStream: opened, conn: c, ctx: ctx, reopen: open}, nil
}

func (c *connection) timeoutOf(method string) time.Duration {
	service, _, _ := strings.Cut(method[1:], "/")
	if service == StrategyService_ServiceDesc.ServiceName || service == PracticeService_ServiceDesc.ServiceName {
		return analysisTimeout
	}
	return c.timeout
}

func (c *connection) withKey(ctx context.Context) context.Context {
	if own, _ := metadata.FromOutgoingContext(ctx); c.key == "" || len(own["authorization"]) > 0 {
		return ctx
	}
	return metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+c.key)
}

// explain tells the caller's own doing from a broken connection, since gRPC gives both the same codes.
func (c *connection) explain(ctx context.Context, request proto.Message, err error) *Error {
	failure := fromStatus(err)
	if failure.reasonName != "" {
		return failure
	}
	if ctx.Err() != nil {
		return &Error{Code: status.FromContextError(ctx.Err()).Code(), Message: status.Convert(err).Message()}
	}
	if c.channel.GetState() == connectivity.Shutdown {
		return &Error{Code: codes.Canceled, Message: "the client is closed"}
	}
	if _, err := proto.Marshal(request); err != nil {
		return &Error{Code: codes.InvalidArgument, Reason: ErrorReason_ERROR_REASON_INVALID_REQUEST, Message: err.Error()}
	}
	return failure
}

// stream is a streaming call. One with a single request is sent again while the server is busy,
// until its first reply.
type stream struct {
	grpc.ClientStream
	conn    *connection
	ctx     context.Context
	reopen  func() (grpc.ClientStream, error) // It is nil if the call can't be sent again.
	request any
}

func (s *stream) SendMsg(request any) error {
	if s.reopen != nil {
		s.request = proto.Clone(request.(proto.Message))
	}
	return s.explain(request, s.ClientStream.SendMsg(request))
}

func (s *stream) RecvMsg(reply any) error {
	err := s.explain(nil, s.ClientStream.RecvMsg(reply))
	if s.reopen == nil {
		return err
	}
	defer func() { s.reopen = nil }()
	patience, cancel := context.WithTimeout(s.ctx, s.conn.timeout)
	defer cancel()
	var pauses pauses
	for {
		if failure, ok := err.(*Error); !ok || !failure.isBusy() || !pauses.wait(patience) {
			return err
		}
		err = s.explain(nil, s.sendAgain(reply))
	}
}

func (s *stream) sendAgain(reply any) error {
	opened, err := s.reopen()
	if err != nil {
		return err
	}
	s.ClientStream = opened
	// This also closes the sending side. After io.EOF, RecvMsg gives the cause.
	if err := opened.SendMsg(s.request); err != nil && err != io.EOF {
		return err
	}
	return opened.RecvMsg(reply)
}

func (s *stream) explain(request any, err error) error {
	if err == nil || err == io.EOF {
		return err
	}
	message, _ := request.(proto.Message)
	return s.conn.explain(s.ctx, message, err)
}
