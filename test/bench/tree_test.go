//go:build bench

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	packBaseline   = "`tar | zstd -1 -T0 | sha256sum`"
	unpackBaseline = "`zstd -d | tar -x`"
)

// tree is a directory on a tmpfs, with the baselines' commands for it.
type tree struct {
	t   *testing.T
	dir string
}

// goSource copies Go's src directory. Each further copy differs in a byte of every
// 8 KiB, so that a checkpoint finds nothing to share.
func goSource(t *testing.T, copies int) tree {
	tr := tree{t, memoryDir(t)}
	source := filepath.Join(strings.TrimSpace(output(tool(t, "go", "env", "GOROOT"))), "src")
	source = must(filepath.EvalSymlinks(source))
	must(0, filepath.WalkDir(source, func(path string, entry os.DirEntry, err error) error {
		var content []byte
		must(0, err)
		if !entry.IsDir() {
			content = must(os.ReadFile(path))
		}
		for i := range copies {
			to := filepath.Join(tr.dir, "tree", fmt.Sprint("src", i), strings.TrimPrefix(path, source))
			if entry.IsDir() {
				must(0, os.MkdirAll(to, 0o755))
			} else {
				must(0, os.WriteFile(to, content, 0o644))
			}
			for at := 0; at < len(content); at += 8 << 10 {
				content[at]++
			}
		}
		return nil
	}))
	tr.shell("tar -C tree -c . | zstd -1 -T0 >tree.tar.zst")
	return tr
}

// shell times a script on two CPUs, which is what a computer has.
func (tr tree) shell(script string) float64 {
	cmd := tool(tr.t, "taskset", "--cpu-list", "0,1", "bash", "-euo", "pipefail", "-c", script)
	cmd.Dir = tr.dir
	return timed(func() { output(cmd) })
}

func (tr tree) pack() float64 { return tr.shell("tar -C tree -c . | zstd -1 -T0 | sha256sum") }

func (tr tree) unpack() float64 {
	tr.shell("mkdir out")
	defer tr.shell("rm -r out")
	return tr.shell("zstd -dc tree.tar.zst | tar -C out -x")
}

// firstCheckpoint puts the tree into a new session's computer, behind the
// guest's back, and measures the whole of a run that does nothing else than save it.
func (tr tree) firstCheckpoint(s *session) float64 {
	s.command("true")
	s.awaitFreeze()
	id := s.computer().ID
	tr.shell(fmt.Sprintf("docker unpause %s; tar -C tree -c . | docker exec --interactive %[1]s tar -C /workspace -x", id))
	return s.measure(true, s.command, "true")
}

// restore measures how much longer this session waits for a computer with its
// files than one without files does, since the two steps overlap. It leaves the computer.
func (s *session) restore() float64 {
	ready := func(s *session) float64 {
		timing := s.command("true").GetMetadata().GetTiming()
		return timing.GetComputerMs() + timing.GetRestoreMs()
	}
	s.retire()
	empty := s.session(s.agent)
	less := ready(empty)
	empty.retire()
	return ready(s) - less
}

// oneLine measures how much longer a turn that appends a line takes in this session than in a small one.
func (s *session) oneLine() func() float64 {
	const prompt = "@run echo // more >>src0/fmt/print.go"
	small := s.smallSession(s.agent)
	small.command("mkdir -p src0/fmt")
	s.turn("hello")
	return func() float64 {
		s.awaitFreeze()
		defer s.awaitFreeze()
		less := small.frozenTurn(prompt)
		return s.frozenTurn(prompt) - less
	}
}

// firstCheckpoints returns the last of its sessions too.
func (tr tree) firstCheckpoints(in *installation, n int) (all []samples, s *session) {
	return interleave(n, func() float64 {
		s = in.session("claude")
		defer s.retire()
		return tr.firstCheckpoint(s)
	}, tr.pack), s
}

func TestTree(t *testing.T) {
	tr := goSource(t, 1)
	all, s := tr.firstCheckpoints(install(t, agents), 5)
	report(t, row{work: "First checkpoint of Go's `src`", got: all[0], baseline: packBaseline, base: all[1], unit: "ms", target: atMost(3), label: "First checkpoint"})
	all = interleave(5, s.restore, tr.unpack)
	report(t, row{work: "Its restore", got: all[0], baseline: unpackBaseline, base: all[1], unit: "ms", target: atMost(2), label: "Restore"})
	all = interleave(7, s.oneLine(), tr.pack)
	report(t, row{work: "What a one-line change in it adds to a warm turn", got: all[0], baseline: packBaseline, base: all[1], unit: "ms", target: atMost(0.15), label: "One-line change"})
	s.logPhases()
}

func TestTenTrees(t *testing.T) {
	tr, s := goSource(t, 10), install(t, agents).session("claude")
	first, packed := samples{tr.firstCheckpoint(s)}, samples{tr.pack()}
	report(t, row{work: "First checkpoint of ten such trees", got: first, baseline: packBaseline, base: packed, unit: "ms"})
	all := interleave(7, s.oneLine(), tr.pack)
	s.logPhases()
	peak := memory(s.computer().State.Pid, "VmHWM")
	tr.shell("rm -r tree")
	restored := samples{s.restore()}
	peak = max(peak, memory(s.computer().State.Pid, "VmHWM"))
	report(t, row{work: "Their restore", got: restored, baseline: unpackBaseline, base: samples{tr.unpack()}, unit: "ms"})
	report(t, row{work: "What a one-line change in them adds", got: all[0], baseline: packBaseline, base: all[1], unit: "ms", target: atMost(0.01)})
	report(t, row{work: "The guest's peak with them", got: samples{max(peak, memory(s.computer().State.Pid, "VmHWM"))}, unit: "MiB"})
}
