package runs

import (
	"context"
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs/internal/sql"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// Turn is a turn that is about to start on the session's computer.
type Turn struct {
	Number int32
	// Agent decides what may leave the computer meanwhile. A command's has no harness.
	Agent       *configv1.AgentSpec
	Incarnation string
	// Resumed says that the computer was warm. Only the first turn's counts.
	Resumed bool
}

// BeginTurn announces a turn. From then on a new holder adopts the computer. A repeat changes nothing.
func (h *Holder) BeginTurn(ctx context.Context, lease Lease, turn Turn) error {
	return h.fenced(ctx, "begin turn", lease, func(run *lockedRun) error {
		if run.binding.Turn >= turn.Number {
			return nil
		}
		return run.beginTurn(ctx, turn)
	})
}

func (r *lockedRun) beginTurn(ctx context.Context, turn Turn) error {
	spec, err := proto.Marshal(turn.Agent)
	if err != nil {
		return err
	}
	r.binding.Turn = turn.Number
	r.binding.Resumed = r.binding.Resumed || turn.Resumed
	err = r.tx.q.BindingBeginTurn(ctx, sql.BindingBeginTurnParams{
		SessionUID: r.binding.SessionUID, RunID: r.ID, Turn: turn.Number, Agent: spec, Incarnation: turn.Incarnation, Resumed: r.binding.Resumed,
	})
	if err != nil || turn.Number > 1 {
		return err
	}
	return r.announceStart(ctx, turn.Resumed)
}

// announceStart emits `started`, unless a clone or a setup of this execution has done so.
func (r *lockedRun) announceStart(ctx context.Context, warm bool) error {
	if len(r.binding.Agent) > 0 {
		return nil
	}
	// An execution that has lost its computer goes on, and does not start.
	if resumption, err := decodeResumption(r.binding); err != nil || resumption.GetResumes() > 0 {
		return err
	}
	return r.emit(ctx, &apiv1.RunEvent{Kind: &apiv1.RunEvent_Started{Started: &apiv1.RunStarted{Attempt: r.Attempt, Resumed: warm}}})
}

// Progress is all that a workflow does between two turns.
type Progress struct {
	// Ended is the result of the turn that has just ended. Before the first turn, it holds the workflow's definition instead.
	Ended *storedv1.Turn
	// Events are the service's own.
	Events []*apiv1.RunEvent
	// Next is the turn to announce. Once the workflow has ended, it only marks that, and is never started.
	Next Turn
	// Starts says that Next will be started. It is not, if it marks the end or its result is known from a savepoint.
	Starts bool
	// Command is set if Next is a command. That may have effects outside its sandbox, so it is never run again.
	Command *storedv1.StartedCommand
	// Pushes says that Next is a push. That may be repeated, but another attempt would push other work.
	Pushes bool
	// Savepoint, if set, holds what the turn that has ended left.
	Savepoint *Savepoint
}

// Advance commits a workflow's progress, and announces its next turn. A repeat changes
// nothing. If the run has been interrupted, it fails with ErrInterrupted for a turn that would start.
func (h *Holder) Advance(ctx context.Context, lease Lease, p Progress) error {
	record, err := proto.Marshal(p.Ended)
	if err != nil {
		return err
	}
	return h.fenced(ctx, "advance", lease, func(run *lockedRun) error {
		added, err := run.tx.q.TurnRecord(ctx, sql.TurnRecordParams{SessionUID: lease.Session, Turn: p.Next.Number - 1, Record: record})
		if err != nil || added == 0 {
			return err
		}
		if p.Starts && run.interrupted() {
			return ErrInterrupted
		}
		if err := run.beginTurn(ctx, p.Next); err != nil {
			return err
		}
		for _, event := range p.Events {
			if err := run.emit(ctx, event); err != nil {
				return err
			}
		}
		if err := run.keepStepSavepoint(ctx, p.Savepoint); err != nil || p.Command == nil && !p.Pushes {
			return err
		}
		if err := run.tx.q.TicketSpendAttempts(ctx, sql.TicketSpendAttemptsParams{RunID: run.ID, Attempt: run.Attempt}); err != nil || p.Pushes {
			return err
		}
		return run.noteStartedCommand(ctx, p.Command)
	})
}

// keepStepSavepoint keeps a savepoint that covers all events so far. One that cannot be used is only a warning.
func (r *lockedRun) keepStepSavepoint(ctx context.Context, s *Savepoint) error {
	if s == nil {
		return nil
	}
	err := r.keepSavepoint(ctx, *s, r.EventCount)
	if errors.Is(err, errSavepointUnusable) {
		return r.emit(ctx, warning(SavepointWarning(err.Error())))
	}
	return err
}

// GetTurn returns what Advance has committed for a turn of the live workflow.
func (h *Holder) GetTurn(ctx context.Context, lease Lease, number int32) (*storedv1.Turn, error) {
	record, err := sql.New(h.db).TurnGet(ctx, sql.TurnGetParams{SessionUID: lease.Session, Turn: number})
	return decodeTurn(number, record, err)
}

// decodeTurn takes the answer to a query for a turn's record.
func decodeTurn(number int32, record []byte, err error) (*storedv1.Turn, error) {
	// No record that a holder asks for is deleted before its execution ends.
	if postgres.NoRows(err) {
		return nil, ErrLeaseLost
	}
	if err != nil {
		return nil, fmt.Errorf("read turn %d: %w", number, err)
	}
	turn := &storedv1.Turn{}
	return turn, proto.Unmarshal(record, turn)
}
