package codex

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/truncate"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

const startTurn = "turn/start"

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
		RequestID  json.RawMessage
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

	id         string
	stopReason string
	usage      *apiv1.Usage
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
	return &stream{turn: turn, out: out, thread: t, stopListening: func() {}}
}

// listen passes on messages and an interrupt to the turn that has started. Codex refuses
// a message that comes too late, and drops one that an interrupt overtakes. Neither
// is then in the transcript, so the guest gives it again.
func (s *stream) listen() {
	thread, turn := s.thread.id, s.id
	deliver := func(message harness.Message) {
		s.inputs.add(message)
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
	case l.answers(startTurn) && l.Error != nil:
		return true, l.Error.failure()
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
	case l.Method == "item/started" && p.Item.Type == "sleep":
		s.turn.Trail.Sleep(time.Duration(p.Item.DurationMs) * time.Millisecond)
	case l.Method == "item/completed" && p.Item.Type == "sleep":
		s.turn.Trail.Sleep(0)
	case l.Method == "item/started":
		s.toolStarted(p.Item)
	case l.Method == "item/completed":
		s.toolCompleted(p.Item)
	case l.Method == "error" && p.WillRetry:
		s.retractUnfinished()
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
	return false
}

func (s *stream) retractUnfinished() {
	if s.openItem != "" {
		s.out.Retract(s.message)
		s.openItem = ""
	}
}

type turnError struct {
	Message string
	// CodexErrorInfo is a name, or an object that holds an HTTP status.
	CodexErrorInfo json.RawMessage
}

// statuses gives an HTTP status to the names that Codex reports in place of one.
var statuses = map[string]int{
	"internalServerError": http.StatusInternalServerError, "serverOverloaded": http.StatusServiceUnavailable,
	"rateLimitExceeded": http.StatusTooManyRequests, "unauthorized": http.StatusUnauthorized, "modelNotFound": http.StatusNotFound,
}

// status reports whether a model call failed, and its HTTP status if it had one.
func (e turnError) status() (status int, fromModel bool) {
	var name string
	var detailed map[string]struct{ HTTPStatusCode int }
	// At most one of the two fits.
	_ = json.Unmarshal(e.CodexErrorInfo, &name)
	_ = json.Unmarshal(e.CodexErrorInfo, &detailed)
	for _, detail := range detailed {
		return detail.HTTPStatusCode, true
	}
	switch {
	// The message of a refused call is the API's own body.
	case name != "" && name != "other" && name != "sandboxError", json.Valid([]byte(e.Message)):
		return cmp.Or(statuses[name], http.StatusBadRequest), true
	case strings.HasPrefix(e.Message, "stream disconnected"):
		return 0, true
	}
	return 0, false
}

func (s *stream) result(status string, e turnError) error {
	if status == "interrupted" && s.turn.Steering.IsInterrupted() {
		s.stopReason = harness.Interrupted
		return nil
	}
	if status != "completed" && strings.Contains(e.Message, layout.TokenLimitMarker) {
		status = "completed"
		s.stopReason = harness.MaxTokens
	}
	if status == "completed" {
		s.retractUnfinished()
		return nil
	}
	if code, fromModel := e.status(); fromModel {
		// The URL is cut off, since it is the relay's and would mislead.
		detail, _, _ := strings.Cut(e.Message, ", url: ")
		var body struct{ Error refusal }
		_ = json.Unmarshal([]byte(detail), &body)
		return s.turn.ModelFailure(code, cmp.Or(body.Error.Message, detail))
	}
	if s.turn.ModelRefused() {
		// Of some refusals, such as a prompt that the vendor has flagged, Codex passes on only the words.
		return s.turn.ModelFailure(http.StatusBadRequest, e.Message)
	}
	return failure.New(failure.HarnessFailed, "Codex ended the turn as %q (%s); send the message again", status, truncate.Bytes(e.Message, 1000))
}
