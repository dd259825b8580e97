package turns

// A savepoint is a capture of a turn that has not settled. Nothing is killed for it,
// and nothing is removed. The workload is suspended, the conversations are checked as
// far as they have come, the files are read, and the workload goes on.
//
// The best moment is while the harness waits for its model. No tool is half done then,
// the transcript ends with the last results, and the model's time hides the capture's.
// The model's answer is held back until the workload is suspended, so even a model
// that answers at once leaves such a moment. A paused or failed turn is taken as it is.

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/files"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
)

const (
	// Claude Code writes a result to its transcript about 100 ms after it has called the model with it.
	transcriptWait = 3 * time.Second
	transcriptPoll = 20 * time.Millisecond
	// toolWait lets a driver read that a tool has ended, which its harness said before it called the model.
	toolWait = 200 * time.Millisecond
	// receiverWait is how long the workload stays suspended for a receiver that has stopped reading.
	receiverWait = 15 * time.Second
)

var (
	errNothingToSave = errors.New("the turn has nothing to save")
	errNotWritten    = errors.New("the harness has not written its transcript in whole lines up to its last step")
	errReceiverStuck = failure.New(failure.CheckpointFailed, "its stream was not read for %v, so the workload was continued", receiverWait)
)

// Savepoint streams a savepoint of a turn, or says that it is skipped.
func (r *Runner) Savepoint(ctx context.Context, t *Turn, req *guestv1.SavepointRequest, parent snapshot.Hash, send func(*guestv1.CaptureResponse) error) error {
	s := &savepoint{runner: r, turn: t, release: func() {}}
	defer func() { s.release() }()
	var err error
	if req.GetAtNextStep() {
		err = s.awaitStep(ctx, req.GetAfterStep())
	}
	if err == nil {
		err = s.capture(ctx, parent, files.LimitsOf(req.GetLimits()), send)
	}
	if errors.Is(err, errNothingToSave) {
		return send(&guestv1.CaptureResponse{Skipped: true})
	}
	return err
}

type savepoint struct {
	runner *Runner
	turn   *Turn
	// held is the round whose model call is held back, if one is. release lets the call go on.
	held    *round
	release func()
	// cut is set before the first piece is made.
	cut *guestv1.Cut
}

// awaitStep returns once a model call later than this one is held back, no tool is running, and the transcripts have caught up.
func (s *savepoint) awaitStep(ctx context.Context, after int64) error {
	rd := s.turn.latestRound()
	for after = max(after-rd.earlierSteps, 0); ; s.release() {
		step, release, err := rd.calls.Hold(ctx, after)
		if err != nil {
			return cmp.Or(ctx.Err(), errNothingToSave)
		}
		s.release = release
		after = step
		noToolRuns := func() bool {
			return !slices.ContainsFunc(rd.exchanges(), func(x *exchange) bool { return x.turn.Trail.ToolRunning() })
		}
		if waitUntil(ctx, toolWait, noToolRuns) {
			break
		}
	}
	s.held = rd
	// If they do not catch up, the check of the suspended workload decides.
	waitUntil(ctx, transcriptWait, func() bool {
		return !slices.ContainsFunc(rd.exchanges(), func(x *exchange) bool { return !x.caughtUp() })
	})
	return ctx.Err()
}

// waitUntil reports whether a condition has come true within a time.
func waitUntil(ctx context.Context, limit time.Duration, condition func() bool) bool {
	deadline := time.Now().Add(limit)
	for !condition() {
		if time.Now().After(deadline) || !background.Sleep(ctx, transcriptPoll) {
			return false
		}
	}
	return true
}

func (s *savepoint) capture(ctx context.Context, parent snapshot.Hash, limits *snapshot.Limits, send func(*guestv1.CaptureResponse) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	announced := false
	opts := files.SavepointOptions{Parent: parent, Limits: limits, Suspend: func() (map[string]string, func(), error) { return s.suspend(ctx) }}
	captured, err := s.runner.opts.Files.Savepoint(ctx, opts, func(piece []byte) error {
		stuck := time.AfterFunc(receiverWait, func() { cancel(errReceiverStuck) })
		defer stuck.Stop()
		if !announced {
			announced = true
			if err := send(&guestv1.CaptureResponse{Cut: s.cut}); err != nil {
				return err
			}
		}
		return send(&guestv1.CaptureResponse{Data: piece})
	})
	if errors.Is(context.Cause(ctx), errReceiverStuck) {
		return errReceiverStuck
	}
	if err != nil {
		return err
	}
	return send(&guestv1.CaptureResponse{Root: captured.Root.Bytes(), Warnings: captured.Warnings, Partial: captured.Partial})
}

// suspend stops the workload at a moment at which the files may be saved. It is called with their lock held.
// It returns the conversations that are under way, and what continues the workload.
func (s *savepoint) suspend(ctx context.Context) (conversations map[string]string, resume func(), err error) {
	defer s.release()
	result := s.turn.Result()
	if s.held != nil && (result != nil || s.held != s.turn.latestRound()) {
		return nil, nil, errNothingToSave
	}
	// A harness may be caught in the middle of a line, and a process may be unable to stop just now.
	waitUntil(ctx, transcriptWait, func() (done bool) {
		resume, err = s.runner.opts.Processes.Suspend()
		if err != nil {
			return false
		}
		conversations, err = s.check(result)
		if err != nil {
			resume()
		}
		return !errors.Is(err, errNotWritten) || result != nil
	})
	if _, final := failure.From(err); err != nil && !final && !errors.Is(err, errNothingToSave) {
		err = failure.New(failure.CheckpointFailed, "%v", err)
	}
	return conversations, resume, err
}

// check is the settling's checks, for as much of the turn as there is. It sets the cut.
func (s *savepoint) check(result *guestv1.TurnResult) (conversations map[string]string, err error) {
	defer panics.Recover(&err)
	r, t := s.runner, s.turn
	rd := t.latestRound()
	s.cut = &guestv1.Cut{Seq: t.log.LastStepEnd(), Step: rd.steps(), Messages: t.steering.Take()}
	if result != nil && result.GetFailure() == nil {
		return nil, nil
	}
	own := rd.ownExchange()
	if own == nil && t.req.GetCommand() == nil {
		return nil, errNothingToSave
	}
	conversations = map[string]string{}
	for _, x := range rd.exchanges() {
		written := x.turn.Trail.Read(t.steering.Untaken())
		switch {
		case x == own && !written.Prompted && s.held == nil:
			return nil, errNothingToSave
		case x == own && !written.Prompted, !written.Sound:
			return nil, errNotWritten
		case written.Prompted:
			conversations[x.agentID] = written.ConversationID
		}
		if err := r.verifySoFar(x); err != nil {
			return nil, err
		}
		if x == own {
			s.cut.Messages = t.steering.Take(rd.takenMessages(written)...)
		}
	}
	return conversations, cmp.Or(r.verifyUnchanged(rd.bystanders(), "the workload"), r.verifyRoomLeft())
}

// verifySoFar checks what an exchange must never do, whether it has ended or not.
func (r *Runner) verifySoFar(x *exchange) error {
	if err := r.opts.Files.Conversations.VerifySaved(x.agentID); err != nil {
		return harness.ConversationLost(err.Error())
	}
	if audit := x.audit.Load(); audit != nil {
		if err := audit.Check(); err != nil {
			return failure.New(failure.HarnessFailed, "the agent's sandbox_mode is read-only, but %v", err)
		}
	}
	return r.opts.Files.Conversations.KeepOnly(x.agentID, x.harness.Saved())
}
