package agentcore

import (
	"context"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/doctor"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
)

// Kind is what sandboxd registers of this package.
var Kind = provider.Kind{Open: openFromEnv, Doctor: runDoctor}

func openFromEnv(ctx context.Context, env provider.Env) (provider.Provider, error) {
	return New(ctx, env.Installation, env.Locate, env.Getenv)
}

func runDoctor(ctx context.Context, r *doctor.Report, s *doctor.Subject, agents []*configv1.AgentSpec) {
	ctx, cancel := context.WithTimeout(ctx, s.Patience)
	defer cancel()
	if !r.Failed(findCredentials(ctx, s.Getenv)) {
		r.Pass("AWS credentials were found")
		r.Skip("the runtime and its image were not tried, since that costs a microVM: run `turnstead agentcore check --agent %s`", agents[0].GetId())
	}
}
