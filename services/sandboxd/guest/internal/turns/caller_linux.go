package turns

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"
	"time"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
)

// startWait is how long a call to a caller's tool waits for its harness to report it. One that a subagent makes is never reported.
const startWait = 2 * time.Second

// startedCalls pairs the calls that reach the guest's server with those that the harness has reported.
// So a pause comes after the call's `tool_started`, and has the same id.
type startedCalls struct {
	mu sync.Mutex
	// open has the reported calls that have neither been paired nor completed.
	open []*apiv1.ToolCall
	// reported is closed at the next report.
	reported chan struct{}
}

func newStartedCalls() *startedCalls { return &startedCalls{reported: make(chan struct{})} }

// observe must be given each event once that is in the log.
func (s *startedCalls) observe(event *apiv1.RunEvent) {
	started, completed := event.GetToolStarted(), event.GetToolCompleted()
	if started == nil && completed == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if completed != nil {
		s.open = slices.DeleteFunc(s.open, func(call *apiv1.ToolCall) bool { return call.GetId() == completed.GetId() })
		return
	}
	s.open = append(s.open, started)
	close(s.reported)
	s.reported = make(chan struct{})
}

// idOf returns the id under which a call has been reported, or else a new one.
func (s *startedCalls) idOf(name string, arguments []byte) string {
	giveUp := time.After(startWait)
	for {
		id, reported := s.take(name, arguments)
		if id != "" {
			return id
		}
		select {
		case <-reported:
		case <-giveUp:
			return "call-" + rand.Text()
		}
	}
}

func (s *startedCalls) take(name string, arguments []byte) (id string, reported <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := slices.IndexFunc(s.open, func(call *apiv1.ToolCall) bool {
		return call.GetName() == name && harness.SameJSON([]byte(call.GetArguments()), arguments)
	})
	if at >= 0 {
		id = s.open[at].GetId()
		s.open = slices.Delete(s.open, at, at+1)
	}
	return id, s.reported
}

// awaitCaller is the caller.Await of a turn. Its request ends with the harness, or when that gives the call up.
func (t *Turn) awaitCaller(ctx context.Context, name, kind string, arguments []byte) *apiv1.Decision {
	decided := make(chan *apiv1.Decision, 1)
	request := rand.Text()
	t.approvals.Ask(harness.Question{
		Request: request, ID: t.started.idOf(name, arguments), Tool: name, Arguments: arguments, Awaits: kind,
		Answer: func(decision *apiv1.Decision) { decided <- decision },
	})
	select {
	case decision := <-decided:
		return decision
	case <-ctx.Done():
		t.approvals.Withdraw(request)
		return nil
	}
}
