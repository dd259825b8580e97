package component

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/internal/component/outputschema"
	"github.com/turnstead/turnstead/internal/component/providers"
	"github.com/turnstead/turnstead/internal/config/yamlproto"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

const (
	defaultWarmSeconds = 300
	// DefaultSavepointSeconds is also that of a workflow with no agent.
	DefaultSavepointSeconds = 10
	// maxModelSeconds bounds each kind of wait for a model.
	maxModelSeconds = 24 * 3600
	maxResumes      = 100
)

var (
	toolkits        = []string{"chart", "ask"}
	toolkitSynonyms = map[string]string{"charttools": "chart", "askuser": "ask"}

	serverName     = regexp.MustCompile(`^[A-Za-z0-9]+([_-][A-Za-z0-9]+)*$`)
	vendorToolName = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)
)

// Model returns the agent's model, or "" for its harness's default.
func Model(agent *configv1.AgentSpec) string { return harnesses.SettingsOf(agent).GetModel() }

// CheckOutputSchema says what is wrong with a JSON Schema for an agent's answer.
// Its errors go on from the name of the field: "is not a JSON Schema ...".
func CheckOutputSchema(jsonText string) error {
	_, err := outputschema.Parse(jsonText)
	return err
}

func applyAgentDefaults(agent *configv1.AgentSpec) {
	yamlproto.SetDefault(&agent.Name, agent.Id)
	yamlproto.SetDefault(&agent.WarmComputerSeconds, new(int32(defaultWarmSeconds)))
	yamlproto.SetDefault(&agent.ModelRetrySeconds, new(600.0))
	yamlproto.SetDefault(&agent.ModelSilenceSeconds, 300)
	yamlproto.SetDefault(&agent.SavepointSeconds, new(float64(DefaultSavepointSeconds)))
	yamlproto.SetDefault(&agent.RequireNativeResume, new(true))
	yamlproto.SetDefault(&agent.StrictPersistence, new(true))
	yamlproto.SetDefault(&agent.ApprovalTimeoutSeconds, new(3600.0))
	agent.OnLimit = cmp.Or(strings.ToLower(agent.OnLimit), "complete")
	for i, tool := range agent.VendorTools {
		agent.VendorTools[i] = strings.ToLower(strings.TrimSpace(tool))
	}
	for i, name := range agent.Toolkits {
		agent.Toolkits[i] = yamlproto.Spelled(name, toolkits, toolkitSynonyms)
	}
	agent.Harness = strings.ToLower(agent.Harness)
	agent.ModelProvider = strings.ToLower(agent.ModelProvider)
	if h := harnesses.Named(agent.Harness); h != nil {
		yamlproto.SetDefault(&agent.ModelProvider, h.API.ModelProvider)
		h.ApplyDefaults(agent)
		applyCallerDefaults(agent, h)
	}
}

func (r *checker) checkAgent(agent *configv1.AgentSpec, path string) {
	r.checkID(agent, path)
	if r.OneOf(path+".harness", agent.Harness, harnesses.Names()) {
		r.OneOf(path+".model_provider", agent.ModelProvider, slices.Sorted(maps.Keys(r.cfg.Models)))
		r.checkSettings(harnesses.Named(agent.Harness), agent, path)
		r.checkModel(agent, path)
		r.checkCallerTools(agent.CallerTools, path+".caller_tools")
		r.checkChoices(agent.Choices, harnesses.Named(agent.Harness), path+".choices")
	} else {
		// No settings can be examined until the harness is known.
		for _, name := range harnesses.Names() {
			r.refused[path+"."+name] = true
		}
	}
	r.OneOf(path+".on_limit", agent.OnLimit, []string{"complete", "fail"})
	for _, name := range agent.Toolkits {
		r.OneOf(path+".toolkits", name, toolkits)
	}
	r.checkSkills(agent.GetSkills(), path+".skills")
	r.checkRelayLimits(agent, path)
	r.checkPatience(agent, path)
	r.checkResumes(agent.GetMaxResumes(), path)
	r.checkSecrets(agent.CommandSecrets, path+".command_secrets")
	r.checkStoredSecrets(agent.Secrets, agent.CommandSecrets, path+".secrets")
	if check := providers.Of(agent.GetSandbox()).CheckAgent; check != nil {
		check(r.Reader, r.cfg, agent, path)
	}
}

// checkSettings examines the agent's settings for its harness, h.
func (r *checker) checkSettings(h *harnesses.Harness, agent *configv1.AgentSpec, path string) {
	for _, other := range harnesses.All {
		if other != h && other.HasSettings(agent) {
			r.refuse(path+"."+other.Name, "these settings are for the harness %s, and the agent's is %s: use those under `%[2]s`", other.Name, h.Name)
			return
		}
	}
	path += "." + h.Name
	h.Check(r.Reader, agent, path)
	settings := harnesses.SettingsOf(agent)
	if settings.GetEffort() != "" {
		r.OneOf(path+".effort", settings.GetEffort(), h.Efforts)
	}
	if settings.GetOutputSchema() != "" {
		if err := CheckOutputSchema(settings.GetOutputSchema()); err != nil {
			r.Complain(path+".output_schema", "%v", err)
		}
	}
	for name, server := range settings.GetMcpServers() {
		r.checkMcpServer(name, server, path+".mcp_servers."+name)
	}
}

func (r *checker) checkMcpServer(name string, server *configv1.McpServer, path string) {
	switch {
	case !serverName.MatchString(name) || name == "chart_tools" || name == "team_tools" || name == "caller_tools":
		r.Complain(path, "cannot use this name: write letters and digits, with single dashes or underscores between them, and not chart_tools, team_tools or caller_tools")
	case (server.Command == "") == (server.Url == ""):
		r.Complain(path, "set either command or url")
	case server.Url == "" && len(server.Headers) > 0, server.Url != "" && len(server.Args)+len(server.Env) > 0:
		r.Complain(path, "args and env go with command, and headers with url: remove the others")
	case server.Url != "":
		r.CheckURL(path+".url", server.Url)
	}
	// A space alone may be part of a path, but not one before an option or an npm package.
	if strings.Contains(server.Command, " -") || strings.Contains(server.Command, " @") {
		r.Complain(path+".command", "names one program: put its arguments under args")
	}
}

// checkPatience examines how long the agent waits for its model.
func (r *checker) checkPatience(agent *configv1.AgentSpec, path string) {
	if agent.GetModelRetrySeconds() > maxModelSeconds {
		r.Complain(path+".model_retry_seconds", "longer than a day: write at most %d", maxModelSeconds)
	}
	if agent.GetModelSilenceSeconds() > maxModelSeconds {
		r.Complain(path+".model_silence_seconds", "longer than a day: write at most %d", maxModelSeconds)
	}
}

func (r *checker) checkResumes(resumes int32, path string) {
	if resumes > maxResumes {
		r.Complain(path+".max_resumes", "too many: write at most %d", maxResumes)
	}
}

// checkRelayLimits examines the settings that the relay enforces.
func (r *checker) checkRelayLimits(agent *configv1.AgentSpec, path string) {
	if slices.ContainsFunc(agent.AllowedModels, func(pattern string) bool { return strings.TrimSpace(pattern) == "" }) {
		r.Complain(path+".allowed_models", "an entry is empty: write a model's name, in which * stands for any text")
	}
	for i, tool := range agent.VendorTools {
		if !vendorToolName.MatchString(tool) {
			r.Complain(fmt.Sprintf("%s.vendor_tools[%d]", path, i), "cannot use %q: write the type of a vendor's tool, such as web_search", tool)
		}
	}
}

// checkSecrets examines the names of the variables that a command may be given.
func (r *checker) checkSecrets(names []string, path string) {
	for i, name := range names {
		at := fmt.Sprintf("%s[%d]", path, i)
		// CheckVariable allows an empty name, which here is a mistake.
		r.CheckVariable(at, cmp.Or(name, "?"))
		if name == KeyVariable(r.cfg) {
			r.Complain(at, "%s holds the key of all stored secrets, and never enters a sandbox: remove it", name)
		}
		if r.holdsModelKey(name) || harnesses.IsReserved(name) {
			r.Complain(at, "%s holds a model's key or is set by Turnstead, and never enters a sandbox: remove it", name)
		}
	}
}
