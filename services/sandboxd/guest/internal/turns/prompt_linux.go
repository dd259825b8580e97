package turns

import (
	"cmp"
	"strings"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/platform/paragraphs"
	"github.com/turnstead/turnstead/internal/platform/truncate"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/modelcalls"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/readonly"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/workload"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

// runPrompt takes a round of an agent's turn to its result, and leaves the workload stopped.
func (r *Runner) runPrompt(t *Turn, rd *round) *guestv1.TurnResult {
	out := harness.NewOutput(t.usage.emitterFor("", rd.calls))
	out.Continue(cmp.Or(rd.previous.GetContent(), t.req.GetEarlierContent()))
	limits := workload.ReadLimits()

	outcome, err := r.promptAndSettle(t, rd, out)
	rd.calls.End()
	r.afterTurn(out.Warn)
	shortage := r.shortage(limits)
	if err == nil {
		if shortage != nil {
			out.Warn(string(shortage.Reason) + ": " + shortage.Message)
		}
		err = r.verifyRoomLeft()
	}

	result := out.Finish()
	result.Usage = t.usage.total()
	result.LastMessage = cmp.Or(result.GetLastMessage(), rd.previous.GetLastMessage())
	if err != nil {
		cause := r.causeOf(err, shortage)
		result.Failure = cause.Proto()
		result.Failure.Message = truncate.Bytes(strings.ToValidUTF8(cause.Message, "\uFFFD"), layout.MaxNote)
		return result
	}
	result.ConversationId = outcome.ConversationID
	result.StopReason = outcome.StopReason
	result.StructuredOutput = outcome.Answer
	result.Compacted = t.req.GetCompact()
	return result
}

// ownExchange readies the turn's agent for a round: for the turn's prompt, or for the messages that came too late for it.
func (r *Runner) ownExchange(t *Turn, rd *round) (*exchange, error) {
	req := t.req
	turn := harness.Turn{Agent: req.GetAgent(), KeyEnv: req.GetModelKeyEnv(), Route: req.GetRoute(), Approvals: t.approvals, Steering: t.steering, InPrompt: rd.late}
	turn.Refusal = func() *modelcalls.Refusal { return rd.calls.Refusal("") }
	turn.Compact = req.GetCompact()
	x, err := r.newExchange(turn, req.GetOutputSchema(), r.opts.RelayURL)
	if err != nil {
		return nil, err
	}
	if rd.previous == nil {
		note, media, err := r.stageAttachments(req)
		x.turn.Prompt = paragraphs.Join(req.GetPrompt(), note)
		x.turn.Media = media
		return x, err
	}
	for _, message := range rd.late {
		x.turn.Prompt = paragraphs.Join(x.turn.Prompt, message.Text)
	}
	// A turn that has been stopped must spend no more, but its messages still belong in the conversation.
	x.turn.Quiet = rd.previous.GetStopReason() != "" || t.steering.IsInterrupted()
	return x, nil
}

// promptAndSettle runs the harness, stops the workload, and checks what the round has left.
func (r *Runner) promptAndSettle(t *Turn, rd *round, out *harness.Output) (harness.Outcome, error) {
	if t.req.GetCompact() && t.req.GetConversationId() == "" {
		out.Warn("the agent has no conversation in this session yet, so there was nothing to compact")
		return harness.Outcome{}, nil
	}
	x, err := r.ownExchange(t, rd)
	if err != nil {
		return harness.Outcome{}, err
	}
	// An audit cannot tell a leader's writes from those of its members, which may be
	// allowed to write. So a leader is audited only where the kernel cannot confine it.
	leads := len(t.req.GetAgent().GetMembers()) > 0
	if x.turn.ReadOnly() && (!leads || !readonly.Enforced()) {
		x.audit.Store(readonly.NewAudit(r.opts.Workspace))
	}
	if leads {
		x.turn.TeamURL = r.opts.Tools.url + teamPath
	}
	rd.setOwn(x)

	var runErr error
	r.opts.Files.Share(func() { runErr = r.runAgents(t, rd, x, out) })
	t.approvals.Clear()
	if err := cmp.Or(runErr, r.StopWorkload()); err != nil {
		return harness.Outcome{}, err
	}
	if err := r.verifyConversations(rd); err != nil {
		return harness.Outcome{}, err
	}
	if err := verifyReadOnly(x); err != nil {
		return harness.Outcome{}, err
	}
	rd.record(r.opts.Files.Conversations, x)
	if untaken := t.steering.Untaken(); len(untaken) > 0 {
		written := x.turn.Trail.Read(untaken)
		// The checks have found the prompt there.
		written.Prompted = true
		t.steering.Take(rd.takenMessages(written)...)
	}
	if x.turn.Quiet {
		x.outcome.StopReason = cmp.Or(rd.previous.GetStopReason(), harness.Interrupted)
		x.outcome.Answer = rd.previous.GetStructuredOutput()
		return x.outcome, nil
	}
	x.outcome.Answer, err = x.checkedAnswer(out)
	return x.outcome, err
}

// runAgents returns once the turn's agent, and any member of its team, has stopped.
func (r *Runner) runAgents(t *Turn, rd *round, x *exchange, out *harness.Output) error {
	enforcer := r.enforceInterrupt(t, x)
	defer enforcer.stop()
	r.opts.Tools.prompt.Store(t)
	defer r.opts.Tools.prompt.Store(nil)
	var members *team
	if x.turn.TeamURL != "" {
		members = r.startTeam(t, rd, enforcer.killed.Load)
	}
	want := rd.conversationOf(x.agentID, t.req.GetConversationId())
	// A panic in the driver is caught here, so that the team is stopped as after any other failure.
	err := panics.Catch(func() error { return r.runHarness(x, want, out, enforcer.killed.Load) })
	if members == nil {
		return err
	}
	return cmp.Or(members.stop(err != nil), err)
}

// causeOf chooses the failure to report for a prompt. A shortage, which may be
// nil, is the better explanation only of a harness that died or lost its writes.
func (r *Runner) causeOf(err error, shortage *failure.Error) *failure.Error {
	cause, ok := failure.From(err)
	if !ok {
		cause = failure.New(failure.HarnessFailed, "the harness could not run (%v); send the message again", err)
	}
	if shortage == nil {
		return cause
	}
	lostWrites := cause.Reason == failure.NativeStateMissing && shortage.Reason == failure.WorkspaceFull && workload.Full(r.opts.Runtime)
	if cause.Reason == failure.HarnessFailed || lostWrites {
		return shortage
	}
	return cause
}
