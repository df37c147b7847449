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

// errorInfo is nil unless the error came from Croupier itself.
func errorInfo(err error) *errdetails.ErrorInfo {
	for _, detail := range status.Convert(err).Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok && info.Domain == "croupier" {
			return info
		}
	}
	return nil
}

// reason says why the server refused a call. It is UNSPECIFIED for any other error.
func reason(err error) pb.ErrorReason {
	return pb.ErrorReason(pb.ErrorReason_value["ERROR_REASON_"+errorInfo(err).GetReason()])
}

// unavailable says whether another try may work. A stream that a proxy has reset, as many do when
// it is idle, ends as INTERNAL or CANCELLED, but without the ErrorInfo that Croupier always sends.
func unavailable(ctx context.Context, err error) bool {
	switch status.Code(err) {
	case codes.Unavailable:
		return true
	case codes.Internal, codes.Canceled:
		return errorInfo(err) == nil && ctx.Err() == nil
	}
	return false
}

// retry sends a call again while the server is unavailable, for about three seconds. The first try
// may have been carried out, so this is safe only because every change has a request id.
func retry(ctx context.Context, method string, request, reply any,
	conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption,
) error {
	for delay := 100 * time.Millisecond; ; delay *= 2 {
		err := invoke(ctx, method, request, reply, conn, options...)
		if !unavailable(ctx, err) || delay > 2*time.Second {
			return err
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return err
		}
	}
}
