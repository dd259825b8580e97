package guest

import (
	"context"
	"crypto/subtle"

	"google.golang.org/grpc/status"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
)

// fence keeps out callers that mean another computer, or have lost the session's lease.
//
// Every call after enrolment carries three values. The secret shows that it comes
// from sandboxd. The incarnation, drawn at enrolment, shows that it means this run
// of the guest, and not one from before a restart. The epoch is the lease's, and
// rises with each new holder. The fence remembers the highest epoch that it has
// seen, refuses lower ones, and ends the streams that were opened under them.
//
// The guest's mu guards it.
type fence struct {
	secret      []byte
	incarnation string
	epoch       int64
	// epochCtx ends when the epoch rises.
	epochCtx context.Context
	endEpoch context.CancelFunc
}

// beginEpoch must also be called once at enrolment, before the first admit.
func (f *fence) beginEpoch(epoch int64) {
	f.epoch = epoch
	f.epochCtx, f.endEpoch = context.WithCancel(context.Background())
}

func (f *fence) hasSecret(secret []byte) bool {
	return f.secret != nil && subtle.ConstantTimeCompare(secret, f.secret) == 1
}

// isThis reports whether a call means this computer, whatever its epoch.
func (f *fence) isThis(call *guestv1.Fence) bool {
	return f.hasSecret(call.GetSecret()) && call.GetIncarnation() == f.incarnation
}

// admit checks a call, and takes up its epoch if that is higher.
func (f *fence) admit(call *guestv1.Fence) error {
	switch {
	case !f.isThis(call):
		return errOtherComputer()
	case call.GetEpoch() < f.epoch:
		return errLeaseLost()
	case call.GetEpoch() > f.epoch:
		f.endEpoch()
		f.beginEpoch(call.GetEpoch())
	}
	return nil
}

// duringEpoch returns a context for an admitted call, which also ends when the epoch rises.
func (f *fence) duringEpoch(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(f.epochCtx, func() { cancel(errLeaseLost()) })
	return ctx, func() {
		// If the epoch has risen, the AfterFunc may not have run yet, and its cause must still come first.
		if !stop() {
			cancel(errLeaseLost())
		}
		cancel(nil)
	}
}

// explainEnd returns err, unless the call failed after ctx had ended. Then it says
// why ctx ended: the lease was lost, or the caller has gone.
func explainEnd(ctx context.Context, err error) error {
	if err == nil || ctx.Err() == nil {
		return err
	}
	if cause, ok := failure.From(context.Cause(ctx)); ok {
		return cause
	}
	return status.FromContextError(ctx.Err()).Err()
}

func errOtherComputer() error {
	return failure.New(failure.ComputerLost, "the computer was restarted or replaced; send the message again, and the session goes on from its last completed run")
}

func errLeaseLost() error {
	return failure.New(failure.LeaseLost, "a later holder of the session's lease has taken over this computer")
}
