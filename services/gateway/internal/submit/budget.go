package submit

import (
	"context"

	"github.com/turnstead/turnstead/internal/budget"
	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/services/gateway/internal/store"
)

// callsModel is false for a command, and for a workflow that has only commands.
func callsModel(resolved component.Component, submission *storedv1.Submission) bool {
	_, isAgent := resolved.(*configv1.AgentSpec)
	return submission.GetCommand() == nil && (isAgent || len(component.OwnAgents(resolved)) > 0)
}

// checkBudget tells a user at once that a run would fail at its first model call. Only the relay enforces
// the budget. A request that repeats an earlier one passes, since the queue answers it with the earlier run.
func (s *Submitter) checkBudget(ctx context.Context, userID, idempotencyKey string) error {
	refusal := budget.Check(ctx, s.DB, s.Config, userID)
	if !failure.Is(refusal, failure.BudgetExceeded) {
		return refusal
	}
	repeated, err := store.HasIdempotencyKey(ctx, s.DB, userID, idempotencyKey)
	if err != nil || repeated {
		return err
	}
	telemetry.BudgetRefusals.WithLabelValues("submission").Inc()
	return refusal
}
