package guest

import (
	"context"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/truncate"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/eventlog"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/uploads"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/workload"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

type turnKey struct {
	execution string
	number    int32
}

func keyOf(key *guestv1.TurnKey) turnKey { return turnKey{key.GetExecutionId(), key.GetTurn()} }

type turn struct {
	key       turnKey
	log       *eventlog.Log
	approvals *harness.Approvals
}

func (g *guest) StartTurn(_ context.Context, req *guestv1.StartTurnRequest) (*guestv1.StartTurnResponse, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if err := g.admit(req.GetFence()); err != nil {
		return nil, err
	}
	key, id := keyOf(req.GetKey()), req.GetAgent().GetId()
	switch {
	case key.execution == "" || key.number < 1:
		return nil, failure.Invalid("key", "needs an execution and a turn from 1")
	case !uploads.IsName(id) || slices.ContainsFunc(req.GetAgent().GetMembers(), func(m *configv1.AgentSpec) bool { return !uploads.IsName(m.GetId()) }):
		return nil, failure.Invalid("agent.id", "must be usable as the name of a directory")
	case g.started[key]:
		return &guestv1.StartTurnResponse{}, nil
	}
	if err := uploads.Check(req.GetRunId(), req.GetAttachments()); err != nil {
		return nil, failure.Invalid("attachments", "%v", err)
	}
	if err := g.sound(); err != nil {
		return nil, err
	}
	g.stopCapture()
	t := &turn{key: key, log: eventlog.New()}
	t.approvals = harness.NewApprovals(t.log.Await)
	g.turn, g.started[key] = t, true
	clear(g.root[:])
	go func() { t.log.Finish(g.run(req, t.log, t.approvals)) }()
	return &guestv1.StartTurnResponse{}, nil
}

// sound refuses to build on files that are still changing, or that a failure
// has left behind. The caller holds mu.
func (g *guest) sound() error {
	if g.restore != nil && !g.restore.succeeded() {
		return failure.New(failure.InvalidState, "the computer's restore has not succeeded")
	}
	if g.turn == nil {
		return nil
	}
	switch result := g.turn.log.Result(); {
	case result == nil:
		return failure.New(failure.InvalidState, "a turn is still running on this computer")
	case result.GetFailure() != nil:
		return failure.New(failure.InvalidState, "a turn has failed on this computer, so it cannot be used again")
	}
	return nil
}

// logOf admits a call about the latest turn. The caller holds mu.
func (g *guest) logOf(fence *guestv1.Fence, key *guestv1.TurnKey) (*eventlog.Log, error) {
	if err := g.admit(fence); err != nil {
		return nil, err
	}
	if g.turn == nil || g.turn.key != keyOf(key) {
		return nil, failure.New(failure.InvalidState, "turn %d of this execution is not the computer's latest", key.GetTurn())
	}
	return g.turn.log, nil
}

func (g *guest) WatchTurn(req *guestv1.WatchTurnRequest, stream guestv1.GuestService_WatchTurnServer) error {
	g.mu.Lock()
	log, err := g.logOf(req.GetFence(), req.GetKey())
	ctx, cancel := g.whileHolder(stream.Context())
	g.mu.Unlock()
	defer cancel()
	if err != nil {
		return err
	}
	var shown []*apiv1.ToolCall
	for after := req.GetAfterSeq(); ; {
		batch, err := log.Next(ctx, after, shown...)
		if ctx.Err() != nil {
			return whyEnded(ctx)
		} else if err != nil {
			return err
		}
		if err := stream.Send(batch); err != nil || batch.GetResult() != nil {
			return err
		}
		after, shown = after+int64(len(batch.GetEvents())), batch.GetAwaitingApproval()
	}
}

func (g *guest) AckTurn(_ context.Context, req *guestv1.AckTurnRequest) (*guestv1.AckTurnResponse, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	log, err := g.logOf(req.GetFence(), req.GetKey())
	if err != nil {
		return nil, err
	}
	return &guestv1.AckTurnResponse{}, log.Ack(req.GetSeq())
}

func (g *guest) Decide(_ context.Context, req *guestv1.DecideRequest) (*guestv1.DecideResponse, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if _, err := g.logOf(req.GetFence(), req.GetKey()); err != nil {
		return nil, err
	}
	g.turn.approvals.Decide(req.GetDecisions())
	return &guestv1.DecideResponse{}, nil
}

// run takes a turn to its result, and leaves the workload stopped.
func (g *guest) run(req *guestv1.StartTurnRequest, log *eventlog.Log, approvals *harness.Approvals) *guestv1.TurnResult {
	if req.GetCommand() != nil {
		return g.runCommand(req, log)
	}
	g.files.Lock()
	defer g.files.Unlock()
	g.trim.Stop()
	defer g.trim.Reset(trimDelay)

	usage := &tally{emit: log.Append}
	out := harness.NewOutput(usage.of(""))
	before := workload.ReadLimits()
	outcome, err := g.converse(req, approvals, out, usage)
	g.afterTurn(out.Warn)
	shortage := g.shortage(before)
	if shortage != nil && err == nil {
		out.Warn(string(shortage.Reason) + ": " + shortage.Message)
	}
	if err == nil {
		err = g.roomLeft()
	}
	result := out.Finish()
	result.Usage = usage.total()
	if err == nil {
		result.ConversationId, result.StopReason, result.StructuredOutput = outcome.ConversationID, outcome.StopReason, outcome.Answer
		return result
	}
	cause, ok := failure.From(err)
	if !ok {
		cause = failure.New(failure.HarnessFailed, "the harness could not run (%v); send the message again", err)
	}
	// A shortage explains a harness that died or lost its writes, and nothing else.
	if shortage != nil && (cause.Reason == failure.HarnessFailed ||
		cause.Reason == failure.NativeStateMissing && shortage.Reason == failure.WorkspaceFull && workload.Full(g.runtime)) {
		cause = shortage
	}
	result.Failure = cause.Proto()
	result.Failure.Message = truncate.Bytes(strings.ToValidUTF8(cause.Message, "\uFFFD"), layout.MaxNote)
	return result
}

// settle leaves only the harnesses, stopped. The caller holds files.
func (g *guest) settle() error {
	var keep []int
	for _, a := range g.agents {
		keep = append(keep, a.harness.Processes()...)
	}
	if err := g.processes.Settle(keep); err != nil {
		return failure.New(failure.ComputerFailed, "the sandbox's processes could not be stopped (%v); send the message again", err)
	}
	return nil
}

// shortage names the limit that the workload has run into since before, if any.
func (g *guest) shortage(before workload.Limits) *failure.Error {
	switch now := workload.ReadLimits(); {
	case now.MemoryKills > before.MemoryKills:
		return failure.New(failure.OutOfMemory, "the sandbox ran out of memory, and a process was killed; raise sandbox.memory_bytes, which files count against too")
	case now.RefusedForks > before.RefusedForks:
		return failure.New(failure.OutOfProcesses, "the sandbox ran out of processes; raise sandbox.max_processes, which threads count against too")
	}
	for _, mount := range [][2]string{{g.runtime, "runtime"}, {g.workspace, "workspace"}, {layout.Tmp, "tmp"}, {layout.Home, "home"}} {
		if workload.Full(mount[0]) {
			return errFull(mount[0], mount[1])
		}
	}
	return nil
}

// roomLeft fails a turn that has filled the workspace. Its files may have been
// cut short, and a session that kept them could not write again.
func (g *guest) roomLeft() error {
	if workload.Full(g.workspace) {
		return errFull(g.workspace, "workspace")
	}
	return nil
}

func errFull(path, setting string) *failure.Error {
	return failure.New(failure.WorkspaceFull, "%s is full; write less to it, or raise sandbox.%s_bytes", path, setting)
}
