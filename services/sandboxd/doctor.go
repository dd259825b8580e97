package sandboxd

import (
	"context"
	"crypto/rand"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/component/providers"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/doctor"
	"github.com/turnstead/turnstead/internal/platform/engine"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider/agentcore"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider/docker"
	"github.com/turnstead/turnstead/services/sandboxd/internal/relay"
	"github.com/turnstead/turnstead/services/sandboxd/internal/trial"
)

// providerTimeout leaves time to start computers. A check gives its first question only the subject's Patience.
const providerTimeout = 2 * time.Minute

// providerChecks has an entry for each provider, which gets the agents that use it.
var providerChecks = map[string]func(context.Context, *doctor.Report, *doctor.Subject, []*configv1.AgentSpec){
	providers.Docker.Name:     checkDocker,
	providers.AgentCore.Name:  checkAgentCore,
	providers.Kubernetes.Name: checkKubernetes,
}

// Checks examines the providers, images, model keys and secrets that the agents use.
func Checks(s *doctor.Subject) (checks []doctor.Check) {
	byProvider, byModel := map[string][]*configv1.AgentSpec{}, map[string]*configv1.AgentSpec{}
	for _, agent := range component.Users(s.Config) {
		name := agent.GetSandbox().GetProvider()
		if byProvider[name] = append(byProvider[name], agent); agent.GetHarness() != "" {
			byModel[agent.GetModelProvider()] = agent
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byProvider)) {
		checks = append(checks, doctor.Check{Name: name, Timeout: s.Patience + providerTimeout, Run: func(ctx context.Context, r *doctor.Report) {
			if check := providerChecks[name]; check != nil {
				check(ctx, r, s, byProvider[name])
			} else {
				r.Skip("this provider has no checks")
			}
		}})
	}
	keys := relay.New(s.Config.GetModels(), s.Getenv, nil, nil, slog.New(slog.DiscardHandler))
	for _, name := range slices.Sorted(maps.Keys(byModel)) {
		checks = append(checks, doctor.Check{Name: "models." + name, Run: func(ctx context.Context, r *doctor.Report) {
			checkKey(ctx, r, s, keys, byModel[name])
		}})
	}
	// With a profile, a stored agent can choose any model.
	for _, name := range slices.Sorted(maps.Keys(s.Config.GetModels())) {
		if byModel[name] != nil || len(s.Config.GetSandboxes()) == 0 {
			continue
		}
		checks = append(checks, doctor.Check{Name: "models." + name, Run: func(_ context.Context, r *doctor.Report) {
			if variable, err := keys.KeyEnv(&configv1.AgentSpec{ModelProvider: name}); err != nil {
				r.Warn("stored agents that use it will fail: %v", err)
			} else {
				r.Pass("%s is set", variable)
			}
		}})
	}
	return append(checks, doctor.Check{Name: "command_secrets", Run: func(_ context.Context, r *doctor.Report) {
		for _, agent := range component.Users(s.Config) {
			if names := agent.GetCommandSecrets(); len(names) > 0 {
				if _, err := keys.CommandSecrets(agent, names); err != nil {
					r.Warn("some commands of %s will fail: %v", agent.GetId(), err)
				} else {
					r.Pass("%s has %s", agent.GetId(), strings.Join(names, ", "))
				}
			}
		}
	}})
}

func checkKey(ctx context.Context, r *doctor.Report, s *doctor.Subject, keys *relay.Relay, agent *configv1.AgentSpec) {
	variable, err := keys.KeyEnv(agent)
	if r.Failed(err) {
		return
	}
	if !s.CallModels {
		r.Pass("%s is set; --call-models asks the vendor whether it is valid", variable)
		return
	}
	switch host, status, err := keys.TryKey(ctx, agent); {
	case r.Failed(err):
	case status == http.StatusOK:
		r.Pass("%s accepts the key in %s", host, variable)
	case status == http.StatusUnauthorized:
		r.Fail("%s refuses the key in %s: set it to a valid key, and check base_url and auth", host, variable)
	default:
		r.Warn("%s answered HTTP %d when asked for its models, which says little of the key in %s: check base_url, and try a run", host, status, variable)
	}
}

func checkDocker(ctx context.Context, r *doctor.Report, s *doctor.Subject, agents []*configv1.AgentSpec) {
	client, err := engine.ConnectWithin(ctx, s.Patience)
	if r.Failed(err) {
		return
	}
	defer func() { _ = client.Close() }()
	// As an installation of its own, it is out of reach of every sandboxd's sweep.
	p, err := docker.New(ctx, client, s.Config.GetNamespace(), "doctor-"+rand.Text(), slog.New(slog.DiscardHandler))
	if r.Failed(err) {
		return
	}
	r.Pass("the engine at %s answers", client.DaemonHost())
	if missing := p.Unenforced(); len(missing) > 0 {
		r.Warn("the engine cannot limit a sandbox's %s: enable its cgroup controllers", strings.Join(missing, " or "))
	}
	trial.Images(ctx, r, p, agents)
}

func checkAgentCore(ctx context.Context, r *doctor.Report, s *doctor.Subject, agents []*configv1.AgentSpec) {
	ctx, cancel := context.WithTimeout(ctx, s.Patience)
	defer cancel()
	if !r.Failed(agentcore.FindCredentials(ctx, s.Getenv)) {
		r.Pass("AWS credentials were found")
		r.Skip("the runtime and its image were not tried, since that costs a microVM: run `turnstead agentcore check --agent %s`", agents[0].GetId())
	}
}
