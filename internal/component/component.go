// Package component holds the rules of agents, teams and workflows: their keys,
// defaults and checks, how a factory is filled in, and what a tenant may set.
// The rules are the same for the config file and for stored components.
//
// What depends on the harness or on the provider is in the descriptors of the
// packages harnesses and providers. Package resolver finds a run's component.
package component

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// The types of component.
const (
	AgentType    = "agent"
	TeamType     = "team"
	WorkflowType = "workflow"
)

// Types lists the types of component, each before those that can name it.
var Types = []string{AgentType, TeamType, WorkflowType}

// Component is a *configv1.AgentSpec, *configv1.Team or *configv1.Workflow.
// Callers must not change one that they are given.
type Component interface {
	proto.Message
	GetId() string
	GetName() string
	GetDescription() string
	GetSandbox() *configv1.Sandbox
	GetSandboxProfile() string
	GetWarmComputerSeconds() int32
	GetSavepointSeconds() float64
	GetMaxResumes() int32
	GetSetup() *configv1.Setup
	GetFactory() *configv1.Factory
}

// TypeOf returns one of Types.
func TypeOf(c Component) string {
	switch c.(type) {
	case *configv1.Team:
		return TeamType
	case *configv1.Workflow:
		return WorkflowType
	}
	return AgentType
}

// All lists the file's agents, teams and workflows.
func All(cfg *configv1.Config) (all []Component) {
	for _, agent := range cfg.GetAgents() {
		all = append(all, agent)
	}
	for _, team := range cfg.GetTeams() {
		all = append(all, team)
	}
	for _, workflow := range cfg.GetWorkflows() {
		all = append(all, workflow)
	}
	return all
}

// Find returns the file's component with this id, or nil.
func Find(cfg *configv1.Config, id string) Component {
	for _, c := range All(cfg) {
		if c.GetId() == id {
			return c
		}
	}
	return nil
}

// Agent returns the file's agent with this id, or nil.
func Agent(cfg *configv1.Config, id string) *configv1.AgentSpec {
	agent, _ := Find(cfg, id).(*configv1.AgentSpec)
	return agent
}

// Users lists all that uses a sandbox, a model or a secret: every agent of the
// file, and an agent with no harness for each team, workflow and profile.
func Users(cfg *configv1.Config) (all []*configv1.AgentSpec) {
	for _, c := range All(cfg) {
		user, isAgent := c.(*configv1.AgentSpec)
		if !isAgent {
			user = &configv1.AgentSpec{Id: c.GetId(), Sandbox: c.GetSandbox()}
		}
		if workflow, ok := c.(*configv1.Workflow); ok {
			for _, step := range AllSteps(workflow.GetSteps()) {
				user.CommandSecrets = append(user.CommandSecrets, step.GetSecrets()...)
			}
		}
		all = append(all, user)
		all = append(all, OwnAgents(c)...)
	}
	for _, name := range profileNames(cfg) {
		all = append(all, &configv1.AgentSpec{Id: "sandboxes." + name, Sandbox: cfg.GetSandboxes()[name]})
	}
	return all
}

func profileNames(cfg *configv1.Config) []string { return slices.Sorted(maps.Keys(cfg.GetSandboxes())) }

// OwnAgents returns the agents that are defined inside a team or a workflow.
func OwnAgents(c Component) []*configv1.AgentSpec {
	if group, ok := c.(interface{ GetAgents() []*configv1.AgentSpec }); ok {
		return group.GetAgents()
	}
	return nil
}

// NamedAgents returns the ids of the agents that a team or a workflow uses and does not define.
func NamedAgents(c Component) (ids []string) {
	switch c := c.(type) {
	case *configv1.Team:
		ids = append([]string{c.GetLeader()}, c.GetMembers()...)
	case *configv1.Workflow:
		for _, step := range AllSteps(c.GetSteps()) {
			ids = append(ids, step.GetAgent())
		}
	}
	slices.Sort(ids)
	return slices.DeleteFunc(slices.Compact(ids), func(id string) bool {
		return id == "" || slices.ContainsFunc(OwnAgents(c), func(own *configv1.AgentSpec) bool { return own.GetId() == id })
	})
}

// AllSteps lists steps and those of their loops, in the order written.
func AllSteps(steps []*configv1.Step) (all []*configv1.Step) {
	for _, step := range steps {
		all = append(all, step)
		all = append(all, AllSteps(step.GetLoop().GetSteps())...)
	}
	return all
}
