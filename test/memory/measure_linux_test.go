//go:build integration

package memory

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// A load prepares its work, and returns it. times is 1 or 10.
type load func(in *installation, times int) (work func())

var loads = []struct {
	name string
	load load
}{
	{"refused", refusedBodies},
	{"attachments", attachmentsAtOnce},
	{"attachments-grpc", attachmentsOverGRPC},
	{"backlog", backlog},
	{"stalled", stalledReaders(stallHTTP)},
	{"stalled-grpc", stalledReaders(stallGRPC)},
	{"stalled-socket", stalledReaders(stallSocket)},
	{"headers", stalledReaders(stallWithManyHeaders)},
	{"deep-archive", deepArchives},
	{"listing", longSession},
	{"metadata", nestedMetadata},
	{"output", floodOfOutput},
	{"model-calls", largeModelCalls},
	{"mixed", atOnce(refusedBodies, attachmentsAtOnce, stalledReaders(stallHTTP), longSession, nestedMetadata)},
}

// BenchmarkLoad fails if a service is killed, or if any run or request of either user does not end as it should.
func BenchmarkLoad(b *testing.B) {
	for _, row := range loads {
		for _, times := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s/%dx", row.name, times), func(b *testing.B) { measureLoad(b, row.load, times) })
		}
	}
}

func measureLoad(b *testing.B, prepare load, times int) {
	in := install(b)
	work := prepare(in, times)
	var turns []time.Duration
	for b.Loop() {
		loaded, stop := context.WithCancel(b.Context())
		go func() {
			defer stop()
			work()
		}()
		turns = append(turns, takeTurns(loaded, in.user("bob"))...)
		<-loaded.Done()
	}
	if b.Failed() {
		return
	}
	for name, server := range in.servers {
		b.ReportMetric(peakMiB(b, server.Pid()), name+"-MiB")
	}
	b.ReportMetric(float64(len(turns)), "turns")
	b.ReportMetric(slices.Max(turns).Seconds(), "slowest-turn-s")
}

// takeTurns has Claude Code take one turn after another until ctx ends, and returns how long each took.
func takeTurns(ctx context.Context, u user) (turns []time.Duration) {
	for {
		began := time.Now()
		run := u.run(&apiv1.CreateRunRequest{AgentId: "coder", SessionId: "bobs", Message: "@run date >> log\n@say done"})
		if run.GetContent() != "done" {
			u.b.Errorf("the other user's turn said %q", run.GetContent())
		}
		turns = append(turns, time.Since(began))
		if ctx.Err() != nil || u.b.Failed() {
			return turns
		}
	}
}

func atOnce(parts ...load) load {
	return func(in *installation, times int) func() {
		var works []func()
		for _, prepare := range parts {
			works = append(works, prepare(in, times))
		}
		return func() { together(len(works), func(i int) { works[i]() }) }
	}
}
