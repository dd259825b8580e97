package sandboxd

import (
	"context"
	"fmt"
	"slices"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/component/providers"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider/agentcore"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider/docker"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider/kubernetes"
	"github.com/turnstead/turnstead/services/sandboxd/internal/store"
)

// kinds maps each value of sandbox.provider to the package that implements it.
var kinds = map[string]provider.Kind{
	providers.Docker.Name:     docker.Kind,
	providers.AgentCore.Name:  agentcore.Kind,
	providers.Kubernetes.Name: kubernetes.Kind,
}

// openProviders opens each provider that an agent uses. It also tries those that
// still have computers from an earlier config, so that these can be removed.
// On an error, it returns those that it has opened, for the caller to close.
func openProviders(ctx context.Context, env provider.Env, queries *store.Queries) (opened []provider.Provider, err error) {
	var used []string
	for _, user := range component.Users(env.Config) {
		used = append(used, user.GetSandbox().GetProvider())
	}
	earlier, err := queries.ComputerProviders(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the computers' providers: %w", err)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(append(earlier, used...)))) {
		switch p, err := openProvider(ctx, name, env); {
		case err == nil:
			opened = append(opened, p)
		case slices.Contains(used, name):
			return opened, err
		default:
			env.Log.Warn("cannot remove the computers of a provider that no agent uses now", "provider", name, "error", err)
		}
	}
	return opened, nil
}

func openProvider(ctx context.Context, name string, env provider.Env) (provider.Provider, error) {
	kind, ok := kinds[name]
	if !ok {
		return nil, fmt.Errorf("there is no provider %q; run one release of every service", name)
	}
	return kind.Open(ctx, env)
}

// usersByProvider maps the name of each provider that is used to its agents.
func usersByProvider(cfg *configv1.Config) map[string][]*configv1.AgentSpec {
	users := map[string][]*configv1.AgentSpec{}
	for _, agent := range component.Users(cfg) {
		name := agent.GetSandbox().GetProvider()
		users[name] = append(users[name], agent)
	}
	return users
}

// monitorsOf returns a job for each provider that is used and has checks of its own.
func monitorsOf(opened []provider.Provider, env provider.Env) (jobs []func(context.Context)) {
	users := usersByProvider(env.Config)
	for _, p := range opened {
		agents := users[p.Node().Provider]
		if m, ok := p.(provider.Monitor); ok && len(agents) > 0 {
			jobs = append(jobs, func(ctx context.Context) { m.Monitor(ctx, agents, env.Log) })
		}
	}
	return jobs
}

// locator returns the Locate of a provider.Env.
func locator(queries *store.Queries) func(context.Context, string) (string, []byte, error) {
	return func(ctx context.Context, name string) (location string, secret []byte, err error) {
		row, err := queries.ComputerGet(ctx, name)
		if postgres.NoRows(err) {
			return "", nil, &provider.Lost{}
		} else if err != nil {
			return "", nil, fmt.Errorf("read the computer's row: %w", err)
		}
		return row.Location, row.Secret, nil
	}
}
