package execution

import (
	"regexp"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/postgres"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// Bounds on what a guest may report. They are far beyond any honest figure,
// and keep totals from overflowing.
const (
	maxMessage = 2000
	maxTokens  = 1 << 36
	maxCostUSD = 1e6
)

var validIncarnation = regexp.MustCompile(`^[!-~]{1,128}$`)

func brokenGuest(what string) *failure.Error {
	return failure.New(failure.ComputerFailed, "the computer's guest sent %s: submit the run again, and rebuild the image if it recurs", what)
}

// checkedEvent returns nil for any kind that only the service may emit.
func checkedEvent(event *apiv1.RunEvent) *apiv1.RunEvent {
	switch kind := event.GetKind().(type) {
	case *apiv1.RunEvent_Usage:
		kind.Usage = checkedUsage(kind.Usage)
	case *apiv1.RunEvent_Text, *apiv1.RunEvent_Reasoning, *apiv1.RunEvent_TextRetracted,
		*apiv1.RunEvent_ToolStarted, *apiv1.RunEvent_ToolCompleted, *apiv1.RunEvent_Warning, *apiv1.RunEvent_Output:
	default:
		return nil
	}
	return event
}

func checkedUsage(usage *apiv1.Usage) *apiv1.Usage {
	if usage == nil {
		return nil
	}
	tokens := func(n int64) int64 { return min(max(n, 0), maxTokens) }
	checked := &apiv1.Usage{
		InputTokens: tokens(usage.GetInputTokens()), OutputTokens: tokens(usage.GetOutputTokens()),
		CacheReadTokens: tokens(usage.GetCacheReadTokens()), CacheWriteTokens: tokens(usage.GetCacheWriteTokens()),
		ReasoningTokens: tokens(usage.GetReasoningTokens()),
	}
	if cost := usage.GetCostUsd(); cost > 0 {
		checked.CostUsd = min(cost, maxCostUSD)
	}
	return checked
}

// checkedFailure keeps a run's reason among those that are documented.
func checkedFailure(cause *failure.Error) *failure.Error {
	checked := &failure.Error{Reason: cause.Reason, Message: postgres.Shorten(cause.Message, maxMessage), Retryable: cause.Retryable}
	if !cause.Reason.EndsRuns() {
		checked.Reason, checked.Retryable = failure.ComputerFailed, true
	}
	return checked
}
