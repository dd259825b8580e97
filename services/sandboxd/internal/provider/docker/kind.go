package docker

import (
	"context"
	"crypto/rand"
	"log/slog"
	"strings"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/doctor"
	"github.com/turnstead/turnstead/internal/platform/engine"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
	"github.com/turnstead/turnstead/services/sandboxd/internal/trial"
)

// Kind is what sandboxd registers of this package.
var Kind = provider.Kind{Open: openFromEnv, Doctor: runDoctor}

func openFromEnv(ctx context.Context, env provider.Env) (provider.Provider, error) {
	client, err := engine.Connect(ctx)
	if err != nil {
		return nil, err
	}
	p, err := New(ctx, client, env.Config.GetNamespace(), env.Installation, env.Log)
	if err != nil {
		_ = client.Close()
		return nil, err
	}
	return p, nil
}

func runDoctor(ctx context.Context, r *doctor.Report, s *doctor.Subject, agents []*configv1.AgentSpec) {
	client, err := engine.ConnectWithin(ctx, s.Patience)
	if r.Failed(err) {
		return
	}
	defer func() { _ = client.Close() }()
	// As an installation of its own, it is out of reach of every sandboxd's sweep.
	p, err := New(ctx, client, s.Config.GetNamespace(), "doctor-"+rand.Text(), slog.New(slog.DiscardHandler))
	if r.Failed(err) {
		return
	}
	r.Pass("the engine at %s answers", client.DaemonHost())
	if len(p.unenforced) > 0 {
		r.Warn("the engine cannot limit a sandbox's %s: enable its cgroup controllers", strings.Join(p.unenforced, " or "))
	}
	trial.Images(ctx, r, p, agents)
}
