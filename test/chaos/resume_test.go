//go:build integration && failpoints

package chaos

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/turnstead/turnstead/internal/failure"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// saved waits until a run's savepoint holds so many steps of its task.
func (c *cluster) saved(s *story, e *entry, steps int) {
	if !eventually(func() bool {
		marks, _ := c.readLog(context.Background(), s, e.ids[0])
		return len(marksOf(marks, e.task.token)) == steps
	}) {
		c.t.Fatalf("no savepoint of %s has %d steps", e.name, steps)
	}
	c.lookAtSavepoint(e)
}

// heldAfterTwoSteps submits a task, and returns once a savepoint has two of its three steps.
// The model has then begun its next answer, and holds the rest until the task's token is released.
func (c *cluster) heldAfterTwoSteps(s *story) *entry {
	t := directedTask(s, 2, "")
	t.message = fmt.Sprintf("%s\n@hold %s\n@run %s\n@say Done.", t.message, t.token, t.addStep(2, s.target.first))
	e := c.submitTask(s, t, 1)
	c.saved(s, e, 2)
	// The text of that answer is what a resume must retract.
	c.insist("watch "+e.name, func(ctx context.Context) error {
		for event, err := range c.gateway().Watch(ctx, e.ids[0], 0) {
			if err != nil || event.GetText() != nil {
				return err
			}
		}
		return errors.New("the run ended without a text")
	})
	return e
}

// One run loses its computer and goes on by itself. The next is cancelled, and is resumed by hand.
// Each has been sent a message that its savepoint lacks.
func TestWorkIsKept(t *testing.T) {
	c := newCluster(t, lease)
	s := c.newStory(claude)

	lost := c.heldAfterTwoSteps(s)
	c.send(s, lost)
	c.removeComputer(s)
	c.model.Release(lost.task.token)
	c.unharmed(s, "the loss of a computer", lost)
	if resumes := lost.count(isResumed); resumes != 1 {
		t.Errorf("the run was resumed %d times, not once", resumes)
	}

	cancelled := c.heldAfterTwoSteps(s)
	c.send(s, cancelled)
	c.cancel(cancelled)
	c.follow(s, cancelled)
	c.model.Release(cancelled.task.token)
	if cancelled.run.GetStatus() != apiv1.RunStatus_RUN_STATUS_CANCELLED {
		t.Errorf("the cancel did not hold: %v", cancelled.run)
	}
	// If the savepoint is gone, the checker says so.
	if cancelled.run.GetSavepoint() != nil {
		c.unharmed(s, "a cancel and a resume", c.resume(s, cancelled))
	}
	c.unharmed(s, "nothing", c.submit(s, ""))
	c.finish(s)
}

// Neither max_resumes nor max_attempts applies to a command that has started.
func TestStartedCommandIsNotRunAgain(t *testing.T) {
	c := newCluster(t, lease)
	s := c.newStory(claude)
	command := &task{token: s.nextToken(), isCommand: true}
	command.message = command.addStep("command", "") + "; sleep 15"
	e := c.submitTask(s, command, 1)
	// The milestones are the run's start and the probe's output.
	e.actions = []action{{after: 2, do: func(s *story, _ *entry) { c.removeComputer(s) }}}
	c.follow(s, e)
	if e.run.GetFailure().GetReason() != string(failure.ComputerLost) {
		t.Errorf("want a run that failed for its lost computer, got %v", e.run)
	}
	c.finish(s)
}
