// Package giteatest runs a real Gitea on loopback, over TLS.
package giteatest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/turnstead/turnstead/internal/platform/bom"
	"github.com/turnstead/turnstead/test/launch"
	"github.com/turnstead/turnstead/test/tlstest"
)

const (
	startTime = 3 * time.Minute
	// nobody is the user that Gitea runs as for root, since it refuses to run as that.
	nobody = 65534
	// password is every user's.
	password = "not-a-secret"
)

// settings takes the host, the port and the directory. It turns off all that would call another host.
const settings = `
RUN_MODE = prod
[server]
PROTOCOL = https
HTTP_ADDR = %[1]s
HTTP_PORT = %[2]s
ROOT_URL = https://%[1]s:%[2]s/
CERT_FILE = %[3]s/cert.pem
KEY_FILE = %[3]s/key.pem
DISABLE_SSH = true
LFS_START_SERVER = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[security]
INSTALL_LOCK = true
[oauth2]
ENABLED = false
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[log]
LEVEL = warn
`

// Server is one Gitea.
type Server struct {
	// Address is its host and port, and URL the same with https://.
	Address, URL string

	tb     testing.TB
	dir    string
	client *http.Client
}

// program looks where scripts/setup.sh does.
func program(tb testing.TB, name string) string {
	cache, _ := os.UserCacheDir()
	for _, parent := range []string{"/var/cache", cache} {
		if found, _ := filepath.Glob(filepath.Join(parent, "turnstead", name+"-*", "bin", name)); len(found) > 0 {
			return found[0]
		}
	}
	path, err := exec.LookPath(name)
	if err != nil {
		tb.Fatalf("%s is not installed: run `scripts/setup.sh test`", name)
	}
	return path
}

// WithLFS returns a script that has git-lfs on its PATH.
func WithLFS(tb testing.TB, script string) string {
	return fmt.Sprintf("PATH=$PATH:%q\n%s", filepath.Dir(program(tb, "git-lfs")), script)
}

// Start returns once the Server answers. It runs until the test ends.
func Start(tb testing.TB, certificate tlstest.Files) *Server {
	tb.Helper()
	s := &Server{tb: tb, Address: launch.FreeAddress(tb), client: &http.Client{Transport: &http.Transport{TLSClientConfig: certificate.Trusted.Clone()}}}
	s.URL = "https://" + s.Address
	s.makeDir(certificate)
	var log strings.Builder
	ctx, stop := context.WithCancel(context.WithoutCancel(tb.Context()))
	cmd := s.command(ctx, "web")
	cmd.Stdout = &log
	cmd.Stderr = &log
	if err := cmd.Start(); err != nil {
		tb.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // it ends only by being killed, or before it is ready
		close(exited)
	}()
	tb.Cleanup(func() { stop(); <-exited })

	starting, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	for {
		response, err := s.client.Get(s.URL + "/api/healthz")
		if err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK {
			return s
		}
		select {
		case <-time.After(50 * time.Millisecond):
		case <-starting.Done():
			stop()
		case <-exited:
			tb.Fatalf("Gitea did not start (%v):\n%s", err, log.String())
		}
	}
}

// makeDir does without the test's own temporary directory, which another user could not enter.
func (s *Server) makeDir(certificate tlstest.Files) {
	var err error
	s.dir, err = os.MkdirTemp("", "gitea-")
	if err != nil {
		s.tb.Fatal(err)
	}
	s.tb.Cleanup(func() { _ = os.RemoveAll(s.dir) })
	host, port, _ := net.SplitHostPort(s.Address)
	cert, certErr := os.ReadFile(certificate.Cert)
	key, keyErr := os.ReadFile(certificate.Key)
	err = errors.Join(certErr, keyErr, s.handOver("."))
	for name, text := range map[string]string{"app.ini": fmt.Sprintf(settings, host, port, s.dir), "cert.pem": string(cert), "key.pem": string(key)} {
		err = errors.Join(err, os.WriteFile(filepath.Join(s.dir, name), []byte(bom.Strip(text)), 0o600), s.handOver(name))
	}
	if err != nil {
		s.tb.Fatal(err)
	}
}

func (s *Server) handOver(name string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return os.Chown(filepath.Join(s.dir, name), nobody, nobody)
}

func (s *Server) command(ctx context.Context, args ...string) *exec.Cmd {
	gitea := program(s.tb, "gitea")
	cmd := exec.CommandContext(ctx, gitea, append([]string{"--work-path", s.dir, "--config", filepath.Join(s.dir, "app.ini")}, args...)...)
	cmd.Dir = s.dir
	cmd.Env = []string{"HOME=" + s.dir, "TMPDIR=" + s.dir, "USER=gitea", "GIT_CONFIG_NOSYSTEM=1", "PATH=/usr/bin:/bin:" + filepath.Dir(gitea)}
	cmd.WaitDelay = time.Second
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return cmd
}

// User makes an account, with a token that may do all that it can.
func (s *Server) User(tb testing.TB, name string) *User {
	tb.Helper()
	create := s.command(tb.Context(), "admin", "user", "create", "--username", name, "--password", password, "--email", name+"@example.com", "--must-change-password=false")
	if output, err := create.CombinedOutput(); err != nil {
		tb.Fatalf("create the user %s: %v: %s", name, err, output)
	}
	u := &User{Server: s, Name: name}
	u.Token = u.NewToken(tb, "all")
	return u
}

// NewToken makes a token with one scope, such as read:repository.
func (u *User) NewToken(tb testing.TB, scope string) string {
	tb.Helper()
	var made struct{ SHA1 string }
	u.call(tb, password, http.MethodPost, "/users/"+u.Name+"/tokens", map[string]any{"name": rand.Text(), "scopes": []string{scope}}, &made)
	return made.SHA1
}
