package claude

import (
	"strings"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/modelcalls"
)

// usage is what the model reports for one call.
type usage struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	Details    struct {
		Thinking int64 `json:"thinking_tokens"`
	} `json:"output_tokens_details"`
}

func (u usage) proto() *apiv1.Usage {
	return &apiv1.Usage{InputTokens: u.Input, OutputTokens: u.Output, CacheReadTokens: u.CacheRead, CacheWriteTokens: u.CacheWrite, ReasoningTokens: u.Details.Thinking}
}

// modelUsage is Claude Code's own account, by model. It includes subagents and compaction, and has the cost.
type modelUsage map[string]struct {
	InputTokens, OutputTokens, CacheReadInputTokens, CacheCreationInputTokens, ThinkingTokens int64
	CostUSD                                                                                   float64
}

func (m modelUsage) proto() *apiv1.Usage {
	total := &apiv1.Usage{}
	for model, u := range m {
		part := &apiv1.Usage{
			InputTokens: u.InputTokens, OutputTokens: u.OutputTokens, CacheReadTokens: u.CacheReadInputTokens,
			CacheWriteTokens: u.CacheCreationInputTokens, ReasoningTokens: u.ThinkingTokens, CostUsd: u.CostUSD,
		}
		total.Add(part)
		// The suffix asks for a larger window, and is no part of the model's name.
		total.AddToModel(modelcalls.ModelName(strings.TrimSuffix(model, "[1m]")), part)
	}
	return total
}

// meter keeps a turn's usage up to date, so that a run which is cut off has its cost.
//
// Each of its three sources can only be too low. The agent's own calls are seen as they
// stream, but have no cost. Claude Code's account is whole, but comes only when asked for,
// and counts from the start of the process. Its results are whole too, and come last.
type meter struct {
	// earlier and current are the agent's own calls: those that have ended, and the latest.
	earlier, current *apiv1.Usage
	// before is the account at the start of the turn, and since is what it has gained.
	before, since *apiv1.Usage
	results       *apiv1.Usage
}

func sum(a, b *apiv1.Usage) *apiv1.Usage {
	total := &apiv1.Usage{}
	total.Add(a)
	total.Add(b)
	return total
}

func (m *meter) beginCall(u usage) {
	m.earlier = sum(m.earlier, m.current)
	m.current = u.proto()
}

// updateCall takes a later report of the latest call. Reports are totals so far, and may leave fields out.
func (m *meter) updateCall(u usage) { m.current = harness.LargerUsage(m.current, u.proto()) }

func (m *meter) account(now modelUsage) {
	if m.before == nil {
		m.before = now.proto()
		return
	}
	m.since = gain(now.proto(), m.before)
}

// gain returns what an account has gained since before, which may be nil.
func gain(now, before *apiv1.Usage) *apiv1.Usage {
	gained := &apiv1.Usage{
		InputTokens: now.GetInputTokens() - before.GetInputTokens(), OutputTokens: now.GetOutputTokens() - before.GetOutputTokens(),
		CacheReadTokens: now.GetCacheReadTokens() - before.GetCacheReadTokens(), CacheWriteTokens: now.GetCacheWriteTokens() - before.GetCacheWriteTokens(),
		ReasoningTokens: now.GetReasoningTokens() - before.GetReasoningTokens(), CostUsd: now.GetCostUsd() - before.GetCostUsd(),
	}
	for model, part := range now.GetByModel() {
		more := gain(part, before.GetByModel()[model])
		if more.GetOutputTokens() > 0 || more.GetCostUsd() > 0 {
			gained.AddToModel(model, harness.LargerUsage(more, nil))
		}
	}
	return gained
}

func (m *meter) result(own usage, whole modelUsage) {
	m.results = sum(m.results, harness.LargerUsage(own.proto(), whole.proto()))
	// The result covers all that the account has shown, without the rounding of a difference.
	m.since = nil
}

func (m *meter) total() *apiv1.Usage {
	return harness.LargerUsage(sum(m.earlier, m.current), harness.LargerUsage(m.since, m.results))
}
