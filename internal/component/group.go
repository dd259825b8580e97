package component

import (
	"fmt"
	"slices"

	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// maxAgents bounds the harnesses in one computer.
const maxAgents = 16

// checkGroup checks what teams and workflows have in common. With too many agents it
// returns false, since checking each of them could take long.
func (r *checker) checkGroup(c Component, path string) bool {
	r.checkID(c, path)
	r.checkResumes(c.GetMaxResumes(), path)
	if own := len(OwnAgents(c)); own > maxAgents || own+len(NamedAgents(c)) > maxAgents {
		r.refuse(path, "too many agents for one computer: use at most %d", maxAgents)
		return false
	}
	seen := map[string]bool{}
	for i, agent := range OwnAgents(c) {
		at := fmt.Sprintf("%s.agents[%d]", path, i)
		r.checkAgent(agent, at)
		for _, key := range []string{"sandbox", "sandbox_profile", "warm_computer_seconds", "factory", "setup"} {
			if r.Written(at + "." + key) {
				r.refuse(at+"."+key, "belongs to the whole %s: move it there", TypeOf(c))
			}
		}
		if key := UnhonouredKey(agent); key != "" {
			r.Complain(at+"."+key, "%s", NoProxy)
		}
		if seen[agent.Id] {
			r.Complain(at+".id", "%q is already the id of another of these agents: choose another", agent.Id)
		}
		seen[agent.Id] = true
	}
	return true
}

// checkReference checks an agent's id in the file. A stored component's are checked by whoever can look them up.
func (r *checker) checkReference(c Component, id, path string) {
	switch err := CheckID(id); {
	case id == "":
		r.Complain(path, "missing: write the id of an agent")
	case err != nil:
		r.Complain(path, "%v", err)
	case r.stored || !slices.Contains(NamedAgents(c), id):
		return
	case Agent(r.cfg, id) == nil:
		r.Complain(path, "there is no agent %q: define it under `agents`, here or at the top of the file", id)
	case Agent(r.cfg, id).Factory != nil:
		r.Complain(path, "%s", FactoryInGroup(id, c))
	}
}

// FactoryInGroup is the complaint about a team or a workflow that names a factory.
func FactoryInGroup(id string, c Component) string {
	return fmt.Sprintf("the agent %q is a factory, which only a run can fill in: define it under this %s's own `agents`, and make the %[2]s the factory", id, TypeOf(c))
}

func (r *checker) checkTeam(team *configv1.Team, path string) {
	r.checkReference(team, team.Leader, path+".leader")
	if len(team.Members) == 0 {
		r.Complain(path+".members", "missing: list the agents that the leader may delegate to")
	}
	for i, id := range team.Members {
		at := fmt.Sprintf("%s.members[%d]", path, i)
		r.checkReference(team, id, at)
		if id == team.Leader || slices.Contains(team.Members[:i], id) {
			r.Complain(at, "%q is already in this team, where each agent has one conversation: remove it, or define a second agent", id)
		}
	}
}
