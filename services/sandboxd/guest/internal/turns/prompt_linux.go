package turns

import (
	"cmp"
	"strings"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/platform/truncate"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/readonly"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/workload"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

// runPrompt takes an agent's turn to its result, and leaves the workload stopped.
func (r *Runner) runPrompt(t *Turn, req *guestv1.StartTurnRequest) *guestv1.TurnResult {
	usage := &usageSum{emit: t.log.Append}
	out := harness.NewOutput(usage.emitterFor(""))
	limits := workload.ReadLimits()
	calls := r.opts.Calls.Begin(req.GetAgent(), t.log.Append)
	defer calls.End()

	outcome, err := r.promptAndSettle(t, req, out, usage)
	r.afterTurn(out.Warn)
	shortage := r.shortage(limits)
	if err == nil {
		if shortage != nil {
			out.Warn(string(shortage.Reason) + ": " + shortage.Message)
		}
		err = r.verifyRoomLeft()
	}

	result := out.Finish()
	result.Usage = usage.total()
	if err != nil {
		cause := r.causeOf(err, shortage)
		result.Failure = cause.Proto()
		result.Failure.Message = truncate.Bytes(strings.ToValidUTF8(cause.Message, "\uFFFD"), layout.MaxNote)
		return result
	}
	result.ConversationId = outcome.ConversationID
	result.StopReason = outcome.StopReason
	result.StructuredOutput = outcome.Answer
	return result
}

// promptAndSettle runs the harness, stops the workload, and checks what the turn has left.
func (r *Runner) promptAndSettle(t *Turn, req *guestv1.StartTurnRequest, out *harness.Output, usage *usageSum) (harness.Outcome, error) {
	turn := harness.Turn{Agent: req.GetAgent(), KeyEnv: req.GetModelKeyEnv(), Approvals: t.approvals}
	x, err := r.newExchange(turn, req.GetOutputSchema(), r.opts.RelayURL)
	if err != nil {
		return harness.Outcome{}, err
	}
	note, media, err := r.stageAttachments(req)
	if err != nil {
		return harness.Outcome{}, err
	}
	x.turn.Prompt = harness.Paragraphs(req.GetPrompt(), note)
	x.turn.Media = media

	// An audit cannot tell a leader's writes from those of its members, which may be
	// allowed to write. So a leader is audited only where the kernel cannot confine it.
	leads := len(req.GetAgent().GetMembers()) > 0
	var audit *readonly.Audit
	if x.turn.ReadOnly() && (!leads || !readonly.Enforced()) {
		audit = readonly.NewAudit(r.opts.Workspace)
	}
	sizes := r.opts.Files.Conversations.Sizes()

	var members *team
	if leads {
		members = r.startTeam(req, t.approvals, usage)
		x.turn.TeamURL = r.opts.Tools.url + teamPath
	}
	// A panic in the driver is caught here, so that the team is stopped as after any other failure.
	runErr := panics.Catch(func() error { return r.runHarness(x, req.GetConversationId(), out) })
	var exchanges []*exchange
	var memberErr error
	if leads {
		exchanges, memberErr = members.stop(runErr != nil)
	}
	t.approvals.Clear()

	stopErr := r.StopWorkload()
	if err := cmp.Or(memberErr, runErr, stopErr); err != nil {
		return harness.Outcome{}, err
	}
	if err := r.verifyConversations(append(exchanges, x), sizes); err != nil {
		return harness.Outcome{}, err
	}
	if err := verifyReadOnly(audit); err != nil {
		return harness.Outcome{}, err
	}
	r.opts.Files.Conversations.RecordTurn(x.agentID, x.outcome.ConversationID)
	x.outcome.Answer, err = x.checkedAnswer(out)
	return x.outcome, err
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
