//go:build integration && failpoints

package chaos

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/docker/docker/api/types/container"

	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/stack"
)

// step is a failpoint, and the service that reaches it.
type step struct {
	service string
	point   failpoint.Point
	subject string
}

func (s step) String() string { return strings.TrimSpace(fmt.Sprint(s.point, " ", s.subject)) }

var namedSteps = []step{
	{stack.Queue, failpoint.Enqueue, ""},
	{stack.Queue, failpoint.Claim, ""},
	{stack.Coordinator, failpoint.Claimed, ""},
	{stack.Coordinator, failpoint.Create, ""},
	{stack.Sandboxd, failpoint.Enrol, ""},
	{stack.Coordinator, failpoint.Restore, ""},
	{stack.Checkpointd, failpoint.StoreRead, ""},
	{stack.Coordinator, failpoint.Begin, ""},
	{stack.Coordinator, failpoint.Start, ""},
	{stack.Coordinator, failpoint.Append, ""},
	{stack.Coordinator, failpoint.Steer, ""},
	{stack.Coordinator, failpoint.Savepoint, ""},
	{stack.Coordinator, failpoint.KeepSavepoint, ""},
	{stack.Coordinator, failpoint.Capture, ""},
	{stack.Checkpointd, failpoint.StorePack, ""},
	{stack.Checkpointd, failpoint.Record, ""},
	{stack.Coordinator, failpoint.Publish, ""},
	{stack.Sandboxd, failpoint.Freeze, ""},
	{stack.Coordinator, failpoint.Destroy, ""},
	{stack.Checkpointd, failpoint.Prune, ""},
	{stack.Checkpointd, failpoint.Repack, ""},
	{stack.Checkpointd, failpoint.Relist, ""},
	{stack.Checkpointd, failpoint.Condemn, ""},
	{stack.Checkpointd, failpoint.DeletePack, ""},
	{stack.Checkpointd, failpoint.ForgetPack, ""},
}

// transactions returns one end of each transaction that a run passes.
func transactions(end failpoint.Point) []step {
	return []step{
		{stack.Queue, end, "enqueue"}, {stack.Queue, end, "claim"}, {stack.Queue, end, "cancel"},
		{stack.Coordinator, end, "place computer"}, {stack.Coordinator, end, "begin turn"}, {stack.Coordinator, end, "append"},
		{stack.Checkpointd, end, "record checkpoint"}, {stack.Coordinator, end, "keep savepoint"}, {stack.Coordinator, end, "publish"},
	}
}

// rareTransactions returns one end of each transaction that only some runs pass.
func rareTransactions(end failpoint.Point) []step {
	return []step{
		{stack.Queue, end, "send"}, {stack.Queue, end, "interrupt"}, {stack.Queue, end, "continue"},
		{stack.Coordinator, end, "pause"}, {stack.Coordinator, end, "advance"}, {stack.Coordinator, end, "close turn"},
		{stack.Coordinator, end, "resume"}, {stack.Coordinator, end, "take up savepoint"}, {stack.Coordinator, end, "fail"},
	}
}

var actions = []string{failpoint.Kill, failpoint.Stall, failpoint.Fail}

// arm makes both replicas of a service ready to act at a step.
func (c *cluster) arm(s step, action string) {
	for _, p := range c.replicas[s.service] {
		p.fired.Store(false)
		p.order(failpoint.Order{Point: s.point, Subject: s.subject, Action: action})
	}
}

// victims waits until an armed replica has acted, and disarms the others. It
// returns those that acted, which it then leaves to mend.
func (c *cluster) victims(service string, within time.Duration) (hit []*process) {
	replicas, deadline := c.replicas[service], time.Now().Add(within)
	eventually(func() bool {
		return time.Now().After(deadline) || slices.ContainsFunc(replicas, func(p *process) bool { return p.fired.Load() })
	})
	for _, p := range replicas {
		_ = p.orders.Encode(failpoint.Order{})
		eventually(func() bool { return p.fired.Load() || len(p.answers) > 0 })
		if p.fired.Load() {
			hit = append(hit, p)
		} else {
			<-p.answers
		}
	}
	return hit
}

// mend restarts or wakes a victim.
func (p *process) mend(action string) {
	if action == failpoint.Kill {
		p.kill()
		p.start()
		return
	}
	// It may not have stopped yet, so one signal might come too early.
	eventually(func() bool {
		p.server.Signal(syscall.SIGCONT)
		return len(p.answers) > 0
	})
	<-p.answers
}

// at injects one fault at a step, and reports whether the step was reached in time.
func (c *cluster) at(s step, action string, within, stall time.Duration) bool {
	c.faulty[s.service].Lock()
	defer c.faulty[s.service].Unlock()
	if s.point == failpoint.Freeze {
		c.awaitsFreeze.Store(true)
		defer c.awaitsFreeze.Store(false)
	}
	c.arm(s, action)
	hit := c.victims(s.service, within)
	if len(hit) > 0 && action == failpoint.Stall {
		time.Sleep(stall)
	}
	for _, p := range hit {
		p.mend(action)
		c.noteFault(fmt.Sprintf("%s at a step", action), fmt.Sprintf("%s at %v", p.name, s))
	}
	return len(hit) > 0
}

// anywhere kills, stalls or restarts a process, wherever it is.
func (c *cluster) anywhere(random *rand.Rand) {
	service := pick(random, stack.Services)
	c.faulty[service].Lock()
	defer c.faulty[service].Unlock()
	p, kind := pick(random, c.replicas[service]), pick(random, []string{"kill", "stall", "restart"})
	c.noteFault(kind+" anywhere", p.name)
	switch kind {
	case "kill":
		p.kill()
		p.start()
	case "stall":
		p.server.Signal(syscall.SIGSTOP)
		time.Sleep(stallTime(random))
		p.server.Signal(syscall.SIGCONT)
	case "restart":
		p.stop()
		p.start()
	}
}

// stallTime is beyond the lease about half the time.
func stallTime(random *rand.Rand) time.Duration {
	return time.Duration(random.Int64N(int64(2 * lease)))
}

func (c *cluster) removeContainer(random *rand.Rand) {
	if found := must(c.containers()); len(found) > 0 {
		victim := pick(random, found)
		session := c.sessionOf(victim)
		c.noteLoss(session)
		if c.docker.ContainerRemove(context.Background(), victim.ID, container.RemoveOptions{Force: true}) == nil {
			c.noteFault("remove a container", session)
		}
		if session == "" {
			// A session may have taken the spare meanwhile.
			c.noteLoss(c.sessionOf(victim))
		}
	}
}

// sessionOf is empty for a spare, and for a container that only assists a computer.
func (c *cluster) sessionOf(found container.Summary) string {
	if session := found.Labels["turnstead.session"]; session != "" || len(found.Names) == 0 {
		return session
	}
	return strings.Join(c.texts("SELECT session_id FROM turnstead.computers WHERE '/' || name = $1", found.Names[0]), "")
}

// removeOneContainer tries until it has removed one, since a container may go by itself first.
func (c *cluster) removeOneContainer(random *rand.Rand) {
	before := c.injected.Load()
	if !eventually(func() bool {
		c.removeContainer(random)
		return c.injected.Load() > before
	}) {
		c.t.Error("there was no container to remove")
	}
}

// removeComputer removes whatever containers a session has.
func (c *cluster) removeComputer(s *story) {
	for _, found := range must(c.containers()) {
		if c.sessionOf(found) == s.id {
			c.noteLoss(s.id)
			_ = c.docker.ContainerRemove(context.Background(), found.ID, container.RemoveOptions{Force: true})
		}
	}
}

func (c *cluster) restartPostgres(*rand.Rand) {
	c.noteFault("restart Postgres", "")
	must(0, c.postgres.Restart(context.Background()))
}

// failOver promotes the standby. Half the time the old primary's host seems dead, and closes no connection.
func (c *cluster) failOver(random *rand.Rand) {
	if random.IntN(2) == 0 {
		c.failOverClosing()
	} else {
		c.failOverSilently(func() { time.Sleep(stallTime(random)) })
	}
}

// failOverClosing has the old primary close its connections, and come back at once as the standby.
func (c *cluster) failOverClosing() {
	c.noteFault("fail over", "closing")
	must(0, c.postgres.Failover(context.Background()))
}

// failOverSilently keeps the old primary's address silent until meanwhile has returned.
func (c *cluster) failOverSilently(meanwhile func()) {
	c.noteFault("fail over", "silently")
	old := c.wires[c.postgres.Primary()]
	old.Kill()
	defer old.Revive()
	must(0, c.postgres.Failover(context.Background()))
	meanwhile()
}

// silencePostgres makes the open connections to Postgres drop every byte. New ones work.
func (c *cluster) silencePostgres(*rand.Rand) {
	c.noteFault("silence connections to Postgres", "")
	c.wires[0].Silence()
	c.wires[1].Silence()
}

func (c *cluster) cutConnections(random *rand.Rand) {
	// The wire to the primary carries most, so it also gets the standby's chance and two more.
	at := random.IntN(len(c.wires)+2) - 2
	if at < 2 {
		at = c.postgres.Primary()
	}
	c.noteFault("cut connections", fmt.Sprint("wire ", at))
	c.wires[at].Cut()
}

// corrupt damages a live session's checkpoints for the length of a run or two.
func (c *cluster) corrupt(random *rand.Rand) {
	if s := c.liveStory(random); s != nil {
		ended, repair := s.ended.Load(), c.damage(s)
		eventually(func() bool { return s.ended.Load() > ended+1 || s.closing.Load() })
		repair()
	}
}

// damage flips a stored byte of a session's blob, and takes its computer away so that the byte is read.
func (c *cluster) damage(s *story) (repair func()) {
	c.noteDamage(s)
	offsets := map[*os.File]int64{}
	_ = filepath.WalkDir(c.store, func(path string, _ fs.DirEntry, _ error) error {
		stored, _ := os.ReadFile(path)
		if at := bytes.Index(stored, s.blob[:64]); at >= 0 {
			if pack, err := os.OpenFile(path, os.O_WRONLY, 0); err == nil {
				offsets[pack] = int64(at)
				must(pack.WriteAt([]byte{^s.blob[0]}, int64(at)))
			}
		}
		return nil
	})
	if len(offsets) > 0 {
		c.noteFault("corrupt the store", s.id)
	}
	c.removeComputer(s)
	return func() {
		for pack, at := range offsets {
			must(pack.WriteAt(s.blob[:1], at))
			_ = pack.Close()
		}
	}
}

// randomFault draws from every kind, mostly from the steps.
func (c *cluster) randomFault(random *rand.Rand, alone bool) {
	switch n := random.IntN(100); {
	case n < 36:
		c.at(pick(random, namedSteps), pick(random, actions), 2*lease, stallTime(random))
	case n < 58:
		end := pick(random, []failpoint.Point{failpoint.Commit, failpoint.Committed})
		c.at(pick(random, slices.Concat(transactions(end), rareTransactions(end))), pick(random, actions), 2*lease, stallTime(random))
	case n < 72:
		c.anywhere(random)
	case n < 77:
		c.cutConnections(random)
	case n < 79:
		c.removeParkedDisk(random)
	case n < 84:
		c.removeContainer(random)
	case n < 88:
		c.silencePostgres(random)
	case alone && n < 94:
		c.failOver(random)
	case alone && n < 97:
		c.restartPostgres(random)
	case alone:
		c.corrupt(random)
	}
}

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }
