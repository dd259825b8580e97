package execution

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/coordinator/internal/computers"
)

const reconnectDelay = 25 * time.Millisecond

var errUnfitResult = failure.New(failure.ComputerFailed, "the guest sent a result that does not fit its turn: submit the run again, and rebuild the image if this recurs")

// limitSettings maps each stop reason to the setting behind it.
var limitSettings = map[string]string{"max_turns": "max_turns", "max_budget": "max_budget_usd", "max_tokens": "max_tokens_per_run"}

// turn is one prompt to an agent, or one command.
type turn struct {
	number       int32
	agent        *configv1.AgentSpec
	prompt       string
	outputSchema string
	command      *apiv1.Command
	// clone and push take the place of the command's script.
	clone *guestv1.Clone
	push  *apiv1.Push
	// stage is set for a turn that prepares the session, and has no number.
	stage string
	// compact has the agent compact its conversation, in place of answering the prompt.
	compact bool
	// step is the id of the workflow's step, if the turn is one.
	step string
	// attach sends the run's attachments along.
	attach bool
	// earlierContent is what the run had said at the savepoint from which the turn goes on.
	earlierContent string
	// memberNotice tells a team's members that the turn was cut off, if it was.
	memberNotice string
	// position is that of any savepoint which is taken during the turn.
	position *storedv1.Position
}

// awaitingApproval ends a holder's work on a turn that has not ended.
type awaitingApproval struct {
	calls            []*apiv1.ToolCall
	denyAfterSeconds float64
}

func (*awaitingApproval) Error() string { return "the turn awaits approval" }

// take follows a turn that has been announced, until it has a result. If
// that may be published, the last events are left for the caller to flush.
func (f *follower) take(ctx context.Context) (runs.Report, error) {
	x := f.x
	stopClock := x.tracker.Clock(&x.tracker.Timing.HarnessMs)
	traced, endTurnSpan := startTurnSpan(ctx, x.claimed.SessionID, f.turn)
	result, err := f.follow(traced)
	f.tools.abandon()
	endTurnSpan(result, err)
	stopClock()
	if err != nil {
		return runs.Report{}, err
	}
	report := runs.Report{
		Content: result.GetContent(), LastMessage: result.GetLastMessage(), Usage: result.GetUsage(),
		StopReason: result.GetStopReason(), StructuredOutput: result.GetStructuredOutput(), ExitCode: result.ExitCode,
	}
	if f.turn.command == nil && !f.site.steerer.unsupported {
		report.Messages = new(result.GetMessages())
	}
	err = f.turn.checkResult(result)
	if err == nil && f.turn.push != nil {
		report.ExitCode = nil
		err = f.finishPush(ctx, result.GetPushedCommit(), &report)
	}
	if err != nil {
		return report, errors.Join(f.events.flush(ctx), err)
	}
	return report, nil
}

// takeLateMessages is take for a turn that has ended without a message that was accepted for it.
func (f *follower) takeLateMessages(ctx context.Context) (runs.Report, error) {
	f.site.steerer.due = true
	return f.take(ctx)
}

// checkResult fails if the turn's work must not be published.
func (t turn) checkResult(result *guestv1.TurnResult) error {
	isCommand := t.command != nil
	hasExitCode := result.ExitCode != nil
	limit := limitSettings[result.GetStopReason()]
	switch {
	case result.GetFailure() != nil:
		return failure.FromProto(result.GetFailure())
	case isCommand != hasExitCode:
		return errUnfitResult
	case t.compact && !result.GetCompacted():
		return failure.New(failure.GuestIncompatible, "the image's guest cannot compact a conversation: run `turnstead image build` with this version of turnstead")
	case limit != "" && t.agent.GetOnLimit() == "fail":
		return failure.New(failure.LimitReached, "the run reached the agent's %s: raise that, or set on_limit to complete to keep such work", limit)
	}
	return nil
}

// follower is this holder's part in one turn.
type follower struct {
	x        *execution
	site     *site
	computer *computers.Computer
	turn     turn
	key      *guestv1.TurnKey
	// decisions were committed while the turn was paused, and may not have reached the guest.
	decisions []*apiv1.Decision
	events    *eventWriter
	tools     *toolCalls
	// reopenedFor is the last message for which the turn has been followed past a result.
	reopenedFor int32
	// closed is set once a workflow has gone on from the turn.
	closed bool
}

// newFollower goes on from where an earlier holder left the turn, if one had it.
func (x *execution) newFollower(at *site, t turn) *follower {
	f := &follower{x: x, site: at, computer: at.computer, turn: t, key: &guestv1.TurnKey{ExecutionId: x.claimed.ID.String(), Turn: t.number}}
	var stored int64
	if t.number == x.claimed.Turn {
		stored = x.claimed.TurnSeq
		f.decisions = x.claimed.Decisions
	}
	f.events = &eventWriter{x: x, turn: t.number, agent: t.agent, step: t.step, stored: stored}
	f.tools = newToolCalls(stored)
	return f
}

// follow starts the turn, unless it has started, and stores its events until it ends.
func (f *follower) follow(ctx context.Context) (*guestv1.TurnResult, error) {
	steerer := f.site.steerer
	// A message that waited through a workflow's command is for this turn.
	steerer.due = steerer.due || f.x.claimed.Steered
	for {
		result, err := f.followToResult(ctx)
		if err != nil || f.turn.command != nil || !steerer.mayHaveReopened(result) {
			return result, err
		}
		if result.GetMessages() < f.reopenedFor {
			return nil, failure.New(failure.ComputerFailed, "the guest did not take a message that it was given: submit the run again, and rebuild the image if this recurs")
		}
		f.reopenedFor = steerer.offered
		steerer.due = true
	}
}

// followToResult delivers messages and takes savepoints meanwhile.
func (f *follower) followToResult(ctx context.Context) (*guestv1.TurnResult, error) {
	if err := f.start(ctx); err != nil {
		return nil, err
	}
	if f.site.steerer.due {
		if err := f.site.steerer.deliver(ctx, f); err != nil {
			return nil, err
		}
	}
	during, stop := context.WithCancel(ctx)
	var beside sync.WaitGroup
	defer beside.Wait()
	defer stop()
	beside.Go(func() { f.site.steerer.deliverDuring(during, f) })
	if f.turn.command == nil && !f.turn.compact {
		beside.Go(func() { f.site.saver.saveDuring(during, f) })
	}
	return f.watchToResult(ctx)
}

// watchToResult outlasts broken streams, for as long as the computer can be reached.
func (f *follower) watchToResult(ctx context.Context) (*guestv1.TurnResult, error) {
	for {
		result, err := f.watch(ctx)
		_, final := failure.From(err)
		_, paused := errors.AsType[*awaitingApproval](err)
		if err == nil || final || paused {
			return result, err
		}
		if !background.Sleep(ctx, reconnectDelay) {
			return nil, err
		}
		f.x.log.Debug("watching the turn again", "error", rpc.Describe(err))
		// The repeated start shows that the computer can still be reached.
		if err := f.start(ctx); err != nil {
			return nil, err
		}
	}
}

// start sends the turn, and any decisions that it is waiting for.
func (f *follower) start(ctx context.Context) error {
	req := f.startRequest()
	// A turn that has sent an event has its attachments already.
	if f.turn.attach && f.events.stored == 0 {
		attachments, share, err := f.x.readAttachments(ctx)
		if err != nil {
			return err
		}
		defer share.Release()
		req.Attachments = attachments
	}
	return f.computer.Call(ctx, func(guest guestv1.GuestServiceClient) error {
		if err := failpoint.Reach(ctx, failpoint.Start, f.x.claimed.SessionID); err != nil {
			return err
		}
		_, err := guest.StartTurn(ctx, req)
		if err == nil && len(f.decisions) > 0 {
			_, err = guest.Decide(ctx, &guestv1.DecideRequest{Fence: req.GetFence(), Key: f.key, Decisions: f.decisions})
		}
		return err
	})
}

func (f *follower) startRequest() *guestv1.StartTurnRequest {
	x, t := f.x, f.turn
	req := &guestv1.StartTurnRequest{
		Fence: f.computer.Fence(), Key: f.key, RunId: x.lease.Run.String(), Agent: t.agent,
		ConversationId: x.claimed.Conversations[t.agent.GetId()], Prompt: t.prompt, Command: t.command, OutputSchema: t.outputSchema,
		Members: map[string]*guestv1.Member{}, EarlierContent: t.earlierContent, EarlierMessages: x.claimed.Resumption.GetPosition().GetMessages(),
		Compact: t.compact, Clone: t.clone, Push: t.push, Setup: t.stage == setupStage, AllowedCalls: x.claimed.AllowedCalls,
	}
	for _, member := range t.agent.GetMembers() {
		req.Members[member.GetId()] = &guestv1.Member{ConversationId: x.claimed.Conversations[member.GetId()], Notice: t.memberNotice}
	}
	return req
}
