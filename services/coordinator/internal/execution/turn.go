package execution

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const (
	// The guest is told to forget stored events well before its buffer is full.
	ackBytes  = 256 << 10
	ackEvents = 512
	// readAhead messages wait while a batch is stored, and then become the next batch.
	readAhead      = 32
	maxBatchBytes  = 1 << 20
	reconnectDelay = 25 * time.Millisecond
)

// limitSettings maps each stop reason to the setting behind it.
var limitSettings = map[string]string{"max_turns": "max_turns", "max_budget": "max_budget_usd", "max_tokens": "max_tokens_per_run"}

// task is what a turn is to do: a prompt or a command.
type task struct {
	Prompt       string
	Command      *apiv1.Command
	outputSchema string
	// step is the workflow's.
	step string
	// attach sends the run's attachments along.
	attach bool
}

// take follows the current turn to a result that may be published, which it puts
// in the report. It returns the last events, which are not stored yet.
func (x *execution) take(ctx context.Context) (runs.Batch, error) {
	stop := x.clock(&x.report.Timing.HarnessMs)
	result, rest, err := x.follow(ctx)
	stop()
	if err != nil {
		return rest, err
	}
	if err := x.accept(result); err != nil {
		return rest, errors.Join(x.store(ctx, rest), err)
	}
	if x.task.Command == nil {
		x.spoken = append(x.spoken, x.Agent.GetId())
	}
	return rest, nil
}

func (x *execution) turnKey() *guestv1.TurnKey {
	return &guestv1.TurnKey{ExecutionId: x.ID.String(), Turn: x.Turn}
}

// awaitingApproval ends a holder's work on a turn that has not ended.
type awaitingApproval []*apiv1.ToolCall

func (awaitingApproval) Error() string { return "the turn awaits approval" }

// follow starts the turn, unless it has started, and stores its events until
// it ends. It returns the result, and the last events, which are not stored yet.
func (x *execution) follow(ctx context.Context) (result *guestv1.TurnResult, rest runs.Batch, err error) {
	ctx, end := x.observeTurn(ctx)
	defer end(&result, &err)
	for {
		// After a broken stream, the repeated start shows that the computer can still be reached.
		if err := x.start(ctx); err != nil {
			return nil, runs.Batch{}, err
		}
		result, rest, err = x.watch(ctx, guestv1.NewGuestServiceClient(x.route))
		_, final := failure.From(err)
		if err == nil || final || errors.As(err, new(awaitingApproval)) || !background.Sleep(ctx, reconnectDelay) {
			return result, rest, err
		}
		x.log.Debug("watching the turn again", "error", describe(err))
	}
}

// start sends the turn, and any decisions that it is waiting for.
func (x *execution) start(ctx context.Context) error {
	req := &guestv1.StartTurnRequest{
		Fence: x.fence(), Key: x.turnKey(), RunId: x.lease.Run.String(), Agent: x.Agent,
		ConversationId: x.Conversations[x.Agent.GetId()], Prompt: x.task.Prompt, Command: x.task.Command, OutputSchema: x.task.outputSchema,
		Members: map[string]*guestv1.Member{},
	}
	for _, member := range x.Agent.GetMembers() {
		req.Members[member.GetId()] = &guestv1.Member{ConversationId: x.Conversations[member.GetId()]}
	}
	// A turn that has sent an event has its attachments.
	if len(x.Submission.GetAttachments()) > 0 && x.task.attach && x.TurnSeq == 0 {
		err := x.persist(ctx, func() (err error) {
			req.Attachments, err = x.Runs.Attachments(ctx, x.lease.Run, x.Submission)
			return err
		})
		if err != nil {
			return err
		}
	}
	return x.callGuest(ctx, func(ctx context.Context, guest guestv1.GuestServiceClient) error {
		if err := failpoint.Reach(ctx, failpoint.Start, x.SessionID); err != nil {
			return err
		}
		_, err := guest.StartTurn(ctx, req)
		if err == nil && len(x.Decisions) > 0 {
			_, err = guest.Decide(ctx, &guestv1.DecideRequest{Fence: req.GetFence(), Key: req.GetKey(), Decisions: x.Decisions})
		}
		return err
	})
}

// accept takes a turn's result into the report, and says if it must not be published.
func (x *execution) accept(result *guestv1.TurnResult) error {
	x.report.Content, x.report.LastMessage, x.report.Usage = result.GetContent(), result.GetLastMessage(), result.GetUsage()
	x.report.StopReason, x.report.StructuredOutput = result.GetStopReason(), result.GetStructuredOutput()
	setting := limitSettings[result.GetStopReason()]
	switch isCommand := x.task.Command != nil; {
	case result.GetFailure() != nil:
		return failure.FromProto(result.GetFailure())
	case isCommand != (result.ExitCode != nil):
		return failure.New(failure.ComputerFailed, "the guest sent a result that does not fit its turn: submit the run again, and rebuild the image if this recurs")
	case setting != "" && x.Agent.GetOnLimit() == "fail":
		return failure.New(failure.LimitReached, "the run reached the agent's %s: raise that, or set on_limit to complete to keep such work", setting)
	}
	x.report.ExitCode = result.ExitCode
	return nil
}

// nest marks the events of a team's members, and refuses those of anyone else.
func (x *execution) nest(events []*apiv1.RunEvent) error {
	for _, event := range events {
		if event.GetAgentId() == "" {
			continue
		}
		if event.Depth = 1; !slices.ContainsFunc(x.Agent.GetMembers(), func(member *configv1.AgentSpec) bool { return member.GetId() == event.GetAgentId() }) {
			return failure.New(failure.ComputerFailed, "the guest sent an event of an agent that is not in the team: submit the run again, and rebuild the image if this recurs")
		}
	}
	return nil
}

// watch reads one stream, from the last stored event.
func (x *execution) watch(ctx context.Context, guest guestv1.GuestServiceClient) (*guestv1.TurnResult, runs.Batch, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	ack := func() error {
		_, err := guest.AckTurn(ctx, &guestv1.AckTurnRequest{Fence: x.fence(), Key: x.turnKey(), Seq: x.TurnSeq})
		return err
	}
	if x.TurnSeq > 0 {
		if err := ack(); err != nil {
			return nil, runs.Batch{}, err
		}
	}
	stream, err := guest.WatchTurn(ctx, &guestv1.WatchTurnRequest{Fence: x.fence(), Key: x.turnKey(), AfterSeq: x.TurnSeq})
	if err != nil {
		return nil, runs.Batch{}, err
	}
	messages := make(chan *guestv1.WatchTurnResponse, readAhead)
	var streamErr error
	go func() {
		defer close(messages)
		for {
			var message *guestv1.WatchTurnResponse
			if message, streamErr = stream.Recv(); streamErr != nil {
				return
			}
			select {
			case messages <- message:
			case <-ctx.Done():
				streamErr = ctx.Err()
				return
			}
		}
	}()

	batch := runs.Batch{Lease: x.lease, Turn: x.Turn, AgentID: x.Agent.GetId(), StepID: x.task.step, FirstSeq: x.TurnSeq + 1}
	var batchBytes, unackedBytes, unackedEvents int
	for message := range messages {
		x.progressed()
		if err := x.nest(message.GetEvents()); err != nil {
			return nil, batch, err
		}
		x.observed.tools.observe(ctx, message)
		batch.Events = append(batch.Events, message.GetEvents()...)
		if message.GetResult() != nil {
			return message.GetResult(), batch, nil
		}
		if batchBytes += proto.Size(message); len(message.GetAwaitingApproval()) == 0 && len(messages) > 0 && batchBytes < maxBatchBytes {
			continue
		}
		if err := x.store(ctx, batch); err != nil {
			return nil, batch, err
		}
		if calls := message.GetAwaitingApproval(); len(calls) > 0 {
			return nil, batch, awaitingApproval(calls)
		}
		x.TurnSeq += int64(len(batch.Events))
		unackedBytes, unackedEvents = unackedBytes+batchBytes, unackedEvents+len(batch.Events)
		batch.FirstSeq, batch.Events, batchBytes = x.TurnSeq+1, nil, 0
		if unackedBytes >= ackBytes || unackedEvents >= ackEvents {
			if err := ack(); err != nil {
				return nil, batch, err
			}
			unackedBytes, unackedEvents = 0, 0
		}
	}
	return nil, batch, fmt.Errorf("watch turn: %w", streamErr)
}
