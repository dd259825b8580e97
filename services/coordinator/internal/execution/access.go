package execution

import (
	"context"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/component/clouds"
	"github.com/turnstead/turnstead/internal/component/hosts"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/repositories"
	secretstore "github.com/turnstead/turnstead/internal/secrets/store"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// withRemotes returns an agent for whose turn the proxy adds the sources' secrets to git's requests.
func withRemotes(agent *configv1.AgentSpec, sources []*apiv1.Source) *configv1.AgentSpec {
	if len(sources) == 0 {
		return agent
	}
	agent = proto.CloneOf(agent)
	agent.GitAccess = &configv1.GitAccess{}
	for _, source := range sources {
		remote := &configv1.GitRemote{Url: source.GetGitUrl(), Secret: source.GetSecret(), Username: source.GetUsername()}
		agent.GitAccess.Remotes = append(agent.GitAccess.Remotes, remote)
	}
	return agent
}

// secretsOf lists the secrets of a resolved component, and of all its agents.
func secretsOf(c component.Component) []string {
	var names []string
	agents := component.OwnAgents(c)
	switch c := c.(type) {
	case *configv1.AgentSpec:
		agents = append([]*configv1.AgentSpec{c}, c.GetMembers()...)
	case *configv1.Workflow:
		names = slices.Clone(c.GetSecrets())
	}
	for _, agent := range agents {
		names = append(names, agent.GetSecrets()...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// checkAccess fails a run at once that lacks a host or a secret which it is sure to need.
// Only the proxy and the relay enforce any of this, and they look again for each request.
func (x *execution) checkAccess(ctx context.Context, p plan, todo *preparation) error {
	if x.begun() {
		return nil
	}
	if todo != nil {
		for _, source := range todo.sources {
			if err := x.checkRemote(ctx, p, source.GetGitUrl(), source.GetSecret()); err != nil {
				return err
			}
		}
	}
	if asked := x.claimed.Submission.GetPush(); asked != nil {
		t, err := x.pushTurn(p, asked)
		if err != nil {
			return err
		}
		return x.checkPush(ctx, p, t.push)
	}
	for _, agent := range x.harnesses(p) {
		if err := x.checkModelKey(ctx, agent.GetModelProvider()); err != nil {
			return err
		}
	}
	return nil
}

// checkPush includes the forge's API, so that no branch is pushed whose pull request could not follow.
func (x *execution) checkPush(ctx context.Context, p plan, push *apiv1.Push) error {
	if err := x.checkRemote(ctx, p, push.GetGitUrl(), push.GetSecret()); err != nil || push.GetPullRequest() == nil {
		return err
	}
	api, _ := repositories.APIOf(push.GetPullRequest().GetForge(), push.GetGitUrl())
	return x.checkRemote(ctx, p, api, push.GetSecret())
}

func (x *execution) checkRemote(ctx context.Context, p plan, address, secret string) error {
	if err := repositories.CheckReach(p.agent.GetSandbox(), address); err != nil || secret == "" {
		return err
	}
	found, err := x.findSecrets(ctx, secret)
	if err != nil {
		return err
	}
	row, ok := found[secret]
	if !ok {
		return secretstore.Missing(secret)
	}
	origin, _ := hosts.ParseOrigin(address)
	return row.CheckFor(origin)
}

func (x *execution) checkModelKey(ctx context.Context, entry string) error {
	model := x.Config.GetModels()[entry]
	name := model.GetApiKeySecret()
	if name == "" {
		return nil
	}
	found, err := x.findSecrets(ctx, name)
	if err != nil {
		return err
	}
	if row, ok := found[name]; ok {
		err = row.CheckForModel(model.GetBaseUrl())
	} else if !clouds.HasSharedKey(model) {
		err = secretstore.Missing(name)
	}
	if err != nil {
		return failure.New(failure.ModelKeyMissing, "models.%s takes each user's own key, and %v", entry, err)
	}
	return nil
}

// warnOfSecrets names those of the component's secrets that cannot be used now. The run goes on, since it may need none of them.
func (x *execution) warnOfSecrets(ctx context.Context, p plan) error {
	if x.claimed.Submission.GetPush() != nil {
		return nil
	}
	found, err := x.findSecrets(ctx, p.secrets...)
	if err != nil {
		return err
	}
	for _, name := range p.secrets {
		problem := secretstore.Missing(name)
		if row, ok := found[name]; ok {
			problem = row.CheckFresh()
		}
		if problem != nil {
			x.warn(ctx, fmt.Sprintf("$%s stands for nothing, since %v", name, problem))
		}
	}
	return nil
}

func (x *execution) findSecrets(ctx context.Context, names ...string) (found map[string]secretstore.Row, err error) {
	err = persist(ctx, func() (err error) {
		found, err = secretstore.Find(ctx, x.Secrets, x.claimed.UserID, names...)
		return err
	})
	return found, err
}
