package providers

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/turnstead/turnstead/internal/component/clouds"
	"github.com/turnstead/turnstead/internal/config/yamlproto"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// AgentCore makes each computer a microVM of an Amazon Bedrock AgentCore runtime.
var AgentCore = &Provider{
	Name:    "agentcore",
	OwnKeys: []protoreflect.Name{"runtime_arn", "max_lifetime_seconds"},
	Unsupported: map[string]string{
		"network":           "the runtime's network mode decides what a microVM reaches; remove it, and limit the runtime with a VPC",
		"allow_hosts":       "nothing there filters by host; remove it, and limit the runtime with a VPC",
		"git_hosts":         "a microVM has no proxy, so it can have no source, push or secret; remove it, or use another provider",
		"previews":          "nothing can reach a port of a microVM, so it has no previews or terminals; remove it, or use another provider",
		"subnet":            "the runtime's network mode decides a microVM's addresses; remove it",
		"image":             "the image belongs to the runtime; remove it, and choose the image when you deploy",
		"cpus":              "AWS sizes the microVM; remove it",
		"memory_bytes":      "AWS sizes the microVM; remove it",
		"max_processes":     "a microVM has no such limit; remove it",
		"tmp_bytes":         "/tmp is on the microVM's one disk; remove it",
		"home_bytes":        "the home directory is on the microVM's one disk; remove it",
		"workspace_storage": "the workspace is on the microVM's one disk; remove it",
		"spare_computers":   "AWS ends a microVM that is idle, and starts one for each session; remove it",
		"shm_bytes":         "AWS sizes the microVM's /dev/shm; remove it",
	},
	// Each call is a round trip to AWS.
	RestoreBytes:  8 * yamlproto.MiB,
	ApplyDefaults: applyAgentCoreDefaults,
	Check:         checkAgentCore,
	CheckAgent:    checkAgentOnAgentCore,
	Location:      (*configv1.Sandbox).GetRuntimeArn,
}

// The bounds of a runtime's maxLifetime, in seconds. The upper one is also its default.
const (
	minLifetime = 60
	maxLifetime = 8 * 3600
)

var runtimeARN = regexp.MustCompile(
	`^(arn:aws[a-z-]*:bedrock-agentcore:([a-z0-9-]+):\d{12}:runtime/[A-Za-z]\w{0,47}-[A-Za-z0-9]{10})(?:/runtime-endpoint/([A-Za-z]\w{0,47}))?$`)

// Runtime is what sandbox.runtime_arn names.
type Runtime struct {
	// ARN is the runtime's own, without the endpoint.
	ARN, Region, Endpoint string
}

// ParseRuntime reads the ARN of an AgentCore runtime, or of one of its endpoints.
func ParseRuntime(arn string) (Runtime, error) {
	match := runtimeARN.FindStringSubmatch(strings.TrimSpace(arn))
	if match == nil {
		return Runtime{}, errors.New("write arn:aws:bedrock-agentcore:REGION:ACCOUNT:runtime/ID, as `turnstead agentcore deploy` prints it")
	}
	return Runtime{ARN: match[1], Region: match[2], Endpoint: cmp.Or(match[3], "DEFAULT")}, nil
}

func applyAgentCoreDefaults(s *configv1.Sandbox) {
	s.RuntimeArn = strings.TrimSpace(s.RuntimeArn)
	yamlproto.SetDefault(&s.MaxLifetimeSeconds, maxLifetime)
}

func checkAgentCore(r *yamlproto.Reader, s *configv1.Sandbox, path string) {
	if _, err := ParseRuntime(s.RuntimeArn); s.RuntimeArn == "" {
		r.Complain(path+".runtime_arn", "missing: %v", err)
	} else if err != nil {
		r.Complain(path+".runtime_arn", "cannot use %q: %v", s.RuntimeArn, err)
	}
	if s.MaxLifetimeSeconds < minLifetime || s.MaxLifetimeSeconds > maxLifetime {
		r.Complain(path+".max_lifetime_seconds", "write the runtime's maxLifetime, which is from %d to %d", minLifetime, maxLifetime)
	}
}

func checkAgentOnAgentCore(r *yamlproto.Reader, cfg *configv1.Config, agent *configv1.AgentSpec, path string) {
	if agent.MaxTokensPerRun > 0 && cfg.Queue.MaxAttempts > 1 {
		r.Complain(path+".max_tokens_per_run",
			"cannot be honoured across attempts with `provider: agentcore`, where each microVM counts for itself: remove it, or set queue.max_attempts to 1")
	}
}

// CheckModelOnAgentCore says why a microVM cannot call an entry of `models`. Its guest gets a key at
// the start of each turn. A cloud's credentials would expire during the turn, and allow more than model calls.
func CheckModelOnAgentCore(name string, model *configv1.Model) error {
	if model.GetApiKeySecret() != "" {
		return fmt.Errorf("models.%s has api_key_secret, and a user's secret never enters a microVM of `provider: agentcore`: name another entry, or use another provider", name)
	}
	identity := clouds.IdentityOf(model)
	if identity == nil {
		return nil
	}
	return fmt.Errorf("models.%s uses sandboxd's %s, which never enter a microVM of `provider: agentcore`: give that entry api_key_env or api_key_file, or use another provider",
		name, identity.Title)
}
