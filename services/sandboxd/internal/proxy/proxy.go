// Package proxy is the HTTP proxy through which a sandbox with no network
// reaches the hosts of its allow_hosts.
package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"strconv"
	"time"

	"github.com/turnstead/turnstead/internal/component/hosts"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/services/sandboxd/internal/execution"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

const (
	resolveTimeout = 10 * time.Second
	// dialTimeout is for each of a name's addresses.
	dialTimeout = 5 * time.Second
)

// Proxy serves every computer of a sandboxd.
type Proxy struct {
	Live execution.Lookup
	// Resolve and Dial default to the system's.
	Resolve func(ctx context.Context, name string) ([]netip.Addr, error)
	Dial    func(ctx context.Context, to netip.AddrPort) (net.Conn, error)
}

// refusal is an answer of the proxy's own. Its text is printable ASCII.
type refusal struct {
	status int
	text   string
}

func refuse(status int, format string, args ...any) *refusal {
	return &refusal{status, fmt.Sprintf(format, args...)}
}

// write puts the text in the status line too, which is all that a client shows of a failed CONNECT.
func (r *refusal) write(w http.ResponseWriter) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		http.Error(w, r.text, r.status)
		return
	}
	defer conn.Close()
	_ = conn.SetWriteDeadline(time.Now().Add(dialTimeout))
	text := layout.ProxyRefusalMarker + r.text
	_, _ = fmt.Fprintf(conn, "HTTP/1.1 %d %s\r\nContent-Type: text/plain\r\nContent-Length: %d\r\nConnection: close\r\n\r\n%[2]s\n", r.status, text, len(text)+1)
}

// Serve answers a CONNECT, or a request for an absolute http URL.
func (p *Proxy) Serve(w http.ResponseWriter, req *http.Request, computer string) {
	if refused := p.serve(w, req, computer); refused != nil {
		refused.write(w)
	}
}

func (p *Proxy) serve(w http.ResponseWriter, req *http.Request, computer string) *refusal {
	e, err := p.Live.Await(req.Context(), computer)
	if errors.Is(err, execution.ErrNotLive) {
		return refuse(http.StatusForbidden, "%v", err)
	} else if err != nil {
		return refuse(http.StatusServiceUnavailable, "sandboxd cannot reach Postgres")
	}
	connect := req.Method == http.MethodConnect
	spelledPort := req.URL.Port()
	if !connect {
		spelledPort = cmp.Or(spelledPort, "80")
	}
	port, err := strconv.ParseUint(spelledPort, 10, 16)
	if err != nil || !connect && req.URL.Scheme != "http" {
		return refuse(http.StatusBadRequest, "send CONNECT host:port, or a request for an http URL")
	}
	ctx, cancel := p.Live.While(req.Context(), computer, e.Run)
	defer cancel()
	remote, refused := p.open(ctx, policyOf(e.Agent.GetSandbox().GetAllowHosts()), req.URL.Hostname(), uint16(port))
	if refused != nil {
		return refused
	}
	defer remote.Close()
	context.AfterFunc(ctx, func() { _ = remote.Close() })
	if connect {
		splice(ctx, w, remote)
	} else {
		forward(w, req.WithContext(ctx), remote)
	}
	return nil
}

// open connects to an address that the policy allows for a host.
func (p *Proxy) open(ctx context.Context, allowed policy, host string, port uint16) (net.Conn, *refusal) {
	addresses, refused := p.check(ctx, allowed, host, port)
	if refused != nil {
		return nil, refused
	}
	for _, address := range addresses {
		if conn, err := p.dial(ctx, netip.AddrPortFrom(address.Unmap(), port)); err == nil {
			return conn, nil
		}
	}
	return nil, refuse(http.StatusBadGateway, "sandboxd cannot connect to %+.255q on port %d", host, port)
}

// check resolves a host once, and only if it is listed: a lookup can carry data out too.
func (p *Proxy) check(ctx context.Context, allowed policy, host string, port uint16) ([]netip.Addr, *refusal) {
	if address, err := netip.ParseAddr(host); err == nil && allowed.allowsAddress(address, port) {
		return []netip.Addr{address}, nil
	}
	name := hosts.CanonicalName(host)
	if !allowed.allowsName(name, port) {
		return nil, refuse(http.StatusForbidden, "%+.270q is not in the agent's sandbox.allow_hosts", net.JoinHostPort(host, strconv.Itoa(int(port))))
	}
	addresses, err := p.resolve(ctx, name)
	if err != nil || len(addresses) == 0 {
		return nil, refuse(http.StatusBadGateway, "sandboxd cannot resolve %q", name)
	}
	for _, address := range addresses {
		if !allowed.allowsResolved(address, port) {
			return nil, refuse(http.StatusForbidden, "%q has a loopback, private or link-local address that is not in the agent's sandbox.allow_hosts", name)
		}
	}
	return addresses, nil
}

func (p *Proxy) resolve(ctx context.Context, name string) ([]netip.Addr, error) {
	ctx, cancel := context.WithTimeout(ctx, resolveTimeout)
	defer cancel()
	if p.Resolve != nil {
		return p.Resolve(ctx, name)
	}
	return net.DefaultResolver.LookupNetIP(ctx, "ip", name)
}

func (p *Proxy) dial(ctx context.Context, to netip.AddrPort) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	if p.Dial != nil {
		return p.Dial(ctx, to)
	}
	return new(net.Dialer).DialContext(ctx, "tcp", to.String())
}

// splice copies both ways until either side closes, or ctx ends.
func splice(ctx context.Context, w http.ResponseWriter, remote net.Conn) {
	local, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer local.Close()
	context.AfterFunc(ctx, func() { _ = local.Close() })
	if _, err := io.WriteString(local, "HTTP/1.1 200 OK\r\n\r\n"); err != nil {
		return
	}
	go func() {
		defer remote.Close()
		defer panics.Log()
		_, _ = io.Copy(remote, buffered.Reader)
	}()
	_, _ = io.Copy(local, remote)
}

// forward sends one request over the connection that was checked. A redirect
// goes back to the client, whose next request is checked in its turn.
func forward(w http.ResponseWriter, req *http.Request, remote net.Conn) {
	(&httputil.ReverseProxy{
		// This undoes the cleaning of queries that Go could not parse.
		Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
		Transport: &http.Transport{
			DialContext:            func(context.Context, string, string) (net.Conn, error) { return remote, nil },
			DisableKeepAlives:      true,
			DisableCompression:     true,
			MaxResponseHeaderBytes: 256 << 10,
		},
		FlushInterval: -1,
		// The sandbox must not be able to write to our log.
		ErrorLog: log.New(io.Discard, "", 0),
	}).ServeHTTP(w, req)
}
