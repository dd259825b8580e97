package component

import (
	"fmt"
	"net/netip"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/internal/component/hosts"
	"github.com/turnstead/turnstead/internal/component/providers"
	"github.com/turnstead/turnstead/internal/component/users"
	"github.com/turnstead/turnstead/internal/config/yamlproto"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// checkSandboxChoice checks where a component's sandbox comes from.
func (r *checker) checkSandboxChoice(c Component, path string) {
	own := r.Written(path + ".sandbox")
	profile := strings.ToLower(c.GetSandboxProfile())
	profiles := profileNames(r.cfg)
	switch {
	case own && r.stored:
		// checkTenantFields refuses this.
	case own && profile != "":
		r.Complain(path+".sandbox_profile", "`sandbox` is set too: keep one of the two")
	case own:
		r.checkSandbox(c.GetSandbox(), path+".sandbox")
	case len(profiles) == 0 && (r.stored || profile != ""):
		r.Complain(path+".sandbox_profile", "the server's config file has no profiles: its operator must add one, such as `sandboxes: {default: {}}`")
	case profile != "" || r.stored && r.cfg.Sandboxes[defaultProfile] == nil:
		r.OneOf(path+".sandbox_profile", profile, profiles)
	case !r.stored:
		for _, id := range NamedAgents(c) {
			if agent := Agent(r.cfg, id); agent != nil && !proto.Equal(agent.Sandbox, c.GetSandbox()) {
				r.Complain(path, "its agents have different sandboxes, and here they share one computer: give it a `sandbox` or a `sandbox_profile`")
				break
			}
		}
	}
}

func (r *checker) checkSandbox(s *configv1.Sandbox, path string) {
	providers.CheckSandbox(r.Reader, s, path)
	r.checkEnvironment(s, path)
	r.checkNetwork(s, path)
	r.checkPreviews(s, path+".previews")
	users.Check(r.Reader, s.AllowedUsers, path+".allowed_users")
}

func (r *checker) checkEnvironment(s *configv1.Sandbox, path string) {
	for name := range s.Environment {
		if !yamlproto.IsVariableName(name) {
			r.Complain(path+".environment."+name, "not a variable name: use letters, digits and underscores")
		} else if harnesses.IsReserved(name) {
			r.Complain(path+".environment."+name, "Turnstead sets this variable itself: remove it (model keys and URLs go under `models`)")
		}
	}
}

func (r *checker) checkHosts(s *configv1.Sandbox, entries []string, path string) {
	for i, entry := range entries {
		if _, err := hosts.ParseRule(entry); err != nil {
			r.Complain(fmt.Sprintf("%s[%d]", path, i), "cannot use %q: %v", entry, err)
		}
	}
	if len(entries) > 0 && s.Network == "isolated" {
		r.Complain(path, "cannot limit `network: isolated`, which reaches every host: remove one of the two")
	}
}

func (r *checker) checkNetwork(s *configv1.Sandbox, path string) {
	r.checkHosts(s, s.AllowHosts, path+".allow_hosts")
	r.checkHosts(s, s.GitHosts, path+".git_hosts")
	if s.Network == "isolated" {
		if r.bridged == nil {
			r.bridged = s
			r.bridgedAt = path
		} else if r.bridged.Subnet != s.Subnet {
			r.Complain(path+".subnet", "differs from that of %s, and they share one bridge: write the same for both", r.bridgedAt)
		}
	}
	if s.Subnet == "" {
		return
	}
	switch subnet, err := netip.ParsePrefix(s.Subnet); {
	case s.Network != "isolated":
		r.Complain(path+".subnet", "applies only to `network: isolated`: set that, or remove this")
	case err != nil || !subnet.Addr().Is4() || subnet.Bits() < 8 || subnet.Bits() > 29:
		r.Complain(path+".subnet", "cannot use %q: write an IPv4 range from /8 to /29, such as 10.213.0.0/20", s.Subnet)
	case subnet != subnet.Masked():
		r.Complain(path+".subnet", "%s is not the start of its range: write %s", s.Subnet, subnet.Masked())
	}
}
