package component

import (
	"fmt"
	"regexp"

	"github.com/turnstead/turnstead/internal/config/yamlproto"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

var componentID = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

// CheckID says what is wrong with a component's id.
func CheckID(id string) error {
	if !componentID.MatchString(id) {
		return fmt.Errorf("cannot use %.80q: write up to 64 letters, digits, dots, dashes and underscores, starting with a letter or digit", id)
	}
	return nil
}

// checker examines components whose defaults have been filled in, and complains to their reader.
type checker struct {
	*yamlproto.Reader
	cfg *configv1.Config
	// stored is set for a component that came through the API.
	stored bool
	// refused holds the paths that a complaint already covers as a whole.
	refused map[string]bool
	// bridged is the first sandbox on the isolated network, and bridgedAt is its path.
	bridged   *configv1.Sandbox
	bridgedAt string
}

func newChecker(reader *yamlproto.Reader, cfg *configv1.Config, stored bool) *checker {
	return &checker{Reader: reader, cfg: cfg, stored: stored, refused: map[string]bool{}}
}

// refuse complains of a key as a whole. A tenant is then not also told which parts of it are the operator's.
func (r *checker) refuse(path, format string, args ...any) {
	r.Complain(path, format, args...)
	r.refused[path] = true
}

// Check examines the sandbox profiles and the components of a config file, after ApplyDefaults.
func Check(reader *yamlproto.Reader, cfg *configv1.Config) {
	r := newChecker(reader, cfg, false)
	for _, name := range profileNames(cfg) {
		r.checkSandbox(cfg.Sandboxes[name], "sandboxes."+name)
	}
	if len(Users(cfg)) == 0 {
		r.Complain("agents", "no agent is defined: add one, such as `agents: [{id: coder, harness: claude}]`")
	}
	type definition struct{ kind, path string }
	seen := map[string]definition{}
	counts := map[string]int{}
	for _, c := range All(cfg) {
		kind := TypeOf(c)
		path := fmt.Sprintf("%ss[%d]", kind, counts[kind])
		counts[kind]++
		r.checkComponent(c, path)
		if earlier, taken := seen[c.GetId()]; taken && c.GetId() != "" {
			r.Complain(path+".id", "%q is already the id of the %s on line %d: choose another", c.GetId(), earlier.kind, r.Line(earlier.path))
		}
		seen[c.GetId()] = definition{kind, path}
	}
}

func (r *checker) checkComponent(c Component, path string) {
	switch c := c.(type) {
	case *configv1.AgentSpec:
		r.checkAgent(c, path)
	case *configv1.Team:
		if !r.checkGroup(c, path) {
			return
		}
		r.checkTeam(c, path)
	case *configv1.Workflow:
		if !r.checkGroup(c, path) {
			return
		}
		r.checkWorkflow(c, path)
	}
	r.checkSandboxChoice(c, path)
	r.checkSetup(c.GetSetup(), path+".setup")
	if key := UnhonouredKey(c); key != "" {
		r.Complain(path+"."+key, "%s", NoProxy)
	}
	r.checkFactory(c, path+".factory")
}

func (r *checker) checkID(c Component, path string) {
	if c.GetId() == "" {
		r.Complain(path+".id", "missing: give the %s an id, such as `coder`", TypeOf(c))
	} else if err := CheckID(c.GetId()); err != nil {
		r.Complain(path+".id", "%v", err)
	}
}
