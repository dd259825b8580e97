// Package hosts reads the entries of sandbox.allow_hosts, for the config, the proxy and the guest alike.
package hosts

import (
	"errors"
	"net/netip"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/idna"
)

var (
	hostName  = regexp.MustCompile(`^([a-z0-9_-]{1,63}\.)*[a-z0-9_-]*[a-z_][a-z0-9_-]*$`)
	hostNames = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false))
)

// Rule is one entry of sandbox.allow_hosts. It has a name or addresses.
type Rule struct {
	// Name is as CanonicalName gives it, and starts with a dot if it is a suffix.
	Name      string
	Addresses netip.Prefix
	// Port is 0 if the entry has none.
	Port uint16
}

// Ports lists those that the entry opens.
func (r Rule) Ports() []uint16 {
	if r.Port != 0 {
		return []uint16{r.Port}
	}
	return []uint16{80, 443}
}

// CanonicalName gives one form to the spellings of a name, and "" to what is not a name.
func CanonicalName(spelled string) string {
	name, err := hostNames.ToASCII(strings.TrimSuffix(spelled, "."))
	if err != nil || len(name) > 253 || !hostName.MatchString(name) {
		return ""
	}
	return name
}

// ParseRule reads a name, `*.suffix`, an address or a CIDR range, with an optional port.
func ParseRule(entry string) (rule Rule, err error) {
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
		host = host[:at]
		rule.Port = uint16(port)
	}
	bare := strings.TrimSuffix(strings.TrimPrefix(host, "["), "]")
	if address, err := netip.ParseAddr(bare); err == nil && address.Zone() == "" {
		rule.Addresses = netip.PrefixFrom(address.Unmap(), address.Unmap().BitLen())
		return rule, nil
	}
	if addresses, err := netip.ParsePrefix(bare); err == nil {
		rule.Addresses = addresses
		return rule, nil
	}
	suffix, wild := strings.CutPrefix(host, "*.")
	rule.Name = CanonicalName(suffix)
	if rule.Name == "" {
		return rule, errors.New("write a name, *.suffix, an address or a CIDR range, with :port if it is not 80 or 443")
	}
	if wild {
		rule.Name = "." + rule.Name
	}
	return rule, nil
}
