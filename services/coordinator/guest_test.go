//go:build failpoints

package coordinator_test

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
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

	// steer sends a message to a run or interrupts it, as a user might just before a turn ends.
	steer func(ctx context.Context, run, agent string) error

	mu        sync.Mutex
	computers map[string]*fakeComputer
	// started names each turn that any computer has started, by its run.
	started map[string][]string
	// spoken has the agents that have had a turn, and struck the runs that have lost a computer.
	spoken []string
	struck map[string]bool
}

type fakeComputer struct {
	epoch    int64
	restored bool
	turns    map[int32]*fakeTurn
	// messages counts those that it has been given.
	messages int32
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
			n.spoken = append(n.spoken, req.GetAgent().GetId())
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
	prompt, _, told := strings.Cut(req.GetPrompt(), "\n\n[Turnstead]")
	if told {
		prompt += " again"
	}
	return req.GetAgent().GetId() + ": " + prompt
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

func (n *fakeNode) Steer(ctx context.Context, req *guestv1.SteerRequest) (*guestv1.SteerResponse, error) {
	err := n.with(req.GetFence(), func(c *fakeComputer) {
		run := c.turns[req.GetKey().GetTurn()].request.GetRunId()
		for i, message := range req.GetMessages() {
			if req.GetFirstNumber()+int32(i) > c.messages {
				c.messages++
				n.started[run] = append(n.started[run], "message: "+message)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return &guestv1.SteerResponse{}, n.reach(ctx, "steered")
}

// WatchTurn plays the opening events, and ends with one more event and the result. Between
// them an agent named careful asks for approval, and one named doomed loses its first computer.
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
	var messages int32
	run := turn.request.GetRunId()
	err := n.with(req.GetFence(), func(c *fakeComputer) {
		messages = c.messages
		if turn.request.GetAgent().GetId() == "doomed" && !n.struck[run] {
			n.struck[run] = true
			delete(n.computers, req.GetFence().GetComputer())
		}
	})
	err = cmp.Or(err, n.with(req.GetFence(), func(*fakeComputer) {}))
	if err == nil {
		err = n.steer(stream.Context(), run, turn.request.GetAgent().GetId())
	}
	if err != nil {
		return err
	}
	answer := "did " + nameOf(turn.request)
	result := &guestv1.TurnResult{Content: answer, LastMessage: answer, Usage: &apiv1.Usage{OutputTokens: 7}, Messages: messages}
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

func (n *fakeNode) Capture(req *guestv1.CaptureRequest, stream grpc.ServerStreamingServer[guestv1.CaptureResponse]) error {
	return n.sendCheckpoint(req.GetFence(), stream, "mid-capture")
}

// Savepoint has none to give in the middle of a turn.
func (n *fakeNode) Savepoint(req *guestv1.SavepointRequest, stream grpc.ServerStreamingServer[guestv1.CaptureResponse]) error {
	if req.GetAtNextStep() {
		return stream.Send(&guestv1.CaptureResponse{Skipped: true})
	}
	if err := n.with(req.GetFence(), func(*fakeComputer) {}); err != nil {
		return err
	}
	if err := stream.Send(&guestv1.CaptureResponse{Cut: &guestv1.Cut{Seq: openingEvents}}); err != nil {
		return err
	}
	return n.sendCheckpoint(req.GetFence(), stream, "mid-savepoint")
}

// sendCheckpoint sends a whole one, with a conversation for each agent that has spoken.
func (n *fakeNode) sendCheckpoint(fence *guestv1.Fence, stream grpc.ServerStreamingServer[guestv1.CaptureResponse], point string) error {
	var spoken []string
	if err := n.with(fence, func(*fakeComputer) { spoken = slices.Compact(slices.Sorted(slices.Values(n.spoken))) }); err != nil {
		return err
	}
	store := snapshottest.NewStore()
	root := snapshot.Root{Workspace: store.Dir("", store.File("made-on", []byte(fence.GetComputer()))), ConversationIDs: map[string]string{}}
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
	if err := n.reach(stream.Context(), point); err != nil {
		return err
	}
	return stream.Send(&guestv1.CaptureResponse{Root: hash.Bytes()})
}
