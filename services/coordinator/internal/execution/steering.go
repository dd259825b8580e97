package execution

import (
	"context"
	"time"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/services/coordinator/internal/computers"
)

// steerer delivers a run's messages and its interrupt to the guest, which passes
// over what it has had. One goroutine may use it at a time.
type steerer struct {
	x        *execution
	computer *computers.Computer
	// due says that something may be waiting, though no hint will come for it.
	due bool
	// The guest has had the messages up to delivered, and may have had those up to offered.
	delivered, offered int32
	// unsupported is set once the guest has proved too old.
	unsupported bool
}

func (x *execution) newSteerer(computer *computers.Computer) *steerer {
	saved := x.claimed.Resumption.GetPosition().GetMessages()
	return &steerer{x: x, computer: computer, due: x.claimed.Steered, delivered: saved, offered: saved}
}

// deliverDuring delivers whatever is committed for a running turn, until ctx ends.
// An error only delays that: the turn's follower meets it too, if it lasts.
func (s *steerer) deliverDuring(ctx context.Context, f *follower) {
	defer panics.Log()
	// Hints can be lost, so it also looks as often as the lease is renewed.
	poll := time.NewTicker(config.Seconds(s.x.Config.GetQueue().GetLeaseSeconds()) / 3)
	defer poll.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.x.steered:
		case <-poll.C:
		}
		_ = s.deliver(ctx, f)
	}
}

func (s *steerer) deliver(ctx context.Context, f *follower) error {
	s.due = true
	for more := true; more && !s.unsupported; {
		var steering runs.Steering
		err := persist(ctx, func() (err error) {
			steering, err = s.x.Holder.GetSteering(ctx, s.x.lease, s.delivered)
			return err
		})
		if err != nil {
			return err
		}
		if f.turn.command != nil {
			// Only a workflow's second attempt can have messages here, which wait for its first agent.
			steering = runs.Steering{Interrupted: steering.Interrupted}
		}
		if err := s.send(ctx, f.key, steering); err != nil {
			return err
		}
		more = steering.More
	}
	s.due = false
	return nil
}

func (s *steerer) send(ctx context.Context, key *guestv1.TurnKey, steering runs.Steering) error {
	if len(steering.Messages) == 0 && !steering.Interrupted {
		return nil
	}
	request := &guestv1.SteerRequest{Fence: s.computer.Fence(), Key: key, FirstNumber: s.delivered + 1, Messages: steering.Messages, Interrupt: steering.Interrupted}
	last := s.delivered + int32(len(steering.Messages))
	s.offered = max(s.offered, last)
	err := s.computer.Call(ctx, func(guest guestv1.GuestServiceClient) error {
		if err := failpoint.Reach(ctx, failpoint.Steer, s.x.claimed.SessionID); err != nil {
			return err
		}
		_, err := guest.Steer(ctx, request)
		return err
	})
	if isUnknownCall(err) {
		// To fail the run would cost its work, and still deliver nothing.
		s.unsupported = true
		s.x.warn(ctx, "no message or interrupt can reach this run: "+errOldGuest.Message)
		return nil
	}
	if err == nil {
		s.delivered = last
	}
	return err
}

// mayHaveReopened reports whether a message may have reached the guest after it gave this result.
func (s *steerer) mayHaveReopened(result *guestv1.TurnResult) bool {
	return !s.unsupported && result.GetFailure() == nil && result.GetMessages() < s.offered
}
