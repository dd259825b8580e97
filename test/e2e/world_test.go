//go:build integration

package e2e

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	docker "github.com/docker/docker/client"
	"github.com/docker/docker/pkg/stdcopy"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/stack"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/pkg/client"
	"github.com/turnstead/turnstead/test/agentcore"
	"github.com/turnstead/turnstead/test/dockertest"
	"github.com/turnstead/turnstead/test/launch"
	"github.com/turnstead/turnstead/test/model"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	// patience only keeps a broken test from hanging.
	patience = 2 * time.Minute

	statusCompleted = apiv1.RunStatus_RUN_STATUS_COMPLETED
	statusCancelled = apiv1.RunStatus_RUN_STATUS_CANCELLED
	statusFailed    = apiv1.RunStatus_RUN_STATUS_FAILED
)

// world is one installation: a database, a store, a namespace and a model.
type world struct {
	t      *testing.T
	model  *model.Server
	docker *docker.Client
	store  string
	// yaml is the whole config, and cfg what replicas start with.
	yaml string
	cfg  *configv1.Config
	env  map[string]string
	// aws is set in a world that has AgentCore.
	aws *agentcore.Emulator
}

// newWorld takes the rest of a config, in which IMAGE stands for the sandbox
// image. Its first agent is the one that runs use.
func newWorld(t *testing.T, yaml string) *world {
	t.Helper()
	w := &world{t: t, docker: dockertest.Client(t), store: t.TempDir(), env: map[string]string{launch.KeyVariable: launch.Key}}
	namespace := dockertest.Namespace(t)
	w.model = model.Start(t)
	w.model.RequireKey(launch.Key)
	w.yaml = fmt.Sprintf(`
namespace: %s
database_url: %q
checkpoints: {url: "file://%s"}
models:
  anthropic: {base_url: %q, api_key_env: %s}
  openai: {base_url: "%[4]s/v1", api_key_env: %[5]s}
`, namespace, pgtest.URL(t), w.store, w.model.URL, launch.KeyVariable) + strings.ReplaceAll(yaml, "IMAGE", dockertest.Image(t))
	var err error
	w.cfg, err = config.Parse("e2e.yaml", []byte(w.yaml))
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// agent returns the config of one agent named coder, with further settings.
func agent(harness string, settings ...string) string {
	if !slices.ContainsFunc(settings, func(s string) bool { return strings.HasPrefix(s, "sandbox:") }) {
		settings = append(settings, "sandbox: {image: IMAGE}")
	}
	return fmt.Sprintf("agents: [{id: coder, harness: %s, %s}]\n", harness, strings.Join(settings, ", "))
}

// replica is all five services in this process, and a client of its gateway.
type replica struct {
	*world
	*client.Client
	stack *stack.Stack
	url   string
}

func (w *world) start() *replica {
	w.t.Helper()
	running, err := stack.Start(w.t.Context(), proto.CloneOf(w.cfg), pgtest.Log(w.t), stack.Options{
		Listen: stack.Everything(), Getenv: func(name string) string { return w.env[name] },
	})
	if err != nil {
		w.t.Fatal(err)
	}
	r := w.connect("http://" + running.Address(stack.HTTP))
	r.stack = running
	w.t.Cleanup(r.stop)
	return r
}

func (w *world) connect(url string) *replica {
	w.t.Helper()
	c, err := client.New(url)
	if err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() { _ = c.Close() })
	return &replica{world: w, Client: c, url: url}
}

func (r *replica) stop() {
	if err := r.stack.Stop(); err != nil {
		r.t.Errorf("stop: %v", err)
	}
}

func (r *replica) request(session string, lines ...string) *apiv1.CreateRunRequest {
	return &apiv1.CreateRunRequest{AgentId: r.cfg.GetAgents()[0].GetId(), SessionId: session, Message: strings.Join(lines, "\n")}
}

func (r *replica) submit(session string, lines ...string) *apiv1.Run {
	r.t.Helper()
	return must(r.Submit(r.t.Context(), r.request(session, lines...)))(r.t)
}

// await fails the test unless the run ends with this status.
func (r *replica) await(run *apiv1.Run, want apiv1.RunStatus) *apiv1.Run {
	r.t.Helper()
	run = must(r.Wait(r.t.Context(), run.GetId()))(r.t)
	if run.GetStatus() != want {
		r.t.Fatalf("want %v, got %v", want, run)
	}
	return run
}

func (r *replica) complete(session string, lines ...string) *apiv1.Run {
	r.t.Helper()
	return r.await(r.submit(session, lines...), statusCompleted)
}

func (r *replica) fail(reason, session string, lines ...string) *apiv1.Run {
	r.t.Helper()
	run := r.await(r.submit(session, lines...), statusFailed)
	if run.GetFailure().GetReason() != reason {
		r.t.Fatalf("want the reason %s, got %v", reason, run.GetFailure())
	}
	return run
}

// shell runs a script through the agent's tool, and returns what it printed.
func (r *replica) shell(session, script string) (string, *apiv1.Run) {
	r.t.Helper()
	run := r.complete(session, "@run "+script, "@say done")
	if len(run.GetToolCalls()) != 1 {
		r.t.Fatalf("want one tool call, got %v", run)
	}
	return strings.TrimSpace(run.GetToolCalls()[0].GetResult()), run
}

// events reads an ended run's log, and checks its numbering.
func (r *replica) events(run *apiv1.Run) (events []*apiv1.RunEvent) {
	r.t.Helper()
	for event, err := range r.Watch(r.t.Context(), run.GetId(), 0) {
		if err != nil || int(event.GetIndex()) != len(events) {
			r.t.Fatalf("event %d: got %v, %v", len(events), event, err)
		}
		events = append(events, event)
	}
	return events
}

// history returns the prompts that the model was last sent, oldest first.
func (w *world) history() []string {
	requests := w.model.Requests()
	return requests[len(requests)-1].UserTexts()
}

func (w *world) ours() container.ListOptions {
	return container.ListOptions{All: true, Filters: filters.NewArgs(filters.Arg("label", dockertest.NamespaceLabel+"="+w.cfg.GetNamespace()))}
}

func (w *world) containers() []container.Summary {
	w.t.Helper()
	return must(w.docker.ContainerList(w.t.Context(), w.ours()))(w.t)
}

// computer waits until only one container is left, and returns it.
func (w *world) computer() (only container.Summary) {
	w.t.Helper()
	pgtest.Eventually(w.t, "one container is left", func() bool {
		found := w.containers()
		if len(found) == 1 {
			only = found[0]
		}
		return len(found) == 1
	})
	return only
}

func (w *world) removeComputer() {
	w.t.Helper()
	check(w.t, w.docker.ContainerRemove(w.t.Context(), w.computer().ID, container.RemoveOptions{Force: true}))
}

// tamper runs a script in the idle computer, behind the guest's back.
func (w *world) tamper(script string) {
	w.t.Helper()
	ctx, id := w.t.Context(), w.computer().ID
	// A frozen computer is not frozen again until it has been used.
	pgtest.Eventually(w.t, "the computer is frozen", func() bool { return w.computer().State == container.StatePaused })
	check(w.t, w.docker.ContainerUnpause(ctx, id))
	w.inComputer(script)
}

// inComputer runs a script in the workspace of a computer that is not frozen.
func (w *world) inComputer(script string) {
	w.t.Helper()
	ctx, id := w.t.Context(), w.computer().ID
	exec := must(w.docker.ContainerExecCreate(ctx, id, container.ExecOptions{
		User: "1000:1000", WorkingDir: "/workspace", Cmd: []string{"bash", "-ec", script + "; echo tampered"}, AttachStdout: true, AttachStderr: true,
	}))(w.t)
	stream := must(w.docker.ContainerExecAttach(ctx, exec.ID, container.ExecAttachOptions{}))(w.t)
	defer stream.Close()
	var output bytes.Buffer
	if _, err := stdcopy.StdCopy(&output, &output, stream.Reader); err != nil || output.String() != "tampered\n" {
		w.t.Fatalf("tamper: %v: %s", err, &output)
	}
}

// packs returns the files of the store, smallest first.
func (w *world) packs() (paths []string) {
	w.t.Helper()
	sizes := map[string]int{}
	check(w.t, filepath.WalkDir(w.store, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".pack") {
			paths, sizes[path] = append(paths, path), int(must(os.Stat(path))(w.t).Size())
		}
		return err
	}))
	slices.SortFunc(paths, func(a, b string) int { return sizes[a] - sizes[b] })
	return paths
}

// arrival waits for a model request to reach "@hold name".
func (w *world) arrival(name string) {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(w.t.Context(), patience)
	defer cancel()
	select {
	case <-w.model.Held(name):
	case <-ctx.Done():
		w.t.Fatalf("no model request reached @hold %s", name)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

func contains(t *testing.T, what, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("%s lacks %q:\n%s", what, want, got)
		}
	}
}

// sameHistory checks that the model was last sent exactly these runs' messages.
func (w *world) sameHistory(runs ...*apiv1.Run) {
	w.t.Helper()
	var want []string
	for _, run := range runs {
		want = append(want, run.GetMessage())
	}
	if got := w.history(); !slices.Equal(got, want) {
		w.t.Errorf("the model was sent\n%q\nand not\n%q", got, want)
	}
}

func resumed(run *apiv1.Run) bool { return run.GetMetadata().GetSandbox().GetResumed() }
