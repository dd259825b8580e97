package apiv1

import "slices"

// Add counts another usage, which may be nil, into x.
func (x *Usage) Add(more *Usage) {
	x.InputTokens += more.GetInputTokens()
	x.OutputTokens += more.GetOutputTokens()
	x.CacheReadTokens += more.GetCacheReadTokens()
	x.CacheWriteTokens += more.GetCacheWriteTokens()
	x.ReasoningTokens += more.GetReasoningTokens()
	x.CostUsd += more.GetCostUsd()
	for _, model := range more.GetModels() {
		if !slices.Contains(x.Models, model) {
			x.Models = append(x.Models, model)
		}
	}
}
