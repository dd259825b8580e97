package component

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/internal/config/yamlproto"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/repositories"
	"github.com/turnstead/turnstead/internal/secrets"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const (
	// maxSecrets bounds what the proxy reads for each request.
	maxSecrets    = 32
	maxCacheFiles = 64
)

// NoProxy ends the complaint about a setting that only the proxy can honour.
const NoProxy = "needs the proxy, which neither `provider: agentcore` nor `network: isolated` has: remove it, or use another sandbox"

// UnhonouredKey names a setting of an agent or a workflow that needs the proxy, if its sandbox has none. Otherwise it returns "".
func UnhonouredKey(c Component) string {
	agent, _ := c.(*configv1.AgentSpec)
	workflow, _ := c.(*configv1.Workflow)
	pushes := slices.ContainsFunc(AllSteps(workflow.GetSteps()), func(step *configv1.Step) bool { return step.GetPush() != nil })
	switch {
	case c.GetSandbox().GetNetwork() == "none":
		return ""
	case len(agent.GetSecrets())+len(workflow.GetSecrets()) > 0:
		return "secrets"
	case agent.GetAllowPush():
		return "allow_push"
	case pushes:
		return "steps"
	}
	return ""
}

// checkStoredSecrets examines the names of the owner's secrets that become variables.
func (r *checker) checkStoredSecrets(names, commandSecrets []string, path string) {
	if len(names) > maxSecrets {
		r.Complain(path, "too many: write at most %d", maxSecrets)
	}
	for i, name := range names {
		at := fmt.Sprintf("%s[%d]", path, i)
		switch {
		case !yamlproto.IsVariableName(name) || secrets.CheckName(name) != nil:
			r.Complain(at, "becomes a variable, so write the secret's name in up to 64 letters, digits and underscores")
		case harnesses.IsReserved(name) || name == "PATH":
			r.Complain(at, "Turnstead sets %s itself: give the secret another name (a user's model key goes under models.NAME.api_key_secret)", name)
		case slices.Contains(commandSecrets, name):
			r.Complain(at, "%s is in command_secrets too: keep one of the two", name)
		}
	}
}

func (r *checker) checkSetup(setup *configv1.Setup, path string) {
	if setup == nil {
		return
	}
	switch {
	case strings.TrimSpace(setup.Script) == "":
		r.Complain(path+".script", "missing: write the commands that prepare the workspace, such as `npm ci`")
	case len(setup.Script) > MaxArgumentBytes || strings.ContainsRune(setup.Script, 0):
		r.Complain(path+".script", "is over %s, or holds a NUL character: keep it in the repository, and run that file", yamlproto.FormatBytes(MaxArgumentBytes))
	}
	if len(setup.CacheFiles) > maxCacheFiles {
		r.Complain(path+".cache_files", "too many: write at most %d patterns", maxCacheFiles)
	}
	for i, pattern := range setup.CacheFiles {
		if strings.TrimSpace(pattern) == "" || len(pattern) > 512 || strings.ContainsAny(pattern, "\x00\n") {
			r.Complain(fmt.Sprintf("%s.cache_files[%d]", path, i), "write one pattern as in .gitignore, such as package-lock.json")
		}
	}
}

// PushTemplates returns the texts of a push that may hold expressions, by their keys.
func PushTemplates(push *apiv1.Push) map[string]*string {
	templates := map[string]*string{
		"branch": &push.Branch, "message": &push.Message, "author_name": &push.AuthorName, "author_email": &push.AuthorEmail,
	}
	if request := push.GetPullRequest(); request != nil {
		templates["pull_request.title"] = &request.Title
		templates["pull_request.body"] = &request.Body
		templates["pull_request.base"] = &request.Base
	}
	return templates
}

// push checks a step's push as far as that is known before its expressions have values.
func (c stepChecker) push(push *apiv1.Push, path string) {
	known := proto.CloneOf(push)
	for key, text := range PushTemplates(known) {
		c.template(*text, path+"."+key)
		if strings.Contains(*text, "${{") {
			*text = key
		}
	}
	if problem, ok := failure.From(repositories.CheckPush(known)); ok {
		c.Complain(path+"."+problem.Field, "%s", strings.TrimPrefix(problem.Message, problem.Field+" "))
	}
}

// KeyVariable names the variable of sandboxd that holds the keys of the secrets.
func KeyVariable(cfg *configv1.Config) string {
	return cmp.Or(cfg.GetSecrets().GetKeyEnv(), secrets.DefaultKeyVariable)
}
