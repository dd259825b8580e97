package secrets_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/component/hosts"
	"github.com/turnstead/turnstead/internal/secrets"
)

func TestASecretGoesOnlyToItsHosts(t *testing.T) {
	for entry, c := range map[string]struct{ covered, others string }{
		" HTTPS://API.Example.com./ ": {"https://api.example.com https://api.example.com:443/x", "http://api.example.com http://api.example.com:443 https://api.example.com:8443 https://a.api.example.com"},
		"*.example.com":               {"https://a.example.com https://a.b.example.com", "https://example.com https://badexample.com https://a.example.com.test"},
		"http://127.0.0.1:8080":       {"http://127.0.0.1:8080", "https://127.0.0.1:8080 http://127.0.0.1"},
		"[fd00::1]:8443":              {"https://[fd00:0::1]:8443", "https://[fd00::2]:8443"},
		"bücher.test":                 {"https://xn--bcher-kva.test", "https://bucher.test"},
	} {
		for want, addresses := range map[bool]string{true: c.covered, false: c.others} {
			for address := range strings.FieldsSeq(addresses) {
				if origin, _ := hosts.ParseOrigin(address); secrets.Covers([]string{entry}, origin) != want {
					t.Errorf("%q covers %s: want %v", entry, address, want)
				}
			}
		}
	}
	for _, entry := range []string{"", "*", "ssh://example.com", "example.com/path", "user@example.com", "10.0.0.0/8", "a b", "example.com:0"} {
		if host, err := secrets.ParseHost(entry); err == nil {
			t.Errorf("%q is read as %v", entry, host)
		}
	}
}

func TestAHostIsStoredInAFormThatReadsTheSame(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"http://", "https://", "*.", "a", "B", "é", ".", ":", "80", "443", "8443", "127.0.0.1", "[::1]", "::", "/", " ", "@", "%"}
	read := 0
	for range 50_000 {
		var entry string
		for range 1 + random.IntN(5) {
			entry += pieces[random.IntN(len(pieces))]
		}
		host, err := secrets.ParseHost(entry)
		if err != nil {
			continue
		}
		read++
		if again, err := secrets.ParseHost(host.String()); err != nil || again != host {
			t.Fatalf("%q is %#v, and its form %q is %#v, %v", entry, host, host, again, err)
		}
	}
	if read < 1000 {
		t.Errorf("only %d entries were hosts", read)
	}
}
