package proxy

import (
	"net/netip"
	"slices"

	"github.com/turnstead/turnstead/internal/component/hosts"
)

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

func (p policy) allowsName(name string, port uint16) bool {
	return slices.ContainsFunc(p, func(rule hosts.Rule) bool { return rule.AllowsName(name, port) })
}

func (p policy) allowsAddress(address netip.Addr, port uint16) bool {
	return slices.ContainsFunc(p, func(rule hosts.Rule) bool { return opensPort(rule, port) && rule.HoldsAddress(address) })
}

// lists reports whether an entry names a host as a request has spelled it.
func (p policy) lists(host string, port uint16) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && p.allowsAddress(address, port) || p.allowsName(hosts.CanonicalName(host), port)
}

// allowsResolved judges an address of an allowed name, whose own entry has opened the port.
func (p policy) allowsResolved(address netip.Addr, port uint16) bool {
	return hosts.IsPublic(address) || slices.ContainsFunc(p, func(rule hosts.Rule) bool { return rule.OpensResolved(address, port) })
}
