package component

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/turnstead/turnstead/internal/component/harnesses"
)

// A stored component is written by a tenant, who must not be able to reach past
// the sandbox: to name a host, read one of the server's variables, or choose an
// image. So it may set only the fields that are listed here as the tenant's.
//
// Any other field is refused, also one that is not listed at all. A new field is
// therefore closed to tenants until someone opens it, and a test fails until it
// has been put on one side or the other. A factory cannot get around this, since
// what it computes is parsed again as a stored component.

// fieldOwners divides the fields of one message.
type fieldOwners struct {
	tenant []string
	// operator maps each of the other fields to what a tenant is told.
	operator map[string]string
}

// cannot returns the complaint about a field that would let a tenant do something.
func cannot(do string) string {
	return "a stored component cannot " + do + ": remove it, or have the operator define this in the config file"
}

const useProfile = "a stored component cannot describe a sandbox: choose one of the operator's with `sandbox_profile`"

var (
	namesVariables = cannot("name the server's variables")
	// notOpened is for a field that is not listed, or that no key sets.
	notOpened = cannot("set this")
)

// ofSandbox gives the operator fields that are part of a sandbox.
func ofSandbox(fields ...string) fieldOwners {
	owners := fieldOwners{operator: map[string]string{}}
	for _, field := range fields {
		owners.operator[field] = useProfile
	}
	return owners
}

// ownersOf is keyed by message. The settings of a harness are divided by its descriptor.
var ownersOf = withHarnessSettings(map[protoreflect.Name]fieldOwners{
	"AgentSpec": {
		tenant: append([]string{
			"id", "name", "description", "harness", "model_provider", "warm_computer_seconds", "sandbox_profile", "factory",
			"require_native_resume", "strict_persistence", "trust_workspace", "toolkits", "on_limit", "approval_timeout_seconds",
			"max_tokens_per_run", "allowed_models", "model_retry_seconds", "model_silence_seconds", "savepoint_seconds", "max_resumes",
			"skills", "secrets", "setup", "allow_push", "caller_tools", "choices",
		}, harnesses.Names()...),
		operator: map[string]string{
			"sandbox":         useProfile,
			"command_secrets": namesVariables,
			"vendor_tools":    cannot("use the vendor's tools, which reach other hosts"),
			"members":         notOpened,
			"git_access":      notOpened,
		},
	},
	"Skills":     {tenant: []string{"workspace", "directories", "inline"}},
	"Setup":      {tenant: []string{"script", "cache_files", "timeout_seconds"}},
	"CallerTool": {tenant: []string{"name", "description", "input_schema"}},
	"Choices":    {tenant: []string{"models", "permission_modes"}},
	"Skill":      {tenant: []string{"description", "instructions"}},
	"McpServer": {
		tenant:   []string{"command", "args", "headers", "optional"},
		operator: map[string]string{"url": cannot("name a host"), "env": cannot("set variables")},
	},
	"GitAccess": {operator: map[string]string{"remotes": notOpened, "push_branch": notOpened}},
	"GitRemote": {operator: map[string]string{"url": notOpened, "secret": notOpened, "username": notOpened}},
	"Factory": {
		tenant:   []string{"input_schema", "allow", "refusal", "settings"},
		operator: map[string]string{"template": notOpened},
	},
	"Team": {
		tenant: []string{
			"id", "name", "description", "sandbox_profile", "warm_computer_seconds", "factory", "agents", "leader", "members",
			"savepoint_seconds", "max_resumes", "setup",
		},
		operator: map[string]string{"sandbox": useProfile},
	},
	"Workflow": {
		tenant: []string{
			"id", "name", "description", "sandbox_profile", "warm_computer_seconds", "factory", "agents", "steps",
			"savepoint_seconds", "max_resumes", "setup", "secrets",
		},
		operator: map[string]string{"sandbox": useProfile},
	},
	"Step": {
		tenant:   []string{"id", "if", "agent", "prompt", "command", "args", "stdin", "timeout_seconds", "loop", "fail_on_error", "push"},
		operator: map[string]string{"secrets": namesVariables},
	},
	// A push reaches only the sandbox's hosts, with a secret of the run's owner.
	"Push":        {tenant: []string{"branch", "message", "git_url", "secret", "username", "path", "force", "author_name", "author_email", "pull_request"}},
	"PullRequest": {tenant: []string{"title", "body", "base", "draft", "forge"}},
	"Loop":        {tenant: []string{"steps", "until", "max_iterations"}},
	"Sandbox": ofSandbox(
		"provider", "image", "network", "cpus", "memory_bytes", "max_processes", "workspace_bytes", "runtime_bytes", "tmp_bytes", "home_bytes",
		"shm_bytes", "environment", "subnet", "allow_hosts", "git_hosts", "runtime_arn", "max_lifetime_seconds", "pod", "allowed_users", "previews",
		"workspace_storage", "parked_seconds", "spare_computers"),
	"Preview": ofSandbox("command", "port", "secrets", "start_seconds", "restart_on_change", "keep_host"),
	"Pod": ofSandbox(
		"runtime_class_name", "node_selector", "tolerations", "priority_class_name", "image_pull_secrets", "image_pull_policy",
		"request_cpus", "request_memory_bytes", "request_disk_bytes", "labels", "annotations"),
	"Toleration": ofSandbox("key", "operator", "value", "effect"),
})

func withHarnessSettings(byMessage map[protoreflect.Name]fieldOwners) map[protoreflect.Name]fieldOwners {
	for _, h := range harnesses.All {
		owners := fieldOwners{tenant: h.TenantKeys, operator: map[string]string{}}
		for key, do := range h.OperatorKeys {
			owners.operator[key] = cannot(do)
		}
		byMessage[h.Field().Message().Name()] = owners
	}
	return byMessage
}

// checkTenantFields complains of every key at or below path that is not the tenant's.
// It goes by what was written, since the defaults have by now filled in the operator's fields too.
func (r *checker) checkTenantFields(m protoreflect.Message, path string) {
	if r.refused[path] {
		return
	}
	owners := ownersOf[m.Descriptor().Name()]
	fields := m.Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		name := string(field.Name())
		at := path + "." + name
		switch {
		case !r.Written(at) || r.refused[at]:
			continue
		case slices.Contains(owners.tenant, name):
			r.checkTenantValue(field, m.Get(field), at)
		case owners.operator[name] != "":
			r.Complain(at, "%s", owners.operator[name])
		default:
			r.Complain(at, "%s", notOpened)
		}
	}
}

// checkTenantValue goes on into the messages that a tenant's field holds.
func (r *checker) checkTenantValue(field protoreflect.FieldDescriptor, value protoreflect.Value, path string) {
	switch {
	case field.Message() == nil, field.IsMap() && field.MapValue().Message() == nil:
		return
	case field.IsMap():
		for key, entry := range value.Map().Range {
			r.checkTenantFields(entry.Message(), path+"."+key.String())
		}
	case field.IsList():
		for i := range value.List().Len() {
			r.checkTenantFields(value.List().Get(i).Message(), fmt.Sprintf("%s[%d]", path, i))
		}
	default:
		r.checkTenantFields(value.Message(), path)
	}
}
