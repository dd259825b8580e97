package hosts

import (
	"net/netip"
	"slices"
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

// IsPublic reports whether an address is on the internet, in whichever form it is written.
func IsPublic(address netip.Addr) bool {
	address = destination(address)
	return address.IsGlobalUnicast() && !address.IsPrivate() && (address.Is4() || publicIPv6.Contains(address)) &&
		!slices.ContainsFunc(internalRanges, func(r netip.Prefix) bool { return r.Contains(address) })
}

// HoldsAddress reports whether the rule has an address, or the IPv4 one that it stands for.
func (r Rule) HoldsAddress(address netip.Addr) bool {
	return r.Addresses.Contains(address) || r.Addresses.Contains(destination(address))
}

// OpensResolved reports whether the rule lets a name lead to this address and port. A rule with no port opens them all.
func (r Rule) OpensResolved(address netip.Addr, port uint16) bool {
	return (r.Port == 0 || r.Port == port) && r.HoldsAddress(address)
}
