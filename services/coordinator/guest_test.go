//go:build failpoints

package coordinator_test

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/gen/sandboxdv1"
	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/internal/snapshot/snapshottest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// A turn opens with more text than a coordinator stores before it acknowledges it.
// The fake turn waits for that, so its events always come in the same batches.
const (
	openingEvents = 3
	eventBytes    = 90 << 10
)

// fakeNode is a sandboxd and the guests of its computers. Like real guests they
// refuse a lower epoch, start each turn once, and keep a turn going with no coordinator.
type fakeNode struct {
	guestv1.UnimplementedGuestServiceServer
	sandboxdv1.UnimplementedSandboxServiceServer
	// reach is called when a guest has acted and has yet to answer.
	reach func(ctx context.Context, point string) error

	mu        sync.Mutex
	computers map[string]*fakeComputer
	// started names each turn that any computer has started, by its run.
	started map[string][]string
}

type fakeComputer struct {
	epoch    int64
	restored bool
	turns    map[int32]*fakeTurn
	spoken   []string
}

type fakeTurn struct {
	request *guestv1.StartTurnRequest
	// acked and decided are closed when that has happened.
	acked, decided chan struct{}
}

func closeOnce(c chan struct{}) {
	if !isClosed(c) {
		close(c)
	}
}

func isClosed(c chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// with runs fn on the computer that the fence admits its caller to.
func (n *fakeNode) with(fence *guestv1.Fence, fn func(*fakeComputer)) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	computer := n.computers[fence.GetComputer()]
	switch {
	case computer == nil || fence.GetIncarnation() != "incarnation of "+fence.GetComputer():
		return failure.New(failure.ComputerLost, "there is no such computer")
	case fence.GetEpoch() < computer.epoch:
		return failure.New(failure.LeaseLost, "a later holder has called")
	}
	computer.epoch = fence.GetEpoch()
	fn(computer)
	return nil
}

func (n *fakeNode) turnsOf(run string) []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.started[run])
}

func (n *fakeNode) CreateComputer(ctx context.Context, req *sandboxdv1.CreateComputerRequest) (*sandboxdv1.CreateComputerResponse, error) {
	n.mu.Lock()
	if n.computers[req.GetComputer()] == nil {
		n.computers[req.GetComputer()] = &fakeComputer{turns: map[int32]*fakeTurn{}}
	}
	n.mu.Unlock()
	return &sandboxdv1.CreateComputerResponse{Incarnation: "incarnation of " + req.GetComputer()}, n.reach(ctx, "created")
}

func (n *fakeNode) DestroyComputer(_ context.Context, req *sandboxdv1.DestroyComputerRequest) (*sandboxdv1.DestroyComputerResponse, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	delete(n.computers, req.GetComputer())
	return &sandboxdv1.DestroyComputerResponse{}, nil
}

func (n *fakeNode) GetState(_ context.Context, req *guestv1.GetStateRequest) (*guestv1.GetStateResponse, error) {
	return &guestv1.GetStateResponse{}, n.with(req.GetFence(), func(*fakeComputer) {})
}

func (n *fakeNode) Restore(ctx context.Context, req *guestv1.RestoreRequest) (*guestv1.RestoreResponse, error) {
	if err := n.with(req.GetFence(), func(c *fakeComputer) { c.restored = req.GetLast() }); err != nil {
		return nil, err
	}
	return &guestv1.RestoreResponse{}, n.reach(ctx, "restored")
}

func (n *fakeNode) StartTurn(ctx context.Context, req *guestv1.StartTurnRequest) (*guestv1.StartTurnResponse, error) {
	err := n.with(req.GetFence(), func(c *fakeComputer) {
		if c.turns[req.GetKey().GetTurn()] != nil {
			return
		}
		c.turns[req.GetKey().GetTurn()] = &fakeTurn{request: req, acked: make(chan struct{}), decided: make(chan struct{})}
		name := nameOf(req)
		if !c.restored {
			name += " on an empty computer"
		}
		n.started[req.GetRunId()] = append(n.started[req.GetRunId()], name)
		if req.GetCommand() == nil {
			c.spoken = append(c.spoken, req.GetAgent().GetId())
		}
	})
	if err != nil {
		return nil, err
	}
	return &guestv1.StartTurnResponse{}, n.reach(ctx, "started")
}

// nameOf says who was asked to do what.
func nameOf(req *guestv1.StartTurnRequest) string {
	if req.GetCommand() != nil {
		return "$ " + req.GetCommand().GetScript()
	}
	return req.GetAgent().GetId() + ": " + req.GetPrompt()
}

func (n *fakeNode) AckTurn(_ context.Context, req *guestv1.AckTurnRequest) (*guestv1.AckTurnResponse, error) {
	return &guestv1.AckTurnResponse{}, n.with(req.GetFence(), func(c *fakeComputer) { closeOnce(c.turns[req.GetKey().GetTurn()].acked) })
}

func (n *fakeNode) Decide(ctx context.Context, req *guestv1.DecideRequest) (*guestv1.DecideResponse, error) {
	if err := n.with(req.GetFence(), func(c *fakeComputer) { closeOnce(c.turns[req.GetKey().GetTurn()].decided) }); err != nil {
		return nil, err
	}
	return &guestv1.DecideResponse{}, n.reach(ctx, "decided")
}

// WatchTurn plays the opening events, asks for approval if the agent is named
// careful, and ends with one more event and the result.
func (n *fakeNode) WatchTurn(req *guestv1.WatchTurnRequest, stream grpc.ServerStreamingServer[guestv1.WatchTurnResponse]) error {
	var turn *fakeTurn
	if err := n.with(req.GetFence(), func(c *fakeComputer) { turn = c.turns[req.GetKey().GetTurn()] }); err != nil {
		return err
	}
	events := eventsOf(turn.request.GetAgent())
	next := req.GetAfterSeq()
	if next < openingEvents {
		if err := stream.Send(&guestv1.WatchTurnResponse{FirstSeq: next + 1, Events: events[next:openingEvents]}); err != nil {
			return err
		}
		next = openingEvents
	}
	select {
	case <-turn.acked:
	case <-stream.Context().Done():
		return stream.Context().Err()
	}
	if err := n.reach(stream.Context(), "mid-turn"); err != nil {
		return err
	}
	if turn.request.GetAgent().GetId() == "careful" && !isClosed(turn.decided) {
		return stream.Send(&guestv1.WatchTurnResponse{FirstSeq: next + 1, AwaitingApproval: []*apiv1.ToolCall{{Id: "call", Name: "Bash"}}})
	}
	answer := "did " + nameOf(turn.request)
	result := &guestv1.TurnResult{Content: answer, LastMessage: answer, Usage: &apiv1.Usage{OutputTokens: 7}}
	if turn.request.GetCommand() != nil {
		result = &guestv1.TurnResult{Content: answer, ExitCode: new(int32(0))}
	}
	return stream.Send(&guestv1.WatchTurnResponse{FirstSeq: next + 1, Events: events[next:], Result: result})
}

// eventsOf numbers a turn's events in their text. In a team, the opening ones are its first member's.
func eventsOf(agent *configv1.AgentSpec) (events []*apiv1.RunEvent) {
	for i := range openingEvents + 1 {
		event := &apiv1.RunEvent{Kind: &apiv1.RunEvent_Text{Text: &apiv1.Text{Text: fmt.Sprintf("%-*d", eventBytes, i)}}}
		if members := agent.GetMembers(); len(members) > 0 && i < openingEvents {
			event.AgentId = members[0].GetId()
		}
		events = append(events, event)
	}
	return events
}

// Capture sends a whole checkpoint, with a conversation for each agent that has spoken.
func (n *fakeNode) Capture(req *guestv1.CaptureRequest, stream grpc.ServerStreamingServer[guestv1.CaptureResponse]) error {
	var spoken []string
	if err := n.with(req.GetFence(), func(c *fakeComputer) { spoken = slices.Compact(slices.Sorted(slices.Values(c.spoken))) }); err != nil {
		return err
	}
	store := snapshottest.NewStore()
	root := snapshot.Root{Workspace: store.Dir("", store.File("made-on", []byte(req.GetFence().GetComputer()))), ConversationIDs: map[string]string{}}
	var conversations []snapshot.Entry
	for _, agent := range spoken {
		conversations = append(conversations, store.Dir(agent, store.File("transcript", []byte(agent))))
		root.ConversationIDs[agent] = "conversation-of-" + agent
	}
	root.Conversations = store.Dir("", conversations...).Ref
	hash := store.Add(snapshot.KindRoot, root.Encode()).Hash
	if err := stream.Send(&guestv1.CaptureResponse{Data: snapshottest.Stream(snapshot.Hash{}, store.Objects...)}); err != nil {
		return err
	}
	if err := n.reach(stream.Context(), "mid-capture"); err != nil {
		return err
	}
	return stream.Send(&guestv1.CaptureResponse{Root: hash.Bytes()})
}
