//go:build integration && failpoints

package chaos

import (
	"cmp"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const complaintsShown = 5

// checker tests the guarantees of docs/internals/architecture.md, and the promise that a sent message
// is delivered exactly once. It knows only the ledger and the model's record: nothing from inside the services.
type checker struct {
	*cluster
	// calls and tasks are by token.
	calls      map[string][]call
	tasks      map[string]*task
	complaints map[string]int
	// outcomes counts how runs and executions ended.
	outcomes map[string]int
}

func (c *cluster) check() (outcomes map[string]int) {
	k := &checker{cluster: c, calls: map[string][]call{}, tasks: map[string]*task{}, complaints: map[string]int{}, outcomes: map[string]int{}}
	for order, request := range c.model.Requests() {
		if call := parseCall(order, request); len(call.tasks) > 0 {
			token := call.tasks[len(call.tasks)-1]
			k.calls[token] = append(k.calls[token], call)
		}
	}
	for _, s := range c.stories {
		for _, t := range s.tasks() {
			k.tasks[t.token] = t
		}
	}
	for _, s := range c.stories {
		k.checkRuns(s)
		k.checkOrder(s)
		k.checkExecutions(s)
		k.checkFinalWorkspace(s)
		k.checkCheckpoints(s)
		k.checkComputers(s)
		for _, t := range s.tasks() {
			k.checkWhatProbesFound(s, t)
			k.checkCommandsRanOnce(s, t)
			k.checkConversations(s, t)
			k.checkMessages(s, t)
		}
		for _, e := range s.entries {
			k.checkStream(e)
			k.checkText(s, e)
			k.checkMessageEvents(e)
			k.checkWorkIsKept(s, e)
		}
	}
	k.checkWebhooks()
	return k.outcomes
}

func (k *checker) require(guarantee int, holds bool, format string, args ...any) {
	if !holds {
		k.complain(fmt.Sprint("guarantee ", guarantee), fmt.Sprintf(format, args...))
	}
}

func (k *checker) requireOfSend(holds bool, format string, args ...any) {
	if !holds {
		k.complain("the promise of send", fmt.Sprintf(format, args...))
	}
}

// complain words a failure in the way that scripts/chaos-breaks.sh looks for.
func (k *checker) complain(broken, how string) {
	k.complaints[broken]++
	if k.complaints[broken] <= complaintsShown {
		k.t.Errorf("%s is broken: %.1500s", broken, how)
	}
}

func endOf(event *apiv1.RunEvent) apiv1.RunStatus {
	switch {
	case event.GetCompleted() != nil:
		return apiv1.RunStatus_RUN_STATUS_COMPLETED
	case event.GetFailed() != nil:
		return apiv1.RunStatus_RUN_STATUS_FAILED
	case event.GetCancelled() != nil:
		return apiv1.RunStatus_RUN_STATUS_CANCELLED
	}
	return apiv1.RunStatus_RUN_STATUS_UNSPECIFIED
}

// checkRuns: each submission made one run, which came to one end and stayed there.
func (k *checker) checkRuns(s *story) {
	k.require(1, len(s.runs) == len(s.entries), "%s has %d runs for %d submissions", s.id, len(s.runs), len(s.entries))
	for n, e := range s.entries[:min(len(s.entries), len(s.runs))] {
		k.outcomes[e.run.GetStatus().String()]++
		if e.completed() {
			k.outcomes[fmt.Sprint("warm=", e.run.GetMetadata().GetSandbox().GetResumed())]++
		}
		k.require(1, len(slices.Compact(slices.Clone(e.ids))) == 1, "%s was answered with the runs %v", e.name, e.ids)
		k.require(2, s.runs[n].GetId() == e.ids[0], "%s is not the session's run %d", e.name, n)
		k.require(1, proto.Equal(s.runs[n], e.run), "%s ended as %v, and was later %v", e.name, e.run, s.runs[n])
		k.require(1, e.cancelled == nil || proto.Equal(e.cancelled, e.run), "the cancel of %s answered %v, but it ended as %v", e.name, e.cancelled, e.run)
		k.require(1, e.cancelled != nil || e.run.GetStatus() != apiv1.RunStatus_RUN_STATUS_CANCELLED, "nobody cancelled %s", e.name)
		k.require(1, e.interruptAccepted || !e.interrupted(), "nobody interrupted %s", e.name)
		for i, event := range e.replay {
			last := i == len(e.replay)-1
			k.require(1, (last && endOf(event) == e.run.GetStatus()) || (!last && endOf(event) == 0), "%s ended as %v, but its event %d is %v", e.name, e.run.GetStatus(), i, event)
		}
	}
}

// checkOrder: no run began before the one ahead of it had ended, by the clock and by the model.
func (k *checker) checkOrder(s *story) {
	var ahead *entry
	lastCall := -1
	for _, e := range s.entries {
		if e.run.GetStartTime() == nil {
			continue
		}
		k.require(2, ahead == nil || !e.run.GetStartTime().AsTime().Before(ahead.run.GetEndTime().AsTime()), "%s began before the run ahead of it had ended", e.name)
		ahead = e
		// A call that was cut off may reach the model late, so only the first of each run counts.
		if calls := k.calls[e.task.token]; e.completed() && len(calls) > 0 {
			k.require(2, calls[0].order > lastCall, "the model heard %s before the run ahead of it", e.name)
			lastCall = calls[0].order
		}
	}
}

// checkExecutions: each started once, and each that failed or lost its computer has a fault to blame.
// Since no fault of a service may cost a turn, one that has none was stopped by a holder that had no right to.
func (k *checker) checkExecutions(s *story) {
	removedContainers := len(k.lost[s.id])
	for _, e := range s.entries {
		var attempt int32
		for _, event := range e.replay {
			if started := event.GetStarted(); started != nil {
				k.require(7, started.GetAttempt() > attempt && started.GetAttempt() <= maxAttempts, "%s started attempt %d after attempt %d", e.name, started.GetAttempt(), attempt)
				attempt = started.GetAttempt()
			}
			cause := cmp.Or(event.GetRequeued().GetFailure(), event.GetFailed().GetFailure(), event.GetResumed().GetFailure())
			if cause == nil {
				continue
			}
			if !isResumed(event) {
				k.outcomes["execution failed: "+cause.GetReason()]++
			}
			excused := false
			switch failure.Reason(cause.GetReason()) {
			case failure.ComputerLost:
				// A removed container excuses one loss.
				removedContainers--
				excused = removedContainers >= 0
			case failure.CheckpointDamaged:
				excused = k.damaged[string(s.blob)]
			case failure.ModelError:
				excused = e.task.vendorFault == vendorRefusal
			}
			k.require(8, excused, "%s (%s) was stopped with no cause in its computer, its store or its vendor: %v", e.name, e.ids[0], cause)
		}
	}
}
