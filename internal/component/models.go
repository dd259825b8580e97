package component

import (
	"fmt"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/component/clouds"
	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/internal/component/providers"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// checkModel examines whether an agent, whose harness is known, can reach its model.
func (r *checker) checkModel(agent *configv1.AgentSpec, path string) {
	entry := r.cfg.Models[agent.ModelProvider]
	if entry == nil {
		return
	}
	sandboxes := r.sandboxesOf(agent, path)
	r.checkRoute(agent, entry, sandboxes, path+".model_provider")
	// A factory's model is known only once it has been filled in, and it is then checked again.
	owner, _, _ := strings.Cut(path, ".agents[")
	computed := r.Written(owner + ".factory.settings")
	// A stored component is checked each time it is read, and one that was accepted must go on opening.
	if !computed && !r.stored {
		r.checkAllowedModels(agent, entry, sandboxes, path)
	}
}

// sandboxesOf returns the agent's own sandbox, and those of the file's teams and workflows that name it.
func (r *checker) sandboxesOf(agent *configv1.AgentSpec, path string) []*configv1.Sandbox {
	sandboxes := []*configv1.Sandbox{agent.GetSandbox()}
	if !strings.HasPrefix(path, "agents[") {
		return sandboxes
	}
	for _, c := range All(r.cfg) {
		if slices.Contains(NamedAgents(c), agent.GetId()) {
			sandboxes = append(sandboxes, c.GetSandbox())
		}
	}
	return sandboxes
}

// checkRoute examines whether an entry of `models` fits the agent's harness and sandboxes.
func (r *checker) checkRoute(agent *configv1.AgentSpec, entry *configv1.Model, sandboxes []*configv1.Sandbox, path string) {
	h := harnesses.Named(agent.Harness)
	if cloud := clouds.Of(entry); cloud != nil && cloud.API != h.API {
		var fitting []string
		for _, other := range clouds.All {
			if other.API == h.API {
				fitting = append(fitting, other.Name)
			}
		}
		r.Complain(path, "models.%s has `cloud: %s`, which cannot serve %s: name an entry with no cloud, or with %s",
			agent.ModelProvider, cloud.Name, h.Title, strings.Join(fitting, " or "))
		return
	}
	keyHeader := clouds.KeyHeaders[clouds.AuthOf(entry, h.API)]
	for name := range entry.GetHeadersEnv() {
		if strings.EqualFold(name, keyHeader) {
			r.Complain(path, "models.%s sends its credentials in %s, and has that header under headers_env too: remove it there, or choose another `auth`",
				agent.ModelProvider, keyHeader)
		}
	}
	onAgentCore := slices.ContainsFunc(sandboxes, func(s *configv1.Sandbox) bool { return providers.Of(s) == providers.AgentCore })
	if err := providers.CheckModelOnAgentCore(agent.ModelProvider, entry); err != nil && onAgentCore {
		r.Complain(path, "%v", err)
	}
}

// checkAllowedModels refuses a list that forbids the agent's own model, with which every run
// would fail. It only warns if something that the config does not show may choose another.
func (r *checker) checkAllowedModels(agent *configv1.AgentSpec, entry *configv1.Model, sandboxes []*configv1.Sandbox, path string) {
	cloud := clouds.Of(entry)
	var expected harnesses.ExpectedModel
	certain := true
	for _, sandbox := range sandboxes {
		expected = harnesses.ExpectModel(agent, sandbox.GetEnvironment())
		if expected.Name == "" {
			return
		}
		// Another image may have another release of the harness, or variables that choose the model.
		if expected.Chosen && sandbox.GetImage() != providers.DefaultImage {
			certain = false
		}
	}
	if expected.Chosen && cloud != nil {
		expected.Name = cloud.ModelPrefix + expected.Name
		expected.Family = cloud.ModelPrefix + expected.Family
	}
	if harnesses.ModelAllowed(expected.Name, agent.AllowedModels) {
		return
	}
	mayBeMapped := expected.Mapped && (cloud != nil || agent.TrustWorkspace)
	mayFallBack := expected.Family != "" && harnesses.FamilyAllowed(expected.Family, agent.AllowedModels)

	at := path + ".allowed_models"
	problem := fmt.Sprintf("no entry matches %q, the model that this agent asks for", expected.Name)
	remedy := fmt.Sprintf("set %s.model to a model that is listed, or list this one", agent.Harness)
	if certain && !mayBeMapped && !mayFallBack {
		r.Complain(at, "%s, so every run would fail: %s", problem, remedy)
	} else {
		r.WarnAt(r.Line(at), at, "%s as far as the config shows: if runs fail, %s", problem, remedy)
	}
}

// holdsModelKey reports whether a variable holds the credentials of some entry of `models`.
func (r *checker) holdsModelKey(variable string) bool {
	for _, model := range r.cfg.Models {
		if slices.Contains(clouds.SecretVariables(model), variable) {
			return true
		}
	}
	return false
}
