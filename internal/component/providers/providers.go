// Package providers describes each kind of place in which a computer can run:
// the sandbox settings that it takes, and their defaults. The code that makes the
// computers is under services/sandboxd/internal/provider.
package providers

import (
	"cmp"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/turnstead/turnstead/internal/config/yamlproto"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// All lists every provider, in the order in which messages name them.
var All = []*Provider{Docker, AgentCore, Kubernetes}

// Provider describes one provider. Its last four fields are optional.
type Provider struct {
	// Name is the value of sandbox.provider.
	Name string
	// OwnKeys lists the keys of a sandbox that no other provider takes.
	OwnKeys []protoreflect.Name
	// Unsupported maps the common keys that it cannot honour to what to do instead.
	Unsupported map[string]string
	// RestoreBytes is how much of a checkpoint is gathered for one call to a
	// guest. It is 0 where calls are cheap, and each piece is then sent as it comes.
	RestoreBytes int
	// HasDisks says that a workspace on disk is a thing of its own, with a row, which can outlast its computer.
	HasDisks bool
	// Inodes returns how many a mount in memory of this size has. It is nil where they have no limit of their own.
	Inodes func(mountBytes int64) int64

	// ApplyDefaults completes a sandbox, whose workspace_bytes and runtime_bytes are set already.
	ApplyDefaults func(s *configv1.Sandbox)
	// Check examines a sandbox that was written at path.
	Check func(r *yamlproto.Reader, s *configv1.Sandbox, path string)

	// CheckAgent examines an agent that uses this provider.
	CheckAgent func(r *yamlproto.Reader, cfg *configv1.Config, agent *configv1.AgentSpec, path string)
	// ApplyConfigDefaults completes the provider's own section of the config file.
	ApplyConfigDefaults func(cfg *configv1.Config)
	// CheckConfig examines that section.
	CheckConfig func(r *yamlproto.Reader, cfg *configv1.Config)
	// Location returns what the provider needs, beside a computer's name, to find it again. It is kept on the computer's row.
	Location func(s *configv1.Sandbox) string
}

// Names lists the values of sandbox.provider.
func Names() (names []string) {
	for _, p := range All {
		names = append(names, p.Name)
	}
	return names
}

// Of returns a sandbox's provider. An unknown name, which CheckSandbox refuses, gets Docker, the default.
func Of(s *configv1.Sandbox) *Provider {
	for _, p := range All {
		if p.Name == s.GetProvider() {
			return p
		}
	}
	return Docker
}

// LocationOf returns the location for the row of a computer with this sandbox. It is empty for most providers.
func LocationOf(s *configv1.Sandbox) string {
	if location := Of(s).Location; location != nil {
		return location(s)
	}
	return ""
}

// ApplySandboxDefaults completes a sandbox of any provider.
func ApplySandboxDefaults(s *configv1.Sandbox) {
	s.Provider = cmp.Or(strings.ToLower(s.Provider), Docker.Name)
	s.WorkspaceStorage = strings.ToLower(s.WorkspaceStorage)
	if OnDisk(s) {
		yamlproto.SetDefault(&s.WorkspaceBytes, defaultDiskBytes)
	}
	// A tmpfs rounds each file up to a page, so 2 GiB of files need more than that.
	yamlproto.SetDefault(&s.WorkspaceBytes, 3*yamlproto.GiB)
	yamlproto.SetDefault(&s.RuntimeBytes, 512*yamlproto.MiB)
	for _, preview := range s.Previews {
		yamlproto.SetDefault(&preview.StartSeconds, 120)
	}
	Of(s).ApplyDefaults(s)
}

// CheckSandbox examines all of a sandbox that depends on its provider.
func CheckSandbox(r *yamlproto.Reader, s *configv1.Sandbox, path string) {
	r.OneOf(path+".provider", s.Provider, Names())
	chosen := Of(s)
	for _, other := range All {
		if other != chosen {
			other.refuseOwnKeys(r, s, path)
		}
	}
	for key, remedy := range chosen.Unsupported {
		if r.Written(path + "." + key) {
			r.Complain(path+"."+key, "cannot be honoured with `provider: %s`: %s", chosen.Name, remedy)
		}
	}
	checkMount(r, path+".workspace_bytes", s.WorkspaceBytes)
	checkMount(r, path+".runtime_bytes", s.RuntimeBytes)
	chosen.Check(r, s, path)
}

// refuseOwnKeys complains of p's keys in a sandbox of another provider.
func (p *Provider) refuseOwnKeys(r *yamlproto.Reader, s *configv1.Sandbox, path string) {
	sandbox := s.ProtoReflect()
	for _, key := range p.OwnKeys {
		at := path + "." + string(key)
		field := sandbox.Descriptor().Fields().ByName(key)
		isBlankSection := field.Message() != nil && !sandbox.Has(field)
		if r.Written(at) && !isBlankSection {
			r.Complain(at, "applies only to `provider: %s`: set that, or remove this", p.Name)
		}
	}
}

func checkMount(r *yamlproto.Reader, path string, size int64) {
	const minMount = 1 * yamlproto.MiB
	if size < minMount {
		r.Complain(path, "%s is too small: write at least %s, with its unit", yamlproto.FormatBytes(size), yamlproto.FormatBytes(minMount))
	}
}

// WorkspaceEntries returns how many files, directories and links a sandbox's workspace can hold, or 0 for any number.
func WorkspaceEntries(s *configv1.Sandbox) int64 {
	p := Of(s)
	if p.Inodes == nil || OnDisk(s) {
		return 0
	}
	// The mount's own directory takes one.
	return p.Inodes(s.GetWorkspaceBytes()) - 1
}
