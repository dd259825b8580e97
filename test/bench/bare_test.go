//go:build bench

package bench

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/test/dockertest"
	"github.com/turnstead/turnstead/test/launch"
)

// bare is one conversation with a harness's own command line. Its flags,
// environment and container are copied from a live computer, so they cannot drift.
type bare struct {
	t *testing.T
	// container is the arguments of `docker run`, up to the image.
	container     []string
	first, resume []string
	input         string
	turns         int
}

func (in *installation) bare(harness string) *bare {
	t, probe := in.t, in.session(harness)
	read := func(file string) string {
		run := probe.turn(fmt.Sprintf(`@run tr '\0' '\n' <%s; echo; echo end`, file))
		return strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(run.GetToolCalls()[0].GetResult()), "\nend"))
	}
	process := "/proc/$(pgrep -ox " + harness + ")"
	argv, env := strings.Split(read(process+"/cmdline"), "\n"), strings.Split(read(process+"/environ"), "\n")
	computer := probe.computer()

	helper, state := filepath.Join(t.TempDir(), "bare"), memoryDir(t)
	build := exec.CommandContext(t.Context(), "go", "build", "-tags", "bench", "-o", helper, "./bare")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	output(build)
	must(0, os.Chmod(state, 0o777))

	host, home := computer.HostConfig, "/runtime/"+harness+"/"+harness
	b := &bare{t: t, container: []string{
		"--label", dockertest.NamespaceLabel + "=" + dockertest.Namespace(t), "--user", computer.Config.User, "--workdir", "/workspace",
		"--network", string(host.NetworkMode), "--ipc", string(host.IpcMode), fmt.Sprint("--read-only=", host.ReadonlyRootfs),
		"--cap-drop", host.CapDrop[0], "--security-opt", host.SecurityOpt[0], "--cpus", fmt.Sprint(float64(host.NanoCPUs) / 1e9),
		"--memory", fmt.Sprint(host.Memory), "--memory-swap", fmt.Sprint(host.MemorySwap), "--pids-limit", fmt.Sprint(*host.PidsLimit),
		"--volume", helper + ":/bare:ro", "--volume", state + ":" + home, "--entrypoint", "",
	}}
	for path, options := range host.Tmpfs {
		b.container = append(b.container, "--tmpfs", path+":"+options)
	}
	for _, variable := range env {
		b.container = append(b.container, "--env", variable)
	}
	b.container = append(b.container, computer.Config.Image)

	copyState := func(name string) {
		must(0, os.WriteFile(filepath.Join(state, name), []byte(read(home+"/"+name)), 0o644))
	}
	if harness == "claude" {
		// The flags name these two. The workspace has no instructions to put in the second.
		copyState("appended-prompt.txt")
		must(0, os.Mkdir(filepath.Join(state, "instructions"), 0o755))
		// The last two name the computer's own conversation.
		flags, id := argv[:len(argv)-2], uuid.NewString()
		b.first, b.resume = slices.Concat(flags, []string{"--session-id", id}), slices.Concat(flags, []string{"--resume", id})
		b.input = `{"type":"user","client_composed":true,"message":{"role":"user","content":"hello"}}` + "\n"
	} else {
		copyState("config.toml")
		flags := strings.Fields("codex exec --json --skip-git-repo-check --dangerously-bypass-approvals-and-sandbox")
		b.first, b.resume = slices.Concat(flags, []string{"hello"}), slices.Concat(flags, []string{"resume", "--last", "hello"})
	}
	probe.retire()
	return b
}

// turn takes the next turn under this docker command, and returns the harness's own time.
func (b *bare) turn(docker ...string) (ms float64) {
	argv := b.resume
	b.turns++
	if b.turns == 1 {
		argv = b.first
	}
	cmd := tool(b.t, "docker", slices.Concat(docker, []string{"/bare"}, argv)...)
	cmd.Stdin = strings.NewReader(b.input)
	var prompts int
	must(fmt.Sscan(output(cmd), &ms, &prompts))
	if prompts != b.turns {
		b.t.Fatalf("the bare harness sent %d prompts in turn %d", prompts, b.turns)
	}
	return ms
}

// warm starts a container, and returns a measurement of the harness alone in it.
func (b *bare) warm() func() float64 {
	name := "bare-" + rand.Text()
	output(tool(b.t, "docker", slices.Concat([]string{"run", "--detach", "--name", name}, b.container, []string{"sleep", "infinity"})...))
	return func() float64 { return b.turn("exec", "--interactive", name) }
}

// cold measures all of `docker run --rm`.
func (b *bare) cold() float64 {
	return timed(func() { b.turn(append([]string{"run", "--rm", "--interactive"}, b.container...)...) })
}

// memoryDir returns a directory on a tmpfs, as a computer's are.
func memoryDir(t *testing.T) string {
	dir := must(os.MkdirTemp("/dev/shm", "turnstead-bench-"))
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func tool(t *testing.T, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Env = launch.Environment()
	return cmd
}

func output(cmd *exec.Cmd) string {
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	printed, err := cmd.Output()
	if err != nil {
		panic(fmt.Sprintf("%s: %v\n%s", cmd, err, &complaint))
	}
	return string(printed)
}
