package guest

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/eventlog"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/workload"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

type turnKey struct {
	execution string
	number    int32
}

func keyOf(key *guestv1.TurnKey) turnKey { return turnKey{key.GetExecutionId(), key.GetTurn()} }

type turn struct {
	key turnKey
	log *eventlog.Log
}

// agent is one agent's harness on this computer.
type agent struct {
	kind    string
	harness harness.Harness
	// unsaved is the conversation's id while it has turns that no capture holds.
	unsaved string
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
	case !filepath.IsLocal(id) || id != filepath.Base(id) || id == ".":
		return nil, failure.Invalid("agent.id", "must be usable as the name of a directory")
	case g.started[key]:
		return &guestv1.StartTurnResponse{}, nil
	}
	if err := g.sound(); err != nil {
		return nil, err
	}
	g.stopCapture()
	t := &turn{key: key, log: eventlog.New()}
	g.turn, g.started[key] = t, true
	clear(g.root[:])
	go func() { t.log.Finish(g.run(req, t.log)) }()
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
	for after := req.GetAfterSeq(); ; {
		batch, err := log.Next(ctx, after)
		if ctx.Err() != nil {
			return whyEnded(ctx)
		} else if err != nil {
			return err
		}
		if err := stream.Send(batch); err != nil || batch.GetResult() != nil {
			return err
		}
		after += int64(len(batch.GetEvents()))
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

// run takes a turn to its result, and leaves the workload stopped.
func (g *guest) run(req *guestv1.StartTurnRequest, log *eventlog.Log) *guestv1.TurnResult {
	if req.GetCommand() != nil {
		return g.runCommand(req, log)
	}
	g.files.Lock()
	defer g.files.Unlock()
	g.trim.Stop()
	defer g.trim.Reset(trimDelay)

	out := harness.NewOutput(log.Append)
	before := workload.ReadLimits()
	conversation, err := g.converse(req, out)
	g.afterTurn(out.Warn)
	shortage := g.shortage(before)
	if shortage != nil && err == nil {
		out.Warn(shortage.Message)
	}
	result := out.Finish()
	if err == nil {
		result.ConversationId = conversation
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
	result.Failure.Message = layout.Cut(cause.Message, layout.MaxNote)
	return result
}

// converse runs the harness between two checks of its conversation.
func (g *guest) converse(req *guestv1.StartTurnRequest, out *harness.Output) (conversation string, err error) {
	id := req.GetAgent().GetId()
	a, err := g.agentFor(id, req.GetAgent().GetHarness())
	if err != nil {
		return "", err
	}
	saved, dir := g.tree.ConversationID(id), filepath.Join(g.conversations(), id)
	if want := req.GetConversationId(); want != saved && (want == "" || want != a.unsaved) {
		return "", harness.ConversationLost("the computer does not hold the conversation that the session's checkpoint names")
	}
	if err := g.tree.VerifyConversation(id); err != nil {
		return "", harness.ConversationLost(err.Error())
	}
	if a.unsaved == "" && treeSize(dir) != g.savedSizes[id] {
		return "", harness.ConversationLost("the conversation has changed since it was saved")
	}

	conversation, err = a.harness.Run(harness.Turn{
		Agent:          req.GetAgent(),
		Prompt:         req.GetPrompt(),
		ConversationID: cmp.Or(a.unsaved, saved),
		KeyEnv:         req.GetModelKeyEnv(),
	}, out)
	// Stopping comes first, so that nothing can change what the checks have seen.
	if err := cmp.Or(err, g.settle()); err != nil {
		return "", err
	}
	if err := a.harness.Verify(); err != nil {
		return "", err
	}
	if err := g.tree.VerifyConversation(id); err != nil {
		return "", harness.ConversationLost(err.Error())
	}
	a.unsaved = conversation
	return conversation, keepOnly(dir, a.harness.Saved())
}

func (g *guest) agentFor(id, kind string) (*agent, error) {
	driver, ok := g.drivers[kind]
	if !ok {
		return nil, failure.New(failure.GuestIncompatible, "the image's guest has no harness %q; run `turnstead image build` with this version of turnstead", kind)
	}
	a := g.agents[id]
	if a != nil && a.kind == kind {
		return a, nil
	}
	if a != nil {
		a.harness.Close()
	}
	a = &agent{kind: kind, harness: driver(harness.Place{
		Workspace:     g.workspace,
		State:         filepath.Join(g.runtime, kind, id),
		Conversations: filepath.Join(g.conversations(), id),
		Env:           g.env,
		RelayURL:      g.relayURL,
		Starter:       g.processes,
	})}
	g.agents[id] = a
	return a, nil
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
			return failure.New(failure.WorkspaceFull, "%s is full; remove files from it, or raise sandbox.%s_bytes", mount[0], mount[1])
		}
	}
	return nil
}

// keepOnly removes the entries of dir that are not on the allow-list.
func keepOnly(dir string, allowed []string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if !slices.Contains(allowed, entry.Name()) {
			err = cmp.Or(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	if err != nil {
		return fmt.Errorf("clear strays from the conversation's directory: %w", err)
	}
	return nil
}
