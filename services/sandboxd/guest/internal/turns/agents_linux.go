package turns

import (
	"path/filepath"
	"slices"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/environment"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
)

// agent is one agent's harness on this computer, and what it was made for.
type agent struct {
	kind, relayURL string
	env            []string
	harness        harness.Harness
}

// harnessFor returns the harness that an agent has from its earlier turns, or makes one.
func (r *Runner) harnessFor(spec *configv1.AgentSpec, relayURL string) (harness.Harness, error) {
	id, kind := spec.GetId(), spec.GetHarness()
	driver, ok := r.opts.Drivers[kind]
	if !ok {
		return nil, failure.New(failure.GuestIncompatible, "the image's guest has no harness %q; run `turnstead image build` with this version of turnstead", kind)
	}
	env, err := r.envOf(spec)
	if err != nil {
		return nil, err
	}
	conversations := r.opts.Files.Conversations
	if a := r.agents[id]; a != nil {
		if a.kind == kind && a.relayURL == relayURL && slices.Equal(a.env, env) {
			return a.harness, nil
		}
		a.harness.Close()
		conversations.ForgetUnsaved(id)
	}
	made := driver(harness.Place{
		Workspace:     r.opts.Workspace,
		State:         filepath.Join(r.opts.Runtime, kind, id),
		Conversations: conversations.Dir(id),
		FindFiles:     r.opts.Files.Find,
		Env:           env,
		RelayURL:      relayURL,
		Starter:       r.opts.Processes,
	})
	r.agents[id] = &agent{kind: kind, relayURL: relayURL, env: env, harness: made}
	return made, nil
}

// envOf returns the environment of an agent of the latest turn. What the proxy opens
// depends on the whole turn, so a team's members trust it whenever their leader does.
func (r *Runner) envOf(agent *configv1.AgentSpec) ([]string, error) {
	if !environment.OpensTLS(r.Latest().req.GetAgent()) {
		return r.opts.Env, nil
	}
	if r.trusting == nil {
		trusting, err := environment.TrustComputer(r.opts.Env, r.opts.Secret, r.opts.Runtime)
		if err != nil {
			return nil, err
		}
		r.trusting = trusting
	}
	return environment.WithPlaceholders(r.trusting, agent), nil
}
