//go:build integration && failpoints

package chaos

import (
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/turnstead/turnstead/internal/platform/failpoint"
)

var (
	seed         = flag.Uint64("seed", 1, "seeds the clients and the faults")
	runs         = flag.Int("runs", 0, "with -faults, run a random schedule of at least this many runs")
	faults       = flag.Int("faults", 0, "run a random schedule of at least this many faults, not the fixed one")
	logDirectory = flag.String("logs", "", "keep the services' logs and stacks, the list of faults and the runs' events in this directory")
)

const (
	clients = 6
	// laterGoroutines covers the connections that a process opens on first use.
	laterGoroutines = 30
	// goroutinesPerLink is what sandboxd runs for its link to an idle computer.
	goroutinesPerLink = 12
)

func TestGuaranteesHoldUnderFaults(t *testing.T) {
	if *logDirectory != "" {
		if err := os.MkdirAll(*logDirectory, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	c := newClusterWithShortcuts(t)
	idle := map[*process]int{}
	for _, p := range c.processes() {
		idle[p] = p.order(failpoint.Order{}).Goroutines
	}
	began := time.Now()
	var faultsOver atomic.Bool
	var working sync.WaitGroup
	for i := range uint64(clients) {
		working.Go(func() {
			c.work(targets[i], rand.New(rand.NewPCG(*seed, i)), func() bool { return faultsOver.Load() && (int(c.submitted.Load()) >= *runs || t.Failed()) })
		})
	}
	if *faults > 0 {
		c.randomSchedule()
	} else {
		c.fixedSchedule()
		eventually(func() bool { return len(c.neverHappened()) == 0 || t.Failed() })
	}
	faultsOver.Store(true)
	working.Wait()

	t.Logf("seed %d: %d runs in %d sessions, %d faults, %v", *seed, c.submitted.Load(), len(c.stories), c.injected.Load(), time.Since(began).Round(time.Second))
	t.Logf("faults: %v", c.faults)
	t.Logf("the clients brought about:%s", c.reportHappenings())
	// The checker needs every client to have had its answers.
	if !t.Failed() {
		t.Logf("outcomes: %v", c.check())
	}
	if never := c.neverHappened(); *faults == 0 && len(never) > 0 {
		t.Errorf("the fixed schedule had no %q", never)
	}
	if *logDirectory != "" {
		c.writeLedger(*logDirectory)
	}
	if !t.Failed() {
		c.checkNothingIsLeft(idle)
	}
}

// fixedSchedule hits every named step, and both ends of every transaction of a run, once.
func (c *cluster) fixedSchedule() {
	random := rand.New(rand.NewPCG(*seed, clients))
	inject := func(s step, action string) {
		if !c.at(s, action, *patience, lease*3/2) {
			c.t.Errorf("no run reached %v", s)
		}
	}
	var both sync.WaitGroup
	both.Go(func() {
		for i, s := range namedSteps {
			inject(s, actions[i%len(actions)])
		}
	})
	both.Go(func() {
		for _, s := range transactions(failpoint.Committed) {
			inject(s, failpoint.Fail)
		}
		for _, s := range transactions(failpoint.Commit) {
			inject(s, failpoint.Kill)
		}
	})
	both.Wait()
	for _, fault := range []func(*rand.Rand){c.corrupt, c.removeOneContainer, c.restartPostgres, c.failOver, c.silencePostgres, c.cutConnections, c.anywhere} {
		fault(random)
	}
}

// randomSchedule has two sources of faults, so that some overlap. It spreads them over the runs.
func (c *cluster) randomSchedule() {
	var both sync.WaitGroup
	for i := range uint64(2) {
		both.Go(func() {
			random := rand.New(rand.NewPCG(*seed, clients+i))
			for int(c.injected.Load()) < *faults && !c.t.Failed() {
				eventually(func() bool { return int(c.submitted.Load())**faults >= int(c.injected.Load())**runs || c.t.Failed() })
				c.randomFault(random, i == 0)
			}
		})
	}
	both.Wait()
}

// checkNothingIsLeft follows the deletion of every session.
func (c *cluster) checkNothingIsLeft(idle map[*process]int) {
	var left string
	if !eventually(func() bool {
		left = c.leftovers(idle)
		return left == ""
	}) {
		c.t.Errorf("left behind:%s", left)
	}
	if *logDirectory != "" {
		c.writeStacks(*logDirectory)
	}
	c.stopAll()
	if !eventually(func() bool {
		return c.count("SELECT count(*) FROM pg_stat_activity WHERE application_name = 'turnstead'") == 0
	}) {
		c.t.Error("connections to Postgres outlived the services")
	}
}

// writeStacks shows which goroutines each process still has.
func (c *cluster) writeStacks(dir string) {
	for _, p := range c.processes() {
		stacks := p.order(failpoint.Order{WantsStacks: true}).Stacks
		must(0, os.WriteFile(filepath.Join(dir, p.name+".stacks"), []byte(stacks), 0o600))
	}
}

func (c *cluster) leftovers(idle map[*process]int) (left string) {
	files := 0
	_ = filepath.WalkDir(filepath.Join(c.store, "packs"), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files++
		}
		return nil
	})
	// Spares stay, each with its container and any disk.
	spares := c.count("SELECT count(*) FROM turnstead.computers WHERE spare AND retired_at IS NULL")
	sparesDisks := c.count("SELECT count(disk) FROM turnstead.computers WHERE spare AND retired_at IS NULL")
	counts := map[string]int{
		"containers":        len(must(c.containers())) - spares,
		"volumes":           len(c.volumes()) - sparesDisks,
		"rows of disks":     c.count("SELECT count(*) FROM turnstead.disks") - sparesDisks,
		"files of packs":    files,
		"rows of packs":     c.count("SELECT count(*) FROM turnstead.packs"),
		"rows of computers": c.count("SELECT count(*) FROM turnstead.computers") - spares,
		"leases":            c.count("SELECT count(*) FROM turnstead.bindings WHERE holder IS NOT NULL"),
		"open transactions": c.count("SELECT count(*) FROM pg_stat_activity WHERE application_name = 'turnstead' AND xact_start < now() - interval '1s'"),
	}
	for p, before := range idle {
		now := p.order(failpoint.Order{WantsStacks: true})
		// Either sandboxd may have the link to a spare.
		links := min(spares, strings.Count(now.Stacks, "links.(*computer).maintain("))
		counts["goroutines in "+p.name] = now.Goroutines - before - laterGoroutines - links*goroutinesPerLink
	}
	for what, n := range counts {
		if n > 0 {
			left += fmt.Sprintf(" %d %s;", n, what)
		}
	}
	return left
}
