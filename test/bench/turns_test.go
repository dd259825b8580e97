//go:build bench

package bench

import (
	"fmt"
	"os"
	"testing"
	"time"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func TestClaudeWarm(t *testing.T) {
	warmTurns(t, "claude", 20, row{
		work: "Warm turn of Claude Code, computer frozen", baseline: "`claude -p --resume`", target: atMost(0.4), label: "Warm turn, Claude Code",
	})
}

func TestClaudeCold(t *testing.T) {
	coldTurns(t, "claude", 11, row{work: "Cold turn of Claude Code", baseline: "`docker run --rm` of that", target: atMost(1.25), label: "Cold turn, Claude Code"})
}

func TestClaudeSpare(t *testing.T) {
	in := install(t, agents+"  - {id: spare, harness: claude, sandbox: {image: IMAGE, environment: {SPARE: yes}, spare_computers: 1}}")
	alone, s := in.bare("claude"), in.smallSession("spare")
	s.retire()
	// The spare's replacement must not take the baseline's time, and each turn must find it ready.
	awaitSpare := func() {
		in.poll("a spare is ready", func() bool {
			return len(in.containers("turnstead.installation")) == 1
		})
		time.Sleep(time.Second)
	}
	awaitSpare()
	all := interleave(11, func() float64 {
		defer awaitSpare()
		return s.turnWithStart("spare")
	}, alone.cold)
	report(t, row{
		work: "Cold turn of Claude Code with a spare", got: all[0], baseline: "`docker run --rm` of that", base: all[1], unit: "ms",
		target: atMost(0.6), label: "Cold turn with a spare",
	})
	s.logPhases()
}

func TestCodexWarm(t *testing.T) {
	warmTurns(t, "codex", 7, row{work: "Warm turn of Codex, computer frozen", baseline: "`codex exec resume`", label: "Warm turn, Codex"})
}

func TestCodexCold(t *testing.T) {
	coldTurns(t, "codex", 7, row{work: "Cold turn of Codex", baseline: "`docker run --rm` of that", label: "Cold turn, Codex"})
}

// smallWorkspace makes 20 files of 4 KB.
const smallWorkspace = "for i in $(seq 20); do seq $i 1000 >$i.txt; done"

func (in *installation) smallSession(agent string) *session {
	s := in.session(agent)
	s.command(smallWorkspace)
	s.turn("hello")
	return s
}

func warmTurns(t *testing.T, harness string, n int, r row) {
	in := install(t, agents)
	alone, s := in.bare(harness).warm(), in.smallSession(harness)
	all := interleave(n, func() float64 { return s.frozenTurn("hello") }, alone)
	r.got, r.base, r.unit = all[0], all[1], "ms"
	report(t, r)
	s.logPhases()
}

func coldTurns(t *testing.T, harness string, n int, r row) {
	in := install(t, agents)
	alone, s := in.bare(harness), in.smallSession(harness)
	s.retire()
	all := interleave(n, s.coldTurn, alone.cold)
	r.got, r.base, r.unit = all[0], all[1], "ms"
	report(t, r)
	s.logPhases()
}

func TestLongSession(t *testing.T) {
	in := install(t, agents)
	long := in.session("claude")
	for range 189 {
		long.turn("hello")
	}
	// Each measured turn follows another at once, so no computer is frozen.
	second := func(s *session) float64 {
		s.turn("hello")
		return s.measure(true, s.turn, "hello")
	}
	all := interleave(10, func() float64 { return second(long) }, func() float64 {
		s := in.session("claude")
		defer s.retire()
		return second(s)
	})
	report(t, row{work: "Turn 200 of a session", got: all[0], baseline: "Turn 2", base: all[1], unit: "ms"})
	long.logPhases()
}

func TestManySessions(t *testing.T) {
	// Each takes under 80 MiB that it does not share.
	const sessions, atOnce, neededMiB = 100, 4, 8 << 10
	available := func() float64 { return statusField(string(must(os.ReadFile("/proc/meminfo"))), "MemAvailable") }
	if available() < neededMiB {
		t.Fatalf("%d warm sessions need %d MiB of free memory; leave this test out with ROWS", sessions, neededMiB)
	}
	in, quiet := install(t, agents+"\nnodes: {max_computers: 128}\n"), install(t, agents)
	only := quiet.session("claude")
	only.turn("hello")
	before := available()
	var all []*session
	for len(all) < sessions {
		var runs []*apiv1.Run
		for range atOnce {
			s := in.session("claude")
			all, runs = append(all, s), append(runs, s.submit(&apiv1.CreateRunRequest{Message: "hello"}))
		}
		for _, run := range runs {
			in.await(run)
		}
	}
	var guests samples
	for _, s := range all {
		s.awaitFreeze()
		guests = append(guests, memory(s.computer().State.Pid, anonymous))
	}
	each := (before - available()) / sessions

	turns := interleave(5, func() float64 { return all[0].frozenTurn("hello") }, func() float64 { return only.frozenTurn("hello") })
	report(t, row{work: fmt.Sprintf("Warm turn among %d warm sessions", sessions), got: turns[0], baseline: "In an installation with one", base: turns[1], unit: "ms"})
	report(t, row{work: "The machine's memory for each of them", got: samples{each}, unit: "MiB"})
	report(t, row{work: "An idle guest", got: guests, unit: "MiB"})

	// The coordinator removes several at a time.
	must(in.Computers.SweepWarm(t.Context(), &apiv1.SweepWarmRequest{All: true}))
	in.poll("the computers are gone", func() bool { return len(in.containers("turnstead.session")) == 0 })
}
