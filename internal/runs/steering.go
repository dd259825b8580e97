package runs

// A message or an interrupt is committed first, and delivered by whoever holds the
// run. A run's messages are numbered, and the guest passes over those that it has
// had, so any holder may deliver them all again. None is lost, because no turn can
// be closed, by Publish or CloseTurn, until its guest reports having taken them all.

import (
	"context"
	"fmt"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs/internal/sql"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const (
	maxMessages = 1000
	// messagesPerRead bounds what a holder has in memory, and sends in one call.
	messagesPerRead = 16
)

var (
	// ErrMessagesWaiting says that the turn must go on, since a message has come that it has not taken.
	ErrMessagesWaiting = failure.New(failure.InvalidState, "a message has been sent that the turn has not taken")
	// ErrInterrupted says that a workflow may start no further step.
	ErrInterrupted = failure.New(failure.InvalidState, "the run has been interrupted")
)

// Interrupt commits that a run must stop and complete. A run that has ended stays as it is.
func (q *Queue) Interrupt(ctx context.Context, id uuid.UUID) error {
	return q.inTx(ctx, "interrupt", func(tx *txn) error {
		run, err := tx.lockRun(ctx, id)
		switch {
		case err != nil || run.EndedAt != nil:
			return err
		case !run.live():
			return failure.New(failure.InvalidState, "run %s is still waiting in the queue, so it has no work to keep: cancel it", id)
		}
		submission, err := run.submission(ctx)
		if err != nil {
			return err
		}
		if submission.GetCompact() {
			return failure.New(failure.InvalidState, "run %s compacts the conversation, so it has no work to keep: cancel it", id)
		}
		if err := tx.q.BindingInterrupt(ctx, run.binding.SessionUID); err != nil {
			return err
		}
		if run.Status == paused {
			return run.decide(ctx, nil)
		}
		tx.Hint(postgres.RunSteered(id))
		return nil
	})
}

func (r *lockedRun) interrupted() bool { return r.isLiveExecution(r.binding.Interrupted) }

// Send commits a message for a run's agent. A repeat with the same key adds nothing.
func (q *Queue) Send(ctx context.Context, id uuid.UUID, key, message string) error {
	return q.inTx(ctx, "send", func(tx *txn) error {
		run, err := tx.lockRun(ctx, id)
		if err != nil {
			return err
		}
		earlier, err := tx.q.MessageByKey(ctx, sql.MessageByKeyParams{RunID: id, Key: key})
		switch {
		case err == nil && string(earlier) != message:
			return failure.New(failure.IdempotencyConflict, "this idempotency key was used with a different message: repeat that request exactly, or use a new key")
		case !postgres.NoRows(err):
			return err
		}
		if err := run.checkListening(ctx); err != nil {
			return err
		}
		tx.Hint(postgres.RunSteered(id))
		return run.addMessage(ctx, key, message)
	})
}

// checkListening refuses a message that the run could not be sure to deliver.
func (r *lockedRun) checkListening(ctx context.Context) error {
	refuse := func(why string) error {
		return failure.New(failure.InvalidState, "run %s %s", r.ID, why)
	}
	submission, err := r.submission(ctx)
	switch {
	case err != nil:
		return err
	case r.EndedAt != nil:
		return refuse("has ended, so the message comes too late: submit it as a new run")
	case submission.GetCommand() != nil:
		return refuse("is a command or a push, which takes no message: submit it as a new run")
	case submission.GetCompact():
		return refuse("compacts the conversation, and takes no message: submit it as a new run")
	case r.interrupted():
		return refuse("has been interrupted, so the message comes too late: submit it as a new run")
	case r.MessageCount >= maxMessages:
		return refuse(fmt.Sprintf("has had %d messages, which is the most: submit this one as a new run", maxMessages))
	case ComponentType(submission) != component.WorkflowType:
		return nil
	}
	agent := &configv1.AgentSpec{}
	if err := proto.Unmarshal(r.binding.Agent, agent); err != nil {
		return err
	}
	if !r.live() || agent.GetHarness() == "" {
		return refuse("is not at an agent's step, so nobody would get the message: send it during one")
	}
	return nil
}

func (r *lockedRun) addMessage(ctx context.Context, key, message string) error {
	r.MessageCount++
	if err := r.tx.q.MessageCreate(ctx, sql.MessageCreateParams{RunID: r.ID, Number: r.MessageCount, Key: key, Message: []byte(message)}); err != nil {
		return err
	}
	return r.emit(ctx, &apiv1.RunEvent{Kind: &apiv1.RunEvent_MessageSent{MessageSent: &apiv1.Text{Text: message}}})
}

// Steering is what a holder has yet to deliver.
type Steering struct {
	// Messages follow the one that was asked after, in order. More says that others may follow these.
	Messages []string
	More     bool
	// Interrupted is set only with the last of the messages.
	Interrupted bool
}

// GetSteering returns the first few of a run's messages above a number, and whether it has been interrupted.
func (h *Holder) GetSteering(ctx context.Context, lease Lease, after int32) (Steering, error) {
	q := sql.New(h.db)
	// The interrupt is read first. No message is accepted after it, so none can then be missed.
	interrupted, err := q.BindingGetInterrupted(ctx, sql.BindingGetInterruptedParams{SessionUID: lease.Session, Epoch: lease.Epoch})
	if postgres.NoRows(err) {
		return Steering{}, ErrLeaseLost
	}
	if err != nil {
		return Steering{}, fmt.Errorf("look for an interrupt: %w", err)
	}
	messages, err := q.MessageList(ctx, sql.MessageListParams{RunID: lease.Run, After: after, AtMost: messagesPerRead})
	if err != nil {
		return Steering{}, fmt.Errorf("read messages: %w", err)
	}
	steering := Steering{More: len(messages) == messagesPerRead}
	steering.Interrupted = interrupted && !steering.More
	for _, message := range messages {
		steering.Messages = append(steering.Messages, string(message))
	}
	return steering, nil
}

// CloseTurn refuses further messages for a workflow's step, whose turn has ended having
// taken so many. It fails with ErrMessagesWaiting if there are more.
func (h *Holder) CloseTurn(ctx context.Context, lease Lease, taken *int32) error {
	return h.fenced(ctx, "close turn", lease, func(run *lockedRun) error {
		if err := run.checkMessagesTaken(taken); err != nil {
			return err
		}
		return run.tx.q.BindingCloseTurn(ctx, lease.Session)
	})
}

// checkMessagesTaken passes for nil, which stands for a turn that cannot take any.
func (r *lockedRun) checkMessagesTaken(taken *int32) error {
	if taken != nil && *taken < r.MessageCount {
		return ErrMessagesWaiting
	}
	return nil
}
