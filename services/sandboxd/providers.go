package sandboxd

import (
	"context"
	"fmt"
	"log/slog"
	"slices"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/component/providers"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/engine"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider/agentcore"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider/docker"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider/kubernetes"
	"github.com/turnstead/turnstead/services/sandboxd/internal/store"
)

// opener holds what any provider may need.
type opener struct {
	cfg          *configv1.Config
	installation string
	queries      *store.Queries
	getenv       func(string) string
	log          *slog.Logger
}

// openAll opens each provider that an agent uses. It also tries those that
// still have computers from an earlier config, so that these can be removed.
func (o opener) openAll(ctx context.Context) (opened []provider.Provider, err error) {
	var used []string
	for _, user := range component.Users(o.cfg) {
		used = append(used, user.GetSandbox().GetProvider())
	}
	earlier, err := o.queries.ComputerProviders(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the computers' providers: %w", err)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(append(earlier, used...)))) {
		switch p, err := o.open(ctx, name); {
		case err == nil:
			opened = append(opened, p)
		case slices.Contains(used, name):
			return opened, err
		default:
			o.log.Warn("cannot remove the computers of a provider that no agent uses now", "provider", name, "error", err)
		}
	}
	return opened, nil
}

func (o opener) open(ctx context.Context, name string) (provider.Provider, error) {
	switch name {
	case providers.Docker.Name:
		client, err := engine.Connect(ctx)
		if err != nil {
			return nil, err
		}
		p, err := docker.New(ctx, client, o.cfg.GetNamespace(), o.installation, o.log)
		if err != nil {
			_ = client.Close()
		}
		return p, err
	case providers.AgentCore.Name:
		return agentcore.New(ctx, o.installation, o.locate, o.getenv)
	case providers.Kubernetes.Name:
		return kubernetes.New(ctx, o.cfg, o.installation, o.secret, o.getenv)
	}
	return nil, fmt.Errorf("there is no provider %q; run one release of every service", name)
}

func (o opener) locate(ctx context.Context, name string) (location string, secret []byte, err error) {
	row, err := o.queries.ComputerGet(ctx, name)
	if postgres.NoRows(err) {
		return "", nil, &provider.Lost{}
	} else if err != nil {
		return "", nil, fmt.Errorf("read the computer's row: %w", err)
	}
	return row.Location, row.Secret, nil
}

func (o opener) secret(ctx context.Context, name string) ([]byte, error) {
	_, secret, err := o.locate(ctx, name)
	return secret, err
}
