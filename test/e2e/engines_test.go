//go:build integration && engines

package e2e

import (
	"context"
	"io"
	"os"
	"os/exec"
	"slices"
	"testing"

	docker "github.com/docker/docker/client"

	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/stack"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/dockertest"
)

const (
	secondEngineDir  = "/run/turnstead-engine-2"
	secondEngineHost = "unix://" + secondEngineDir + "/docker.sock"
)

// secondEngine starts or stops an engine of the tests' own. Stopping it ends its containers.
func secondEngine(t *testing.T, verb string) {
	t.Helper()
	script := exec.CommandContext(context.WithoutCancel(t.Context()), "../../scripts/engine.sh", verb)
	script.Env = []string{
		"PATH=" + os.Getenv("PATH"), "DOCKER_HOST=" + secondEngineHost,
		"TURNSTEAD_ENGINE_RUN_DIR=" + secondEngineDir, "TURNSTEAD_ENGINE_DATA_DIR=/var/lib/turnstead-engine-2",
	}
	if output, err := script.CombinedOutput(); err != nil {
		t.Fatalf("%s the second engine: %v\n%s", verb, err, output)
	}
}

// onSecondEngine returns the same world as the second engine sees it, which then has the image.
func (w *world) onSecondEngine() *world {
	t, other, image := w.t, *w, dockertest.Image(w.t)
	secondEngine(t, "start")
	t.Cleanup(func() { secondEngine(t, "stop") })
	other.docker = must(docker.NewClientWithOpts(docker.WithHost(secondEngineHost), docker.WithAPIVersionNegotiation()))(t)
	t.Cleanup(func() { _ = other.docker.Close() })
	if have, _ := other.docker.ImageInspect(t.Context(), image); have.ID != must(w.docker.ImageInspect(t.Context(), image))(t).ID {
		saved := must(w.docker.ImageSave(t.Context(), []string{image}))(t)
		defer func() { _ = saved.Close() }()
		loaded := must(other.docker.ImageLoad(t.Context(), saved))(t)
		defer func() { _ = loaded.Body.Close() }()
		must(io.Copy(io.Discard, loaded.Body))(t)
	}
	return &other
}

func TestSessionsMoveBetweenTwoEngines(t *testing.T) {
	t.Parallel()
	first := newWorld(t, `
queue: {lease_seconds: 3, max_attempts: 2, retry_delay_seconds: 0}
nodes: {node_lost_seconds: 4}
agents:
  - {id: coder, harness: claude, sandbox: {image: IMAGE}}
  - {id: keeper, harness: claude, sandbox: {image: IMAGE}, max_resumes: 1, `+often+`}
`)
	second := first.onSecondEngine()
	r := first.start()
	nodes := func() []*apiv1.Node {
		return must(r.Computers.ListNodes(t.Context(), &apiv1.ListNodesRequest{}))(t).GetNodes()
	}
	firstNode := nodes()[0].GetId()
	serve(t, []string{"DOCKER_HOST=" + secondEngineHost}, "serve", stack.Sandboxd, "--config", writeFile(t, "turnstead.yaml", first.yaml), "--listen", stack.AnyPort)
	equal(t, "nodes", len(nodes()), 2)

	// New computers go to the emptier node, and warm turns go back to theirs.
	history := map[string][]*apiv1.Run{}
	turn := func(session string, warm bool) {
		t.Helper()
		run := r.complete(session, "@run echo -n x >> log; wc -c < log")
		history[session] = append(history[session], run)
		equal(t, session+" resumed", resumed(run), warm)
		equal(t, session+"'s turns", run.GetContent(), string(rune('0'+len(history[session]))))
		r.sameHistory(history[session]...)
	}
	turn("a", false)
	turn("b", false)
	turn("a", true)
	turn("b", true)
	equal(t, "computers on the first engine", len(first.containers()), 1)
	equal(t, "computers on the second", len(second.containers()), 1)
	moved := sessionsOf(first.containers())[0]

	contains(t, "drain", r.cli("nodes", "drain", firstNode[:6]).result().stdout, "draining")
	first.holds()
	turn(moved, false)
	second.holds("a", "b")
	request := r.request("c", "@run echo one >> log; sleep 0.2", "@hold saved", "@run echo two >> log; cat log")
	request.AgentId = "keeper"
	saved := must(r.Submit(t.Context(), request))(t)
	r.saved(saved, "log", "one\n")
	second.holds("a", "b", "c")
	equal(t, "undo", r.cli("nodes", "drain", firstNode, "--undo").result().code, 0)

	// The second node dies, with one session warm and two in the middle of a turn, of which one may resume.
	caught := r.submit("b", "@run echo -n x >> log", "@hold dying")
	r.arrival("dying")
	secondEngine(t, "stop")
	r.model.Release("dying")
	caught = r.await(caught, statusCompleted)
	equal(t, "attempts of the turn that was caught", caught.GetAttempt(), 2)
	history["b"] = append(history["b"], caught)
	r.reach(saved, isResumed)
	r.model.Release("saved")
	saved = r.await(saved, statusCompleted)
	equal(t, "attempts of the turn that resumed", saved.GetAttempt(), 1)
	equal(t, "its steps", saved.GetContent(), "one\ntwo")
	turn("a", false)
	turn("b", true)
	first.holds("a", "b", "c")
	pgtest.Eventually(t, "the node is down", func() bool {
		return slices.ContainsFunc(nodes(), func(node *apiv1.Node) bool { return len(node.GetServers()) == 0 })
	})

	secondEngine(t, "start")
	second.holds()
	first.holds("a", "b", "c")
}

// It is not parallel, since the other test of two engines uses the same second one.
func TestATurnPrefersTheEngineThatHasItsDisk(t *testing.T) {
	first := newWorld(t, "nodes: {max_computers: 2}\nagents: [{id: coder, harness: claude, "+onDisk()+"}]")
	second := first.onSecondEngine()
	r := first.start()
	for _, session := range []string{"s", "other"} {
		r.execOn("cold", session, plant)
		r.succeed("retire", session)
	}
	r.execOn("cold", "neighbour", "true")
	serve(t, []string{"DOCKER_HOST=" + secondEngineHost}, "serve", stack.Sandboxd, "--config", writeFile(t, "turnstead.yaml", first.yaml), "--listen", stack.AnyPort)

	// The second engine is the emptier.
	r.execOn("parked", "s", "true")
	first.holds("neighbour", "s")
	r.succeed("retire", "s")

	// While the first is full of running turns, the session goes on elsewhere, and its disk there falls behind.
	var busy []*apiv1.Run
	for _, session := range []string{"neighbour", "other"} {
		busy = append(busy, r.submit(session, "@hold "+session))
		r.arrival(session)
	}
	want := r.execOn("cold", "s", "rm -r src/deep; echo more >> twin; "+inventory)
	for _, run := range busy {
		r.succeed("cancel", run.GetId())
	}
	first.holds()
	second.holds("s")

	for _, node := range must(r.Computers.ListNodes(t.Context(), &apiv1.ListNodesRequest{}))(t).GetNodes() {
		if node.GetComputers() > 0 {
			r.succeed("nodes", "drain", node.GetId())
		}
	}
	second.awaitParked(0)
	equal(t, "the files on the disk that was behind", r.execOn("parked", "s", inventory), want)
}
