package visits

import (
	"net"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/gen/configv1"
)

func originsUnder(domain string) Origins {
	return NewOrigins(&configv1.Config{Previews: &configv1.Previews{Domain: domain}}, &net.TCPAddr{Port: 7777}, &net.TCPAddr{Port: 7778})
}

func TestAnOriginFollowsTheDomainOrElseTheCaller(t *testing.T) {
	id := uuid.New()
	for _, c := range []struct{ domain, apiHost, want string }{
		{"", "127.0.0.1:7777", "http://ID.localhost:7777"},
		{"", "localhost:9000", "http://ID.localhost:9000"},
		{"", "127.0.0.1:7778", "http://ID.localhost:7777"},
		{"", "api.example.com", ""},
		{"localhost:9000", "gateway:7777", "http://ID.localhost:9000"},
		{"preview.example.net", "127.0.0.1:7777", "https://ID.preview.example.net"},
		{"http://preview.example.net:8080", "api.example.com", "http://ID.preview.example.net:8080"},
	} {
		origins := originsUnder(c.domain)
		if err := origins.Check(c.apiHost); err != nil {
			if c.want != "" || !strings.Contains(err.Error(), "previews.domain") {
				t.Errorf("%+v: %v", c, err)
			}
			continue
		}
		origin := origins.Of(id, c.apiHost)
		if origin.String() != strings.Replace(c.want, "ID", id.String(), 1) {
			t.Errorf("%+v: got %s", c, &origin)
		}
		if found, ok := origins.previewAt(strings.ToUpper(origin.Host)); !ok || found != id {
			t.Errorf("%+v: its own host names %v", c, found)
		}
	}
}

func TestOtherNamesBelowTheDomainStayTheAPIs(t *testing.T) {
	id := uuid.NewString()
	for _, host := range []string{"localhost", "turnstead.localhost", "a." + id + ".localhost", id + ".example.com", id, strings.ReplaceAll(id, "-", "") + ".localhost"} {
		if _, ok := originsUnder("").previewAt(host); ok {
			t.Errorf("%s is taken for a preview's", host)
		}
	}
}
