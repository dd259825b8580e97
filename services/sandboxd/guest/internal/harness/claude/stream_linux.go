package claude

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/delegation"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
)

// stream follows the output of one turn.
type stream struct {
	driver  *claude
	turn    harness.Turn
	out     *harness.Output
	send    func(harness.Object)
	outcome harness.Outcome
	// prompt is the id of the turn's prompt. awaited is that of the line whose result ends the turn, which a rescue changes.
	prompt, awaited string
	rescue          rescue
	// allowsAll is set once a plan is approved, after which nothing needs approval.
	allowsAll atomic.Bool

	// call is the id of the current model call, model its model, and texts are its text blocks.
	call, model string
	texts       []textBlock
	// open is set while the last of texts has had only deltas.
	open bool
	// The ids of the latest assistant line, and of the latest with a tool's result.
	lastMessage, lastResult string
	// running has the tool calls without a result, those of subagents too, that may change
	// files. With each is the time at which it ends, if the model has given it a timeout.
	running map[string]time.Time
	// wantsTools says that the current model call has ended by asking for tools.
	wantsTools bool
	// answered is set once the prompt has had its result, and answering while a message is on its way to one of its own.
	answered, answering bool
	meter               meter
	steering            *steering

	// refusal is why the vendor last stopped an answer, and compaction the id of the latest compaction.
	refusal, compaction string
	// mustRestart is set once the program is in a state in which it may not take another turn.
	mustRestart bool
	// failedServers are MCP servers that have not started, and have yet to be reported.
	failedServers []serverState
	serversSeen   bool
}

// textBlock ties a block of a model call to a message of the output.
type textBlock struct{ index, number int }

// delegating tools do nothing by themselves. Their work is another agent's steps.
var delegating = []string{subagentTool, "Task", delegation.QualifiedTool}

func newStream(driver *claude, turn harness.Turn, out *harness.Output) *stream {
	send := driver.program.Send
	prompt := uuid.NewString()
	return &stream{
		driver: driver, turn: turn, out: out, send: send, prompt: prompt, awaited: prompt, outcome: harness.Outcome{ConversationID: driver.conversation},
		running: map[string]time.Time{}, steering: &steering{turn: turn, send: send, open: map[string]bool{}},
	}
}

// handle takes one line, and says whether the turn has ended and how.
func (s *stream) handle(data []byte, cut bool) (done bool, err error) {
	var l line
	if harness.Decode(data, &l) != nil {
		return false, nil
	}
	if l.Type == "user" {
		// This comes before the tool counts as ended, so that no savepoint reads a file while it is shortened.
		s.driver.pruneSpills()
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
			s.rescue.worked = true
			s.rescue.promptSeen = true
			s.assistant(l.Message, cut)
			s.noteTools(l.Message.Content)
		}
	case "user":
		s.toolResults(&l)
		s.noteSubagentModels(l.ToolResult.ModelsUsed)
	case "control_request":
		s.question(l.RequestID, l.Request, cut)
	case "control_cancel_request":
		s.turn.Approvals.Withdraw(l.RequestID)
	case "control_response":
		if strings.HasPrefix(l.Response.ID, s.prompt) {
			s.meter.account(l.Response.Body.Session.Models)
			s.out.Usage(s.meter.total())
		}
		if l.Response.ID == serversRequest {
			err := s.reportServers(l.Response.Body.Servers)
			return err != nil, err
		}
	case "system":
		s.notice(&l)
	case "result":
		return s.takeResult(&l)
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
	if id == s.awaited && state == "cancelled" && s.rescue.count > 0 && s.steering.wasInterrupted() {
		// The interrupt has come before a step of the rescue began, so no result follows.
		s.outcome.StopReason = cmp.Or(s.outcome.StopReason, harness.Interrupted)
		return true
	}
	cancelled := state == "cancelled" && s.steering.settle(id)
	if !cancelled || !s.answered || s.answering || !s.steering.finish() {
		return false
	}
	// The interrupt has come between the prompt's result and the start of a message's.
	s.outcome.StopReason = cmp.Or(s.outcome.StopReason, harness.Interrupted)
	return true
}

// takeResult says whether a result ends the turn.
func (s *stream) takeResult(l *line) (done bool, err error) {
	s.meter.result(l.Usage, l.Models)
	s.out.Usage(s.meter.total())
	answersMessage := s.steering.settle(append(l.Prompts, l.Prompt)...)
	// The news of a background command has a result of its own, also when a conversation is resumed.
	answersPrompt := l.Prompt == s.awaited || slices.Contains(l.Prompts, s.awaited) || l.Prompt == "" && l.Origin.Kind != "task-notification"
	if !answersMessage && !answersPrompt {
		return false, nil
	}
	if answersPrompt {
		s.rescue.goingOn = false
	}
	if goesOn, err := s.tryRescue(l); goesOn || err != nil {
		return !goesOn, err
	}
	s.answered = true
	s.answering = false
	if err := s.result(l); err != nil {
		return true, err
	}
	if !s.rescue.goingOn && s.steering.finish() {
		return true, nil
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
			s.running[b.ID] = deadlineOf(b)
		}
		if b.Type == "tool_result" {
			delete(s.running, b.ToolUseID)
		}
	}
	s.turn.Trail.SetToolRunning(len(s.running) > 0)
	// A command that is within the timeout that the model gave it has not stalled.
	var longest time.Duration
	for _, deadline := range s.running {
		longest = max(longest, time.Until(deadline))
	}
	s.turn.Trail.Sleep(longest)
	return found
}

// deadlineOf returns when the timeout of a tool call ends, which is now if it has none.
func deadlineOf(call block) time.Time {
	var arguments struct{ Timeout float64 }
	if call.Name == shellTool {
		_ = json.Unmarshal(call.Input, &arguments)
	}
	milliseconds := min(arguments.Timeout, float64(longestCommand.Milliseconds()))
	return time.Now().Add(time.Duration(milliseconds) * time.Millisecond)
}

// askUsage asks for Claude Code's account. The id starts with the prompt's, since the answer may come in a later turn.
func (s *stream) askUsage() {
	s.send(harness.Object{"type": "control_request", "request_id": s.prompt + uuid.NewString(), "request": harness.Object{"subtype": "get_usage"}})
}

func (s *stream) event(e event) {
	switch e.Type {
	case "message_start":
		s.retractUnfinished()
		s.call = e.Message.ID
		s.model = e.Message.Model
		s.texts = nil
		// A tool call of an answer that was cut never gets a result.
		clear(s.running)
		s.turn.Trail.SetToolRunning(false)
		s.meter.beginCall(e.Message.Usage)
		s.out.Usage(s.meter.total())
	case "message_delta":
		s.wantsTools = e.Delta.StopReason == "tool_use"
		s.rescue.windowFull = e.Delta.StopReason == "model_context_window_exceeded"
		if e.Delta.StopReason == "refusal" {
			s.refused(e.Delta.StopDetails)
		}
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
