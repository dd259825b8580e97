//go:build integration

package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/stack"
	"github.com/turnstead/turnstead/test/dockertest"
	"github.com/turnstead/turnstead/test/launch"
)

type result struct {
	stdout, stderr string
	code           int
}

// command is the turnstead program with a cleared environment.
type command struct {
	*exec.Cmd
	t              *testing.T
	stdout, stderr bytes.Buffer
}

func turnstead(t *testing.T, env []string, args ...string) *command {
	t.Helper()
	c := &command{Cmd: exec.CommandContext(t.Context(), launch.Program(t), args...), t: t}
	c.Env, c.Stdout, c.Stderr = append(launch.Environment(), env...), &c.stdout, &c.stderr
	return c
}

func (c *command) result() result {
	c.t.Helper()
	if c.Process == nil {
		check(c.t, c.Start())
	}
	if err := c.Wait(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		c.t.Fatal(err)
	}
	return result{c.stdout.String(), c.stderr.String(), c.ProcessState.ExitCode()}
}

func (r *replica) cli(args ...string) *command {
	return turnstead(r.t, []string{"TURNSTEAD_SERVER=" + r.url}, args...)
}

func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func serve(t *testing.T, env []string, args ...string) *launch.Server {
	t.Helper()
	server := must(launch.Start(t.Context(), launch.Program(t), env, args...))(t)
	t.Cleanup(func() {
		if err := server.Stop(); err != nil || t.Failed() {
			t.Errorf("%v ended with %v:\n%s", args[:2], err, server.Log())
		}
	})
	return server
}

// refusal checks that a command fails with exactly one line, which holds every one of words.
func refusal(t *testing.T, c *command, words ...string) {
	t.Helper()
	got := c.result()
	if got.code == 0 || got.stdout != "" || strings.Count(got.stderr, "\n") != 1 {
		t.Errorf("%v: want one line of complaint, got %+v", c.Args[1:], got)
	}
	contains(t, "the complaint", got.stderr, words...)
}

func TestCommandLineAgainstFiveProcesses(t *testing.T) {
	t.Parallel()
	w := newWorld(t, agent("claude"))
	addresses := "services:\n"
	for _, name := range stack.Services {
		addresses += fmt.Sprintf("  %s: %s\n", name, launch.FreeAddress(t))
	}
	config := writeFile(t, "turnstead.yaml", w.yaml+addresses)
	// They start in the worst order, each before those that it calls.
	r := w.connect(serve(t, nil, "serve", stack.Gateway, "--config", config, "--listen", stack.AnyPort).URL)
	for _, name := range []string{stack.Coordinator, stack.Queue, stack.Sandboxd, stack.Checkpointd} {
		serve(t, nil, "serve", name, "--config", config)
	}

	got := r.cli("run", "--agent", "coder", "--session", "s", "@run printf 'a\\033[2Jb'\n@say The \x1b]0;answer").result()
	equal(t, "exit code", got.code, 0)
	equal(t, "stdout", got.stdout, "The \uFFFD]0;answer\n")
	contains(t, "stderr", got.stderr, "> Bash: printf", "completed in", "(cold), session s")
	equal(t, "an escape reached the terminal", strings.Contains(got.stderr, "\x1b"), false)

	piped := r.cli("run", "--session", "s", "--json", "-")
	piped.Stdin = strings.NewReader("\uFEFFfrom stdin\r\n@say yes\r\n")
	lines := strings.Split(strings.TrimSpace(piped.result().stdout), "\n")
	var last struct {
		Index     int
		Completed struct {
			Content  string
			Metadata struct{ Sandbox struct{ Resumed bool } }
		}
	}
	check(t, json.Unmarshal([]byte(lines[len(lines)-1]), &last))
	equal(t, "last event", fmt.Sprintln(last.Index+1, last.Completed.Content, last.Completed.Metadata.Sandbox.Resumed), fmt.Sprintln(len(lines), "yes true"))
	equal(t, "message from stdin", strings.TrimSpace(w.history()[1]), "from stdin\n@say yes")

	interrupted := r.cli("run", "--session", "s", "@hold interrupt")
	check(t, interrupted.Start())
	w.arrival("interrupt")
	check(t, interrupted.Process.Signal(os.Interrupt))
	got = interrupted.result()
	equal(t, "exit code after Ctrl-C", got.code, 130)
	contains(t, "stderr after Ctrl-C", got.stderr, "was cancelled")

	held := strings.TrimSpace(r.cli("run", "--session", "s", "--detach", "@hold detached").result().stdout)
	queued := strings.TrimSpace(r.cli("run", "--session", "s", "--detach", "@say second try").result().stdout)
	w.arrival("detached")
	contains(t, "queue list", r.cli("queue", "list", "--status", "Queued").result().stdout, queued)
	contains(t, "cancel", r.cli("cancel", "--session", "s").result().stdout, held, queued, "cancelled")
	equal(t, "attach to a cancelled run", r.cli("attach", held).result().code, 1)
	contains(t, "requeue", r.cli("queue", "requeue", queued).result().stdout, queued)
	equal(t, "attach", r.cli("attach", "--session", "s").result().stdout, "second try\n")

	refusal(t, r.cli("run", "--session", "s", "@status 401"), "model_error", launch.KeyVariable)
	refusal(t, r.cli("run", "--agent", "nobody", "hello"), `no agent "nobody"`)
	equal(t, "lines of runs", strings.Count(r.cli("runs", "--session", "s").result().stdout, "\n"), 7)
	contains(t, "usage", r.cli("queue", "usage", "--by", "day").result().stdout, "$0.")
	contains(t, "rename", r.cli("sessions", "rename", "s", "my work").result().stdout, "my work")
	equal(t, "delete", r.cli("sessions", "delete", "s").result().code, 0)
	equal(t, "sessions left", r.cli("sessions", "--json").result().stdout, "")
}

func TestDevKeepsSessionsInItsDataDirectory(t *testing.T) {
	t.Parallel()
	w := newWorld(t, agent("claude"))
	dir := t.TempDir()
	config := filepath.Join(dir, "turnstead.yaml")
	equal(t, "init", turnstead(t, nil, "init", "--config", config).result().code, 0)
	refusal(t, turnstead(t, nil, "init", "--config", config), "already exists", "--force")
	starter := strings.NewReplacer("namespace: default", "namespace: "+w.cfg.GetNamespace(), "https://api.anthropic.com", w.model.URL,
		"turnstead-sandbox:local", dockertest.Image(t)).Replace(string(must(os.ReadFile(config))(t)))
	check(t, os.WriteFile(config, []byte(starter), 0o600))
	dev := []string{"dev", "--config", config, "--data-dir", filepath.Join(dir, "my data"), "--listen", stack.AnyPort, "--grpc-listen", stack.AnyPort}
	key := []string{"ANTHROPIC_API_KEY=" + launch.Key + "\r\n"}

	server := serve(t, key, dev...)
	_, first := w.connect(server.URL).shell("s", "echo kept > file")
	check(t, server.Stop())
	equal(t, "containers left", len(w.containers()), 0)

	server = serve(t, nil, dev...)
	contains(t, "start without a key", server.Log(), "ANTHROPIC_API_KEY")
	refusal(t, w.connect(server.URL).cli("run", "hello"), "model_key_missing", "ANTHROPIC_API_KEY")
	check(t, server.Stop())

	output, second := w.connect(serve(t, key, dev...).URL).shell("s", "cat file")
	equal(t, "file", output, "kept")
	w.sameHistory(first, second)
}

func TestMistakesGetOneClearLine(t *testing.T) {
	t.Parallel()
	w := newWorld(t, agent("claude", "sandbox: {image: turnstead-absent:none}"))
	config := writeFile(t, "turnstead.yaml", w.yaml)
	dev := func(env []string, config string, flags ...string) *command {
		return turnstead(t, env, append([]string{"dev", "--config", config, "--data-dir", t.TempDir(), "--listen", stack.AnyPort, "--grpc-listen", stack.AnyPort}, flags...)...)
	}
	refusal(t, w.start().cli("run", "hello"), "image_missing", "turnstead-absent:none", "turnstead image build")
	refusal(t, dev([]string{"DOCKER_HOST=unix://" + filepath.Join(t.TempDir(), "none.sock")}, config), "Docker", "none.sock")
	refusal(t, dev(nil, filepath.Join(t.TempDir(), "none.yaml")), "turnstead init")
	refusal(t, dev(nil, writeFile(t, "bad.yaml", "agents:\n  - id: a\n    harness: claude\n    cwd: /src\n")), "bad.yaml:4", "cwd", "/workspace")

	bare := writeFile(t, "bare.yaml", "agents: [{id: a, harness: claude}]")
	refusal(t, turnstead(t, nil, "serve", "queue", "--config", bare, "--listen", stack.AnyPort), "database_url")
	nobody := launch.FreeAddress(t)
	unreachable := writeFile(t, "away.yaml", "database_url: postgres://u:secret@"+nobody+"/db\nagents: [{id: a, harness: claude}]")
	refusal(t, turnstead(t, nil, "serve", "queue", "--config", unreachable, "--listen", stack.AnyPort), "cannot reach Postgres at "+nobody)
	refusal(t, turnstead(t, nil, "run", "--server", "http://"+nobody, "hello"), nobody, "turnstead dev")

	taken := must(new(net.ListenConfig).Listen(t.Context(), "tcp", stack.AnyPort))(t)
	defer func() { _ = taken.Close() }()
	refusal(t, dev(nil, config, "--listen", taken.Addr().String()), "is in use", "--listen")
}
