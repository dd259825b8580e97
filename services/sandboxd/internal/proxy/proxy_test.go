package proxy_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/execution"
	"github.com/turnstead/turnstead/services/sandboxd/internal/proxy"
)

const public = "203.0.113.7"

// rig is a proxy whose every name has the given addresses, and whose every dial leads to one mock.
type rig struct {
	t       *testing.T
	address string
	ended   atomic.Bool

	mu    sync.Mutex
	steps []string
}

func newRig(t *testing.T, allow, addresses string) *rig {
	r := &rig{t: t}
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		w.Header().Set("Location", "http://elsewhere.test/")
		w.WriteHeader(http.StatusFound)
		_, _ = io.WriteString(w, req.Host+req.RequestURI+req.Header.Get("Proxy-Authorization")+req.Header.Get("X-Forwarded-For"))
	}))
	t.Cleanup(mock.Close)
	p := &proxy.Proxy{
		Live: func(context.Context, string) (execution.Execution, error) {
			if r.ended.Load() {
				return execution.Execution{}, execution.ErrNotLive
			}
			return execution.Execution{Agent: &configv1.AgentSpec{Sandbox: &configv1.Sandbox{AllowHosts: strings.Fields(allow)}}}, nil
		},
		Resolve: func(_ context.Context, name string) (found []netip.Addr, err error) {
			r.step(name)
			for address := range strings.FieldsSeq(addresses) {
				found = append(found, netip.MustParseAddr(address))
			}
			return found, nil
		},
		Dial: func(_ context.Context, to netip.AddrPort) (net.Conn, error) {
			r.step(to.String())
			return net.Dial("tcp", mock.Listener.Addr().String())
		},
	}
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) { p.Serve(w, req, "c") }))
	t.Cleanup(front.Close)
	r.address = front.Listener.Addr().String()
	return r
}

func (r *rig) step(what string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.steps = append(r.steps, what)
}

// expect sends a request, and checks its status line and the lookups and dials that it caused.
func (r *rig) expect(line, status, steps string) (net.Conn, *http.Response) {
	r.t.Helper()
	conn, err := net.Dial("tcp", r.address)
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() { _ = conn.Close() })
	_, _ = fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: other.test\r\nProxy-Authorization: x\r\n\r\n", line)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		r.t.Fatal(err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if got := strings.Join(r.steps, " "); !strings.Contains(response.Status, status) || got != steps {
		r.t.Errorf("%s: got %q after %q, want %q after %q", line, response.Status, got, status, steps)
	}
	r.steps = nil
	return conn, response
}

func TestOnlyListedHosts(t *testing.T) {
	r := newRig(t, "Git.Test. *.pkg.test odd.test:8443 bücher.test 198.51.100.0/24 [2001:db8::1]:22", public)
	for target, steps := range map[string]string{
		"git.test:443": "git.test " + public + ":443", "GIT.test.:80": "git.test " + public + ":80",
		"a.b.pkg.test:443": "a.b.pkg.test " + public + ":443", "odd.test:8443": "odd.test " + public + ":8443",
		"xn--bcher-kva.test:443": "xn--bcher-kva.test " + public + ":443",
		"198.51.100.9:443":       "198.51.100.9:443", "[2001:db8::1]:22": "[2001:db8::1]:22",
	} {
		r.expect("CONNECT "+target, "200", steps)
	}
	for _, target := range []string{
		"git.test:22", "git.test:0", "odd.test:443", "pkg.test:443", "xpkg.test:443", ".pkg.test:443", "a.git.test:443", "git.test.evil.test:443",
		public + ":443", "198.51.100.9:22", "[2001:db8::1]:443", "3405803783:443", ":443",
	} {
		r.expect("CONNECT "+target, "sandbox.allow_hosts", "")
	}
	r.expect("GET http://git.test@evil.test/", "sandbox.allow_hosts", "")
	r.expect("GET ftp://git.test/", "400", "")
	newRig(t, "", public).expect("GET http://git.test/", "sandbox.allow_hosts", "")

	_, response := r.expect("GET http://git.test/@a%2fb?x=1;y", "302", "git.test "+public+":80")
	if got, _ := io.ReadAll(response.Body); string(got) != "git.test/@a%2fb?x=1;y" {
		t.Errorf("the host got %s", got)
	}
}

func TestInternalAddressesMustBeListed(t *testing.T) {
	for address := range strings.FieldsSeq(`127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.0.9 100.64.0.1 0.0.0.0 0.1.2.3 224.0.0.1
		255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fd00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::7f00:1 64:ff9b:1::1 2002:a00:1:: 2001::1`) {
		newRig(t, "git.test 10.9.0.0/16 10.1.2.3:22", public+" "+address).expect("CONNECT git.test:443", "sandbox.allow_hosts", "git.test")
	}
	for address, dialled := range map[string]string{
		"10.9.1.1": "10.9.1.1", "::ffff:10.9.1.1": "10.9.1.1", "fd00::1": "[fd00::1]", "64:ff9b::cb00:7107": "[64:ff9b::cb00:7107]",
	} {
		newRig(t, "git.test:8443 10.9.0.0/16 fd00::1", address).expect("CONNECT git.test:8443", "200", "git.test "+dialled+":8443")
	}
}

func TestOnlyWhileLive(t *testing.T) {
	r := newRig(t, "git.test", public)
	conn, _ := r.expect("CONNECT git.test:443", "200", "git.test "+public+":443")
	_, _ = io.WriteString(conn, "GET /through HTTP/1.1\r\nHost: h\r\n\r\n")
	from := bufio.NewReader(conn)
	if line, err := from.ReadString('\n'); !strings.Contains(line, "302") {
		t.Fatalf("got %q, %v", line, err)
	}
	r.ended.Store(true)
	// Neither end closes the connection, so this returns only if the proxy does.
	_, _ = io.Copy(io.Discard, from)
	r.expect("CONNECT git.test:443", "no run is executing", "")
}
