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
	"sync"
	"sync/atomic"
	"time"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/stack"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/pkg/client"
)

// probe leaves the run's token in the workspace, and tells the model what it finds there.
const probe = `@run echo %s >> log; [ -e /tmp/id ] || echo $SRANDOM$SRANDOM > /tmp/id; ` +
	`echo "computer=$(</tmp/id) blob=$(sha256sum <blob | cut -c-64) keys=$(env | grep -c 'sk-script[e]d') log=$(paste -sd, log)"`

var names atomic.Int32

// gateway is not seeded: it is called from many goroutines.
func (c *cluster) gateway() *client.Client { return c.gateways[rand.IntN(len(c.gateways))] }

// insist repeats a call for as long as a client would.
func (c *cluster) insist(what string, call func(context.Context) error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if err := rpc.Retry(ctx, patience, func() error { return call(ctx) }); err != nil {
		c.t.Errorf("%s: %v", what, err)
	}
}

// newStory creates a session by importing a workspace that holds its blob.
func (c *cluster) newStory() *story {
	s := &story{id: fmt.Sprint("s", names.Add(1)), blob: make([]byte, 4096)}
	must(cryptorand.Read(s.blob))
	var archive bytes.Buffer
	files := tar.NewWriter(&archive)
	must(0, files.WriteHeader(&tar.Header{Name: "log", Mode: 0o644}))
	must(0, files.WriteHeader(&tar.Header{Name: "blob", Mode: 0o644, Size: int64(len(s.blob))}))
	must(files.Write(s.blob))
	must(0, files.Close())
	c.insist("import "+s.id, func(ctx context.Context) error {
		url := "http://" + c.replicas[stack.Gateway][rand.IntN(2)].address + "/v1/sessions/" + s.id + "/workspace?agent_id=coder"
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
	if !parent.entries[at].completed() {
		return nil
	}
	s := &story{id: fmt.Sprint("s", names.Add(1)), blob: parent.blob, inherited: parent.history(at + 1)}
	refused := false
	c.insist("fork "+parent.id, func(ctx context.Context) error {
		_, err := c.gateway().Workspaces.ForkSession(ctx, &apiv1.ForkSessionRequest{SessionId: parent.id, RunId: parent.entries[at].ids[0], NewSessionId: s.id})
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

// submit queues a probe followed by further directions, as often as asked, with one key.
func (c *cluster) submit(s *story, times int, directions string) *entry {
	e := &entry{token: fmt.Sprint(s.id, "r", len(s.entries))}
	e.prompt = e.token + "\n" + fmt.Sprintf(probe, e.token) + directions + "\n@stream 12"
	s.entries = append(s.entries, e)
	c.submitted.Add(1)
	for range times {
		c.insist("submit "+e.token, func(ctx context.Context) error {
			run, err := c.gateway().Submit(ctx, &apiv1.CreateRunRequest{AgentId: "coder", SessionId: s.id, Message: e.prompt, IdempotencyKey: e.token})
			e.ids = append(e.ids, run.GetId())
			return err
		})
	}
	return e
}

// follow reads a run's stream to its end, changing gateway every few events.
func (c *cluster) follow(s *story, e *entry) {
	defer s.ended.Add(1)
	c.insist("follow "+e.token, func(ctx context.Context) (err error) {
		for cut := true; cut; {
			cut = false
			for event, err := range c.gateway().Watch(ctx, e.ids[0], int32(len(e.live))) {
				if err != nil {
					return err
				}
				e.live, cut = append(e.live, event), rand.IntN(6) == 0
				if cut {
					break
				}
			}
		}
		e.run, err = c.gateway().Wait(ctx, e.ids[0])
		return err
	})
}

func (c *cluster) cancel(e *entry) {
	c.insist("cancel "+e.token, func(ctx context.Context) (err error) {
		e.cancelled, err = c.gateway().Runs.CancelRun(ctx, &apiv1.CancelRunRequest{RunId: e.ids[0]})
		return err
	})
}

// round submits a few runs at once, and follows them to their ends.
func (c *cluster) round(s *story, random *rand.Rand) {
	var following sync.WaitGroup
	for range 1 + random.IntN(3) {
		directions := ""
		if random.IntN(10) == 0 {
			directions = fmt.Sprintf("; sleep %.1f", random.Float64()*lease.Seconds())
		}
		e := c.submit(s, 1+random.IntN(2), directions)
		following.Go(func() { c.follow(s, e) })
		if delay := time.Duration(random.Int64N(int64(lease / 3))); random.IntN(8) == 0 {
			following.Go(func() {
				time.Sleep(delay)
				c.cancel(e)
			})
		}
	}
	following.Wait()
	if random.IntN(8) == 0 {
		time.Sleep(1500 * time.Millisecond) // long enough to be frozen
	}
}

// work is one client: it tells stories, each a fork of the last or a new one, until done.
func (c *cluster) work(random *rand.Rand, done func() bool) {
	for s := c.newStory(); s != nil; {
		for length := 10 + random.IntN(20); len(s.entries) == 0 || (len(s.entries) < length && !done()); {
			c.round(s, random)
		}
		c.close(s)
		var next *story
		if !done() && len(s.inherited) < 20 && random.IntN(2) == 0 {
			next = c.fork(s, max(0, len(s.entries)-1-random.IntN(keep+2)))
		}
		c.delete(s)
		s = next
		if s == nil && !done() {
			s = c.newStory()
		}
	}
}

// close reads a session's final state.
func (c *cluster) close(s *story) {
	s.closing.Store(true)
	for _, e := range s.entries {
		c.insist("replay "+e.token, func(ctx context.Context) error {
			e.replay = nil
			for event, err := range c.gateway().Watch(ctx, e.ids[0], 0) {
				if err != nil {
					return err
				}
				e.replay = append(e.replay, event)
			}
			return nil
		})
	}
	c.insist("read "+s.id, func(ctx context.Context) error {
		runs, runsErr := c.gateway().Runs.ListRuns(ctx, &apiv1.ListRunsRequest{SessionId: s.id, OldestFirst: true, PageSize: 1000})
		checkpoints, err := c.gateway().Workspaces.ListCheckpoints(ctx, &apiv1.ListCheckpointsRequest{SessionId: s.id, PageSize: 1000})
		s.runs, s.checkpoints, s.log = runs.GetRuns(), checkpoints.GetCheckpoints(), ""
		if err := cmp.Or(runsErr, err); err != nil {
			return err
		}
		file, err := c.gateway().Workspaces.ReadFile(ctx, &apiv1.ReadFileRequest{SessionId: s.id, Path: "log"})
		for err == nil {
			var piece *apiv1.ReadFileResponse
			piece, err = file.Recv()
			s.log += string(piece.GetData())
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		return err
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
