package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/idna"

	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// maxModelRetrySeconds is how long both harnesses wait for a model's answer to begin.
const maxModelRetrySeconds = 300

var (
	hostName       = regexp.MustCompile(`^([a-z0-9_-]{1,63}\.)*[a-z0-9_-]*[a-z_][a-z0-9_-]*$`)
	vendorToolName = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)
	hostNames      = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false))
)

// HostRule is one entry of sandbox.allow_hosts. It has a name or addresses.
type HostRule struct {
	// Name is as HostName gives it, and starts with a dot if it is a suffix.
	Name      string
	Addresses netip.Prefix
	// Port is 0 if the entry has none.
	Port uint16
}

// HostName gives one form to the spellings of a name, and "" to what is not a name.
func HostName(spelled string) string {
	name, err := hostNames.ToASCII(strings.TrimSuffix(spelled, "."))
	if err != nil || len(name) > 253 || !hostName.MatchString(name) {
		return ""
	}
	return name
}

// ParseHostRule reads a name, `*.suffix`, an address or a CIDR range, with an optional port.
func ParseHostRule(entry string) (rule HostRule, err error) {
	host := strings.TrimSpace(entry)
	if strings.Contains(host, "://") {
		return rule, errors.New("write the host alone, with no scheme or path")
	}
	// An IPv6 address has a port only after brackets.
	if at := strings.LastIndexByte(host, ':'); strings.Count(host, ":") == 1 || strings.Contains(host, "]:") {
		port, err := strconv.ParseUint(host[at+1:], 10, 16)
		if err != nil || port == 0 {
			return rule, errors.New("write a port from 1 to 65535")
		}
		host, rule.Port = host[:at], uint16(port)
	}
	bare := strings.TrimSuffix(strings.TrimPrefix(host, "["), "]")
	if address, err := netip.ParseAddr(bare); err == nil && address.Zone() == "" {
		rule.Addresses = netip.PrefixFrom(address.Unmap(), address.Unmap().BitLen())
		return rule, nil
	}
	if rule.Addresses, err = netip.ParsePrefix(bare); err == nil {
		return rule, nil
	}
	suffix, wild := strings.CutPrefix(host, "*.")
	if rule.Name = HostName(suffix); rule.Name == "" {
		return rule, errors.New("write a name, *.suffix, an address or a CIDR range, with :port if it is not 80 or 443")
	}
	if wild {
		rule.Name = "." + rule.Name
	}
	return rule, nil
}

// validateSecrets checks the names of the variables that a command may be given.
func (r *reader) validateSecrets(cfg *configv1.Config, names []string, path string) {
	for i, name := range names {
		at, isKey := fmt.Sprintf("%s[%d]", path, i), false
		for _, model := range cfg.Models {
			isKey = isKey || model.ApiKeyEnv == name
		}
		if r.variable(at, cmp.Or(name, "?")); isKey || reservedVariable.MatchString(name) {
			r.complain(at, "%s holds a model's key or is set by Turnstead, and never enters a sandbox: remove it", name)
		}
	}
}

func (r *reader) validateRelay(cfg *configv1.Config, agent *configv1.AgentSpec, path string) {
	if agent.GetSandbox().GetProvider() == AgentCore && agent.MaxTokensPerRun > 0 && cfg.Queue.MaxAttempts > 1 {
		r.complain(path+".max_tokens_per_run",
			"cannot be honoured across attempts with `provider: agentcore`, where each microVM counts for itself: remove it, or set queue.max_attempts to 1")
	}
	if agent.GetModelRetrySeconds() > maxModelRetrySeconds {
		r.complain(path+".model_retry_seconds", "longer than a harness waits for an answer: write at most %d", maxModelRetrySeconds)
	}
	if slices.ContainsFunc(agent.AllowedModels, func(pattern string) bool { return strings.TrimSpace(pattern) == "" }) {
		r.complain(path+".allowed_models", "an entry is empty: write a model's name, in which * stands for any text")
	}
	for i, tool := range agent.VendorTools {
		if !vendorToolName.MatchString(tool) {
			r.complain(fmt.Sprintf("%s.vendor_tools[%d]", path, i), "cannot use %q: write the type of a vendor's tool, such as web_search", tool)
		}
	}
}

func (r *reader) validateReach(s *configv1.Sandbox, path string) {
	for i, entry := range s.AllowHosts {
		if _, err := ParseHostRule(entry); err != nil {
			r.complain(fmt.Sprintf("%s.allow_hosts[%d]", path, i), "cannot use %q: %v", entry, err)
		}
	}
	if len(s.AllowHosts) > 0 && s.Network == "isolated" {
		r.complain(path+".allow_hosts", "cannot limit `network: isolated`, which reaches every host: remove one of the two")
	}
	if s.Network == "isolated" {
		if r.bridged == nil {
			r.bridged, r.bridgedAt = s, path
		} else if r.bridged.Subnet != s.Subnet {
			r.complain(path+".subnet", "differs from that of %s, and they share one bridge: write the same for both", r.bridgedAt)
		}
	}
	if s.Subnet == "" {
		return
	}
	switch subnet, err := netip.ParsePrefix(s.Subnet); {
	case s.Network != "isolated":
		r.complain(path+".subnet", "applies only to `network: isolated`: set that, or remove this")
	case err != nil || !subnet.Addr().Is4() || subnet.Bits() < 8 || subnet.Bits() > 29:
		r.complain(path+".subnet", "cannot use %q: write an IPv4 range from /8 to /29, such as 10.213.0.0/20", s.Subnet)
	case subnet != subnet.Masked():
		r.complain(path+".subnet", "%s is not the start of its range: write %s", s.Subnet, subnet.Masked())
	}
}
