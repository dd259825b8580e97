package modelcalls

import (
	"strings"

	"github.com/turnstead/turnstead/internal/platform/truncate"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

// UsageListener is told the model or the tokens of one answer, and whether that has asked for a tool.
// It is called before the harness gets the answer's end, and may block.
type UsageListener func(answer *apiv1.Usage, askedForTool bool)

// OnUsage gives an agent's later answers to listener, in place of any listener before it.
// member is empty for the turn's own agent. No listener is called once End has returned.
//
// Only the Responses API has its tokens reported. Codex tells of a call's tokens after
// its tools have finished, which is too late for a run that ends during one.
func (t *Turn) OnUsage(member string, listener UsageListener) {
	t.emitMu.Lock()
	defer t.emitMu.Unlock()
	t.usageListeners[member] = listener
}

func (t *Turn) reportUsage(member string, answer *apiv1.Usage, askedForTool bool) {
	t.emitMu.Lock()
	defer t.emitMu.Unlock()
	listener := t.usageListeners[member]
	if listener != nil && t.ctx.Err() == nil {
		listener(answer, askedForTool)
	}
}

// reportModel names the model of an answer.
func (t *Turn) reportModel(member, model string) {
	if model != "" {
		t.reportUsage(member, &apiv1.Usage{Models: []string{ModelName(model)}}, false)
	}
}

// ModelName returns a model's name in the characters that sandboxd accepts.
func ModelName(model string) string {
	name := strings.Map(func(r rune) rune {
		if r <= ' ' || r > '~' {
			return '_'
		}
		return r
	}, model)
	return truncate.Bytes(name, layout.MaxName)
}

// responseUsage is in the last event of an answer of the Responses API.
type responseUsage struct {
	Input        int64 `json:"input_tokens"`
	InputDetails struct {
		CacheRead  int64 `json:"cached_tokens"`
		CacheWrite int64 `json:"cache_write_tokens"`
	} `json:"input_tokens_details"`
	Output        int64 `json:"output_tokens"`
	OutputDetails struct {
		Reasoning int64 `json:"reasoning_tokens"`
	} `json:"output_tokens_details"`
}

// proto takes the cached tokens out of the input, where this API counts them too.
func (u *responseUsage) proto() *apiv1.Usage {
	return &apiv1.Usage{
		InputTokens:      max(0, u.Input-u.InputDetails.CacheRead-u.InputDetails.CacheWrite),
		OutputTokens:     u.Output,
		CacheReadTokens:  u.InputDetails.CacheRead,
		CacheWriteTokens: u.InputDetails.CacheWrite,
		ReasoningTokens:  u.OutputDetails.Reasoning,
	}
}
