package tunnel

// Programs never send a request for loopback to a proxy: the workload's no_proxy says
// so, to keep its own servers in reach, and some libraries insist on it. So a loopback
// entry of allow_hosts would allow nothing. The guest therefore listens on each such
// address and port itself, and asks the proxy for the same one on sandboxd's host. The
// proxy judges that request like any other.

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"time"

	"golang.org/x/net/netutil"

	"github.com/turnstead/turnstead/internal/component/hosts"
	"github.com/turnstead/turnstead/internal/platform/panics"
)

var loopback4 = netip.MustParseAddr("127.0.0.1")

// ForwardLoopback serves the loopback entries of allow_hosts for as long as the guest
// runs. An address on which it cannot listen becomes one of the refusals.
func ForwardLoopback(allowHosts []string, proxyAddress string, refusals *Refusals) {
	for local, target := range loopbackTargets(allowHosts) {
		listener, err := net.Listen("tcp", local.String())
		if err != nil {
			refusals.add(fmt.Sprintf("the entry %s of sandbox.allow_hosts cannot be reached (%v); list another address or port", target, err))
			continue
		}
		go forwardAll(netutil.LimitListener(listener, maxConnections), proxyAddress, target)
	}
}

// loopbackTargets maps each address to listen on to the host and port to ask the proxy for.
func loopbackTargets(allowHosts []string) map[netip.AddrPort]string {
	targets := map[netip.AddrPort]string{}
	for _, entry := range allowHosts {
		rule, err := hosts.ParseRule(entry)
		if err != nil {
			continue
		}
		address := loopbackAddress(rule)
		if !address.IsValid() {
			continue
		}
		for _, port := range rule.Ports() {
			local := netip.AddrPortFrom(address, port)
			switch {
			case rule.Name == "":
				targets[local] = local.String()
			case targets[local] == "":
				// An entry for the address is preferred, since the proxy allows it without a lookup.
				targets[local] = net.JoinHostPort(rule.Name, strconv.Itoa(int(port)))
			}
		}
	}
	return targets
}

// loopbackAddress returns the address that stands for a rule, or an invalid one if the rule
// is not about loopback. A range that only includes loopback, such as 0.0.0.0/0, is not.
func loopbackAddress(rule hosts.Rule) netip.Addr {
	switch {
	case rule.Name == "localhost":
		return loopback4
	case !rule.Addresses.Masked().Addr().IsLoopback():
		return netip.Addr{}
	case rule.Addresses.Contains(loopback4):
		return loopback4
	}
	return rule.Addresses.Addr()
}

func forwardAll(listener net.Listener, proxyAddress, target string) {
	for {
		conn, err := listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			// The pause slows the loop down if Accept keeps failing.
			time.Sleep(time.Second)
		default:
			go forward(conn, proxyAddress, target)
		}
	}
}

// forward joins a connection to the target until either side closes. If the proxy
// refuses, the connection is closed, and ServeProxy has recorded why.
func forward(conn net.Conn, proxyAddress, target string) {
	defer panics.Log()
	defer conn.Close()
	proxy, err := net.Dial("tcp", proxyAddress)
	if err != nil {
		return
	}
	defer proxy.Close()
	if _, err := fmt.Fprintf(proxy, "CONNECT %s HTTP/1.1\r\nHost: %[1]s\r\n\r\n", target); err != nil {
		return
	}
	fromProxy := bufio.NewReader(proxy)
	answer, err := http.ReadResponse(fromProxy, &http.Request{Method: http.MethodConnect}) //nolint:bodyclose // What follows the header is the target's.
	if err != nil || answer.StatusCode != http.StatusOK {
		return
	}
	go func() {
		defer proxy.Close()
		_, _ = io.Copy(proxy, conn)
	}()
	_, _ = io.Copy(conn, fromProxy)
}
