package proxy

import (
	"net/netip"
	"slices"

	"github.com/turnstead/turnstead/internal/component/hosts"
)

var (
	// internalRanges are those that are not the public internet, beyond what netip knows of.
	internalRanges = prefixes(
		"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4",
		// Azure's platform address.
		"168.63.129.16/32",
		// Teredo.
		"2001::/32",
	)
	// publicIPv6 leaves out site-local, IPv4-compatible and local-use NAT64 addresses, among others.
	publicIPv6 = netip.MustParsePrefix("2000::/3")
	nat64      = netip.MustParsePrefix("64:ff9b::/96")
	sixToFour  = netip.MustParsePrefix("2002::/16")
)

func prefixes(ranges ...string) (parsed []netip.Prefix) {
	for _, text := range ranges {
		parsed = append(parsed, netip.MustParsePrefix(text))
	}
	return parsed
}

// destination returns the IPv4 address that an IPv6 one stands for, if there is one.
func destination(address netip.Addr) netip.Addr {
	switch raw := address.As16(); {
	case nat64.Contains(address):
		return netip.AddrFrom4([4]byte(raw[12:]))
	case sixToFour.Contains(address):
		return netip.AddrFrom4([4]byte(raw[2:6]))
	}
	return address.Unmap()
}

func public(address netip.Addr) bool {
	address = destination(address)
	return address.IsGlobalUnicast() && !address.IsPrivate() && (address.Is4() || publicIPv6.Contains(address)) &&
		!slices.ContainsFunc(internalRanges, func(r netip.Prefix) bool { return r.Contains(address) })
}

// policy is one agent's allow_hosts, its git_hosts, or both.
type policy []hosts.Rule

func policyOf(entries []string) (p policy) {
	for _, entry := range entries {
		// An entry that cannot be read allows nothing.
		if rule, err := hosts.ParseRule(entry); err == nil {
			p = append(p, rule)
		}
	}
	return p
}

func opensPort(rule hosts.Rule, port uint16) bool {
	return slices.Contains(rule.Ports(), port)
}

func holdsAddress(rule hosts.Rule, address netip.Addr) bool {
	return rule.Addresses.Contains(address) || rule.Addresses.Contains(destination(address))
}

func (p policy) allowsName(name string, port uint16) bool {
	return slices.ContainsFunc(p, func(rule hosts.Rule) bool { return rule.AllowsName(name, port) })
}

func (p policy) allowsAddress(address netip.Addr, port uint16) bool {
	return slices.ContainsFunc(p, func(rule hosts.Rule) bool { return opensPort(rule, port) && holdsAddress(rule, address) })
}

// lists reports whether an entry names a host as a request has spelled it.
func (p policy) lists(host string, port uint16) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && p.allowsAddress(address, port) || p.allowsName(hosts.CanonicalName(host), port)
}

// allowsResolved judges an address of an allowed name, whose own entry has opened the port.
func (p policy) allowsResolved(address netip.Addr, port uint16) bool {
	return public(address) || slices.ContainsFunc(p, func(rule hosts.Rule) bool {
		return (rule.Port == 0 || rule.Port == port) && holdsAddress(rule, address)
	})
}
