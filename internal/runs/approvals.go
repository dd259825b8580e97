package runs

import (
	"context"
	"slices"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs/internal/sql"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// Pause frees the holder of a turn that awaits approval. The run keeps its
// session and its computer. If denyAfterSeconds is not 0, the calls are denied then.
func (h *Holder) Pause(ctx context.Context, lease Lease, awaiting []*apiv1.ToolCall, denyAfterSeconds float64) error {
	return h.fenced(ctx, "pause", lease, func(run *lockedRun) error {
		if run.interrupted() {
			// The interrupt has come just now. The next holder delivers it, and it withdraws the calls.
			return run.offerForAdoption(ctx, *run.Adoptions)
		}
		summary, err := run.summarise(ctx)
		if err != nil {
			return err
		}
		outcome := summary.outcome()
		outcome.AwaitingApproval = awaiting
		stored, err := proto.Marshal(outcome)
		if err != nil {
			return err
		}
		err = run.tx.q.RunPause(ctx, sql.RunPauseParams{RunID: run.ID, SessionUID: lease.Session, Outcome: stored, DenyAfterSeconds: denyAfterSeconds})
		if err != nil {
			return err
		}
		run.tx.Hint(postgres.RunStopped(run.ID))
		return run.emit(ctx, &apiv1.RunEvent{Kind: &apiv1.RunEvent_Paused{Paused: &apiv1.RunPaused{AwaitingApproval: awaiting}}})
	})
}

// Continue commits decisions for a paused run. Its next holder delivers them.
func (q *Queue) Continue(ctx context.Context, id uuid.UUID, decisions []*apiv1.Decision) error {
	return q.inTx(ctx, "continue", func(tx *txn) error {
		run, err := tx.lockRun(ctx, id)
		if err != nil {
			return err
		}
		if run.Status != paused {
			return failure.New(failure.InvalidState, "run %s is %s: only a paused run can be continued", id, run.Status)
		}
		open, err := run.awaiting(ctx)
		if err != nil {
			return err
		}
		for _, decision := range decisions {
			at := slices.IndexFunc(open, func(call *apiv1.ToolCall) bool { return call.GetId() == decision.GetToolCallId() })
			if at < 0 {
				return failure.New(failure.InvalidState, "tool call %q does not await a decision: read the run again, and decide each call once", decision.GetToolCallId())
			}
			if err := run.takeDecision(ctx, open[at], decision); err != nil {
				return err
			}
			open = slices.Delete(open, at, at+1)
		}
		return run.decide(ctx, decisions)
	})
}

// maxAllowedCalls bounds what each turn of a session is sent.
const maxAllowedCalls = 256

// takeDecision refuses a decision that does not fit its call, and remembers what it allows for the session.
func (r *lockedRun) takeDecision(ctx context.Context, call *apiv1.ToolCall, decision *apiv1.Decision) error {
	// An older guest names no kind, and would pass over an edit.
	editable := call.GetAwaits() == apiv1.AwaitsApproval
	switch {
	case call.NeedsResult() && decision.Result == nil && decision.GetApproved():
		return failure.Invalid("result", "is missing: the call of %s awaits a text, so give one, or deny it", call.GetName())
	case !call.NeedsResult() && decision.Result != nil:
		return failure.Invalid("result", "does not apply: the call of %s awaits approval, so approve or deny it", call.GetName())
	case decision.GetArguments() != "" && !(editable && decision.GetApproved()):
		return failure.Invalid("arguments", "go only with the approval of a call whose `awaits` is `approval`")
	case !decision.GetRemember():
		return nil
	case call.GetLike() == "" || !decision.GetApproved() || decision.GetArguments() != "":
		return failure.Invalid("remember", "goes only with the approval of a call that has a `like`, and with no edit")
	}
	count, err := r.tx.q.SessionAllowCall(ctx, sql.SessionAllowCallParams{UID: r.binding.SessionUID, CallLike: call.GetLike()})
	if err == nil && count > maxAllowedCalls {
		return failure.Invalid("remember", "would give the session more than %d allowed_calls: remove some, or approve only this call", maxAllowedCalls)
	}
	return err
}

func (r *lockedRun) awaiting(ctx context.Context) ([]*apiv1.ToolCall, error) {
	run, err := r.tx.reader().GetRun(ctx, r.ID)
	return run.GetAwaitingApproval(), err
}

// denyAll answers a paused run that nobody else has.
func (r *lockedRun) denyAll(ctx context.Context) error {
	open, err := r.awaiting(ctx)
	if err != nil {
		return err
	}
	var decisions []*apiv1.Decision
	for _, call := range open {
		note := "Nobody approved this call in time."
		if call.NeedsResult() {
			note = "Nobody answered it in time."
		}
		decisions = append(decisions, &apiv1.Decision{ToolCallId: call.GetId(), Note: note})
	}
	return r.decide(ctx, decisions)
}

func (r *lockedRun) decide(ctx context.Context, decisions []*apiv1.Decision) error {
	stored, err := proto.Marshal(&storedv1.Decisions{Decisions: decisions})
	if err != nil {
		return err
	}
	if err := r.tx.q.RunContinue(ctx, sql.RunContinueParams{RunID: r.ID, SessionUID: r.binding.SessionUID, Decisions: stored}); err != nil {
		return err
	}
	if err := r.emit(ctx, &apiv1.RunEvent{Kind: &apiv1.RunEvent_Continued{Continued: &apiv1.RunContinued{Decisions: decisions}}}); err != nil {
		return err
	}
	return r.offerForAdoption(ctx, *r.Adoptions)
}
