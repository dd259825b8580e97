package guest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/truncate"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/delegation"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/readonly"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

const (
	// A member is not stopped after its task, so its transcript may be caught in the middle of a line.
	verifyTries = 50
	verifyPause = 10 * time.Millisecond
	// killPause is how often the workload is ended again while a member may still be starting.
	killPause = 50 * time.Millisecond
)

// team runs the members' tasks within their leader's turn. Meanwhile the leader's
// goroutine, which holds the guest's files, uses nothing but its own harness.
type team struct {
	*guest
	req       *guestv1.StartTurnRequest
	approvals *harness.Approvals
	usage     *tally
	// ending is set once a member has failed, before that ends the workload.
	ending atomic.Bool

	// floor is held by the one member that is working, and guards the rest.
	floor chan struct{}
	// latest has each member's last exchange.
	latest    map[string]*exchange
	failed    error
	dismissed bool
}

// gather readies a leader's members. An agent with none gets nil, which can be dismissed too.
func (g *guest) gather(req *guestv1.StartTurnRequest, leader *exchange, usage *tally) *team {
	if len(req.GetAgent().GetMembers()) == 0 {
		return nil
	}
	t := &team{guest: g, req: req, approvals: leader.Approvals, usage: usage, floor: make(chan struct{}, 1), latest: map[string]*exchange{}}
	leader.TeamURL = g.toolsURL + teamPath
	g.team.Store(t)
	return t
}

func (g *guest) serveTeam(w http.ResponseWriter, r *http.Request) {
	if t := g.team.Load(); t != nil {
		delegation.NewServer(t.req.GetAgent().GetMembers(), t.delegate).ServeHTTP(w, r)
	} else {
		http.Error(w, "no team is at work on this computer", http.StatusServiceUnavailable)
	}
}

// dismiss waits for the member that is working, or with abort ends it. It
// returns the exchanges to verify, and a member's failure that came before the leader's.
func (t *team) dismiss(abort bool) ([]*exchange, error) {
	if t == nil {
		return nil, nil
	}
	t.team.Store(nil)
	killed, abort := false, abort && !t.ending.Load()
	for taken := false; !taken; {
		select {
		case t.floor <- struct{}{}:
			taken = true
		case <-time.After(killPause):
			if killed = abort; abort {
				_ = t.processes.Settle(nil)
			}
		}
	}
	defer func() { <-t.floor }()
	if t.dismissed = true; killed && failure.Is(t.failed, failure.HarnessFailed) {
		return nil, nil
	}
	return slices.Collect(maps.Values(t.latest)), t.failed
}

func (t *team) delegate(ctx context.Context, member *configv1.AgentSpec, task string) (answer string, failed bool) {
	select {
	case t.floor <- struct{}{}:
		defer func() { <-t.floor }()
	case <-ctx.Done():
		return "The call was abandoned.", true
	}
	if t.dismissed || t.failed != nil {
		return "The team's turn has ended.", true
	}
	answer, err := t.work(member, task)
	if err == nil {
		return answer, false
	}
	// Its conversation may be half written, so nothing of this turn can be kept. The leader is ended before it spends more.
	cause, ok := failure.From(err)
	if !ok {
		cause = failure.New(failure.HarnessFailed, "its harness could not run (%v); send the message again", err)
	}
	t.failed = &failure.Error{Reason: cause.Reason, Retryable: cause.Retryable, Message: "member " + member.GetId() + ": " + cause.Message}
	t.ending.Store(true)
	_ = t.processes.Settle(nil)
	return "The member has failed.", true
}

func (t *team) work(member *configv1.AgentSpec, task string) (string, error) {
	own, emit := t.req.GetMembers()[member.GetId()], t.usage.of(member.GetId())
	turn := harness.Turn{Agent: member, Prompt: task, KeyEnv: own.GetModelKeyEnv(), Approvals: t.approvals}
	x, err := t.prepare(turn, "", t.relayURL+layout.MemberPath+member.GetId())
	if err != nil {
		return "", err
	}
	var audit *readonly.Audit
	// The leader may be writing too, so an audit is the last resort.
	if x.ReadOnly() && !readonly.Enforced() {
		audit = readonly.NewAudit(t.workspace)
	}
	emit(&apiv1.RunEvent{Kind: &apiv1.RunEvent_MemberStarted{MemberStarted: &apiv1.Text{Text: truncate.Bytes(task, layout.MaxField)}}})
	out := harness.NewOutput(emit)
	err = t.speak(x, own.GetConversationId(), out)
	if out.Finish(); err != nil {
		return "", err
	}
	for try := 1; ; try++ {
		if err = t.verify(x); err == nil || try == verifyTries {
			break
		}
		time.Sleep(verifyPause)
	}
	answer, unfit := checkedAnswer(x.Schema, x.outcome, out)
	if err := cmp.Or(err, audited(audit), unfit); err != nil {
		return "", err
	}
	x.unsaved, t.latest[x.id] = x.outcome.ConversationID, x
	answer = cmp.Or(answer, out.LastMessage(), "The member has finished, and said nothing.")
	if limit := x.outcome.StopReason; limit != "" && member.GetOnLimit() == "fail" {
		return "", failure.New(failure.LimitReached, "it reached its limit (%s): raise that, or set on_limit to complete to keep such work", limit)
	} else if limit != "" {
		answer = fmt.Sprintf("The member stopped at its limit (%s), so the task may be unfinished.\n\n%s", limit, answer)
	}
	emit(&apiv1.RunEvent{Kind: &apiv1.RunEvent_MemberCompleted{MemberCompleted: &apiv1.Text{Text: truncate.Bytes(answer, layout.MaxField)}}})
	return answer, nil
}
