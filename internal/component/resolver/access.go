package resolver

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/budget"
	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/component/providers"
	"github.com/turnstead/turnstead/internal/component/users"
	"github.com/turnstead/turnstead/internal/config/yamlproto"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// accessKeys are, folded, the settings that decide a component's entries of `models` and its sandbox.
var accessKeys = []string{"harness", "modelprovider", "sandboxprofile"}

// agentsOf returns every agent that a component holds itself. After link, those are all that it runs.
func agentsOf(c component.Component) []*configv1.AgentSpec {
	if agent, ok := c.(*configv1.AgentSpec); ok {
		return append([]*configv1.AgentSpec{agent}, agent.GetMembers()...)
	}
	return component.OwnAgents(c)
}

// checkAccess fails with permission_denied unless a user may have a component's sandbox and all its agents' entries
// of `models`. It looks at what has been resolved, so it does not matter which default, factory or team chose them.
// Its messages never list the users who are allowed.
func (r Resolver) checkAccess(c component.Component, user string) error {
	who := fmt.Sprintf("the user %q", user)
	if user == "" {
		who = "a run with no user"
	}
	if !users.Allowed(user, c.GetSandbox().GetAllowedUsers()) {
		return failure.New(failure.PermissionDenied,
			"%s may not use the sandbox of %q: choose another sandbox_profile, or ask the operator to change that sandbox's allowed_users", who, c.GetId())
	}
	onAgentCore := providers.Of(c.GetSandbox()) == providers.AgentCore
	for _, agent := range agentsOf(c) {
		entry := agent.GetModelProvider()
		if !users.Allowed(user, r.Config.GetModels()[entry].GetAllowedUsers()) {
			return failure.New(failure.PermissionDenied,
				"%s may not use models.%s, which the agent %q calls: choose another model_provider, or ask the operator to change models.%[2]s.allowed_users", who, entry, agent.GetId())
		}
		if onAgentCore && budget.Applies(r.Config, user) {
			return failure.New(failure.PermissionDenied,
				"%s has a budget, which cannot be enforced with `provider: agentcore`, where model calls do not pass through sandboxd: "+
					"use another sandbox for the agent %q, or ask the operator to lift the budget under budgets.users", who, agent.GetId())
		}
	}
	return nil
}

// CheckOwner fails with permission_denied if a component that is being stored uses what its owner may not.
// A shared component has no owner, and a factory may choose otherwise than its template, so only their runs are checked.
func (r Resolver) CheckOwner(c component.Component, owner string) error {
	if owner == "" || computesAccess(c) {
		return nil
	}
	return r.checkAccess(c, owner)
}

func computesAccess(c component.Component) bool {
	for path := range c.GetFactory().GetSettings() {
		key := path[strings.LastIndex(path, ".")+1:]
		if slices.Contains(accessKeys, yamlproto.Fold(key)) {
			return true
		}
	}
	return false
}

// withoutAllowedUsers returns a component whose sandboxes name no users. A sandbox's settings
// are sent to its guest, and any change to them costs the session its warm computer.
func withoutAllowedUsers(c component.Component) component.Component {
	if len(c.GetSandbox().GetAllowedUsers()) == 0 {
		return c
	}
	c = proto.CloneOf(c)
	c.GetSandbox().AllowedUsers = nil
	for _, agent := range agentsOf(c) {
		agent.GetSandbox().AllowedUsers = nil
	}
	return c
}
