//go:build bench

package bench

import (
	"archive/tar"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/docker/docker/api/types/container"

	"github.com/turnstead/turnstead/internal/stack"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/pkg/client"
	"github.com/turnstead/turnstead/test/dockertest"
)

const (
	streamingRuns = 50
	fewerRuns     = 20
	deltaRate     = 50
	// restTime is how long a service has had no work when it counts as idle.
	restTime = 10 * time.Second
)

// fakeImage returns the sandbox image with test/fakeharness for its Claude Code.
func fakeImage(t *testing.T) string {
	ctx, docker, program := t.Context(), dockertest.Client(t), t.TempDir()+"/claude"
	build := exec.CommandContext(ctx, "go", "build", "-o", program, "github.com/turnstead/turnstead/test/fakeharness")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if text, err := build.CombinedOutput(); err != nil {
		t.Fatalf("build the fake harness: %v\n%s", err, text)
	}
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	must(0, w.AddFS(fstest.MapFS{"claude": {Data: must(os.ReadFile(program)), Mode: 0o755}}))
	must(0, w.Close())
	id := must(docker.ContainerCreate(ctx, &container.Config{Image: dockertest.Image(t), Cmd: []string{"true"}}, nil, nil, nil, "")).ID
	defer func() { _ = docker.ContainerRemove(ctx, id, container.RemoveOptions{Force: true}) }()
	must(0, docker.CopyToContainer(ctx, id, "/usr/local/bin", &archive, container.CopyToContainerOptions{}))
	tag := dockertest.Tag(t)
	must(docker.ContainerCommit(ctx, id, container.CommitOptions{Reference: tag}))
	return tag
}

func installFake(t *testing.T) *installation {
	return install(t, fmt.Sprintf("queue: {max_concurrency: %d}\nagents: [{id: fake, harness: claude, sandbox: {image: %q}}]", streamingRuns, fakeImage(t)))
}

// startStream submits a run that streams so many deltas, so many a second.
func (in *installation) startStream(session, deltas, rate int) string {
	req := &apiv1.CreateRunRequest{AgentId: "fake", SessionId: fmt.Sprint("s", session), Message: fmt.Sprint(deltas, rate)}
	return must(in.Submit(in.t.Context(), req)).GetId()
}

// delays follows a run to its end, and returns how many milliseconds each delta took to arrive.
func (in *installation) delays(c *client.Client, run string, deltas int) (all samples) {
	var last *apiv1.RunEvent
	for event, err := range c.Watch(in.t.Context(), run, 0) {
		last = must(event, err)
		for stamp := range strings.FieldsSeq(event.GetText().GetText()) {
			all = append(all, milliseconds(time.Since(time.Unix(0, must(strconv.ParseInt(stamp, 10, 64))))))
		}
	}
	if len(all) != deltas || last.GetCompleted() == nil {
		panic(fmt.Sprintf("%d of %d deltas arrived, and then %v", len(all), deltas, last))
	}
	return all
}

// together runs n measurements at once.
func together(n int, measure func(i int) samples) []samples {
	all := make([]samples, n)
	var work sync.WaitGroup
	for i := range all {
		work.Go(func() { all[i] = measure(i) })
	}
	work.Wait()
	return all
}

// streamDelays has so many runs stream for five seconds. It leaves out the
// first and last of these, in which runs are starting or saving their checkpoints.
func (in *installation) streamDelays(runs int) samples {
	const deltas = 5 * deltaRate
	return slices.Concat(together(runs, func(i int) samples {
		return in.delays(in.Client, in.startStream(i, deltas, deltaRate), deltas)[deltaRate : deltas-deltaRate]
	})...)
}

// fanOut has so many clients, with a connection each, follow one run. It returns
// how long each delta took to reach the last of them, and the gateway's MiB meanwhile.
func (in *installation) fanOut(streams int) (slowest samples, mebibytes float64) {
	// The first second is for the clients to connect.
	const rate, deltas = 5, 20
	run := in.startStream(0, deltas, rate)
	reading := make(chan float64)
	time.AfterFunc(3*time.Second, func() { reading <- memory(in.servers[stack.Gateway].Pid(), anonymous) })
	slowest = make(samples, deltas)
	for _, delays := range together(streams, func(int) samples {
		c := must(client.New(in.addresses[stack.Gateway]))
		defer func() { _ = c.Close() }()
		return in.delays(c, run, deltas)
	}) {
		for i, delay := range delays {
			slowest[i] = max(slowest[i], delay)
		}
	}
	return slowest[rate:], <-reading
}

// reportIdle lets the services rest, and reports the memory of the largest.
func (in *installation) reportIdle(work string) {
	time.Sleep(restTime)
	var largest float64
	for _, service := range stack.Services {
		pid := in.servers[service].Pid()
		in.t.Logf("%s: %.0f MiB", service, memory(pid, anonymous))
		largest = max(largest, memory(pid, anonymous))
	}
	report(in.t, row{work: work, got: samples{largest}, unit: "MiB"})
}

func TestEventDelay(t *testing.T) {
	in := installFake(t)
	in.reportIdle("The largest idle service, newly started")
	// This makes the computers.
	together(streamingRuns, func(i int) samples { return in.delays(in.Client, in.startStream(i, 1, deltaRate), 1) })
	var one, fewer, many samples
	for range 2 {
		one = append(one, in.streamDelays(1)...)
		fewer = append(fewer, in.streamDelays(fewerRuns)...)
		many = append(many, in.streamDelays(streamingRuns)...)
	}
	report(t, row{
		work: "Event from guest to client, 20 runs streaming 50 a second each", got: fewer, unit: "ms",
		baseline: "one run", base: one, target: p95Within(30),
	})
	report(t, row{work: "The same with 50 runs", got: many, unit: "ms", baseline: "one run", base: one, target: p95Within(50)})
	in.reportIdle("The largest idle service after those runs, their computers warm")
}

func TestOpenStreams(t *testing.T) {
	in := installFake(t)
	in.delays(in.Client, in.startStream(0, 1, deltaRate), 1)
	// The fewer come first, since memory is not given back at once.
	few, fewMemory := in.fanOut(100)
	many, manyMemory := in.fanOut(1000)
	report(t, row{work: "An event to the last of 1,000 open streams", got: many, unit: "ms", baseline: "100 streams", base: few, target: atMost(10)})
	report(t, row{
		work: "The gateway with 1,000 open streams", got: samples{manyMemory}, unit: "MiB",
		baseline: "100 streams", base: samples{fewMemory}, target: atMost(10),
	})
	in.reportIdle("The largest idle service after those streams")
}
