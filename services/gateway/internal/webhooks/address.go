package webhooks

import (
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"syscall"

	"github.com/turnstead/turnstead/internal/component/hosts"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// ErrPrivate is why a user's webhook may not have its URL.
var ErrPrivate = errors.New("leads to a loopback, private or link-local address: use a public one, or have the operator add that address to deliveries.allow_hosts")

func checkAddress(settings *configv1.Deliveries, to netip.AddrPort) error {
	listed := slices.ContainsFunc(settings.GetAllowHosts(), func(entry string) bool {
		rule, _ := hosts.ParseRule(entry)
		return rule.OpensResolved(to.Addr(), to.Port())
	})
	if !listed && !hosts.IsPublic(to.Addr()) {
		return ErrPrivate
	}
	return nil
}

// CheckOrigin refuses at once a host that is plainly private. A name is judged at each attempt, by the address that is dialled.
func CheckOrigin(settings *configv1.Deliveries, origin hosts.Origin) error {
	if strings.HasSuffix("."+origin.Host, ".localhost") {
		origin.Host = "127.0.0.1"
	}
	if address, err := netip.ParseAddr(origin.Host); err == nil {
		return checkAddress(settings, netip.AddrPortFrom(address, origin.Port))
	}
	return nil
}

// newTransport keeps no connection, and little of an answer.
func newTransport() *http.Transport {
	return &http.Transport{DisableKeepAlives: true, DisableCompression: true, MaxResponseHeaderBytes: 32 << 10}
}

// usersTransport checks the very address that it connects to, so a name cannot change between a check and its use. A proxy would hide that address.
func usersTransport(settings *configv1.Deliveries) *http.Transport {
	dialer := &net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		to, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		return checkAddress(settings, to)
	}}
	transport := newTransport()
	transport.DialContext = dialer.DialContext
	return transport
}

// operatorsTransport reaches any address, through the gateway's own proxy if it has one.
func operatorsTransport() *http.Transport {
	transport := newTransport()
	transport.Proxy = http.ProxyFromEnvironment
	return transport
}
