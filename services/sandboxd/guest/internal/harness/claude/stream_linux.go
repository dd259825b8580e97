package claude

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/truncate"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/delegation"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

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
	open bool
	// The ids of the latest assistant line, and of the latest with a tool's result.
	lastMessage, lastResult string
	// running has the tool calls without a result, those of subagents too, that may change files.
	running map[string]bool
	// wantsTools says that the current model call has ended by asking for tools.
	wantsTools bool
	// answered is set once the prompt has had its result, and answering while a message is on its way to one of its own.
	answered, answering bool
	meter               meter
	steering            *steering
}

// textBlock ties a block of a model call to a message of the output.
type textBlock struct{ index, number int }

// delegating tools do nothing by themselves. Their work is another agent's steps.
var delegating = []string{"Agent", "Task", delegation.QualifiedTool}

func newStream(turn harness.Turn, out *harness.Output, send func(harness.Object), conversation string) *stream {
	return &stream{
		turn: turn, out: out, send: send, prompt: uuid.NewString(), outcome: harness.Outcome{ConversationID: conversation},
		running: map[string]bool{}, steering: &steering{turn: turn, send: send, open: map[string]bool{}},
	}
}

// handle takes one line, and says whether the turn has ended and how.
func (s *stream) handle(data []byte, cut bool) (done bool, err error) {
	var l line
	if harness.Decode(data, &l) != nil {
		return false, nil
	}
	if l.Parent != "" {
		if s.noteTools(l.Message.Content) {
			s.askUsage()
		}
		return false, nil
	}
	switch l.Type {
	case "command_lifecycle":
		return s.lifecycle(l.Command, l.State), nil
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
			s.noteTools(l.Message.Content)
		}
	case "user":
		s.toolResults(&l)
	case "control_request":
		s.question(l.RequestID, l.Request)
	case "control_cancel_request":
		s.turn.Approvals.Withdraw(l.RequestID)
	case "control_response":
		if strings.HasPrefix(l.Response.ID, s.prompt) {
			s.meter.account(l.Response.Body.Session.Models)
			s.out.Usage(s.meter.total())
		}
	case "system":
		for _, server := range l.Servers {
			if _, own := s.turn.Servers(s.turn.Agent.GetClaude().GetMcpServers())[server.Name]; own && server.Status == "failed" {
				return true, failure.New(failure.HarnessFailed, "the MCP server %s did not start; check it under claude.mcp_servers, and that the image has its program", server.Name)
			}
		}
	case "result":
		answersMessage := s.steering.settle(append(l.Prompts, l.Prompt)...)
		if answersMessage || l.Prompt == "" || l.Prompt == s.prompt {
			return s.finishResult(&l)
		}
	}
	return false, nil
}

// lifecycle follows the prompt and the messages through Claude Code's queue, and says whether the turn has ended.
func (s *stream) lifecycle(id, state string) (done bool) {
	if id == s.prompt && state == "started" {
		s.steering.listen()
	}
	if state == "started" && s.answered {
		s.answering = true
	}
	cancelled := state == "cancelled" && s.steering.settle(id)
	if !cancelled || !s.answered || s.answering || !s.steering.finish() {
		return false
	}
	// The interrupt has come between the prompt's result and the start of a message's.
	s.outcome.StopReason = cmp.Or(s.outcome.StopReason, harness.Interrupted)
	return true
}

func (s *stream) finishResult(l *line) (done bool, err error) {
	s.answered = true
	s.answering = false
	if err := s.result(l); err != nil || s.steering.finish() {
		return true, err
	}
	if s.outcome.StopReason != "" {
		// Claude Code would go on past the limit, for the messages in its queue.
		s.steering.interrupt()
	}
	return false, nil
}

func (s *stream) toolResults(l *line) {
	for _, b := range l.Message.Content {
		if b.Type == "tool_result" {
			s.lastResult = l.UUID
			s.turn.Trail.Expect(l.UUID)
			s.out.ToolCompleted(b.ToolUseID, b.Content.text(), b.IsError)
		}
	}
	s.noteTools(l.Message.Content)
}

// noteTools keeps track of the tools that are running, and reports whether there was a call or a result among the blocks.
func (s *stream) noteTools(content blocks) (found bool) {
	for _, b := range content {
		found = found || b.Type == "tool_use" || b.Type == "tool_result"
		if b.Type == "tool_use" && !slices.Contains(delegating, b.Name) {
			s.running[b.ID] = true
		}
		if b.Type == "tool_result" {
			delete(s.running, b.ToolUseID)
		}
	}
	s.turn.Trail.SetToolRunning(len(s.running) > 0)
	return found
}

// askUsage asks for Claude Code's account. The id starts with the prompt's, since the answer may come in a later turn.
func (s *stream) askUsage() {
	s.send(harness.Object{"type": "control_request", "request_id": s.prompt + uuid.NewString(), "request": harness.Object{"subtype": "get_usage"}})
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
		// A tool call of an answer that was cut never gets a result.
		clear(s.running)
		s.turn.Trail.SetToolRunning(false)
		s.meter.beginCall(e.Message.Usage)
		s.out.Usage(s.meter.total())
	case "message_delta":
		s.wantsTools = e.Delta.StopReason == "tool_use"
		s.meter.updateCall(e.Usage)
		s.out.Usage(s.meter.total())
	case "message_stop":
		// After any other call the result follows, which has the cost.
		if s.wantsTools {
			s.askUsage()
		}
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
	s.meter.result(l.Usage, l.Models)
	s.out.Usage(s.meter.total())
	detail := cmp.Or(l.Result, strings.Join(l.Errors, "; "))
	switch {
	case l.StartupFailure == "resume_target_not_found":
		return harness.Unresumable("Claude Code cannot read the conversation's transcript")
	case strings.HasPrefix(l.TerminalReason, "aborted") && s.steering.wasInterrupted():
		s.outcome.StopReason = cmp.Or(s.outcome.StopReason, harness.Interrupted)
		// What the model had said so far stays in the conversation.
		s.open = false
	case s.turn.Quiet && !l.IsError:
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
