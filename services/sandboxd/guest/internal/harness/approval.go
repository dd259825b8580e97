package harness

import (
	"cmp"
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
	allowed []string
	closed  bool
}

// Question is a call that needs a decision.
type Question struct {
	// Request is the harness's own name for the question.
	Request, ID, Tool string
	Arguments         []byte
	// Awaits is empty for an approval.
	Awaits string
	// Answer is called at most once, and must not block.
	Answer func(*apiv1.Decision)
}

type question struct {
	Question
	call *apiv1.ToolCall
}

// NewApprovals returns Approvals that give show the waiting calls at each change. allowed has the likes that need no decision.
func NewApprovals(show func([]*apiv1.ToolCall), allowed ...string) *Approvals {
	return &Approvals{show: show, used: map[string]bool{}, allowed: slices.Clone(allowed)}
}

// Ask makes a call wait, unless its like is allowed.
func (a *Approvals) Ask(q Question) {
	call := newCall(q.ID, q.Tool, q.Arguments)
	call.Awaits = cmp.Or(q.Awaits, apiv1.AwaitsApproval)
	if q.Awaits == "" {
		call.Like = likeOf(call)
	}
	if !a.add(question{q, call}) {
		q.Answer(&apiv1.Decision{Approved: true})
	}
}

// add reports whether the question needs a decision.
func (a *Approvals) add(q question) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	call := q.call
	switch {
	case a.closed:
		return true
	case call.GetLike() != "" && slices.Contains(a.allowed, call.GetLike()):
		return false
	}
	// A decision that is delivered again must not answer a later question about the
	// same call, so each question gets an id of its own.
	base := truncate.Bytes(call.Id, layout.MaxName-16)
	for n := 2; a.used[call.Id] || call.Id == ""; n++ {
		call.Id = fmt.Sprintf("%s-%d", base, n)
	}
	a.used[call.Id] = true
	a.waiting = append(a.waiting, q)
	a.changed()
	return true
}

// Withdraw drops a question that the harness no longer asks.
func (a *Approvals) Withdraw(request string) {
	a.take(func(q question) bool { return q.Request == request })
}

// Decide answers the calls that wait, and passes over the others.
func (a *Approvals) Decide(decisions []*apiv1.Decision) {
	var remembered []string
	for _, decision := range decisions {
		q, ok := a.take(func(q question) bool { return q.call.GetId() == decision.GetToolCallId() })
		if !ok {
			continue
		}
		if decision.GetRemember() && q.call.GetLike() != "" {
			a.allow(q.call.GetLike())
			remembered = append(remembered, q.call.GetLike())
		}
		q.Answer(decision)
	}
	// The likes that were waiting beside these calls go on too.
	for {
		q, ok := a.take(func(q question) bool { return slices.Contains(remembered, q.call.GetLike()) })
		if !ok {
			return
		}
		q.Answer(&apiv1.Decision{Approved: true})
	}
}

func (a *Approvals) allow(like string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.allowed = append(a.allowed, like)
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
