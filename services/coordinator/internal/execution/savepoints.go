package execution

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/services/coordinator/internal/computers"
	"github.com/turnstead/turnstead/services/coordinator/internal/progress"
)

// savepointSilence is how long a savepoint may make no progress. The workload is suspended meanwhile.
const savepointSilence = 30 * time.Second

// savepointPatience is how long a savepoint that will have no successor soon waits for a service to come back.
const savepointPatience = 10 * time.Second

var errSavepointSilent = errors.New("it made no progress for " + savepointSilence.String())

// base is the checkpoint that the store holds of a computer, so that a capture need send only the rest.
type base struct {
	// savepoint is nil if it is the recovery point, or there is none. Before the first turn it may name a cached setup.
	savepoint *uuid.UUID
	root      []byte
}

// saver takes an execution's savepoints. One goroutine may use it at a time.
type saver struct {
	x        *execution
	computer *computers.Computer
	agent    *configv1.AgentSpec
	base     base
	// interval is 0 if no savepoint is taken.
	interval time.Duration
	// warned is set while savepoints keep failing, so that the run is told once.
	warned bool
	// warnedOfPartial is set once the run has been told that a savepoint lacks ignored files.
	warnedOfPartial bool
}

// taken is a savepoint that checkpointd has verified and stored, and that is not the run's yet.
type taken struct {
	id   uuid.UUID
	root []byte
	cut  *guestv1.Cut
}

func (x *execution) newSaver(p plan, computer *computers.Computer) *saver {
	s := &saver{x: x, computer: computer, agent: p.agent, base: base{root: x.claimed.Root}, interval: config.Seconds(p.agent.GetSavepointSeconds())}
	if !runs.SameID(x.claimed.Checkpoint, x.claimed.RecoveryPoint) {
		s.base.savepoint = x.claimed.Checkpoint
	}
	return s
}

// saveDuring takes savepoints of a running turn until ctx ends. The guest chooses
// each moment, which is when the harness next waits for its model.
func (s *saver) saveDuring(ctx context.Context, f *follower) {
	defer panics.Log()
	request := &guestv1.SavepointRequest{Key: f.key, AtNextStep: true}
	for s.interval > 0 && background.Sleep(ctx, s.interval) {
		t, err := s.take(ctx, request)
		if t != nil {
			err = s.keep(ctx, t, f.turn.position, t.cut.GetSeq())
		}
		if t != nil && err == nil {
			request.AfterStep = t.cut.GetStep()
		}
		s.report(ctx, err)
	}
}

// saveNow takes a savepoint of a turn that is no longer followed, since it is paused or its run is about to fail.
func (s *saver) saveNow(ctx context.Context, f *follower) {
	if t := s.takeNow(ctx, f); t != nil {
		s.report(ctx, s.keep(ctx, t, f.turn.position, min(t.cut.GetSeq(), f.events.stored)))
	}
}

// takeNow returns nil if there is nothing to save, or the savepoint has failed.
func (s *saver) takeNow(ctx context.Context, f *follower) (t *taken) {
	if s.interval == 0 {
		return nil
	}
	err := s.x.Holder.Retry(ctx, savepointPatience, func() (err error) {
		hadBase := len(s.base.root) > 0
		t, err = s.take(ctx, &guestv1.SavepointRequest{Key: f.key})
		if hadBase && cannotBuildOn(err) {
			t, err = s.take(ctx, &guestv1.SavepointRequest{Key: f.key})
		}
		return err
	})
	s.report(ctx, err)
	return t
}

// take returns nil and no error if the guest has nothing to save. If the base
// proves unfit to build on, take fails, and the next call sends everything.
func (s *saver) take(ctx context.Context, request *guestv1.SavepointRequest) (t *taken, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if err := failpoint.Reach(ctx, failpoint.Savepoint, s.x.claimed.SessionID); err != nil {
		return nil, err
	}
	watchdog := time.AfterFunc(savepointSilence, func() { cancel(errSavepointSilent) })
	defer watchdog.Stop()
	if request.GetAtNextStep() {
		// A tool may run for any time before that step.
		watchdog.Stop()
	}
	request.Fence = s.computer.Fence()
	request.ParentRoot = s.base.root
	request.Limits = s.x.checkpointLimits()
	stream, err := s.computer.Guest().Savepoint(ctx, request)
	var first *guestv1.CaptureResponse
	if err == nil {
		first, err = stream.Recv()
	}
	if isUnknownCall(err) {
		s.interval = 0
		return nil, errOldGuest
	}
	if err != nil || first.GetSkipped() {
		return nil, err
	}

	ctx, span := telemetry.Start(ctx, "savepoint")
	defer func() { progress.EndSpan(ctx, span, err) }()
	watchdog.Reset(savepointSilence)
	header := s.x.putHeader(s.agent, s.base)
	header.Savepoint = true
	stored, last, err := s.x.upload(ctx, header, stream, func() { watchdog.Reset(savepointSilence) })
	if errors.Is(context.Cause(ctx), errSavepointSilent) {
		return nil, errSavepointSilent
	}
	if cannotBuildOn(err) {
		s.base = base{}
	}
	if err != nil {
		return nil, err
	}
	id, err := checkpointID(stored)
	if err != nil {
		return nil, err
	}
	if last.GetPartial() && !s.warnedOfPartial {
		s.warnedOfPartial = true
		for _, warning := range last.GetWarnings() {
			s.x.warn(ctx, "in a savepoint, "+warning)
		}
	}
	return &taken{id: id, root: stored.GetRoot(), cut: first.GetCut()}, nil
}

// keep makes a savepoint the run's, once the turn's events up to seq are stored.
func (s *saver) keep(ctx context.Context, t *taken, at *storedv1.Position, seq int64) error {
	savepoint := t.at(at)
	savepoint.Seq = seq
	err := persist(ctx, func() error {
		if err := failpoint.Reach(ctx, failpoint.KeepSavepoint, s.x.claimed.SessionID); err != nil {
			return err
		}
		return s.x.Holder.KeepSavepoint(ctx, s.x.lease, *savepoint)
	})
	if err == nil {
		s.kept(t)
	}
	return err
}

// kept has later captures build on a savepoint that has become the run's.
func (s *saver) kept(t *taken) {
	s.base = base{savepoint: &t.id, root: t.root}
	s.warned = false
	telemetry.Savepoints.WithLabelValues("stored").Inc()
}

// at returns the savepoint as it is committed for a place in the run.
func (t *taken) at(position *storedv1.Position) *runs.Savepoint {
	position = proto.CloneOf(position)
	position.Messages = t.cut.GetMessages()
	return &runs.Savepoint{ID: t.id, Position: position}
}

// report makes a warning of a savepoint's failure. The loss of the lease or of the computer is left to the turn's follower.
func (s *saver) report(ctx context.Context, err error) {
	if err == nil || ctx.Err() != nil || failure.Is(err, failure.LeaseLost) || isLoss(err) {
		return
	}
	telemetry.Savepoints.WithLabelValues("failed").Inc()
	s.x.log.Warn("a savepoint failed", "error", rpc.Describe(err))
	if !s.warned {
		s.warned = true
		s.x.warn(ctx, runs.SavepointWarning(rpc.Describe(err)))
	}
}

var errOldGuest = failure.New(failure.GuestIncompatible, "the image's guest or its sandboxd is too old for this; run `turnstead image build` with this version of turnstead")

// isUnknownCall reports whether a guest, or in a rolling upgrade a sandboxd, does not know a call.
func isUnknownCall(err error) bool {
	return failure.Is(err, failure.GuestIncompatible) || status.Code(err) == codes.Unimplemented
}
