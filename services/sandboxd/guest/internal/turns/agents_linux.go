package turns

import (
	"path/filepath"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
)

// agent is one agent's harness on this computer, and what it was made for.
type agent struct {
	kind, relayURL string
	harness        harness.Harness
}

// harnessFor returns the harness that an agent has from its earlier turns, or makes one.
func (r *Runner) harnessFor(id, kind, relayURL string) (harness.Harness, error) {
	driver, ok := r.opts.Drivers[kind]
	if !ok {
		return nil, failure.New(failure.GuestIncompatible, "the image's guest has no harness %q; run `turnstead image build` with this version of turnstead", kind)
	}
	conversations := r.opts.Files.Conversations
	if a := r.agents[id]; a != nil {
		if a.kind == kind && a.relayURL == relayURL {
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
		Env:           r.opts.Env,
		RelayURL:      relayURL,
		Starter:       r.opts.Processes,
	})
	r.agents[id] = &agent{kind: kind, relayURL: relayURL, harness: made}
	return made, nil
}
