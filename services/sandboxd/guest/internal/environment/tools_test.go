//go:build integration

package environment_test

// The default image has no npm, pip or go. So this runs the machine's own, with only
// the variables that a sandbox gives them, through the real proxy to a private registry.

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/secrets/store"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/environment"
	"github.com/turnstead/turnstead/services/sandboxd/internal/authority"
	"github.com/turnstead/turnstead/services/sandboxd/internal/execution"
	"github.com/turnstead/turnstead/services/sandboxd/internal/proxy"
	"github.com/turnstead/turnstead/services/sandboxd/internal/vault"
	"github.com/turnstead/turnstead/test/files"
)

const token = "the-registry's-token"

func zipOf(entries ...string) string {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, entry := range entries {
		name, content, _ := strings.Cut(entry, "=")
		file, _ := w.Create(name)
		_, _ = io.WriteString(file, content)
	}
	_ = w.Close()
	return archive.String()
}

func gzipOf(content []byte) string {
	var archive bytes.Buffer
	w := gzip.NewWriter(&archive)
	_, _ = w.Write(content)
	_ = w.Close()
	return archive.String()
}

// packages has one package named private for each tool, by the paths that the tool asks for.
var packages = map[string]string{
	"/npm/private": `{"name": "private", "dist-tags": {"latest": "1.0.0"},
		"versions": {"1.0.0": {"name": "private", "version": "1.0.0", "dist": {"tarball": "https://example.com/npm/private.tgz"}}}}`,
	"/npm/private.tgz": gzipOf(files.Tar(`package/package.json={"name": "private", "version": "1.0.0"}`, "package/proof=installed")),
	"/simple/private/": `<!DOCTYPE html><a href="/private-1.0-py3-none-any.whl">private-1.0-py3-none-any.whl</a>`,
	"/private-1.0-py3-none-any.whl": zipOf("proof=installed", "private-1.0.dist-info/METADATA=Metadata-Version: 2.1\nName: private\nVersion: 1.0\n",
		"private-1.0.dist-info/WHEEL=Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n", "private-1.0.dist-info/RECORD="),
	"/go/example.com/private/@v/v1.0.0.info": `{"Version": "v1.0.0"}`,
	"/go/example.com/private/@v/v1.0.0.mod":  "module example.com/private\n",
	"/go/example.com/private/@v/v1.0.0.zip":  zipOf("example.com/private@v1.0.0/proof=installed"),
}

func serveRegistry(w http.ResponseWriter, req *http.Request) {
	content, found := packages[req.URL.Path]
	switch _, password, _ := req.BasicAuth(); {
	case password != token && req.Header.Get("Authorization") != "Bearer "+token:
		w.WriteHeader(http.StatusUnauthorized)
	case !found:
		w.WriteHeader(http.StatusNotFound)
	default:
		_, _ = io.WriteString(w, content)
	}
}

// startProxy returns the URL of one that leads every name to the registry.
func startProxy(t *testing.T, live execution.Execution) string {
	registry := httptest.NewTLSServer(http.HandlerFunc(serveRegistry))
	t.Cleanup(registry.Close)
	p := &proxy.Proxy{
		Live: func(context.Context, string) (execution.Execution, error) { return live, nil },
		Secrets: func(context.Context, string, ...string) (map[string]vault.Secret, error) {
			return map[string]vault.Secret{"TOKEN": {Row: store.Row{Name: "TOKEN", Hosts: []string{"example.com"}}, Value: token}}, nil
		},
		Authorities: x509.NewCertPool(),
		Resolve: func(context.Context, string) ([]netip.Addr, error) {
			return []netip.Addr{netip.MustParseAddr("203.0.113.7")}, nil
		},
		Dial: func(context.Context, netip.AddrPort) (net.Conn, error) {
			return net.Dial("tcp", registry.Listener.Addr().String())
		},
	}
	p.Authorities.AddCert(registry.Certificate())
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) { p.Serve(w, req, "c") }))
	t.Cleanup(front.Close)
	return front.URL
}

func TestRealToolsInstallFromAPrivateRegistry(t *testing.T) {
	agent := &configv1.AgentSpec{Secrets: []string{"TOKEN"}, Sandbox: &configv1.Sandbox{
		Network: "none", AllowHosts: []string{"example.com"},
		Environment: map[string]string{
			"npm_config_registry": "https://example.com/npm/",
			"PIP_INDEX_URL":       "https://me:${TOKEN}@example.com/simple/", "PIP_CONFIG_FILE": os.DevNull,
			"GOPROXY": "https://me:${TOKEN}@example.com/go", "GONOSUMDB": "example.com",
		},
	}}
	live := execution.Execution{Secret: []byte("the computer's"), Agent: agent}
	own, err := authority.Of(live.Secret)
	if err != nil {
		t.Fatal(err)
	}
	certificate, _ := own.Certificate()
	env := environment.ForSandbox([]string{"PATH=" + os.Getenv("PATH")}, agent.GetSandbox(), startProxy(t, live))
	env, err = environment.Trust(environment.WithPlaceholders(env, agent), certificate, filepath.Join(t.TempDir(), "trust"))
	if err != nil {
		t.Fatal(err)
	}
	for tool, script := range map[string]string{
		"npm": "echo '//example.com/npm/:_authToken=${TOKEN}' > .npmrc; npm install --prefix . --no-audit --no-update-notifier private >&2; cat node_modules/private/proof",
		"pip": "python3 -m pip install --no-input --disable-pip-version-check --target . private >&2; cat proof",
		"go":  "go mod download -modcacherw example.com/private@v1.0.0; cat go/pkg/mod/example.com/private@v1.0.0/proof",
	} {
		t.Run(tool, func(t *testing.T) {
			var said strings.Builder
			cmd := exec.CommandContext(t.Context(), "bash", "-ec", script)
			cmd.Dir = t.TempDir()
			cmd.Env = environment.With(env, map[string]string{"HOME": cmd.Dir, "XDG_CONFIG_HOME": os.DevNull, "NPM_CONFIG_PREFIX": cmd.Dir})
			cmd.Stderr = &said
			if output, err := cmd.Output(); err != nil || string(output) != "installed" {
				t.Errorf("got %q, %v:\n%s", output, err, &said)
			}
		})
	}
}
