package turns

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/platform/paragraphs"
	"github.com/turnstead/turnstead/internal/platform/truncate"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/modelcalls"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/readonly"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

const (
	// A member is not stopped after its task, so its transcript may be caught in
	// the middle of a line. The check is therefore tried several times.
	verifyTries = 50
	verifyPause = 10 * time.Millisecond
	// killPause is how often the workload is killed again while a member may still be starting.
	killPause = 50 * time.Millisecond
)

// team runs the members' tasks within their leader's turn.
//
// The leader gives out a task by calling a tool that the guest serves, so the task
// runs in that request's goroutine. It uses the Runner beside the leader's goroutine.
// That is safe because members work one at a time, and the leader's goroutine uses
// only its own harness until stop has returned.
type team struct {
	runner *Runner
	turn   *Turn
	round  *round
	// killed reports whether an interrupt has had the workload killed.
	killed func() bool
	// memberFailed is set before a member's failure kills the workload, and with it the leader.
	memberFailed atomic.Bool

	// busy is a lock whose wait can be given up. The member that is working holds it, and it guards the rest.
	busy    chan struct{}
	err     error
	stopped bool
}

// startTeam lets the leader's tool reach its members.
func (r *Runner) startTeam(turn *Turn, rd *round, killed func() bool) *team {
	t := &team{runner: r, turn: turn, round: rd, killed: killed, busy: make(chan struct{}, 1)}
	r.opts.Tools.team.Store(t)
	return t
}

// stop follows the leader's end. It waits for the member that is working, or kills
// it if the leader has failed. It returns a member's failure, unless that was
// only the result of this killing.
func (t *team) stop(leaderFailed bool) error {
	t.runner.opts.Tools.team.Store(nil)
	// If a member failed first, it has killed the leader, and its failure is the one to report.
	mustKill := leaderFailed && !t.memberFailed.Load()
	killed := false
	for !t.lockWithin(killPause) {
		if mustKill {
			killed = true
			_ = t.runner.opts.Processes.Settle(nil)
		}
	}
	defer t.unlock()
	t.stopped = true
	if killed && failure.Is(t.err, failure.HarnessFailed) {
		return nil
	}
	return t.err
}

func (t *team) lockWithin(limit time.Duration) bool {
	select {
	case t.busy <- struct{}{}:
		return true
	case <-time.After(limit):
		return false
	}
}

func (t *team) unlock() { <-t.busy }

// delegate is the leader's tool. It has a member do a task, and returns what the leader is told.
func (t *team) delegate(ctx context.Context, member *configv1.AgentSpec, task string) (answer string, failed bool) {
	select {
	case t.busy <- struct{}{}:
		defer t.unlock()
	case <-ctx.Done():
		return "The call was abandoned.", true
	}
	if t.stopped || t.err != nil || t.turn.steering.IsInterrupted() {
		return "The team's turn has ended.", true
	}
	answer, err := t.runTask(member, task)
	if err == nil {
		return answer, false
	}
	// The member's conversation may be half written, so this turn cannot
	// complete. The leader is killed before it spends more.
	cause, ok := failure.From(err)
	if !ok {
		cause = failure.New(failure.HarnessFailed, "its harness could not run (%v); send the message again", err)
	}
	t.err = cause.Within("member " + member.GetId())
	t.memberFailed.Store(true)
	_ = t.runner.opts.Processes.Settle(nil)
	return "The member has failed.", true
}

// runTask takes one exchange with a member to its answer. A panic is that member's failure.
func (t *team) runTask(member *configv1.AgentSpec, task string) (_ string, err error) {
	defer panics.Recover(&err)
	r := t.runner
	state := t.turn.req.GetMembers()[member.GetId()]
	emit := t.turn.usage.emitterFor(member.GetId(), t.round.calls)
	turn := harness.Turn{Agent: member, Prompt: task, KeyEnv: state.GetModelKeyEnv(), Route: state.GetRoute(), Approvals: t.turn.approvals, Steering: t.turn.steering, Member: true}
	turn.Refusal = func() *modelcalls.Refusal { return t.round.calls.Refusal(member.GetId()) }
	if isFirstTask := t.round.conversationOf(member.GetId(), "") == ""; isFirstTask {
		turn.Prompt = paragraphs.Join(task, state.GetNotice())
	}
	x, err := r.newExchange(turn, "", r.opts.RelayURL+layout.MemberPath+member.GetId())
	if err != nil {
		return "", err
	}
	// An audit would blame the member for the leader's writes too, so it is used
	// only where the kernel cannot confine the member.
	if x.turn.ReadOnly() && !readonly.Enforced() {
		x.audit.Store(readonly.NewAudit(r.opts.Workspace))
	}
	t.round.setMember(x)
	leader := t.round.ownExchange()
	leader.delegating.Store(true)
	defer leader.delegating.Store(false)

	emit(&apiv1.RunEvent{Kind: &apiv1.RunEvent_MemberStarted{MemberStarted: &apiv1.Text{Text: truncate.Bytes(task, layout.MaxField)}}})
	out := harness.NewOutput(emit)
	err = r.runHarness(x, t.round.conversationOf(x.agentID, state.GetConversationId()), out, t.killed)
	out.Finish()
	if err != nil {
		return "", err
	}
	if err := t.waitForTranscript(x); err != nil {
		return "", err
	}
	if err := verifyReadOnly(x); err != nil {
		return "", err
	}
	answer, err := x.checkedAnswer(out)
	if err != nil {
		return "", err
	}
	t.round.record(r.opts.Files.Conversations, x)

	answer = cmp.Or(answer, out.LastMessage(), "The member has finished, and said nothing.")
	if limit := x.outcome.StopReason; limit == harness.Interrupted {
		answer = "The member was interrupted, so the task may be unfinished."
	} else if limit != "" {
		if member.GetOnLimit() == "fail" {
			return "", failure.New(failure.LimitReached, "it reached its limit (%s): raise that, or set on_limit to complete to keep such work", limit)
		}
		answer = fmt.Sprintf("The member stopped at its limit (%s), so the task may be unfinished.\n\n%s", limit, answer)
	}
	emit(&apiv1.RunEvent{Kind: &apiv1.RunEvent_MemberCompleted{MemberCompleted: &apiv1.Text{Text: truncate.Bytes(answer, layout.MaxField)}}})
	return answer, nil
}

// waitForTranscript is verifyTranscript for a harness that may still be writing.
func (t *team) waitForTranscript(x *exchange) error {
	for try := 1; ; try++ {
		err := t.runner.verifyTranscript(x)
		if err == nil || try == verifyTries {
			return err
		}
		time.Sleep(verifyPause)
	}
}
