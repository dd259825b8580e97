package proxy_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/secrets"
	"github.com/turnstead/turnstead/internal/secrets/store"
	"github.com/turnstead/turnstead/services/sandboxd/internal/authority"
	"github.com/turnstead/turnstead/services/sandboxd/internal/execution"
	"github.com/turnstead/turnstead/services/sandboxd/internal/proxy"
	"github.com/turnstead/turnstead/services/sandboxd/internal/vault"
)

const tokenValue = "the-token-value"

// openingClient returns a sandbox's client. Every name leads to one mock, and the secret TOKEN is for example.com.
// sawValue is set once the mock has been sent that secret.
func openingClient(t *testing.T, answer http.HandlerFunc) (_ *http.Client, sawValue *atomic.Bool) {
	sawValue = new(atomic.Bool)
	mock := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		sawValue.Store(sawValue.Load() || strings.Contains(req.Header.Get("X-Token"), tokenValue))
		answer(w, req)
	}))
	t.Cleanup(mock.Close)
	live := execution.Execution{Secret: []byte("the computer's"), Agent: &configv1.AgentSpec{
		Secrets: []string{"TOKEN"}, Sandbox: &configv1.Sandbox{AllowHosts: []string{"example.com", "other.example.com"}},
	}}
	p := &proxy.Proxy{
		Live: func(context.Context, string) (execution.Execution, error) { return live, nil },
		Secrets: func(context.Context, string, ...string) (map[string]vault.Secret, error) {
			return map[string]vault.Secret{"TOKEN": {Row: store.Row{Name: "TOKEN", Hosts: []string{"example.com", "unlisted.example.com"}}, Value: tokenValue}}, nil
		},
		Authorities: x509.NewCertPool(),
		Resolve: func(context.Context, string) ([]netip.Addr, error) {
			return []netip.Addr{netip.MustParseAddr(public)}, nil
		},
		Dial: func(context.Context, netip.AddrPort) (net.Conn, error) {
			return net.Dial("tcp", mock.Listener.Addr().String())
		},
	}
	p.Authorities.AddCert(mock.Certificate())
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) { p.Serve(w, req, "c") }))
	t.Cleanup(front.Close)
	own, err := authority.Of(live.Secret)
	if err != nil {
		t.Fatal(err)
	}
	certificate, _ := own.Certificate()
	trusted := p.Authorities.Clone()
	trusted.AppendCertsFromPEM(certificate)
	transport := &http.Transport{Proxy: http.ProxyURL(&url.URL{Scheme: "http", Host: front.Listener.Addr().String()}), TLSClientConfig: &tls.Config{RootCAs: trusted}}
	t.Cleanup(transport.CloseIdleConnections)
	return &http.Client{Transport: transport}, sawValue
}

// call returns all that the sandbox learns from a request with the placeholder.
func call(t *testing.T, client *http.Client, address string, edit func(*http.Request)) string {
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	req.Header.Set("X-Token", secrets.Placeholder("TOKEN"))
	if edit != nil {
		edit(req)
	}
	response, err := client.Do(req)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	var all strings.Builder
	_, err = io.Copy(&all, response.Body)
	_ = response.Header.Write(&all)
	_ = response.Trailer.Write(&all)
	if err != nil {
		all.WriteString(err.Error())
	}
	return all.String()
}

func TestASecretIsSentToNoOtherPlace(t *testing.T) {
	client, sawValue := openingClient(t, func(w http.ResponseWriter, req *http.Request) { _, _ = io.WriteString(w, req.Header.Get("X-Token")) })
	for _, c := range []struct {
		address, want string
		edit          func(*http.Request)
	}{
		{"https://other.example.com", secrets.Placeholder("TOKEN"), nil},
		{"https://unlisted.example.com", "sandbox.allow_hosts", nil},
		{"https://example.com", "names another host", func(req *http.Request) { req.Host = "other.example.com" }},
		{"https://example.com", "only plain requests", func(req *http.Request) { req.Header.Set("Upgrade", "websocket") }},
		{"http://example.com:443", "HTTP request to an HTTPS server", nil},
	} {
		if got := call(t, client, c.address, c.edit); !strings.Contains(got, c.want) || sawValue.Load() {
			t.Errorf("%s: the value was sent: %v; want %q in %q", c.address, sawValue.Load(), c.want, got)
		}
	}
}

func TestAHostCannotRepeatASecretByAccident(t *testing.T) {
	for want, answer := range map[string]http.HandlerFunc{
		"<***************>": func(w http.ResponseWriter, _ *http.Request) {
			for _, letter := range "<" + tokenValue + ">" {
				_, _ = io.WriteString(w, string(letter))
				_ = http.NewResponseController(w).Flush()
			}
		},
		"X-Other: a": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("X-Other", "a")
			w.Header().Set(tokenValue, "a name")
			w.Header().Set(http.TrailerPrefix+"X-Late", tokenValue)
		},
		"encoding that was not asked for": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "br")
			_, _ = io.WriteString(w, tokenValue)
		},
		"unexpected EOF": func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, tokenValue[:len(tokenValue)-1])
			_ = http.NewResponseController(w).Flush()
			panic(http.ErrAbortHandler)
		},
	} {
		client, sawValue := openingClient(t, answer)
		if got := call(t, client, "https://example.com", nil); !strings.Contains(got, want) || strings.Contains(strings.ToLower(got), "the-token") || !sawValue.Load() {
			t.Errorf("the value was sent: %v; want %q in %q", sawValue.Load(), want, got)
		}
	}
}
