package croupier

import (
	"cmp"
	"context"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const reasonPrefix = "ERROR_REASON_"

// Error is a call that failed. Test for a reason with [errors.Is], and get the rest with [errors.As]:
//
//	if errors.Is(err, croupier.ErrorReason_ERROR_REASON_STALE_VERSION) { ... }
//
// A change that ends in Unavailable, DeadlineExceeded or Canceled may have been made. To be sure
// of it, send the same request with RequestID as its request id.
type Error struct {
	// Code is Unavailable for any broken connection, whichever code gRPC gave it.
	Code codes.Code
	// Reason is UNSPECIFIED if the error did not come from Croupier, or is newer than this module.
	Reason ErrorReason
	// Message names the cause and the way out.
	Message string
	// RequestID is the id that the request was sent with, if it takes one.
	RequestID string

	reasonName string
	status     *status.Status
}

func (e *Error) Error() string {
	return "croupier: " + cmp.Or(e.reasonName, e.Code.String()) + ": " + e.Message
}

// Is matches the error's reason, and the errors of a context that has ended.
func (e *Error) Is(target error) bool {
	return target == e.Reason ||
		target == context.Canceled && e.Code == codes.Canceled ||
		target == context.DeadlineExceeded && e.Code == codes.DeadlineExceeded
}

// GRPCStatus lets [status.Code] and [status.FromError] read the error, with its details.
func (e *Error) GRPCStatus() *status.Status {
	if e.status == nil {
		return status.New(e.Code, e.Message)
	}
	return e.status
}

// Error lets a reason be the target of [errors.Is].
func (x ErrorReason) Error() string { return x.String() }

// fromStatus reads an error that gRPC returned while the client and the call's context were live.
func fromStatus(err error) *Error {
	given := status.Convert(err)
	failure := &Error{Code: given.Code(), Message: given.Message(), status: given}
	for _, detail := range given.Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok && info.Domain == "croupier" {
			failure.reasonName = info.Reason
			failure.Reason = ErrorReason(ErrorReason_value[reasonPrefix+info.Reason])
			return failure
		}
	}
	switch failure.Code {
	case codes.Unavailable, codes.Canceled, codes.Internal, codes.Unknown:
		// Without Croupier's ErrorInfo, these come from gRPC or a proxy when a connection breaks.
		if strings.Contains(failure.Message, "does not look like a TLS handshake") {
			failure.Message += "; give the server a certificate, or the client WithPlaintext"
		}
		return &Error{Code: codes.Unavailable, Message: "cannot reach the server: " + failure.Message}
	}
	return failure
}

// isBusy says whether the server refused the call before doing any of it.
func (e *Error) isBusy() bool { return e.Reason == ErrorReason_ERROR_REASON_SERVER_BUSY }

// isOutage says whether a restart or another replica may answer. A cluster that is down needs an
// operator.
func (e *Error) isOutage() bool {
	return e.Code == codes.Unavailable && e.Reason != ErrorReason_ERROR_REASON_CLUSTER_UNAVAILABLE
}
