// Package proxy is the HTTP proxy through which a sandbox with no network
// reaches the hosts of its allow_hosts and git_hosts. It adds the secrets that the
// sandbox never sees (open.go), and decides what git may do (git.go).
package proxy

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"strconv"
	"time"

	"github.com/turnstead/turnstead/internal/component/hosts"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/services/sandboxd/internal/execution"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

const (
	resolveTimeout = 10 * time.Second
	// dialTimeout is for each of a name's addresses.
	dialTimeout = 5 * time.Second

	established = "HTTP/1.1 200 OK\r\n\r\n"
)

// Proxy serves every computer of a sandboxd.
type Proxy struct {
	Live    execution.Lookup
	Secrets FindSecrets
	// Authorities are trusted for the hosts whose TLS it opens. They default to the system's.
	Authorities *x509.CertPool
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

var errNoPostgres = refuse(http.StatusServiceUnavailable, "sandboxd cannot reach Postgres")

// writeBody is for a request on an opened connection.
func (r *refusal) writeBody(w http.ResponseWriter) {
	// The rest of a refused request's body must not be read as the next request.
	w.Header().Set("Connection", "close")
	http.Error(w, layout.ProxyRefusalMarker+r.text, r.status)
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

func (p *Proxy) live(ctx context.Context, computer string) (execution.Execution, *refusal) {
	e, err := p.Live.Await(ctx, computer)
	if errors.Is(err, execution.ErrNotLive) {
		return e, refuse(http.StatusForbidden, "%v", err)
	} else if err != nil {
		return e, errNoPostgres
	}
	return e, nil
}

func (p *Proxy) serve(w http.ResponseWriter, req *http.Request, computer string) *refusal {
	e, refused := p.live(req.Context(), computer)
	if refused != nil {
		return refused
	}
	connect := req.Method == http.MethodConnect
	spelledPort := req.URL.Port()
	if !connect {
		spelledPort = cmp.Or(spelledPort, "80")
	}
	number, err := strconv.ParseUint(spelledPort, 10, 16)
	if err != nil || !connect && req.URL.Scheme != "http" {
		return refuse(http.StatusBadRequest, "send CONNECT host:port, or a request for an http URL")
	}
	host, port := req.URL.Hostname(), uint16(number)
	ctx, cancel := p.Live.While(req.Context(), computer, e.Run)
	defer cancel()
	req = req.WithContext(ctx)
	sandbox := e.Agent.GetSandbox()
	addresses, gitOnly, refused := p.route(ctx, sandbox, host, port)
	if refused != nil {
		return refused
	}
	usable, refused := p.secretsOf(ctx, e)
	if refused != nil {
		return refused
	}
	target, _ := hosts.OriginOf(&url.URL{Scheme: "http", Host: req.URL.Host})
	if !policyOf(sandbox.GetGitHosts()).lists(host, port) && !usable.concern(target) {
		return p.passThrough(w, req, addresses, port)
	}
	o := &opened{Proxy: p, computer: computer, execution: e, target: target, gitOnly: gitOnly, transport: p.transportTo(addresses, port)}
	defer o.transport.CloseIdleConnections()
	if connect {
		o.serveConnect(ctx, w)
	} else {
		o.ServeHTTP(w, req)
	}
	return nil
}

// passThrough carries a connection or a request to a host, and changes nothing of it.
func (p *Proxy) passThrough(w http.ResponseWriter, req *http.Request, addresses []netip.Addr, port uint16) *refusal {
	ctx := req.Context()
	remote, err := p.dialAny(ctx, addresses, port)
	if err != nil {
		return refuse(http.StatusBadGateway, "sandboxd cannot connect to %+.255q on port %d", req.URL.Hostname(), port)
	}
	defer remote.Close()
	context.AfterFunc(ctx, func() { _ = remote.Close() })
	if req.Method == http.MethodConnect {
		splice(ctx, w, remote)
	} else {
		forward(w, req, remote)
	}
	return nil
}

// route returns the addresses at which a sandbox may reach a host, and whether only git's requests may go there.
func (p *Proxy) route(ctx context.Context, sandbox *configv1.Sandbox, host string, port uint16) (addresses []netip.Addr, gitOnly bool, _ *refusal) {
	allowed := policyOf(sandbox.GetAllowHosts())
	git := policyOf(sandbox.GetGitHosts())
	gitOnly = !allowed.lists(host, port)
	if git.lists(host, port) {
		allowed = append(allowed, git...)
	}
	addresses, refused := p.check(ctx, allowed, host, port)
	return addresses, gitOnly, refused
}

// dialAny connects to the first of a host's addresses that answers.
func (p *Proxy) dialAny(ctx context.Context, addresses []netip.Addr, port uint16) (conn net.Conn, err error) {
	for _, address := range addresses {
		conn, err = p.dial(ctx, netip.AddrPortFrom(address.Unmap(), port))
		if err == nil {
			break
		}
	}
	return conn, err
}

// check resolves a host once, and only if it is listed: a lookup can carry data out too.
func (p *Proxy) check(ctx context.Context, allowed policy, host string, port uint16) ([]netip.Addr, *refusal) {
	if address, err := netip.ParseAddr(host); err == nil && allowed.allowsAddress(address, port) {
		return []netip.Addr{address}, nil
	}
	name := hosts.CanonicalName(host)
	if !allowed.allowsName(name, port) {
		return nil, refuse(http.StatusForbidden, "%+.270q is not in the agent's sandbox.allow_hosts or git_hosts", net.JoinHostPort(host, strconv.Itoa(int(port))))
	}
	addresses, err := p.resolve(ctx, name)
	if err != nil || len(addresses) == 0 {
		return nil, refuse(http.StatusBadGateway, "sandboxd cannot resolve %q", name)
	}
	for _, address := range addresses {
		if !allowed.allowsResolved(address, port) {
			return nil, refuse(http.StatusForbidden, "%q has a loopback, private or link-local address that is not in the agent's sandbox.allow_hosts or git_hosts", name)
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

// acceptConnect answers a CONNECT and takes over its connection, which closes when ctx ends.
func acceptConnect(ctx context.Context, w http.ResponseWriter) (readAheadConn, error) {
	local, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return readAheadConn{}, err
	}
	context.AfterFunc(ctx, func() { _ = local.Close() })
	if _, err := io.WriteString(local, established); err != nil {
		_ = local.Close()
		return readAheadConn{}, err
	}
	return readAheadConn{local, buffered.Reader}, nil
}

// splice copies both ways until either side closes, or ctx ends.
func splice(ctx context.Context, w http.ResponseWriter, remote net.Conn) {
	local, err := acceptConnect(ctx, w)
	if err != nil {
		return
	}
	defer local.Close()
	go func() {
		defer remote.Close()
		defer panics.Log()
		_, _ = io.Copy(remote, local.reader)
	}()
	_, _ = io.Copy(local.Conn, remote)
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
		ErrorLog:      quiet,
	}).ServeHTTP(w, req)
}
