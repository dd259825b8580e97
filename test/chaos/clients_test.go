//go:build integration && failpoints

package chaos

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	cryptorand "crypto/rand"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/stack"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/pkg/client"
)

var names atomic.Int32

// gateway is not seeded: it is called from many goroutines.
func (c *cluster) gateway() *client.Client { return c.gateways[rand.IntN(len(c.gateways))] }

// insist repeats a call for as long as a client would.
func (c *cluster) insist(what string, call func(context.Context) error) {
	ctx, cancel := context.WithTimeout(context.Background(), *patience)
	defer cancel()
	if err := rpc.Retry(ctx, *patience, func() error { return call(ctx) }); err != nil {
		c.t.Errorf("%s: %v", what, err)
	}
}

// newStory creates a session by importing a workspace that holds its blob and the probe.
func (c *cluster) newStory(to target) *story {
	s := &story{id: fmt.Sprint("s", names.Add(1)), target: to, blob: make([]byte, 4096)}
	must(cryptorand.Read(s.blob))
	var archive bytes.Buffer
	files := tar.NewWriter(&archive)
	must(0, files.WriteHeader(&tar.Header{Name: "log", Mode: 0o644}))
	must(0, files.WriteHeader(&tar.Header{Name: "blob", Mode: 0o644, Size: int64(len(s.blob))}))
	must(files.Write(s.blob))
	must(0, files.WriteHeader(&tar.Header{Name: "probe", Mode: 0o644, Size: int64(len(probe))}))
	must(io.WriteString(files, probe))
	must(0, files.Close())
	c.insist("import "+s.id, func(ctx context.Context) error {
		url := "http://" + c.replicas[stack.Gateway][rand.IntN(2)].address + "/v1/sessions/" + s.id + "/workspace?agent_id=" + to.id
		response, err := http.DefaultClient.Do(must(http.NewRequestWithContext(ctx, http.MethodPut, url, bytes.NewReader(archive.Bytes()))))
		if err != nil {
			return err
		}
		defer func() { _ = response.Body.Close() }()
		if body, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusOK {
			return errors.New(string(body))
		}
		return nil
	})
	return c.open(s)
}

// fork starts a session from one of the parent's runs, or returns nil if that has no checkpoint to give.
func (c *cluster) fork(parent *story, at int) *story {
	from := parent.entries[at]
	if !from.completed() {
		return nil
	}
	s := &story{
		id: fmt.Sprint("s", names.Add(1)), target: parent.target, blob: parent.blob,
		inherited: append(parent.history(from.task), from.task), parentLog: parent.log,
	}
	refused := false
	c.insist("fork "+parent.id, func(ctx context.Context) error {
		_, err := c.gateway().Workspaces.ForkSession(ctx, &apiv1.ForkSessionRequest{SessionId: parent.id, RunId: from.ids[0], NewSessionId: s.id})
		refused = failure.Is(err, failure.CheckpointDamaged) || failure.Is(err, failure.CheckpointNotFound)
		if refused || failure.Is(err, failure.SessionExists) {
			return nil
		}
		return err
	})
	if refused {
		return nil
	}
	return c.open(s)
}

// newEntry records a run of a task, which is about to be submitted.
func (c *cluster) newEntry(s *story, t *task) *entry {
	e := &entry{name: t.token + strings.Repeat("+", len(t.entries)), task: t}
	t.entries = append(t.entries, e)
	s.entries = append(s.entries, e)
	c.submitted.Add(1)
	return e
}

// submitTask queues a task, as often as asked, with one key.
func (c *cluster) submitTask(s *story, t *task, times int) *entry {
	e := c.newEntry(s, t)
	for range times {
		var run *apiv1.Run
		c.insist("submit "+e.name, func(ctx context.Context) (err error) {
			run, err = c.gateway().Submit(ctx, t.request(s))
			return err
		})
		e.ids = append(e.ids, run.GetId())
	}
	return e
}

// submit queues a task of one step, which further directions follow.
func (c *cluster) submit(s *story, directions string) *entry {
	return c.submitTask(s, directedTask(s, 1, directions), 1)
}

// round submits a few runs at once, and follows them to their ends. It mostly resumes the last one until that completes.
func (c *cluster) round(s *story, random *rand.Rand) {
	var following sync.WaitGroup
	var last *entry
	for range pick(random, []int{1, 1, 2, 3}) {
		e := c.submitTask(s, randomTask(s, random), 1+random.IntN(2))
		e.actions = c.randomActions(e.task, random)
		following.Go(func() { c.follow(s, e) })
		last = e
	}
	following.Wait()
	for last.run.GetSavepoint() != nil && !last.task.isCommand && random.IntN(6) > 0 {
		last = c.resume(s, last)
		last.actions = c.randomActions(last.task, random)
		c.follow(s, last)
	}
	if random.IntN(8) == 0 || c.awaitsFreeze.Load() {
		time.Sleep(1500 * time.Millisecond) // long enough to be frozen
	}
}

// work is one client: it tells stories, each a fork of the last or a new one, until done.
func (c *cluster) work(first target, random *rand.Rand, done func() bool) {
	choices := targets
	if first == claudeLeads {
		// One client stays with this target, so that there are always disks being parked.
		choices = []target{first}
	}
	meddle := c.meddle()
	for s := c.newStory(first); s != nil; {
		for length := 8 + random.IntN(12); len(s.entries) == 0 || (len(s.entries) < length && !done()); {
			c.round(s, random)
			meddle(s)
		}
		c.close(s)
		var next *story
		if !done() && len(s.inherited) < 20 && random.IntN(2) == 0 {
			next = c.fork(s, max(0, len(s.entries)-1-random.IntN(keep+2)))
		}
		c.delete(s)
		s = next
		if s == nil && !done() {
			s = c.newStory(pick(random, choices))
		}
	}
}

// close reads a session's final state.
func (c *cluster) close(s *story) {
	s.closing.Store(true)
	for _, e := range s.entries {
		c.insist("replay "+e.name, func(ctx context.Context) error {
			e.replay = nil
			for event, err := range c.gateway().Watch(ctx, e.ids[0], 0) {
				if err != nil {
					return err
				}
				e.replay = append(e.replay, event)
			}
			return nil
		})
		e.savedAtClose = c.readSavepoint(s, e)
	}
	c.insist("read "+s.id, func(ctx context.Context) error {
		runs, runsErr := c.gateway().Runs.ListRuns(ctx, &apiv1.ListRunsRequest{SessionId: s.id, OldestFirst: true, PageSize: 1000})
		checkpoints, checkpointsErr := c.gateway().Workspaces.ListCheckpoints(ctx, &apiv1.ListCheckpointsRequest{SessionId: s.id, PageSize: 1000})
		log, logErr := c.readLog(ctx, s, "")
		s.runs, s.checkpoints, s.log = runs.GetRuns(), checkpoints.GetCheckpoints(), log
		return cmp.Or(runsErr, checkpointsErr, logErr)
	})
}

func (c *cluster) delete(s *story) {
	c.insist("delete "+s.id, func(ctx context.Context) error {
		if _, err := c.gateway().Sessions.DeleteSession(ctx, &apiv1.DeleteSessionRequest{SessionId: s.id}); !failure.Is(err, failure.SessionNotFound) {
			return err
		}
		return nil
	})
}
