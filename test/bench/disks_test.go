//go:build bench

package bench

import (
	"fmt"
	"testing"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const emptyBaseline = "a cold turn with no files"

// emptyTurn measures the first turn of a new session whose workspace is in memory.
func (in *installation) emptyTurn() float64 { return in.session("claude").coldTurn() }

func TestParkedDisk(t *testing.T) {
	tr, in := goSource(t, 10), install(t, agents)
	s := in.session("disk")
	tr.firstCheckpoint(s)
	tr.shell("rm -r tree")
	s.retire()
	// Otherwise the kernel would write the tree out during the turns.
	tr.shell("sync")
	all := interleave(7, func() float64 { return s.turnWithStart("parked") }, in.emptyTurn)
	report(t, row{work: "Turn on a parked disk of ten such trees", got: all[0], baseline: emptyBaseline, base: all[1], unit: "ms", target: atMost(2), label: "Parked disk, 1.3 GB"})
	s.logPhases()
}

func TestCachedSetup(t *testing.T) {
	tr := goSource(t, 10)
	tr.shell("rm -r tree")
	// The setup waits until the trees have been put into its computer from outside.
	in := install(t, agents+"  - {id: cached, harness: claude, sandbox: {image: IMAGE, workspace_storage: disk}, setup: {script: 'touch /tmp/begun; until [ -e /tmp/done ]; do sleep 0.1; done'}}")
	s := in.session("cached")
	first := s.submit(&apiv1.CreateRunRequest{Message: "hello"})
	in.poll("the setup has begun", func() bool {
		found := in.containers(s.label())
		return len(found) > 0 && tool(t, "docker", "exec", found[0].ID, "test", "-e", "/tmp/begun").Run() == nil
	})
	tr.shell(fmt.Sprintf("zstd -dc tree.tar.zst | docker exec --interactive %s tar -C /workspace -x; docker exec %[1]s touch /tmp/done", s.computer().ID))
	in.await(first)
	s.retire()
	tr.shell("sync")
	all := interleave(7, func() float64 {
		next := in.session("cached")
		defer func() { s.timings = append(s.timings, next.timings...) }()
		return next.turnWithStart("cached")
	}, in.emptyTurn)
	report(t, row{
		work: "First turn of a session whose setup, of ten such trees, is cached on the node", got: all[0], baseline: emptyBaseline, base: all[1], unit: "ms",
		target: atMost(3), label: "Cached setup, 1.3 GB",
	})
	s.logPhases()
}
