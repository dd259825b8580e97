package kubernetes

import (
	"context"

	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
)

// Kind is what sandboxd registers of this package.
var Kind = provider.Kind{Open: openFromEnv, Doctor: runDoctor}

var _ provider.Monitor = (*Provider)(nil)

func openFromEnv(ctx context.Context, env provider.Env) (provider.Provider, error) {
	secret := func(ctx context.Context, name string) ([]byte, error) {
		_, secret, err := env.Locate(ctx, name)
		return secret, err
	}
	return New(ctx, env.Config, env.Installation, secret, env.Getenv)
}
