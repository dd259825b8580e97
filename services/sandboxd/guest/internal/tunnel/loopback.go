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
	"slices"
	"strconv"
	"time"

	"golang.org/x/net/netutil"

	"github.com/turnstead/turnstead/internal/component/hosts"
	"github.com/turnstead/turnstead/internal/platform/panics"
)

var loopback4 = netip.MustParseAddr("127.0.0.1")

// ForwardLoopback serves the loopback entries of allow_hosts for as long as the guest
// runs. An entry that it cannot serve becomes one of the refusals.
func ForwardLoopback(allowHosts []string, proxyAddress string, refusals *Refusals) {
	targets, useless := loopbackTargets(allowHosts)
	for _, entry := range useless {
		refusals.add(fmt.Sprintf("the entry %s of sandbox.allow_hosts opens nothing; write 127.0.0.1 in place of localhost to reach sandboxd's host, "+
			"or remove it, since the sandbox's own servers need no entry", entry))
	}
	for local, target := range targets {
		listener, err := net.Listen("tcp", local.String())
		if err != nil {
			refusals.add(fmt.Sprintf("the entry %s of sandbox.allow_hosts cannot be reached (%v); list another address or port", target, err))
			continue
		}
		go forwardAll(netutil.LimitListener(listener, maxConnections), proxyAddress, target)
	}
}

// loopbackTargets maps each address to listen on to the host and port to ask the proxy for.
//
// The proxy refuses localhost unless its address is listed too. Listening for such a
// useless entry would only take the port from the workload's own server.
func loopbackTargets(allowHosts []string) (targets map[netip.AddrPort]string, useless []string) {
	var rules []hosts.Rule
	for _, entry := range allowHosts {
		if rule, err := hosts.ParseRule(entry); err == nil {
			rules = append(rules, rule)
		}
	}
	targets = map[netip.AddrPort]string{}
	for _, rule := range rules {
		address := loopbackAddress(rule)
		if !address.IsValid() {
			continue
		}
		for _, port := range rule.Ports() {
			local := netip.AddrPortFrom(address, port)
			byName := net.JoinHostPort(rule.Name, strconv.Itoa(int(port)))
			switch {
			case rule.Name == "":
				targets[local] = local.String()
			case !listsLoopback(rules, port):
				useless = append(useless, byName)
			case targets[local] == "":
				// An entry for the address is preferred, since the proxy allows it without a lookup.
				targets[local] = byName
			}
		}
	}
	return targets, useless
}

// listsLoopback reports whether some rule lets a listed name resolve to loopback on this port.
func listsLoopback(rules []hosts.Rule, port uint16) bool {
	return slices.ContainsFunc(rules, func(rule hosts.Rule) bool {
		return rule.Addresses.Contains(loopback4) && (rule.Port == 0 || rule.Port == port)
	})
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
