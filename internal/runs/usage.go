package runs

import (
	"context"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/runs/internal/sql"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// leastCost is far below the price of any token. What is left below it is an error of rounding.
const leastCost = 1e-12

// recordUsage keeps what the live execution has used, for reports. The rows outlive its session.
func (r *lockedRun) recordUsage(ctx context.Context, usage *apiv1.Usage) error {
	if proto.Size(usage) == 0 {
		return nil
	}
	r.tx.AfterCommit(func() { telemetry.CountUsage(usage) })
	err := r.tx.q.UsageRecord(ctx, sql.UsageRecordParams{
		ExecutionID: *r.binding.ExecutionID, RunID: r.ID, UserID: r.UserID, ComponentID: r.ComponentID, SessionUID: r.binding.SessionUID,
		InputTokens: usage.GetInputTokens(), OutputTokens: usage.GetOutputTokens(), ReasoningTokens: usage.GetReasoningTokens(),
		CacheReadTokens: usage.GetCacheReadTokens(), CacheWriteTokens: usage.GetCacheWriteTokens(), CostUSD: usage.GetCostUsd(),
	})
	if err != nil {
		return err
	}
	for model, part := range divideByModel(usage) {
		err := r.tx.q.UsageRecordModel(ctx, sql.UsageRecordModelParams{
			ExecutionID: *r.binding.ExecutionID, Model: model,
			InputTokens: part.GetInputTokens(), OutputTokens: part.GetOutputTokens(), ReasoningTokens: part.GetReasoningTokens(),
			CacheReadTokens: part.GetCacheReadTokens(), CacheWriteTokens: part.GetCacheWriteTokens(), CostUSD: part.GetCostUsd(),
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// divideByModel returns parts that add up to the totals, so that a report has the same sums however it
// is grouped. The guest's own division can be behind the totals, and an older guest sends none. What
// it leaves over goes to the model that has answered if there is just one, and otherwise to the name "".
func divideByModel(usage *apiv1.Usage) map[string]*apiv1.Usage {
	rest := proto.CloneOf(usage)
	divided := &apiv1.Usage{}
	for _, model := range slices.Sorted(maps.Keys(usage.GetByModel())) {
		part := usage.GetByModel()[model]
		divided.AddToModel(model, &apiv1.Usage{
			InputTokens:      takeFrom(&rest.InputTokens, part.GetInputTokens()),
			OutputTokens:     takeFrom(&rest.OutputTokens, part.GetOutputTokens()),
			CacheReadTokens:  takeFrom(&rest.CacheReadTokens, part.GetCacheReadTokens()),
			CacheWriteTokens: takeFrom(&rest.CacheWriteTokens, part.GetCacheWriteTokens()),
			ReasoningTokens:  takeFrom(&rest.ReasoningTokens, part.GetReasoningTokens()),
			CostUsd:          takeFrom(&rest.CostUsd, part.GetCostUsd()),
		})
	}
	tokensLeft := rest.GetInputTokens() + rest.GetOutputTokens() + rest.GetCacheReadTokens() + rest.GetCacheWriteTokens() + rest.GetReasoningTokens()
	if tokensLeft > 0 || rest.GetCostUsd() > leastCost {
		model := ""
		if len(usage.GetModels()) == 1 {
			model = usage.GetModels()[0]
		}
		divided.AddToModel(model, rest)
	}
	return divided.GetByModel()
}

// takeFrom removes up to wanted from rest, and returns how much that was.
func takeFrom[T int64 | float64](rest *T, wanted T) T {
	taken := min(*rest, wanted)
	*rest -= taken
	return taken
}
