// Package trial starts short-lived computers for `turnstead doctor`.
package trial

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/doctor"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
	"github.com/turnstead/turnstead/services/sandboxd/internal/untrusted"
)

const (
	// guestPatience is for a guest that is still starting.
	guestPatience  = 20 * time.Second
	destroyTimeout = 30 * time.Second
	rebuild        = "run `turnstead image build` with this version of turnstead"
)

// Images checks that each of the agents' images starts, has a guest of this
// release, and has their harnesses. p must be of an installation that no sandboxd sweeps.
func Images(ctx context.Context, r *doctor.Report, p provider.Provider, agents []*configv1.AgentSpec) {
	// One agent is tried for each image, and needed maps that image to the harnesses that it must have.
	var firsts []*configv1.AgentSpec
	needed := map[string][]string{}
	for _, agent := range agents {
		image := agent.GetSandbox().GetImage()
		if needed[image] == nil {
			firsts = append(firsts, agent)
		}
		// A profile, a team or a workflow may be given agents of any harness.
		for _, harness := range harnesses.Names() {
			if cmp.Or(agent.GetHarness(), harness) == harness && !slices.Contains(needed[image], harness) {
				needed[image] = append(needed[image], harness)
			}
		}
	}
	for _, agent := range firsts {
		// The computer gets no network, since a bridge that was made for it would stay behind.
		agent = proto.CloneOf(agent)
		agent.Sandbox.Network = "none"
		agent.Sandbox.AllowHosts = nil
		image := agent.GetSandbox().GetImage()
		wanted := strings.Join(needed[image], " and ")
		result, err := Command(ctx, p, agent, "command -v "+strings.Join(needed[image], " && command -v "))
		switch _, explained := failure.From(err); {
		case explained:
			r.Failed(err)
		case err != nil:
			r.Fail("a computer of the image %s gave no answer (%v): see the provider's log, and %s", image, err, rebuild)
		case result.GetExitCode() != 0:
			r.Fail("the image %s does not have %s on its PATH: %s", image, wanted, rebuild)
		default:
			r.Pass("the image %s starts, and has %s", image, wanted)
		}
	}
}

// Command runs a script in a new computer with an agent's sandbox, and destroys that. The script's output is the result's content.
func Command(ctx context.Context, p provider.Provider, agent *configv1.AgentSpec, script string) (_ *guestv1.TurnResult, err error) {
	spec := provider.Spec{
		Name: "turnstead-doctor-" + strings.ToLower(rand.Text()[:12]), SessionID: "doctor", Generation: 1,
		Sandbox: agent.GetSandbox(), Secret: []byte(rand.Text() + rand.Text())[:32],
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), destroyTimeout)
		defer cancel()
		if removal := p.Destroy(ctx, spec.Name); removal != nil && err == nil {
			err = failure.New(failure.ComputerFailed, "the computer %s could not be removed (%v): remove it by hand", spec.Name, removal)
		}
	}()
	if err := p.Create(ctx, spec); err != nil {
		return nil, err
	}
	var result *guestv1.TurnResult
	err = rpc.Retry(ctx, guestPatience, func() error {
		conn, err := p.Connect(ctx, spec.Name)
		if err != nil {
			return err
		}
		defer func() { _ = conn.Close() }()
		result, err = run(ctx, guestv1.NewGuestServiceClient(untrusted.Conn(conn)), spec, agent, script)
		return err
	})
	if lost, ok := errors.AsType[*provider.Lost](err); ok && !lost.OutOfMemory {
		return nil, failure.New(failure.GuestIncompatible, "a computer of the image %s ended at once: %s", spec.Sandbox.GetImage(), rebuild)
	}
	return result, err
}

// run may be repeated, since a guest starts a turn only once.
func run(ctx context.Context, guest guestv1.GuestServiceClient, spec provider.Spec, agent *configv1.AgentSpec, script string) (*guestv1.TurnResult, error) {
	enrolled, err := guest.Enrol(ctx, &guestv1.EnrolRequest{Secret: spec.Secret, ProtocolVersion: layout.ProtocolVersion, Sandbox: spec.Sandbox})
	if err != nil {
		return nil, err
	}
	if enrolled.GetProtocolVersion() != layout.ProtocolVersion {
		return nil, failure.New(failure.GuestIncompatible, "the guest of the image %s is of another release: %s", spec.Sandbox.GetImage(), rebuild)
	}
	id := uuid.NewSHA1(uuid.Nil, []byte(spec.Name)).String()
	fence := &guestv1.Fence{Computer: spec.Name, Secret: spec.Secret, Incarnation: enrolled.GetIncarnation(), Epoch: 1}
	key := &guestv1.TurnKey{ExecutionId: id, Turn: 1}
	if _, err := guest.StartTurn(ctx, &guestv1.StartTurnRequest{Fence: fence, Key: key, RunId: id, Agent: agent, Command: &apiv1.Command{Script: script}}); err != nil {
		return nil, err
	}
	stream, err := guest.WatchTurn(ctx, &guestv1.WatchTurnRequest{Fence: fence, Key: key})
	if err != nil {
		return nil, fmt.Errorf("watch the command: %w", err)
	}
	for {
		message, err := stream.Recv()
		switch result := message.GetResult(); {
		case err != nil:
			return nil, fmt.Errorf("watch the command: %w", err)
		case result.GetFailure() != nil:
			return nil, untrusted.Failure(failure.FromProto(result.GetFailure()))
		case result != nil:
			return result, nil
		}
	}
}
