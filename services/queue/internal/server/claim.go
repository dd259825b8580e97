package server

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/turnstead/turnstead/internal/gen/queuev1"
	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/postgres"
)

const (
	maxPerClaim  = 32
	claimTimeout = 10 * time.Second
	// firstRecheck grows while a ticket is due and still cannot be claimed.
	firstRecheck = 10 * time.Millisecond
)

// Claim serves one coordinator. Once that has closed its side, the stream ends
// only after the claim in flight has been delivered, so it can hand all back.
func (s *server) Claim(stream queuev1.QueueService_ClaimServer) error {
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	var slots atomic.Int32
	slots.Store(first.GetSlots())
	offered, closed := make(chan struct{}, 1), make(chan struct{})
	go func() {
		defer close(closed)
		defer panics.Log()
		for {
			offer, err := stream.Recv()
			if err != nil {
				return
			}
			slots.Add(offer.GetSlots())
			background.Signal(offered)
		}
	}()

	ready, unsubscribe := s.hints.Subscribe(postgres.TicketReady)
	defer unsubscribe()
	recheck := firstRecheck
	for {
		for slots.Load() > 0 {
			wanted := min(slots.Load(), maxPerClaim)
			claimed, err := s.claimFor(stream, first.GetHolder(), wanted)
			if err != nil {
				return err
			}
			slots.Add(-claimed)
			if claimed < wanted {
				break
			}
		}
		wait := s.poll
		if slots.Load() > 0 && len(ready)+len(offered) == 0 {
			// No hint says that a delay has passed, or that a session is no longer locked.
			due, found, err := s.queue.NextReady(stream.Context())
			if err != nil {
				return err
			}
			if found {
				wait = min(wait, max(due, recheck))
			}
		}
		select {
		case <-ready:
			recheck = firstRecheck
		case <-offered:
			recheck = firstRecheck
		case <-time.After(wait):
			recheck = min(4*recheck, s.poll)
		case <-closed:
			return nil
		}
	}
}

func (s *server) claimFor(stream queuev1.QueueService_ClaimServer, holder string, n int32) (int32, error) {
	// A claim that is cut short may still commit, and then its leases would have to expire.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(stream.Context()), claimTimeout)
	defer cancel()
	if err := failpoint.Reach(ctx, failpoint.Claim, holder); err != nil {
		return 0, err
	}
	leases, err := s.queue.Claim(ctx, holder, n)
	if err != nil || len(leases) == 0 {
		return 0, err
	}
	response := &queuev1.ClaimResponse{}
	for _, lease := range leases {
		response.Leases = append(response.Leases, &queuev1.Lease{RunId: lease.Run.String(), SessionUid: lease.Session.String(), Epoch: lease.Epoch})
	}
	if err := stream.Send(response); err != nil {
		for _, lease := range leases {
			if err := s.queue.Unclaim(ctx, lease); err != nil {
				s.log.Warn("an undelivered lease will have to expire", "run", lease.Run, "error", err)
			}
		}
		return 0, err
	}
	return int32(len(leases)), nil
}
