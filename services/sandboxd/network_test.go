//go:build integration

package sandboxd_test

import (
	"context"
	"encoding/pem"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/network"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/services/sandboxd"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
	"github.com/turnstead/turnstead/test/model"
)

// mockInternet restarts sandboxd so that every name leads to the handler, and
// returns a certificate that holds for example.com.
func (w *world) mockInternet(handler http.Handler) (certificate []byte) {
	plain := httptest.NewServer(handler)
	secure := httptest.NewTLSServer(handler)
	w.t.Cleanup(plain.Close)
	w.t.Cleanup(secure.Close)
	w.stop()
	w.replica = w.start(key, func(opts *sandboxd.Options) {
		opts.Resolve = func(_ context.Context, name string) ([]netip.Addr, error) {
			if strings.HasPrefix(name, "internal.") {
				return []netip.Addr{netip.MustParseAddr("10.0.0.1")}, nil
			}
			return []netip.Addr{netip.MustParseAddr("203.0.113.7")}, nil
		}
		opts.Dial = func(_ context.Context, to netip.AddrPort) (net.Conn, error) {
			if to.Port() == 443 {
				return net.Dial("tcp", secure.Listener.Addr().String())
			}
			return net.Dial("tcp", plain.Listener.Addr().String())
		}
	})
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})
}

func TestGitClonesFromAllowedHosts(t *testing.T) {
	w := newWorld(t, func(cfg *configv1.Config) {
		cfg.GetAgents()[0].GetSandbox().AllowHosts = []string{"example.com", "*.example.com"}
	})
	dir := t.TempDir()
	git := exec.Command("sh", "-ec", `git init -q repo; cd repo; echo cloned >note; head -c 5000000 /dev/urandom >large
		git add .; git -c user.name=test -c user.email=test@example.com commit -qm first; git update-server-info`)
	git.Dir = dir
	git.Env = []string{"PATH=/usr/bin:/bin:/usr/local/bin"}
	if out, err := git.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	certificate := w.mockInternet(http.FileServer(http.Dir(dir)))
	c := w.computer()
	c.exits(0, fmt.Sprintf("echo '%s' >/tmp/ca; GIT_SSL_CAINFO=/tmp/ca git clone -q https://example.com/repo/.git . && grep cloned note", certificate))
	o := c.turn("@run git clone -q http://git.example.com/repo/.git plain; git ls-remote https://example.org/r")
	wantText(t, o.warned(), `"example.org:443" is not in the agent's sandbox.allow_hosts`)
	c.exits(0, "cmp large plain/large")
	wantText(t, c.exits(128, "git ls-remote https://internal.example.com/r").warned(), "private", "allow_hosts")
	if o := c.exits(128, "git ls-remote http://localhost:1/r"); o.warned() != "" {
		t.Errorf("loopback went to the proxy: %s", o.warned())
	}
	c.setPhase("claimed")
	wantText(t, c.shell("http_proxy=127.0.0.1:17422 git ls-remote http://example.com/repo/.git"), "no run is executing")
}

// By itself Claude Code asks Anthropic's host about each site, and fetches nothing if it gets no answer.
func TestWebFetchNeedsOnlyTheSite(t *testing.T) {
	const page = "The tide turns at noon."
	w := newWorld(t, func(cfg *configv1.Config) {
		sandbox := cfg.GetAgents()[0].GetSandbox()
		sandbox.AllowHosts = []string{"example.com"}
		sandbox.Environment = map[string]string{"NODE_EXTRA_CA_CERTS": "/workspace/ca.pem"}
	})
	certificate := w.mockInternet(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, page) }))
	c := w.computer()
	c.configure(claude, "", "tools: [WebFetch]")
	c.exits(0, fmt.Sprintf("echo '%s' >ca.pem", certificate))

	o := c.turn(`@tool WebFetch {"url":"https://example.com/tides","prompt":"When?"}`)
	if !slices.ContainsFunc(w.model.Requests(), func(r model.Request) bool { return r.Count(page) > 0 }) {
		t.Errorf("the page did not reach the model: %v", o.calls())
	}
	if o.warned() != "" {
		t.Errorf("the run warned: %s", o.warned())
	}
	o = c.turn(`@tool WebFetch {"url":"https://example.org/","prompt":"When?"}`)
	wantText(t, o.warned(), `"example.org:443" is not in the agent's sandbox.allow_hosts`)
}

func TestIsolatedBridge(t *testing.T) {
	subnet := netip.PrefixFrom(netip.AddrFrom4([4]byte{10, 213, byte(rand.N(256)), byte(16 * rand.N(16))}), 28)
	w := newWorld(t, func(cfg *configv1.Config) {
		s := cfg.GetAgents()[0].GetSandbox()
		s.Network = "isolated"
		s.Subnet = subnet.String()
	})
	name := "turnstead-" + w.cfg.GetNamespace()
	ours := network.ListOptions{Filters: filters.NewArgs(filters.Arg("name", name))}
	computers := []*computer{w.record(), w.record(), w.record()}
	t.Cleanup(func() {
		ctx := context.Background()
		for _, c := range computers {
			_ = w.docker.ContainerRemove(ctx, c.fence.Computer, container.RemoveOptions{Force: true})
		}
		check(t, w.docker.NetworkRemove(ctx, name))
	})
	var racing sync.WaitGroup
	for _, c := range computers {
		racing.Go(func() {
			if err := c.create(); err != nil {
				t.Error(err)
			}
		})
	}
	racing.Wait()
	if found, err := w.docker.NetworkList(t.Context(), ours); err != nil || len(found) != 1 {
		t.Fatalf("got the networks %v, %v", found, err)
	}

	a := computers[0]
	b := computers[1]
	address := a.exits(0, `test -z "$https_proxy" && hostname -i`).GetContent()
	address = strings.TrimSpace(address)
	if !subnet.Contains(netip.MustParseAddr(address)) {
		t.Fatalf("%s is not in %s", address, subnet)
	}
	a.shell(`perl -MIO::Socket::INET -e '$s = IO::Socket::INET->new(LocalPort => 8000, Listen => 9) or die; exit if fork; close STDOUT; close STDERR; sleep 600'`)
	connect := "bash -c ': </dev/tcp/" + address + "/8000'"
	b.exits(124, "timeout 1 "+connect)
	wantText(t, a.shell(connect+" && echo reached"), "reached")

	changed := w.record()
	changed.agent.GetSandbox().Subnet = "10.214.0.0/24"
	wantReason(t, changed.create(), failure.ComputerFailed, subnet.String(), "docker network rm "+name)
}

func TestTokensOutlastSandboxd(t *testing.T) {
	w := newWorld(t)
	c := w.computer()
	c.agent.MaxTokensPerRun = 1000
	// The rows of a test keep one run id, so these turns are one run.
	c.turn("@usage 500 100\n@say one")
	first := w.replica
	w.replica = w.start(key)
	c.turn("@usage 300 100\n@say two")
	first.stop()
	w.stop()
	w.replica = w.start(key)
	o := c.try("@say three")
	var tokens int64
	check(t, w.db.QueryRow(t.Context(), `SELECT tokens FROM turnstead.spending`).Scan(&tokens))
	stopped := o.GetStopReason() == "max_tokens" || strings.Contains(o.GetFailure().GetMessage(), layout.TokenLimitMarker)
	if calls := len(w.model.Requests()); tokens != 1000 || calls != 2 || !stopped {
		t.Errorf("%d tokens in %d calls, then %v", tokens, calls, o.TurnResult)
	}
}

func TestOverloadIsOutwaited(t *testing.T) {
	c := newWorld(t).computer()
	// This is more often than the harness itself would try.
	wantText(t, c.turn("@status 529 3\n@say served").GetContent(), "served")
	c.agent.ModelRetrySeconds = new(0.1)
	before := len(c.model.Requests())
	wantReason(t, c.try("@status 529").err(), failure.ModelError, "HTTP 529", "model_retry_seconds")
	if calls := len(c.model.Requests()) - before; calls != 2 {
		t.Errorf("the model got %d calls", calls)
	}
}
