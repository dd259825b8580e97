// Package git clones, commits and pushes with the image's own git. The guest runs it as a
// process of the workload, so it is stopped and reaped like any command. It never has a
// credential: the proxy adds that to its requests.
package git

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

// Mode is the guest's argument that leads to Main.
const Mode = "git"

// Main reads a task from standard input, does it in the workspace, and writes its report to standard output.
func Main() error {
	input, err := io.ReadAll(os.Stdin)
	task := &guestv1.GitTask{}
	if err := errors.Join(err, proto.Unmarshal(input, task)); err != nil {
		return err
	}
	output, err := proto.Marshal(Do(task, layout.Workspace, os.Environ(), os.Stderr))
	if err != nil {
		return err
	}
	_, err = os.Stdout.Write(output)
	return err
}

// Do runs git with this environment, and writes what a person would want to see of it to progress.
func Do(task *guestv1.GitTask, workspace string, env []string, progress io.Writer) *guestv1.GitReport {
	report := &guestv1.GitReport{}
	g := runner{dir: workspace, env: append(slices.Clone(env), fixedEnv...), progress: progress, report: report}
	g = g.with(fixedSettings...)
	_, err := exec.LookPath("git")
	switch {
	case err != nil:
		err = errors.New("the image has no git: build it on a base that has")
	case task.GetClone() != nil:
		report.Cloned, err = g.fill(task.GetClone())
	case task.GetCommitted() == nil:
		report.Committed, err = g.in(task.GetPush().GetPath()).commit(task.GetPush())
	default:
		report.Committed = task.GetCommitted()
		err = g.push(task.GetPush(), task.GetCommitted(), task.GetTicket())
	}
	if err != nil {
		report.Failure = strings.ToValidUTF8(err.Error(), "\uFFFD")
	}
	return report
}

var (
	// Messages are read by their English words, and nothing may wait for a person.
	fixedEnv = []string{"LC_ALL=C", "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "GIT_LFS_SKIP_SMUDGE=1", "GIT_ALLOW_PROTOCOL=http:https"}

	// These outrank a repository's own. No hook runs, and nothing goes on in the background.
	fixedSettings = []string{
		"core.hooksPath=/dev/null", "core.fsmonitor=false", "commit.gpgSign=false", "gc.auto=0", "maintenance.auto=false",
		"credential.helper=", "advice.detachedHead=false", "init.defaultBranch=main",
	}
)

// runner runs git in one directory. Its methods that return another leave it as it is.
type runner struct {
	dir string
	env []string
	// options come before each subcommand.
	options  []string
	stdin    string
	progress io.Writer
	report   *guestv1.GitReport
}

func (g runner) in(dir string) runner {
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(g.dir, dir)
	}
	g.dir = dir
	return g
}

// with adds settings, each written as name=value. Git passes them on to submodules and to Git LFS.
func (g runner) with(settings ...string) runner {
	g.options = slices.Clone(g.options)
	for _, setting := range settings {
		g.options = append(g.options, "-c", setting)
	}
	return g
}

func (g runner) withEnv(entries ...string) runner {
	g.env = slices.Concat(g.env, entries)
	return g
}

func (g runner) say(format string, args ...any) { _, _ = fmt.Fprintf(g.progress, format+"\n", args...) }

func (g runner) warn(format string, args ...any) {
	g.report.Warnings = append(g.report.Warnings, strings.ToValidUTF8(fmt.Sprintf(format, args...), "\uFFFD"))
}

// failed is the error of a git that has not ended with 0.
type failed struct {
	subcommand string
	// said is its standard error, and then its standard output.
	said string
}

func (f *failed) Error() string { return "git " + f.subcommand + " failed: " + lastWords(f.said) }

// read returns git's standard output, less its final line break.
func (g runner) read(args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.Command("git", slices.Concat(g.options, args)...)
	cmd.Dir = g.dir
	cmd.Env = g.env
	cmd.Stdin = strings.NewReader(g.stdin)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	// A filter may leave a process behind that holds the pipes.
	cmd.WaitDelay = time.Second
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		return "", &failed{subcommand: args[0], said: stderr.String() + stdout.String()}
	}
	if errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	return strings.TrimSuffix(stdout.String(), "\n"), err
}

func (g runner) run(args ...string) error {
	_, err := g.read(args...)
	return err
}

// runAll runs each list of arguments in turn, up to the first that fails.
func (g runner) runAll(commands ...[]string) error {
	for _, args := range commands {
		if err := g.run(args...); err != nil {
			return err
		}
	}
	return nil
}

// list returns the items of an output that ends each with a NUL.
func (g runner) list(args ...string) ([]string, error) {
	output, err := g.read(args...)
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 }), err
}

// resolve returns the commit that a name leads to, or "".
func (g runner) resolve(name string) string {
	id, _ := g.read("rev-parse", "--quiet", "--verify", name+"^{commit}")
	return id
}

// initialise makes a repository whose hash is that of this object id, which may be empty.
func (g runner) initialise(id string, options ...string) error {
	if len(id) == 2*sha256.Size {
		options = append(options, "--object-format=sha256")
	}
	if err := os.MkdirAll(g.dir, 0o755); err != nil {
		return err
	}
	return g.run(append([]string{"init", "--quiet"}, options...)...)
}

func (g runner) hasLFS() bool { return g.run("lfs", "version") == nil }
