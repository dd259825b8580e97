// Package trial starts short-lived computers for `turnstead doctor` and `turnstead image check`.
package trial

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/doctor"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
)

// Rebuild is the remedy for an image that does not work.
const Rebuild = "run `turnstead image build` with this version of turnstead"

// Images checks that each of the agents' images starts, has a guest of this release, and has their
// harnesses. It warns of untested versions. p must be of an installation that no sandboxd sweeps.
func Images(ctx context.Context, r *doctor.Report, p provider.Provider, agents []*configv1.AgentSpec) {
	// One agent is tried for each image, and needed maps that image to the harnesses that it must have.
	var firsts []*configv1.AgentSpec
	needed := map[string][]*harnesses.Harness{}
	for _, agent := range agents {
		image := agent.GetSandbox().GetImage()
		if needed[image] == nil {
			firsts = append(firsts, agent)
		}
		// A profile, a team or a workflow may be given agents of any harness.
		for _, h := range harnesses.All {
			if cmp.Or(agent.GetHarness(), h.Name) == h.Name && !slices.Contains(needed[image], h) {
				needed[image] = append(needed[image], h)
			}
		}
	}
	for _, agent := range firsts {
		// The computer gets no network, since a bridge that was made for it would stay behind.
		agent = proto.CloneOf(agent)
		agent.Sandbox.Network = "none"
		agent.Sandbox.AllowHosts = nil
		image := agent.GetSandbox().GetImage()
		found, err := Inspect(ctx, p, agent, needed[image])
		if !r.Failed(err) {
			reportHarnesses(r, image, found)
		}
	}
}

func reportHarnesses(r *doctor.Report, image string, found []Installed) {
	var working []string
	for _, installed := range found {
		if !r.Failed(installed.Err) {
			working = append(working, installed.Harness.Name)
		}
	}
	if len(working) == len(found) {
		r.Pass("the image %s starts, and has %s", image, strings.Join(working, " and "))
	}
	for _, installed := range found {
		if installed.Err == nil && !installed.Tested() {
			r.Warn("the image %s has %s, and this release was tested with %s: run `turnstead image check %[1]s` on a machine with Docker",
				image, installed, installed.Harness.Version)
		}
	}
}

// Command runs a script in a new computer with an agent's sandbox. The script's output is the result's content.
func Command(ctx context.Context, p provider.Provider, agent *configv1.AgentSpec, script string) (*guestv1.TurnResult, error) {
	var o Outcome
	err := inComputer(ctx, p, agent, func(c *Computer) (err error) {
		o, err = c.Command(ctx, agent, script)
		return err
	})
	return o.TurnResult, err
}

// inComputer starts a computer for use, and then destroys it.
func inComputer(ctx context.Context, p provider.Provider, agent *configv1.AgentSpec, use func(*Computer) error) (err error) {
	c, err := Start(ctx, p, agent.GetSandbox())
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, c.Destroy(ctx)) }()
	return use(c)
}
