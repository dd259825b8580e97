//go:build integration

package tutorial

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"

	"github.com/turnstead/turnstead/test/dockertest"
	"github.com/turnstead/turnstead/test/files"
	"github.com/turnstead/turnstead/test/launch"
	"github.com/turnstead/turnstead/test/model"
)

func TestTutorialWithAKey(t *testing.T) {
	t.Parallel()
	directions, err := os.ReadFile("directions.txt")
	if err != nil {
		t.Fatal(err)
	}
	vendor := model.Start(t)
	vendor.Prepare(string(directions))
	vendor.RequireKey(launch.Key)
	follow(t, withKey,
		replacement{"your-key", launch.Key},
		replacement{"\nagents:\n", fmt.Sprintf("\nmodels: {anthropic: {base_url: %q}}\nagents:\n", vendor.URL)})
}

func TestTutorialWithoutAKey(t *testing.T) {
	t.Parallel()
	address := launch.FreeAddress(t)
	// Requiring the base URL keeps a changed page from sending the test to the vendor.
	follow(t, withoutKey,
		replacement{`base_url: "http://127.0.0.1:7799"`, `base_url: "http://` + address + `"`},
		replacement{"-listen 127.0.0.1:7799", "-listen " + address})
}

// follow takes every step of the page, and then checks that the reader is left with nothing to tidy.
func follow(t *testing.T, reader string, forModel ...replacement) {
	namespace := dockertest.Namespace(t)
	address := launch.FreeAddress(t)
	steps := readSteps(t, reader, append(forModel,
		replacement{"namespace: tutorial", "namespace: " + namespace},
		replacement{"turnstead.namespace=tutorial", "turnstead.namespace=" + namespace},
		replacement{"harness: claude", "harness: claude\n    sandbox: {image: " + dockertest.Image(t) + "}"},
		replacement{"bin/turnstead dev", "bin/turnstead dev --listen " + address + " --grpc-listen 127.0.0.1:0"},
		replacement{"127.0.0.1:7777", address}))
	term := terminal{dir: cloneCheckout(t), env: environment(address)}

	var stopServer func()
	for _, s := range steps {
		switch {
		case s.has("prerequisite"):
			if s.script != "make image\n" {
				t.Fatalf("`make test` does not run this prerequisite:\n%s", s.script)
			}
		case s.has("server"):
			stopServer = term.serve(t, s)
		case s.has("after-stop"):
			stopServer()
			term.run(t, s)
		default:
			term.run(t, s)
		}
	}

	if stopServer == nil {
		t.Fatal("the page starts no server")
	}
	if changed := files.Shell(t, term.dir, "git status --short; ls -A .turnstead"); changed != "" {
		t.Errorf("the tutorial leaves this in the checkout:\n%s", changed)
	}
	ours := filters.NewArgs(filters.Arg("label", dockertest.NamespaceLabel+"="+namespace))
	left, err := dockertest.Client(t).ContainerList(t.Context(), container.ListOptions{All: true, Filters: ours})
	if err != nil || len(left) > 0 {
		t.Errorf("the tutorial leaves %d containers (%v)", len(left), err)
	}
}

// cloneCheckout returns a shallow clone of this repository's HEAD, with the program where `make image` puts it.
func cloneCheckout(t *testing.T) string {
	t.Helper()
	program, err := filepath.Abs(launch.Program(t))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	clone := exec.CommandContext(t.Context(), "git", "clone", "--quiet", "--no-local", "--depth", "1", root, dir)
	clone.Env = launch.Environment()
	if output, err := clone.CombinedOutput(); err != nil {
		t.Fatalf("clone the repository: %v\n%s", err, output)
	}
	if err := os.Mkdir(filepath.Join(dir, "bin"), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(program, filepath.Join(dir, "bin", "turnstead")); err != nil {
		t.Fatal(err)
	}
	return dir
}

// environment is that of any launched program, with the server's address and what `go run` needs.
func environment(address string) []string {
	env := append(launch.Environment(), "TURNSTEAD_SERVER=http://"+address, "GIT_CONFIG_GLOBAL="+os.DevNull, "CGO_ENABLED=0")
	for _, name := range strings.Fields("GOROOT GOPATH GOCACHE GOMODCACHE GOTMPDIR GOENV GOFLAGS GOTOOLCHAIN XDG_CACHE_HOME XDG_CONFIG_HOME") {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}
