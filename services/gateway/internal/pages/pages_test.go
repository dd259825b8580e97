package pages

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/turnstead/turnstead/internal/gen/configv1"
)

func get(t *testing.T, files fs.FS, settings *configv1.Console, path string) *httptest.ResponseRecorder {
	routes, err := Routes(Options{Settings: settings, Frames: "*.localhost:*", Files: files})
	if err != nil {
		t.Fatal(err)
	}
	mux := http.NewServeMux()
	for _, route := range routes {
		mux.Handle(route.Pattern, route.Handler)
	}
	answer := httptest.NewRecorder()
	mux.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, path, nil))
	return answer
}

func TestAnswers(t *testing.T) {
	built := fstest.MapFS{"index.html": {Data: []byte("the page")}, "assets/a-1.js": {Data: []byte("a script")}}
	off := &configv1.Console{Disabled: true}
	for _, c := range []struct {
		files         fs.FS
		settings      *configv1.Console
		path          string
		status        int
		body, caching string
	}{
		{built, nil, "/", 200, "url=console/", "no-cache"},
		{built, nil, "/console/sessions/v1.2/files", 200, "the page", "no-cache"},
		{built, nil, "/console/assets/a-1.js", 200, "a script", "immutable"},
		{built, nil, "/console/assets/a-0.js", 404, "", ""},
		{fstest.MapFS{}, nil, "/console/", 200, "make build", "no-cache"},
		{built, off, "/", 200, "Turnstead", ""},
		{built, off, "/console/", 404, "", ""},
	} {
		got := get(t, c.files, c.settings, c.path)
		if got.Code != c.status || !strings.Contains(got.Body.String(), c.body) || !strings.Contains(got.Header().Get("Cache-Control"), c.caching) {
			t.Errorf("%s gave %d %v %q", c.path, got.Code, got.Header(), got.Body)
		}
	}
}

func TestThePolicyAdmitsOnlyTheProvidersOrigins(t *testing.T) {
	oidc := &configv1.Oidc{Issuer: "https://id.example.com/realms/main", OtherOrigins: []string{"https://token.example.com:8443/"}}
	policy := get(t, fstest.MapFS{}, &configv1.Console{Oidc: oidc}, "/console/").Header().Get("Content-Security-Policy")
	if !strings.Contains(policy, "connect-src 'self' https://id.example.com https://token.example.com:8443;") {
		t.Errorf("got %s", policy)
	}
}
