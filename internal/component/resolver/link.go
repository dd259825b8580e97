package resolver

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
)

// link replaces each id in a team or a workflow with the agent that it names. All
// of them share one computer, so each gets the component's sandbox in place of its own.
func (r Resolver) link(ctx context.Context, c component.Component, scope *storedv1.Scope) (component.Component, error) {
	agents := map[string]*configv1.AgentSpec{}
	for _, agent := range component.OwnAgents(c) {
		agents[agent.GetId()] = agent
	}
	for _, id := range component.NamedAgents(c) {
		ref := scope.GetAgents()[id]
		named, err := r.Load(ctx, component.AgentType, id, ref)
		if err != nil {
			return nil, err
		}
		agents[id] = named.(*configv1.AgentSpec)
		if named.GetFactory() != nil {
			return nil, failure.New(failure.ComponentInvalid, "%s", component.FactoryInGroup(id, c))
		}
		if ref == nil && scope.GetStored() != nil && holdsCredentials(agents[id]) {
			return nil, failure.New(failure.ComponentInvalid,
				"the agent %q gives its MCP servers headers or variables, which all in its computer could read: only the config file can put it in a %s", id, component.TypeOf(c))
		}
	}
	for id, agent := range agents {
		agent = proto.CloneOf(agent)
		agent.Sandbox = c.GetSandbox()
		agent.WarmComputerSeconds = new(c.GetWarmComputerSeconds())
		agent.CommandSecrets = nil
		if workflow, ok := c.(*configv1.Workflow); ok {
			agent.Secrets = slices.Compact(slices.Sorted(slices.Values(slices.Concat(agent.Secrets, workflow.GetSecrets()))))
		}
		if key := component.UnhonouredKey(agent); key != "" {
			return nil, failure.New(failure.ComponentInvalid, "`%s` of the agent %q %s", key, id, component.NoProxy)
		}
		agents[id] = agent
	}

	switch c := c.(type) {
	case *configv1.Team:
		leader := agents[c.GetLeader()]
		for _, id := range c.GetMembers() {
			leader.Members = append(leader.Members, agents[id])
		}
		leader.SavepointSeconds = cmp.Or(c.SavepointSeconds, leader.SavepointSeconds)
		leader.MaxResumes = *cmp.Or(c.MaxResumes, &leader.MaxResumes)
		leader.Setup = cmp.Or(c.GetSetup(), leader.GetSetup())
		return leader, nil
	case *configv1.Workflow:
		linked := proto.CloneOf(c)
		linked.Agents = nil
		for _, id := range slices.Sorted(maps.Keys(agents)) {
			linked.Agents = append(linked.Agents, agents[id])
			linked.Setup = cmp.Or(linked.GetSetup(), agents[id].GetSetup())
		}
		shareSavepointSettings(linked)
		return linked, nil
	}
	return c, nil
}

// shareSavepointSettings gives a workflow and all its agents the same settings, since
// they have one savepoint. Where the workflow sets none, the agent that keeps most work decides.
func shareSavepointSettings(w *configv1.Workflow) {
	var seconds float64
	var resumes int32
	if len(w.GetAgents()) == 0 {
		seconds = component.DefaultSavepointSeconds
	}
	for _, agent := range w.GetAgents() {
		own := agent.GetSavepointSeconds()
		if own > 0 && (seconds == 0 || own < seconds) {
			seconds = own
		}
		resumes = max(resumes, agent.GetMaxResumes())
	}
	w.SavepointSeconds = cmp.Or(w.SavepointSeconds, &seconds)
	w.MaxResumes = cmp.Or(w.MaxResumes, &resumes)
	for _, agent := range w.GetAgents() {
		agent.SavepointSeconds = w.SavepointSeconds
		agent.MaxResumes = w.GetMaxResumes()
	}
}

func holdsCredentials(agent *configv1.AgentSpec) bool {
	for _, server := range harnesses.SettingsOf(agent).GetMcpServers() {
		if len(server.GetHeaders())+len(server.GetEnv()) > 0 {
			return true
		}
	}
	return false
}
