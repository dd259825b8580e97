package hosts

import (
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Origin is where a request goes.
type Origin struct {
	// Secure is set for HTTPS.
	Secure bool
	// Host is a name as CanonicalName gives it, or an address.
	Host string
	Port uint16
}

// DefaultPort is that of HTTPS or of HTTP.
func DefaultPort(secure bool) uint16 {
	if secure {
		return 443
	}
	return 80
}

// OriginOf returns false for a URL that is not HTTP or HTTPS, or whose host or port is malformed.
func OriginOf(u *url.URL) (Origin, bool) {
	origin := Origin{Secure: u.Scheme == "https", Host: CanonicalName(u.Hostname())}
	if address, err := netip.ParseAddr(u.Hostname()); err == nil {
		origin.Host = address.Unmap().String()
	}
	origin.Port = DefaultPort(origin.Secure)
	if u.Port() != "" {
		port, err := strconv.ParseUint(u.Port(), 10, 16)
		if err != nil {
			return Origin{}, false
		}
		origin.Port = uint16(port)
	}
	return origin, origin.Host != "" && (origin.Secure || u.Scheme == "http")
}

// ParseOrigin is OriginOf for the text of a URL.
func ParseOrigin(address string) (Origin, bool) {
	u, err := url.Parse(address)
	if err != nil {
		return Origin{}, false
	}
	return OriginOf(u)
}

// Address returns host:port.
func (o Origin) Address() string { return net.JoinHostPort(o.Host, strconv.Itoa(int(o.Port))) }

// Equal reports whether two origins are the same.
func (o Origin) Equal(other Origin) bool { return o.numeric() == other.numeric() }

// numeric puts the address in the place of localhost, as the guest does when it forwards a loopback port.
func (o Origin) numeric() Origin {
	if o.Host == "localhost" {
		o.Host = "127.0.0.1"
	}
	return o
}

// AllowsName reports whether the rule opens this port of a name that CanonicalName has given.
func (r Rule) AllowsName(name string, port uint16) bool {
	isSuffix := strings.HasPrefix(r.Name, ".") && strings.HasSuffix(name, r.Name)
	return name != "" && slices.Contains(r.Ports(), port) && (r.Name == name || isSuffix)
}

// Lists reports whether one of a sandbox's entries names an origin. The proxy also checks what a name resolves to.
func Lists(entries []string, origin Origin) bool {
	address, _ := netip.ParseAddr(origin.numeric().Host)
	return slices.ContainsFunc(entries, func(entry string) bool {
		rule, err := ParseRule(entry)
		holdsAddress := rule.Addresses.Contains(address) && slices.Contains(rule.Ports(), origin.Port)
		return err == nil && (holdsAddress || rule.AllowsName(origin.Host, origin.Port))
	})
}

// Entry returns the entry of allow_hosts or git_hosts that would name the origin.
func (o Origin) Entry() string {
	return strings.TrimSuffix(o.Address(), ":"+strconv.Itoa(int(DefaultPort(o.Secure))))
}
