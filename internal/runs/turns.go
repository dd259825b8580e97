package runs

import (
	"context"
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
	return r.emit(ctx, &apiv1.RunEvent{Kind: &apiv1.RunEvent_Started{Started: &apiv1.RunStarted{Attempt: r.Attempt, Resumed: turn.Resumed}}})
}

// Progress is all that a workflow does between two turns.
type Progress struct {
	// Ended is the result of the turn that has just ended. Before the first turn, it holds the workflow's definition instead.
	Ended *storedv1.Turn
	// Events are the service's own.
	Events []*apiv1.RunEvent
	// Next is the turn to announce. Once the workflow has ended, it only marks that, and is never started.
	Next Turn
	// Command says that Next is a command. That may have effects outside its sandbox, so the run is not tried again.
	Command bool
}

// Advance commits a workflow's progress, and announces its next turn. A repeat changes nothing.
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
		if p.Command {
			if err := run.tx.q.TicketSpendAttempts(ctx, sql.TicketSpendAttemptsParams{RunID: run.ID, Attempt: run.Attempt}); err != nil {
				return err
			}
		}
		if err := run.beginTurn(ctx, p.Next); err != nil {
			return err
		}
		for _, event := range p.Events {
			if err := run.emit(ctx, event); err != nil {
				return err
			}
		}
		return nil
	})
}

// GetTurn returns what Advance has committed for a turn of the live workflow.
func (h *Holder) GetTurn(ctx context.Context, lease Lease, number int32) (*storedv1.Turn, error) {
	record, err := sql.New(h.db).TurnGet(ctx, sql.TurnGetParams{SessionUID: lease.Session, Turn: number})
	// Records are deleted when their execution ends.
	if postgres.NoRows(err) {
		return nil, ErrLeaseLost
	}
	if err != nil {
		return nil, fmt.Errorf("read turn %d: %w", number, err)
	}
	turn := &storedv1.Turn{}
	return turn, proto.Unmarshal(record, turn)
}
