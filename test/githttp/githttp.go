// Package githttp serves repositories with git's own server, which has neither TLS nor an API.
package githttp

import (
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/turnstead/turnstead/test/files"
)

// The server takes only these credentials.
const (
	Username = "deploy"
	Token    = "the-git-token"
)

// Server has one repository, whose branch trunk has `file` with the line "one".
type Server struct {
	// Origin is the server's URL, and Address its host and port.
	Origin, Address string
	// URL and Dir are the repository's.
	URL, Dir string
}

// Start serves on loopback until the test ends.
func Start(tb testing.TB) Server {
	tb.Helper()
	root := files.Make(tb, "git init -qb trunk work; cd work; echo one > file; git add .; git commit -qm one; git clone -q --bare . ../app.git")
	git, err := exec.LookPath("git")
	if err != nil {
		tb.Fatal(err)
	}
	backend := &cgi.Handler{
		Path: git, Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1", "GIT_CONFIG_NOSYSTEM=1", "REMOTE_USER=" + Username},
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if user, password, _ := req.BasicAuth(); user != Username || password != Token {
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, req)
	}))
	tb.Cleanup(server.Close)
	return Server{Origin: server.URL, Address: server.Listener.Addr().String(), URL: server.URL + "/app.git", Dir: filepath.Join(root, "app.git")}
}
