package apiv1

import "slices"

// Add counts another usage, which may be nil, into x.
func (x *Usage) Add(more *Usage) {
	x.addCounts(more)
	for _, model := range more.GetModels() {
		if !slices.Contains(x.Models, model) {
			x.Models = append(x.Models, model)
		}
	}
	for model, part := range more.GetByModel() {
		x.AddToModel(model, part)
	}
}

// AddToModel counts the tokens and the cost of part into one entry of ByModel, and leaves the totals as they are.
func (x *Usage) AddToModel(model string, part *Usage) {
	if x.ByModel == nil {
		x.ByModel = map[string]*Usage{}
	}
	if x.ByModel[model] == nil {
		x.ByModel[model] = &Usage{}
	}
	x.ByModel[model].addCounts(part)
}

func (x *Usage) addCounts(more *Usage) {
	x.InputTokens += more.GetInputTokens()
	x.OutputTokens += more.GetOutputTokens()
	x.CacheReadTokens += more.GetCacheReadTokens()
	x.CacheWriteTokens += more.GetCacheWriteTokens()
	x.ReasoningTokens += more.GetReasoningTokens()
	x.CostUsd += more.GetCostUsd()
}
