//go:build integration && failpoints

package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/turnstead/turnstead/internal/failure"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// action is something that a client does to a run that it is following.
type action struct {
	// after is the number of milestones that the client waits for. If the run has fewer, it acts after the end.
	after int
	do    func(*story, *entry)
}

// isMilestone reports whether an event moves its run into another phase.
func isMilestone(event *apiv1.RunEvent) bool {
	return event.GetStarted() != nil || event.GetStepStarted() != nil || event.GetToolStarted() != nil ||
		event.GetToolCompleted() != nil || event.GetOutput() != nil || event.GetPaused() != nil || isResumed(event)
}

func isResumed(event *apiv1.RunEvent) bool { return event.GetResumed() != nil }

// randomActions spreads a few actions from before a task's start to after its end.
func (c *cluster) randomActions(t *task, random *rand.Rand) (actions []action) {
	for _, choice := range []struct {
		oneIn int
		do    func(*story, *entry)
	}{
		{4, c.send},
		{6, c.send},
		{8, c.interrupt},
		{8, func(_ *story, e *entry) { c.cancel(e) }},
		{8, func(s *story, _ *entry) { c.removeComputer(s) }},
		{30, func(s *story, _ *entry) { c.removeComputer(s) }},
	} {
		if random.IntN(choice.oneIn) == 0 {
			actions = append(actions, action{after: random.IntN(2*len(t.steps) + 3), do: choice.do})
		}
	}
	return actions
}

// act does those of a run's actions that are due after so many milestones.
func (c *cluster) act(s *story, e *entry, milestones int) {
	var later []action
	for _, a := range e.actions {
		if a.after <= milestones {
			a.do(s, e)
		} else {
			later = append(later, a)
		}
	}
	e.actions = later
}

func (c *cluster) cancel(e *entry) {
	c.insist("cancel "+e.name, func(ctx context.Context) (err error) {
		e.cancelled, err = c.gateway().Runs.CancelRun(ctx, &apiv1.CancelRunRequest{RunId: e.ids[0]})
		return err
	})
}

// attempt is insist for a call that a run may be in no state to take. It reports whether the call was accepted.
func (c *cluster) attempt(what string, call func(context.Context) error) (accepted bool) {
	c.insist(what, func(ctx context.Context) error {
		err := call(ctx)
		accepted = err == nil
		if failure.Is(err, failure.InvalidState) {
			return nil
		}
		return err
	})
	return accepted
}

// send sends a new message. If that is accepted, it repeats the request, which must add nothing.
func (c *cluster) send(_ *story, e *entry) {
	// With this prefix the scripted model goes on with its script wherever the message lands. Without it,
	// the model takes a message that Codex puts straight after the prompt for a new task.
	text := fmt.Sprintf("[Turnstead] note-%s-%d!", e.name, len(e.messages))
	call := func(ctx context.Context) error {
		_, err := c.gateway().Send(ctx, &apiv1.SendMessageRequest{RunId: e.ids[0], Message: text, IdempotencyKey: fmt.Sprint(len(e.messages))})
		return err
	}
	accepted := c.attempt("send "+text, call)
	if accepted {
		c.insist("repeat "+text, call)
	}
	e.messages = append(e.messages, message{text: text, accepted: accepted})
}

func (c *cluster) interrupt(_ *story, e *entry) {
	e.interruptAccepted = c.attempt("interrupt "+e.name, func(ctx context.Context) error {
		_, err := c.gateway().Interrupt(ctx, e.ids[0])
		return err
	})
}

// approve allows all calls of a pause. That is refused if the run has moved on since.
func (c *cluster) approve(e *entry, pause *apiv1.RunPaused) {
	request := &apiv1.ContinueRunRequest{RunId: e.ids[0]}
	for _, call := range pause.GetAwaitingApproval() {
		request.Decisions = append(request.Decisions, &apiv1.Decision{ToolCallId: call.GetId(), Approved: true})
	}
	c.attempt("approve "+e.name, func(ctx context.Context) error {
		_, err := c.gateway().Runs.ContinueRun(ctx, request)
		return err
	})
}

// resume goes on from the savepoint of a session's last run. Nothing gives a reason to refuse that.
func (c *cluster) resume(s *story, from *entry) *entry {
	e := c.newEntry(s, from.task)
	e.resumedFrom = from
	var run *apiv1.Run
	c.insist("resume "+from.name, func(ctx context.Context) (err error) {
		run, err = c.gateway().Resume(ctx, &apiv1.ResumeRunRequest{RunId: from.ids[0], IdempotencyKey: e.name})
		return err
	})
	e.ids = []string{run.GetId()}
	return e
}
