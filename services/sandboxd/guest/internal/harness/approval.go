package harness

import (
	"fmt"
	"slices"
	"sync"

	"github.com/turnstead/turnstead/internal/platform/truncate"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

// Approvals holds the tool calls of one turn that await a decision. Its methods
// may be called from any goroutine.
type Approvals struct {
	show func([]*apiv1.ToolCall)

	mu      sync.Mutex
	waiting []question
	used    map[string]bool
	closed  bool
}

type question struct {
	// request is the harness's own name for the question.
	request string
	call    *apiv1.ToolCall
	answer  func(*apiv1.Decision)
}

// NewApprovals returns Approvals that give show the waiting calls at each change.
func NewApprovals(show func([]*apiv1.ToolCall)) *Approvals {
	return &Approvals{show: show, used: map[string]bool{}}
}

// Ask makes a call wait. answer is called at most once, and must not block.
func (a *Approvals) Ask(request, id, name string, arguments []byte, answer func(*apiv1.Decision)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed {
		return
	}
	call := newCall(id, name, arguments)
	// A decision that is delivered again must not answer a later question about the
	// same call, so each question gets an id of its own.
	base := truncate.Bytes(call.Id, layout.MaxName-16)
	for n := 2; a.used[call.Id] || call.Id == ""; n++ {
		call.Id = fmt.Sprintf("%s-%d", base, n)
	}
	a.used[call.Id] = true
	a.waiting = append(a.waiting, question{request, call, answer})
	a.changed()
}

// Withdraw drops a question that the harness no longer asks.
func (a *Approvals) Withdraw(request string) {
	a.take(func(q question) bool { return q.request == request })
}

// Decide answers the calls that wait, and passes over the others.
func (a *Approvals) Decide(decisions []*apiv1.Decision) {
	for _, decision := range decisions {
		if q, ok := a.take(func(q question) bool { return q.call.GetId() == decision.GetToolCallId() }); ok {
			q.answer(decision)
		}
	}
}

// Clear drops every question, once the turn has ended.
func (a *Approvals) Clear() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.waiting = nil
	a.changed()
}

// Close drops every question, now and from now on. The harness is being interrupted, and wants no answer.
func (a *Approvals) Close() {
	a.mu.Lock()
	a.closed = true
	a.mu.Unlock()
	a.Clear()
}

func (a *Approvals) take(match func(question) bool) (q question, ok bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	at := slices.IndexFunc(a.waiting, match)
	if at < 0 {
		return q, false
	}
	q = a.waiting[at]
	a.waiting = slices.Delete(a.waiting, at, at+1)
	a.changed()
	return q, true
}

func (a *Approvals) changed() {
	var calls []*apiv1.ToolCall
	for _, q := range a.waiting[:min(len(a.waiting), layout.MaxAwaiting)] {
		calls = append(calls, q.call)
	}
	a.show(calls)
}

// Denial is what the model is told about a call that was denied.
func Denial(decision *apiv1.Decision) string {
	const denied = "This tool call was denied, and did not run."
	if decision.GetNote() == "" {
		return denied
	}
	return denied + " The reason given: " + decision.GetNote()
}
