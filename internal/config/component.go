package config

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/gen/configv1"
)

const (
	// defaultProfile is the entry of `sandboxes` for a component that names none.
	defaultProfile = "default"
	// maxAgents bounds the harnesses in one computer.
	maxAgents = 16
)

var componentID = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

// CheckID says what is wrong with a component's id.
func CheckID(id string) error {
	if !componentID.MatchString(id) {
		return fmt.Errorf("cannot use %.80q: write up to 64 letters, digits, dots, dashes and underscores, starting with a letter or digit", id)
	}
	return nil
}

func profileNames(cfg *configv1.Config) []string { return slices.Sorted(maps.Keys(cfg.GetSandboxes())) }

func applyComponentDefaults(cfg *configv1.Config, c Component, stored bool) {
	sandbox, warm := sandboxOf(cfg, c, stored), new(int32(defaultWarmSeconds))
	switch c := c.(type) {
	case *configv1.AgentSpec:
		c.Sandbox = sandbox
		applyAgentDefaults(c)
	case *configv1.Team:
		c.Sandbox, c.Name, c.WarmComputerSeconds = sandbox, cmp.Or(c.Name, c.Id), cmp.Or(c.WarmComputerSeconds, warm)
	case *configv1.Workflow:
		c.Sandbox, c.Name, c.WarmComputerSeconds = sandbox, cmp.Or(c.Name, c.Id), cmp.Or(c.WarmComputerSeconds, warm)
		applyStepDefaults(c)
	}
	for _, agent := range OwnAgents(c) {
		agent.Sandbox = proto.CloneOf(sandbox)
		applyAgentDefaults(agent)
	}
}

// sandboxOf takes a component's own sandbox, or its profile, or that of the agents that it names, or the default.
func sandboxOf(cfg *configv1.Config, c Component, stored bool) *configv1.Sandbox {
	sandbox := cmp.Or(c.GetSandbox(), cfg.Sandboxes[strings.ToLower(c.GetSandboxProfile())])
	if named := NamedAgents(c); len(named) > 0 && !stored {
		sandbox = cmp.Or(sandbox, Agent(cfg, named[0]).GetSandbox())
	}
	if sandbox = cmp.Or(sandbox, cfg.Sandboxes[defaultProfile], &configv1.Sandbox{}); sandbox != c.GetSandbox() {
		sandbox = proto.CloneOf(sandbox)
	}
	applySandboxDefaults(sandbox)
	return sandbox
}

func (r *reader) validateComponents(cfg *configv1.Config) {
	for _, name := range profileNames(cfg) {
		r.validateSandbox(cfg.Sandboxes[name], "sandboxes."+name)
	}
	if len(Users(cfg)) == 0 {
		r.complain("agents", "no agent is defined: add one, such as `agents: [{id: coder, harness: claude}]`")
	}
	counts, seen := map[string]int{}, map[string]string{}
	for _, c := range Components(cfg) {
		kind := TypeOf(c)
		path := fmt.Sprintf("%ss[%d]", kind, counts[kind])
		r.validateComponent(cfg, c, path)
		if first, taken := seen[c.GetId()]; taken && c.GetId() != "" {
			r.complain(path+".id", "%q is already the id of the %s on line %d: choose another", c.GetId(), first[:strings.Index(first, "s[")], r.lines[first])
		}
		counts[kind], seen[c.GetId()] = counts[kind]+1, path
	}
}

func (r *reader) validateComponent(cfg *configv1.Config, c Component, path string) {
	switch c := c.(type) {
	case *configv1.AgentSpec:
		r.validateAgent(cfg, c, path)
		r.restrict(c, path)
	case *configv1.Team:
		if !r.validateGroup(cfg, c, path) {
			return
		}
		r.validateTeam(cfg, c, path)
	case *configv1.Workflow:
		if !r.validateGroup(cfg, c, path) {
			return
		}
		r.validateWorkflow(cfg, c, path)
	}
	r.validatePlace(cfg, c, path)
	r.validateFactory(c, path+".factory")
}

func (r *reader) validateID(c Component, path string) {
	if c.GetId() == "" {
		r.complain(path+".id", "missing: give the %s an id, such as `coder`", TypeOf(c))
	} else if err := CheckID(c.GetId()); err != nil {
		r.complain(path+".id", "%v", err)
	}
}

// validatePlace checks where a component's sandbox comes from.
func (r *reader) validatePlace(cfg *configv1.Config, c Component, path string) {
	own, profile, profiles := r.written(path+".sandbox"), strings.ToLower(c.GetSandboxProfile()), profileNames(cfg)
	switch {
	case own && r.stored:
		r.complain(path+".sandbox", "a stored component cannot describe a sandbox: choose one of the operator's with `sandbox_profile`")
	case own && profile != "":
		r.complain(path+".sandbox_profile", "`sandbox` is set too: keep one of the two")
	case own:
		r.validateSandbox(c.GetSandbox(), path+".sandbox")
	case len(profiles) == 0 && (r.stored || profile != ""):
		r.complain(path+".sandbox_profile", "the server's config file has no profiles: its operator must add one, such as `sandboxes: {default: {}}`")
	case profile != "" || r.stored && cfg.Sandboxes[defaultProfile] == nil:
		r.oneOf(path+".sandbox_profile", profile, profiles)
	case !r.stored:
		for _, id := range NamedAgents(c) {
			if agent := Agent(cfg, id); agent != nil && !proto.Equal(agent.Sandbox, c.GetSandbox()) {
				r.complain(path, "its agents have different sandboxes, and here they share one computer: give it a `sandbox` or a `sandbox_profile`")
				break
			}
		}
	}
}

// validateGroup checks what teams and workflows have in common. With too many agents it
// returns false, since checking each of them could take long.
func (r *reader) validateGroup(cfg *configv1.Config, c Component, path string) bool {
	r.validateID(c, path)
	if own := len(OwnAgents(c)); own > maxAgents || own+len(NamedAgents(c)) > maxAgents {
		r.complain(path, "too many agents for one computer: use at most %d", maxAgents)
		return false
	}
	seen := map[string]bool{}
	for i, agent := range OwnAgents(c) {
		at := fmt.Sprintf("%s.agents[%d]", path, i)
		r.validateAgent(cfg, agent, at)
		r.restrict(agent, at)
		for _, key := range []string{"sandbox", "sandbox_profile", "warm_computer_seconds", "factory"} {
			if r.written(at + "." + key) {
				r.complain(at+"."+key, "belongs to the whole %s: move it there", TypeOf(c))
			}
		}
		if seen[agent.Id] {
			r.complain(at+".id", "%q is already the id of another of these agents: choose another", agent.Id)
		}
		seen[agent.Id] = true
	}
	return true
}

// validateReference checks an agent's id in the file. A stored component's are checked by whoever can look them up.
func (r *reader) validateReference(cfg *configv1.Config, c Component, id, path string) {
	switch err := CheckID(id); {
	case id == "":
		r.complain(path, "missing: write the id of an agent")
	case err != nil:
		r.complain(path, "%v", err)
	case r.stored || !slices.Contains(NamedAgents(c), id):
	case Agent(cfg, id) == nil:
		r.complain(path, "there is no agent %q: define it under `agents`, here or at the top of the file", id)
	case Agent(cfg, id).Factory != nil:
		r.complain(path, "%s", FactoryInGroup(id, c))
	}
}

// FactoryInGroup is the complaint about a team or a workflow that names a factory.
func FactoryInGroup(id string, c Component) string {
	return fmt.Sprintf("the agent %q is a factory, which only a run can fill in: define it under this %s's own `agents`, and make the %[2]s the factory", id, TypeOf(c))
}

func (r *reader) validateTeam(cfg *configv1.Config, team *configv1.Team, path string) {
	r.validateReference(cfg, team, team.Leader, path+".leader")
	if len(team.Members) == 0 {
		r.complain(path+".members", "missing: list the agents that the leader may delegate to")
	}
	for i, id := range team.Members {
		at := fmt.Sprintf("%s.members[%d]", path, i)
		if r.validateReference(cfg, team, id, at); id == team.Leader || slices.Contains(team.Members[:i], id) {
			r.complain(at, "%q is already in this team, where each agent has one conversation: remove it, or define a second agent", id)
		}
	}
}
