package docker

import (
	"context"

	"github.com/turnstead/turnstead/internal/platform/engine"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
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
