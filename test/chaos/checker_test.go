//go:build integration && failpoints

package chaos

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/model"
)

const complaintsShown = 5

var finding = regexp.MustCompile(`computer=(\d+) blob=(\w*) keys=(\d+) log=(\S*)`)

// call is a model request, and its place among all of them.
type call struct {
	model.Request
	order int
}

// checker tests the ten guarantees of docs/internals/architecture.md. It knows only the
// ledger and the model's record: nothing from inside the services.
type checker struct {
	*cluster
	calls      map[string][]call // by token
	complaints map[int]int
	// outcomes counts how runs and executions ended.
	outcomes map[string]int
}

func (c *cluster) check() (outcomes map[string]int) {
	k := &checker{cluster: c, calls: map[string][]call{}, complaints: map[int]int{}, outcomes: map[string]int{}}
	for order, request := range c.model.Requests() {
		token, _, _ := strings.Cut(request.Prompt(), "\n")
		k.calls[token] = append(k.calls[token], call{request, order})
	}
	for _, s := range c.stories {
		k.checkRuns(s)
		k.checkOrder(s)
		k.checkFinalState(s)
		k.checkComputers(s)
		for n, e := range s.entries {
			k.checkStream(e)
			k.checkExecutions(s, e)
			k.checkWhatTheModelSaw(s, n)
		}
	}
	return k.outcomes
}

func (k *checker) require(guarantee int, holds bool, format string, args ...any) {
	if holds {
		return
	}
	k.complaints[guarantee]++
	if k.complaints[guarantee] <= complaintsShown {
		k.t.Errorf("guarantee %d is broken: %.1500s", guarantee, fmt.Sprintf(format, args...))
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
		k.require(1, len(slices.Compact(slices.Clone(e.ids))) == 1, "%s was answered with the runs %v", e.token, e.ids)
		k.require(2, s.runs[n].GetId() == e.ids[0], "%s is not the session's run %d", e.token, n)
		k.require(1, proto.Equal(s.runs[n], e.run), "%s ended as %v, and was later %v", e.token, e.run, s.runs[n])
		k.require(1, e.cancelled == nil || proto.Equal(e.cancelled, e.run), "the cancel of %s answered %v, but it ended as %v", e.token, e.cancelled, e.run)
		k.require(1, e.cancelled != nil || e.run.GetStatus() != apiv1.RunStatus_RUN_STATUS_CANCELLED, "nobody cancelled %s", e.token)
		for i, event := range e.replay {
			last := i == len(e.replay)-1
			k.require(1, (last && endOf(event) == e.run.GetStatus()) || (!last && endOf(event) == 0), "%s ended as %v, but its event %d is %v", e.token, e.run.GetStatus(), i, event)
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
		k.require(2, ahead == nil || !e.run.GetStartTime().AsTime().Before(ahead.run.GetEndTime().AsTime()), "%s began before the run ahead of it had ended", e.token)
		ahead = e
		// A call that was cut off may reach the model late, so only the first of each run counts.
		if calls := k.calls[e.token]; e.completed() && len(calls) > 0 {
			k.require(2, calls[0].order > lastCall, "the model heard %s before the run ahead of it", e.token)
			lastCall = calls[0].order
		}
	}
}

func tokens(entries []*entry) (all []string) {
	for _, e := range entries {
		all = append(all, e.token)
	}
	return all
}

// checkFinalState: the workspace and the checkpoints hold exactly the completed runs, in order.
func (k *checker) checkFinalState(s *story) {
	want := tokens(s.history(len(s.entries)))
	k.require(3, slices.Equal(strings.Fields(s.log), want), "%s completed %v, but its workspace holds %v", s.id, want, strings.Fields(s.log))
	var published []string
	for _, e := range s.entries {
		if e.completed() {
			published = append(published, e.run.GetMetadata().GetSandbox().GetCheckpoint().GetId())
		} else {
			k.require(4, !slices.Contains(strings.Fields(s.log), e.token), "%s did not complete, but is in the workspace", e.token)
		}
	}
	var listed []string
	for i, checkpoint := range slices.Backward(s.checkpoints) {
		k.require(3, checkpoint.GetRecoveryPoint() == (i == 0), "the recovery point of %s is not its last checkpoint", s.id)
		if checkpoint.GetOrigin() == apiv1.CheckpointOrigin_CHECKPOINT_ORIGIN_RUN {
			listed = append(listed, checkpoint.GetId())
		}
	}
	kept := published[max(0, len(published)-max(keep, len(listed))):]
	k.require(3, slices.Equal(listed, kept), "the completed runs of %s published %v, but it has %v", s.id, published, listed)
}

// findings returns what the probes of a run told the model.
func (k *checker) findings(e *entry) (all [][]string) {
	for _, call := range k.calls[e.token] {
		for _, output := range call.ToolOutputs() {
			if found := finding.FindStringSubmatch(output); found != nil {
				all = append(all, found)
			} else {
				// A tool in a container that is being removed may say anything.
				k.require(6, !e.completed() || e.run.GetAttempt() > 1, "the probe of %s gave %q", e.token, output)
			}
		}
	}
	return all
}

// checkComputers: a computer that served a run which did not complete served no later one.
func (k *checker) checkComputers(s *story) {
	spoilt := map[string]string{}
	for _, e := range s.entries {
		used := map[string]bool{}
		for _, found := range k.findings(e) {
			k.require(4, spoilt[found[1]] == "", "%s ran in the computer of %s", e.token, spoilt[found[1]])
			used[found[1]] = true
		}
		k.require(7, len(used) <= int(e.run.GetAttempt()), "%s ran in %d computers in %d attempts", e.token, len(used), e.run.GetAttempt())
		for computer := range used {
			if !e.completed() {
				spoilt[computer] = e.token
			}
		}
	}
}

// checkWhatTheModelSaw: every turn, warm or cold, had the completed runs behind it and nothing else.
func (k *checker) checkWhatTheModelSaw(s *story, n int) {
	e, history := s.entries[n], tokens(s.history(n))
	want := append(history, e.token)
	k.require(3, !e.completed() || len(k.findings(e)) > 0, "%s completed without running its tool", e.token)
	if e.completed() {
		k.outcomes[fmt.Sprint("resumed=", e.run.GetMetadata().GetSandbox().GetResumed())]++
	}
	compare := func(what string, got []string) {
		k.require(10, !slices.ContainsFunc(got, func(token string) bool { return !strings.HasPrefix(token, s.id+"r") && !slices.Contains(want, token) }),
			"the %s of %s holds another session's runs: %v", what, e.token, got)
		k.require(7, len(slices.Compact(slices.Clone(got))) == len(got), "the %s of %s holds a run twice: %v", what, e.token, got)
		k.require(6, slices.Equal(got, want), "the %s of %s holds %v, not %v", what, e.token, got, want)
	}
	for _, call := range k.calls[e.token] {
		var got []string
		for _, text := range call.UserTexts() {
			got = append(got, strings.SplitN(text, "\n", 2)[0])
		}
		compare("conversation", got)
	}
	for _, found := range k.findings(e) {
		compare("workspace", strings.Split(found[4], ","))
		k.require(5, found[2] == fmt.Sprintf("%x", sha256.Sum256(s.blob)), "%s ran on a damaged file", e.token)
		k.require(10, found[3] == "0", "%s could see the model key", e.token)
	}
}

// checkExecutions: each started once, and each that failed has a fault to blame.
// Since no fault of a service may cost a turn, one that has none was stopped by a holder that had no right to.
func (k *checker) checkExecutions(s *story, e *entry) {
	var attempt int32
	for _, event := range e.replay {
		if started := event.GetStarted(); started != nil {
			k.require(7, started.GetAttempt() > attempt && started.GetAttempt() <= maxAttempts, "%s started attempt %d after attempt %d", e.token, started.GetAttempt(), attempt)
			attempt = started.GetAttempt()
		}
		for _, cause := range []*apiv1.Failure{event.GetRequeued().GetFailure(), event.GetFailed().GetFailure()} {
			if cause == nil {
				continue
			}
			k.outcomes["execution failed: "+cause.GetReason()]++
			excused := false
			switch failure.Reason(cause.GetReason()) {
			case failure.ComputerLost:
				excused = k.lost[s.id]
			case failure.CheckpointDamaged:
				excused = k.damaged[string(s.blob)]
			}
			k.require(8, excused, "%s (%s) was stopped with no cause in its computer or its store: %v", e.token, e.ids[0], cause)
		}
	}
}

// checkStream: every reader got the same events, numbered without a gap, and they tell the run.
func (k *checker) checkStream(e *entry) {
	k.require(9, slices.EqualFunc(e.live, e.replay, func(a, b *apiv1.RunEvent) bool { return proto.Equal(a, b) }), "%s was streamed as %v, and replayed as %v", e.token, e.live, e.replay)
	k.require(9, len(e.replay) == int(e.run.GetEventCount()), "%s has %d events, of which %d were read", e.token, e.run.GetEventCount(), len(e.replay))
	text, tools := "", 0
	for i, event := range e.replay {
		k.require(9, int(event.GetIndex()) == i, "event %d of %s has the index %d", i, e.token, event.GetIndex())
		if event.GetStarted() != nil {
			text, tools = "", 0
		} else if event.GetToolCompleted() != nil {
			tools++
		}
		text = strings.TrimSuffix(text+event.GetText().GetText(), event.GetTextRetracted().GetText())
	}
	k.require(9, !e.completed() || (text == e.run.GetContent() && tools == 1), "%s said %q, but its stream has %q and %d tool results", e.token, e.run.GetContent(), text, tools)
}
