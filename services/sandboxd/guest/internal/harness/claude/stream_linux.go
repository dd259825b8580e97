package claude

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/truncate"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

// line is the union of the output lines that matter.
type line struct {
	Type      string     `json:"type"`
	UUID      string     `json:"uuid"`
	Parent    string     `json:"parent_tool_use_id"`
	RequestID string     `json:"request_id"`
	Message   message    `json:"message"`
	Event     event      `json:"event"`
	Abandoned *abandoned `json:"abandoned_blocks"`

	Request request                         `json:"request"`
	Servers []struct{ Name, Status string } `json:"mcp_servers"`

	// The rest belongs to a result.
	Answer         json.RawMessage `json:"structured_output"`
	Prompt         string          `json:"user_message_uuid"`
	Conversation   string          `json:"session_id"`
	IsError        bool            `json:"is_error"`
	TerminalReason string          `json:"terminal_reason"`
	StartupFailure string          `json:"startup_failure_reason"`
	Status         int             `json:"api_error_status"`
	Result         string          `json:"result"`
	Errors         []string        `json:"errors"`
	Usage          usage           `json:"usage"`
	Models         map[string]struct {
		Cost float64 `json:"costUSD"`
	} `json:"model_usage_since_last_result"`
}

// request is a question from Claude Code.
type request struct {
	Subtype string          `json:"subtype"`
	Tool    string          `json:"tool_name"`
	ID      string          `json:"tool_use_id"`
	Input   json.RawMessage `json:"input"`
}

type message struct {
	ID      string `json:"id"`
	Model   string `json:"model"`
	Content blocks `json:"content"`
	Usage   usage  `json:"usage"`
}

type block struct {
	Type      string          `json:"type"`
	Text      string          `json:"text"`
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Input     json.RawMessage `json:"input"`
	ToolUseID string          `json:"tool_use_id"`
	Content   blocks          `json:"content"`
	IsError   bool            `json:"is_error"`
}

// blocks is content, which may also be written as one string.
type blocks []block

func (b *blocks) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*b = blocks{{Type: "text"}}
		return json.Unmarshal(data, &(*b)[0].Text)
	}
	return harness.Decode(data, (*[]block)(b))
}

// text leaves out images and documents, and so their base64.
func (b blocks) text() string {
	parts := make([]string, len(b))
	for i, part := range b {
		parts[i] = part.Text
		if part.Type != "text" {
			parts[i] = "[" + part.Type + "]"
		}
	}
	return strings.Join(parts, "\n")
}

type event struct {
	Type    string  `json:"type"`
	Index   int     `json:"index"`
	Message message `json:"message"`
	Usage   usage   `json:"usage"`
	Delta   struct {
		Text     string `json:"text"`
		Thinking string `json:"thinking"`
	} `json:"delta"`
}

type abandoned struct {
	Call string `json:"api_message_id"`
	From int    `json:"from_block_index"`
}

type usage struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	Details    struct {
		Thinking int64 `json:"thinking_tokens"`
	} `json:"output_tokens_details"`
}

func (u usage) combine(v usage, op func(a, b int64) int64) usage {
	u.Input = op(u.Input, v.Input)
	u.Output = op(u.Output, v.Output)
	u.CacheRead = op(u.CacheRead, v.CacheRead)
	u.CacheWrite = op(u.CacheWrite, v.CacheWrite)
	u.Details.Thinking = op(u.Details.Thinking, v.Details.Thinking)
	return u
}

func sum(a, b int64) int64    { return a + b }
func larger(a, b int64) int64 { return max(a, b) }

func (u usage) proto(cost float64) *apiv1.Usage {
	return &apiv1.Usage{
		InputTokens: u.Input, OutputTokens: u.Output, CacheReadTokens: u.CacheRead, CacheWriteTokens: u.CacheWrite,
		ReasoningTokens: u.Details.Thinking, CostUsd: cost,
	}
}

// stream follows the output of one turn.
type stream struct {
	turn    harness.Turn
	out     *harness.Output
	send    func(harness.Object)
	prompt  string
	outcome harness.Outcome

	// call is the id of the current model call, and texts are its text blocks.
	call  string
	texts []textBlock
	// open is set while the last of texts has had only deltas.
	open             bool
	earlier, current usage
	// The ids of the latest assistant line, and of the latest with a tool's result.
	lastMessage, lastResult string
}

// textBlock ties a block of a model call to a message of the output.
type textBlock struct{ index, number int }

// handle takes one line, and says whether the turn has ended and how.
func (s *stream) handle(data []byte, cut bool) (done bool, err error) {
	var l line
	if harness.Decode(data, &l) != nil || l.Parent != "" {
		return false, nil
	}
	switch l.Type {
	case "stream_event":
		s.event(l.Event)
		if l.Abandoned != nil && l.Abandoned.Call == s.call {
			s.retractFrom(l.Abandoned.From)
		}
	case "assistant":
		// A synthetic message is an error, which the result repeats.
		if l.Message.Model != "<synthetic>" {
			s.lastMessage = l.UUID
			s.assistant(l.Message, cut)
		}
	case "user":
		for _, b := range l.Message.Content {
			if b.Type == "tool_result" {
				s.lastResult = l.UUID
				s.out.ToolCompleted(b.ToolUseID, b.Content.text(), b.IsError)
			}
		}
	case "control_request":
		s.question(l.RequestID, l.Request)
	case "control_cancel_request":
		s.turn.Approvals.Withdraw(l.RequestID)
	case "system":
		for _, server := range l.Servers {
			if _, own := s.turn.Servers(s.turn.Agent.GetClaude().GetMcpServers())[server.Name]; own && server.Status == "failed" {
				return true, failure.New(failure.HarnessFailed, "the MCP server %s did not start; check it under claude.mcp_servers, and that the image has its program", server.Name)
			}
		}
	case "result":
		if l.Prompt == "" || l.Prompt == s.prompt {
			return true, s.result(&l)
		}
	}
	return false, nil
}

// question handles a request, which would hang the turn if it got no answer.
func (s *stream) question(id string, r request) {
	respond := func(subtype, field string, value any) {
		s.send(harness.Object{"type": "control_response", "response": harness.Object{"subtype": subtype, "request_id": id, field: value}})
	}
	if r.Subtype != "can_use_tool" {
		respond("error", "error", "nobody can be asked during this run")
		return
	}
	s.turn.Approvals.Ask(id, cmp.Or(r.ID, id), r.Tool, r.Input, func(decision *apiv1.Decision) {
		answer := harness.Object{"behavior": "allow"}
		if !decision.GetApproved() {
			answer = harness.Object{"behavior": "deny", "message": harness.Denial(decision)}
		}
		respond("success", "response", answer)
	})
}

func (s *stream) event(e event) {
	switch e.Type {
	case "message_start":
		s.retractUnfinished()
		s.call = e.Message.ID
		s.texts = nil
		s.earlier = s.total()
		s.current = e.Message.Usage
		s.out.Usage(s.total().proto(0))
	case "message_delta":
		s.current = s.current.combine(e.Usage, larger)
		s.out.Usage(s.total().proto(0))
	case "content_block_delta":
		s.out.Reasoning(e.Delta.Thinking)
		if e.Delta.Text == "" {
			return
		}
		if !s.open || s.texts[len(s.texts)-1].index != e.Index {
			s.retractUnfinished()
			s.texts = append(s.texts, textBlock{e.Index, s.out.BeginMessage()})
			s.open = true
		}
		s.out.Text(e.Delta.Text)
	}
}

func (s *stream) total() usage { return s.earlier.combine(s.current, sum) }

func (s *stream) assistant(m message, cut bool) {
	for _, b := range m.Content {
		switch b.Type {
		case "tool_use":
			if b.Name != answerTool {
				s.out.ToolStarted(b.ID, b.Name, b.Input)
			}
		case "text":
			if !s.open {
				s.out.BeginMessage()
			}
			// Deltas are better than a text that was shortened.
			if !s.open || !cut {
				s.out.EndMessage(b.Text)
			}
			s.open = false
		}
	}
}

// retractFrom takes back the current call's text from this block on.
func (s *stream) retractFrom(index int) {
	if at := slices.IndexFunc(s.texts, func(t textBlock) bool { return t.index >= index }); at >= 0 {
		s.out.Retract(s.texts[at].number)
		s.texts = s.texts[:at]
		s.open = false
	}
}

func (s *stream) retractUnfinished() {
	if s.open {
		s.retractFrom(s.texts[len(s.texts)-1].index)
	}
}

func (s *stream) result(l *line) error {
	cost := 0.0
	for _, model := range l.Models {
		cost += model.Cost
	}
	s.out.Usage(s.total().combine(l.Usage, larger).proto(cost))
	detail := cmp.Or(l.Result, strings.Join(l.Errors, "; "))
	switch {
	case l.StartupFailure == "resume_target_not_found":
		return harness.Unresumable("Claude Code cannot read the conversation's transcript")
	case l.TerminalReason == "max_turns":
		s.outcome.StopReason = harness.MaxTurns
	case l.TerminalReason == "budget_exhausted":
		s.outcome.StopReason = harness.MaxBudget
	case l.IsError && strings.Contains(detail, layout.TokenLimitMarker):
		s.outcome.StopReason = harness.MaxTokens
	case l.TerminalReason == "structured_output_retry_exhausted":
		return failure.New(failure.InvalidOutput, "the answer does not fit the output schema (%s); send the message again, or loosen the schema", truncate.Bytes(detail, 1000))
	case l.TerminalReason == "api_error" || l.IsError && l.Status != 0:
		// Claude Code's own advice would point at the relay's address.
		detail, _, _ = strings.Cut(strings.TrimPrefix(detail, "API Error: "), ". This is ")
		return s.turn.ModelFailure(l.Status, strings.TrimPrefix(detail, strconv.Itoa(l.Status)+" "))
	// The subtype says "success" for most failures.
	case l.IsError || l.TerminalReason != "completed":
		return failure.New(failure.HarnessFailed, "Claude Code ended the turn with %q (%s); send the message again",
			cmp.Or(l.TerminalReason, l.StartupFailure), truncate.Bytes(detail, 1000))
	}
	if l.Conversation != s.outcome.ConversationID {
		return harness.ConversationLost("Claude Code went on in another conversation")
	}
	s.retractUnfinished()
	// The answer becomes the closing message, as it is with a harness that has no tool for it.
	if len(l.Answer) > 0 && l.Answer[0] == '{' {
		s.outcome.Answer = string(l.Answer)
		s.out.BeginMessage()
		s.out.Text(s.outcome.Answer)
	}
	return nil
}
