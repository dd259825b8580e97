package codex

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
)

// line is the union of the requests, answers and notifications that matter.
type line struct {
	ID     json.RawMessage
	Method string
	Result json.RawMessage
	Error  *refusal
	Params struct {
		ThreadID, TurnID, ItemID, Delta string
		Item                            item
		Turn                            struct {
			ID, Status string
			Error      turnError
		}
		TokenUsage struct{ Total, Last usage }
		WillRetry  bool
		// Error is a turnError, or the words for an MCP server that has this Name and Status.
		Error              json.RawMessage
		Name, Status       string
		FromModel, ToModel string
		RequestID          json.RawMessage
		question
	}
	cut bool
}

// parse returns an empty line for one that is not JSON.
func parse(data []byte, cut bool) *line {
	l := &line{cut: cut}
	if harness.Decode(data, l) != nil {
		return &line{}
	}
	return l
}

// answers reports whether the line answers our request of this method. We use a request's method as its id.
func (l *line) answers(method string) bool {
	return l.Method == "" && string(l.ID) == strconv.Quote(method)
}

type usage struct {
	InputTokens, CachedInputTokens, CacheWriteInputTokens, OutputTokens, ReasoningOutputTokens int64
}

// addedTo returns sum plus u. Codex counts cached tokens as input too, so they are taken out of that.
func (u usage) addedTo(sum *apiv1.Usage) *apiv1.Usage {
	return &apiv1.Usage{
		InputTokens:      sum.GetInputTokens() + max(0, u.InputTokens-u.CachedInputTokens-u.CacheWriteInputTokens),
		OutputTokens:     sum.GetOutputTokens() + u.OutputTokens,
		CacheReadTokens:  sum.GetCacheReadTokens() + u.CachedInputTokens,
		CacheWriteTokens: sum.GetCacheWriteTokens() + u.CacheWriteInputTokens,
		ReasoningTokens:  sum.GetReasoningTokens() + u.ReasoningOutputTokens,
	}
}

// stream follows the output of one turn.
type stream struct {
	turn   harness.Turn
	out    *harness.Output
	thread *thread
	send   func(harness.Object)

	// inputs lets a reader of the transcript recognise what Codex has been given.
	inputs inputs

	// id is that of Codex's latest turn. compacting says that it is a compaction, and
	// worked that the model has called a tool or finished a message in it.
	id                 string
	compacting, worked bool
	stopReason         string
	// servers has the MCP servers that have finished starting, and why each has failed, if it has.
	servers map[string]string
	// callStart is the number of the first message of the model call that is under way, or nil if that has none.
	callStart *int
	usage     *apiv1.Usage
	// openItem is the item of a message that has had only deltas, and message its number in the output.
	openItem string
	message  int
	// open has the tool calls that have not completed, in their order.
	open []*openCall
	// denials maps the id of a denied call to its result. Decisions come from other goroutines.
	denials sync.Map
	// stopListening ends the passing on of messages and of an interrupt.
	stopListening func()
}

func newStream(turn harness.Turn, out *harness.Output, t *thread) *stream {
	return &stream{turn: turn, out: out, thread: t, servers: map[string]string{}, stopListening: func() {}}
}

// listen passes on messages and an interrupt to the turn that has started. Codex refuses
// a message that comes too late, and drops one that an interrupt overtakes. Neither
// is then in the transcript, so the guest gives it again.
func (s *stream) listen() {
	thread, turn, compacting := s.thread.id, s.id, s.compacting
	deliver := func(message harness.Message) {
		// A message waits through a compaction, and one from before it is in the summary.
		if compacting || !s.inputs.add(message) {
			return
		}
		s.send(harness.Object{"id": message.ID, "method": "turn/steer", "params": harness.Object{
			"threadId": thread, "expectedTurnId": turn, "clientUserMessageId": message.ID,
			"input": []harness.Object{{"type": "text", "text": message.Text}},
		}})
	}
	interrupt := func() { s.request("turn/interrupt", harness.Object{"threadId": thread, "turnId": turn}) }
	s.stopListening = s.turn.Listen(deliver, interrupt)
}

func (s *stream) request(method string, params harness.Object) {
	s.send(harness.Object{"id": method, "method": method, "params": params})
}

// handle takes one line, and says whether the turn has ended and how.
func (s *stream) handle(l *line) (done bool, err error) {
	p := &l.Params
	// A line that was cut may have lost the turn's id, which comes last.
	ours := s.id != "" && (cmp.Or(p.TurnID, p.Turn.ID) == s.id || l.cut && p.TurnID == "")
	switch {
	case l.Method == "mcpServer/startupStatus/updated" && p.Status != "starting":
		s.noteServer(p.Name, p.Status, p.Error)
	case l.Method == "turn/started" && p.ThreadID == s.thread.id && s.id == "":
		s.id = p.Turn.ID
		s.listen()
	case l.Method != "" && l.ID != nil:
		s.question(l, ours)
	case l.Method == "serverRequest/resolved":
		s.turn.Approvals.Withdraw(string(p.RequestID))
	case l.Method == "thread/tokenUsage/updated":
		// Codex repeats a report on resuming, and when its rate limits change.
		if ours && p.TokenUsage.Total != s.thread.total {
			s.usage = p.TokenUsage.Last.addedTo(s.usage)
			s.out.Usage(s.usage)
			s.callStart = nil
		}
		s.thread.total = p.TokenUsage.Total
	case !ours:
	case l.Method == "item/reasoning/summaryTextDelta", l.Method == "item/reasoning/textDelta":
		s.out.Reasoning(p.Delta)
	case l.Method == "item/agentMessage/delta":
		s.beginMessage(p.ItemID)
		s.out.Text(p.Delta)
	case l.Method == "item/completed" && p.Item.Type == "agentMessage":
		// Deltas are better than a text that was shortened.
		if streamed := s.beginMessage(p.Item.ID); !streamed || !l.cut {
			s.out.EndMessage(p.Item.Text)
		}
		s.openItem = ""
		s.worked = true
		if len(p.Item.Questions) > 0 {
			s.answerOwnQuestion()
		}
	case l.Method == "item/completed" && p.Item.Type == "contextCompaction" && !s.compacting:
		s.out.Warn(harness.CompactedWarning)
	case l.Method == "model/rerouted":
		s.out.Warn(fmt.Sprintf("model_fallback: the vendor answered with %s in place of %s", p.ToModel, p.FromModel))
	case l.Method == "item/started" && p.Item.Type == "webSearch":
		// The query is known only once the search is over.
	case l.Method == "item/started" && p.Item.Type == "sleep":
		s.turn.Trail.Sleep(time.Duration(p.Item.DurationMs) * time.Millisecond)
	case l.Method == "item/completed" && p.Item.Type == "sleep":
		s.turn.Trail.Sleep(0)
	case l.Method == "item/started":
		s.toolStarted(p.Item)
	case l.Method == "item/completed":
		s.toolCompleted(p.Item)
	case l.Method == "error" && p.WillRetry:
		var e turnError
		_ = json.Unmarshal(p.Error, &e)
		s.retractUnfinished()
		s.retractFiltered(e)
	case l.Method == "turn/completed":
		return true, s.result(p.Turn.Status, p.Turn.Error)
	}
	return false, nil
}

// beginMessage makes an item the latest message, and reports whether it already was.
func (s *stream) beginMessage(id string) bool {
	if s.openItem == id && id != "" {
		return true
	}
	s.retractUnfinished()
	s.openItem = id
	s.message = s.out.BeginMessage()
	s.callStart = cmp.Or(s.callStart, new(s.message))
	return false
}

func (s *stream) retractUnfinished() {
	if s.openItem != "" {
		s.out.Retract(s.message)
		s.openItem = ""
		if s.callStart != nil && *s.callStart == s.message {
			s.callStart = nil
		}
	}
}

// retractFiltered takes back all that a model call has said, if the vendor's filter has stopped it.
func (s *stream) retractFiltered(e turnError) {
	if s.callStart != nil && strings.Contains(e.Message+e.AdditionalDetails, "content_filter") {
		s.out.Retract(*s.callStart)
		s.out.Warn("the vendor stopped an answer (content_filter), and its text is retracted")
		s.openItem = ""
	}
	s.callStart = nil
}

func (s *stream) noteServer(name, status string, reason json.RawMessage) {
	var words string
	_ = json.Unmarshal(reason, &words)
	// Codex's advice is about a file that the guest writes.
	words, _, _ = strings.Cut(words, ". Add or adjust ")
	if status != "ready" {
		words = cmp.Or(words, status)
	}
	s.servers[name] = words
}
