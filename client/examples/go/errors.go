package main

import (
	"context"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "example/gen/croupier/v1"
)

// reason says why the server refused a call. It is UNSPECIFIED for any other error.
func reason(err error) pb.ErrorReason {
	for _, detail := range status.Convert(err).Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok && info.Domain == "croupier" {
			return pb.ErrorReason(pb.ErrorReason_value["ERROR_REASON_"+info.Reason])
		}
	}
	return pb.ErrorReason_ERROR_REASON_UNSPECIFIED
}

// retry sends a call again while the server is unavailable, for about three seconds. The first try
// may have been carried out, so this is safe only because every change has a request id.
func retry(ctx context.Context, method string, request, reply any,
	conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption,
) error {
	for delay := 100 * time.Millisecond; ; delay *= 2 {
		err := invoke(ctx, method, request, reply, conn, options...)
		if status.Code(err) != codes.Unavailable || delay > 2*time.Second {
			return err
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return err
		}
	}
}
