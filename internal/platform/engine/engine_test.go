package engine_test

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/platform/engine"
)

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// isolate returns an empty Docker configuration directory.
func isolate(t *testing.T) string {
	for _, name := range []string{"HOST", "CONTEXT", "TLS", "TLS_VERIFY", "CERT_PATH", "API_VERSION"} {
		t.Setenv("DOCKER_"+name, "")
	}
	dir := t.TempDir()
	t.Setenv("DOCKER_CONFIG", dir)
	return dir
}

func addContext(t *testing.T, config, name, host string) (certDir string) {
	id := fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
	write(t, filepath.Join(config, "contexts/meta", id, "meta.json"), fmt.Sprintf(`{"Name":%q,"Endpoints":{"docker":{"Host":%q}}}`, name, host))
	return filepath.Join(config, "contexts/tls", id, "docker")
}

func TestPrecedence(t *testing.T) {
	config := isolate(t)
	want := func(host string) {
		t.Helper()
		c, err := engine.New()
		if err != nil || c.DaemonHost() != host {
			t.Fatalf("got %v, %v; want %s", c, err, host)
		}
	}
	want("unix:///var/run/docker.sock")
	addContext(t, config, "desktop", "unix:///desktop.sock")
	addContext(t, config, "other", "unix:///other.sock")
	write(t, filepath.Join(config, "config.json"), "\uFEFF{\"currentContext\": \"desktop\"}\r\n")
	want("unix:///desktop.sock")
	t.Setenv("DOCKER_CONTEXT", "other")
	want("unix:///other.sock")
	t.Setenv("DOCKER_HOST", "unix:///host.sock")
	want("unix:///host.sock")
}

func TestMutualTLS(t *testing.T) {
	config := isolate(t)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Api-Version", "1.41")
	}))
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	server.StartTLS()
	defer server.Close()
	host := "tcp://" + server.Listener.Addr().String()
	certDir := addContext(t, config, "remote", host)
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	cert := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	write(t, filepath.Join(certDir, "cert.pem"), cert)
	write(t, filepath.Join(certDir, "key.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	t.Setenv("DOCKER_CONTEXT", "remote")
	if _, err := engine.Connect(t.Context()); err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Fatalf("an unknown authority gave %v", err)
	}
	write(t, filepath.Join(certDir, "ca.pem"), cert)
	connect := func() {
		t.Helper()
		c, err := engine.Connect(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		defer c.Close()
		if c.ClientVersion() != "1.41" {
			t.Errorf("negotiated %s", c.ClientVersion())
		}
	}
	connect()
	t.Setenv("DOCKER_HOST", host)
	t.Setenv("DOCKER_TLS_VERIFY", "1")
	t.Setenv("DOCKER_CERT_PATH", certDir)
	connect()
}

func TestErrorsAreOneLineWithARemedy(t *testing.T) {
	for _, c := range []struct{ variable, value, want string }{
		{"DOCKER_HOST", "unix://" + filepath.Join(t.TempDir(), "s"), "(from DOCKER_HOST); start Docker"},
		{"DOCKER_HOST", "/no/scheme.sock", "use unix:///path"},
		{"DOCKER_HOST", "ssh://localhost", "ssh -L"},
		{"DOCKER_CONTEXT", "gone", "docker context ls"},
	} {
		isolate(t)
		t.Setenv(c.variable, c.value)
		if _, err := engine.Connect(t.Context()); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s=%s: %v, want one line with %q", c.variable, c.value, err, c.want)
		}
	}
}
