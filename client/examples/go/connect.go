package main

import (
	"context"
	"fmt"
	"os"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
)

// connect uses TLS if CROUPIER_CA_FILE is set, and sends any key in CROUPIER_API_KEY.
func connect(address string) (*grpc.ClientConn, error) {
	transport := insecure.NewCredentials()
	if file := os.Getenv("CROUPIER_CA_FILE"); file != "" {
		var err error
		if transport, err = credentials.NewClientTLSFromFile(file, ""); err != nil {
			return nil, fmt.Errorf("CROUPIER_CA_FILE: %w", err)
		}
	}
	options := []grpc.DialOption{
		grpc.WithTransportCredentials(transport),
		grpc.WithUnaryInterceptor(retry),
	}
	if key := os.Getenv("CROUPIER_API_KEY"); key != "" {
		options = append(options, grpc.WithPerRPCCredentials(apiKey(key)))
	}
	return grpc.NewClient(address, options...)
}

type apiKey string

func (key apiKey) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer " + string(key)}, nil
}

// RequireTransportSecurity is false so that a key also works with a plain server on loopback.
func (apiKey) RequireTransportSecurity() bool { return false }
