package secrets

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/component/hosts"
)

// Host is one of the places to which a secret may be sent. Its name may start with `*.`.
type Host struct{ hosts.Origin }

// ParseHost reads a name, `*.suffix` or an address, with an optional scheme and port.
func ParseHost(entry string) (Host, error) {
	scheme, authority, hasScheme := strings.Cut(strings.TrimSpace(entry), "://")
	if !hasScheme {
		scheme, authority = "https", scheme
	}
	scheme = strings.ToLower(scheme)
	authority = strings.TrimSuffix(authority, "/")
	if scheme != "https" && scheme != "http" {
		return Host{}, errors.New("write the host alone, or with http:// if it has no TLS")
	}
	if strings.ContainsAny(authority, "/?#@") {
		return Host{}, errors.New("write one host, with no user, path or range: the secret goes to every path of it")
	}
	rule, err := hosts.ParseRule(authority)
	if err != nil {
		return Host{}, errors.New("write a name, *.suffix or an address, with :port if that is not the scheme's own")
	}
	name := rule.Name
	switch {
	case name == "":
		name = rule.Addresses.Addr().String()
	case strings.HasPrefix(name, "."):
		name = "*" + name
	}
	secure := scheme == "https"
	return Host{hosts.Origin{Secure: secure, Host: name, Port: cmp.Or(rule.Port, hosts.DefaultPort(secure))}}, nil
}

// String gives the shortest form that ParseHost reads as the same.
func (h Host) String() string {
	if h.Secure {
		return h.Entry()
	}
	return "http://" + h.Entry()
}

func (h Host) covers(origin hosts.Origin) bool {
	if suffix, wild := strings.CutPrefix(h.Host, "*"); wild && strings.HasSuffix(origin.Host, suffix) {
		h.Host = origin.Host
	}
	return h.Equal(origin)
}

// Covers reports whether a secret with these hosts may be sent to an origin.
func Covers(entries []string, origin hosts.Origin) bool {
	return slices.ContainsFunc(entries, func(entry string) bool {
		host, err := ParseHost(entry)
		return err == nil && host.covers(origin)
	})
}
