package croupier

import (
	"context"
	"math/rand/v2"
	"time"
)

const firstPause, longestPause = 50 * time.Millisecond, time.Second

// pauses spaces out the tries of one call. Its zero value is ready for the first pause.
type pauses struct{ last time.Duration }

// wait sleeps until the next try is due or the context ends. It returns false at once if the
// deadline leaves no time for that try, so that the caller gets the cause and not a timeout.
func (p *pauses) wait(ctx context.Context) bool {
	p.last = min(max(2*p.last, firstPause), longestPause)
	// Jitter keeps callers who were refused together from retrying together.
	pause := p.last/2 + rand.N(p.last/2)
	if deadline, ok := ctx.Deadline(); ok && 2*pause >= time.Until(deadline) {
		return false
	}
	select {
	case <-time.After(pause):
	case <-ctx.Done():
	}
	return true
}

// retry makes a unary call until it succeeds, is refused for good, or runs out of time.
func retry(ctx context.Context, try func() *Error) *Error {
	var pauses pauses
	var outage *Error
	for {
		failure := try()
		switch {
		case failure == nil || !failure.isBusy() && !failure.isOutage():
			return failure
		case failure.isOutage():
			outage = failure
		case outage != nil:
			// "Busy" promises that nothing changed, but an earlier try may have made the change.
			failure = outage
		}
		if !pauses.wait(ctx) {
			return failure
		}
	}
}
