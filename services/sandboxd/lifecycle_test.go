//go:build integration

package sandboxd_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/docker/docker/api/types/container"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/gen/sandboxdv1"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/services/sandboxd"
)

func (c *computer) openTicket() {
	c.sql(`INSERT INTO turnstead.runs (id, session_uid, session_seq, status, submission) VALUES ($1, $1, 1, 'pending', '')`, c.session)
	c.sql(`INSERT INTO turnstead.tickets (run_id, session_uid, session_seq, user_id, status, ready, max_attempts)
		VALUES ($1, $1, 1, '', 'pending', true, 1)`, c.session)
}

func (c *computer) exists() bool {
	_, err := c.docker.ContainerInspect(c.t.Context(), c.fence.Computer)
	return err == nil
}

func (c *computer) destroy() error {
	_, err := c.sandboxes.DestroyComputer(c.t.Context(), &sandboxdv1.DestroyComputerRequest{Computer: c.fence.Computer, Provider: "docker"})
	return err
}

func (c *computer) awaitFrozen() {
	c.t.Helper()
	eventually(c.t, "the computer freezes", func() bool { return c.inspect().State.Paused })
}

// watching opens a stream, and waits until it has had its first message.
func (c *computer) watching() (ended func() error) {
	stream, err := c.guests.WatchTurn(c.t.Context(), &guestv1.WatchTurnRequest{Fence: c.fence, Key: c.key})
	check(c.t, err)
	_, err = stream.Recv()
	check(c.t, err)
	return func() error {
		for {
			if _, err := stream.Recv(); err != nil {
				return err
			}
		}
	}
}

func TestFencingAndRepeats(t *testing.T) {
	c := newWorld(t).computer()
	incarnation := c.fence.Incarnation
	check(t, c.create())
	if c.fence.Incarnation != incarnation {
		t.Errorf("a repeated create gave the incarnation %s after %s", c.fence.Incarnation, incarnation)
	}
	for _, spoil := range []func(*guestv1.Fence){
		func(f *guestv1.Fence) { f.Secret = nil },
		func(f *guestv1.Fence) { f.Incarnation = "other" },
		func(f *guestv1.Fence) { f.Computer = "unknown" },
	} {
		stranger := *c
		stranger.fence = proto.CloneOf(c.fence)
		stranger.fence.Epoch = 99
		spoil(stranger.fence)
		_, err := stranger.state()
		wantReason(t, err, failure.ComputerLost)
	}

	const prompt = "@say a\n@hold gate\n@say b"
	c.begin(prompt)
	c.awaitHold("gate")
	former := *c
	ended := c.watching()
	c.fence = proto.CloneOf(c.fence)
	c.fence.Epoch++
	_, err := c.guests.StartTurn(t.Context(), c.request(prompt))
	check(t, err)
	wantReason(t, ended(), failure.LeaseLost)
	_, err = former.guests.AckTurn(t.Context(), &guestv1.AckTurnRequest{Fence: former.fence, Key: c.key, Seq: 1})
	wantReason(t, err, failure.LeaseLost)
	_, _, err = former.capture()
	wantReason(t, err, failure.LeaseLost)
	_, _, err = c.capture()
	wantReason(t, err, failure.InvalidState)

	c.model.Release("gate")
	first := c.finish()
	if root, err := c.state(); err != nil || root != nil {
		t.Errorf("before a capture the root is %x, %v", root, err)
	}
	root, _ := c.save()
	replayed, _ := c.save()
	if state, err := c.state(); err != nil || !bytes.Equal(root, replayed) || !bytes.Equal(root, state) {
		t.Errorf("captured %x, then %x; the state is %x, %v", root, replayed, state, err)
	}
	_, err = c.guests.StartTurn(t.Context(), c.request(prompt))
	check(t, err)
	if again := c.finish(); fmt.Sprint(again.events) != fmt.Sprint(first.events) || first.GetContent() != "a\nb" || len(c.model.Requests()) != 1 {
		t.Errorf("after %d model calls the turn reads %v, then %v", len(c.model.Requests()), first.events, again.events)
	}
}

func TestTurnOutlivesSandboxd(t *testing.T) {
	w := newWorld(t)
	c := w.computer()
	c.begin("@run touch began; until [ -e go ]; do sleep 0.05; done\n@say finished")
	c.shell("until [ -e /workspace/began ]; do sleep 0.05; done")
	w.stop()
	// The harness's next call waits in the guest: its connection shows as established.
	c.shell("touch /workspace/go; until grep -q ':440D [0-9A-F:]* 01' /proc/net/tcp; do sleep 0.05; done")
	w.replica = w.start(key)
	eventually(t, "the relay returns with no call", func() bool { return len(w.model.Requests()) == 2 })
	if o := c.finish(); o.err() != nil || o.GetContent() != "finished" {
		t.Errorf("result %v", o.TurnResult)
	}
}

func TestLostComputer(t *testing.T) {
	for name, lose := range map[string]func(*computer) error{
		"removed": func(c *computer) error {
			return c.docker.ContainerRemove(c.t.Context(), c.fence.Computer, container.RemoveOptions{Force: true})
		},
		"restarted": func(c *computer) error {
			return c.docker.ContainerRestart(c.t.Context(), c.fence.Computer, container.StopOptions{})
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newWorld(t).computer()
			c.begin("@say a\n@hold gate")
			c.awaitHold("gate")
			ended := c.watching()
			check(t, lose(c))
			err := ended()
			if _, final := failure.From(err); final || name == "removed" {
				wantReason(t, err, failure.ComputerLost)
			}
			_, err = c.state()
			wantReason(t, err, failure.ComputerLost)
		})
	}
}

func TestFreezing(t *testing.T) {
	w := newWorld(t)
	c := w.computer()
	queued := w.computer()
	queued.openTicket()
	queued.setPhase("idle")
	c.turn("@say one")
	c.setPhase("idle")
	c.awaitFrozen()
	if queued.inspect().State.Paused {
		t.Error("a computer with an open ticket was frozen")
	}

	// A sandboxd that has never seen the computer thaws it, and so does one that did not freeze it.
	first := w.replica
	w.replica = w.start(key)
	wantText(t, c.turn("@recall").GetContent(), "one")
	w.replica = first
	c.begin("@hold gate\n@say two")
	c.awaitHold("gate")
	ended := make(chan error)
	go func() {
		_, err := c.watch()
		ended <- err
	}()
	check(t, w.docker.ContainerPause(t.Context(), c.fence.Computer))
	w.model.Release("gate")
	check(t, <-ended)
}

func TestCreateRefusals(t *testing.T) {
	w := newWorld(t)
	c := w.record()
	c.agent.Sandbox.Image = "turnstead-no-such-image:1"
	wantReason(t, c.create(), failure.ImageMissing, "turnstead image build", "docker pull")

	c = w.record()
	c.retire()
	wantReason(t, c.create(), failure.ComputerLost)

	made := w.computer()
	w.replica = w.start(" \n")
	c = w.record()
	wantReason(t, c.create(), failure.ModelKeyMissing, keyEnv)
	_, err := w.guests.StartTurn(t.Context(), made.request("hello"))
	wantReason(t, err, failure.ModelKeyMissing, keyEnv)
	if c.exists() {
		t.Error("a container was made without a key")
	}
}

func TestDestroyAndSweep(t *testing.T) {
	w := newWorld(t)
	kept := w.computer()
	destroyed := w.computer()
	retired := w.computer()
	orphan := w.computer()
	wantReason(t, destroyed.destroy(), failure.InvalidState)
	destroyed.retire()
	for range 2 {
		check(t, destroyed.destroy())
	}
	if destroyed.exists() {
		t.Error("a destroyed computer exists")
	}

	served := func() (n int) {
		check(t, w.db.QueryRow(t.Context(), `SELECT count(*) FROM turnstead.node_servers JOIN turnstead.nodes ON id = node_id
			WHERE address = $1 AND expires_at > now() AND capacity > 0`, w.address).Scan(&n))
		return n
	}
	running := served()
	w.stop()
	if running != 1 || served() != 0 {
		t.Errorf("the node had %d live entries, and %d after shutdown", running, served())
	}

	retired.retire()
	w.sql(`DELETE FROM turnstead.computers WHERE name = $1`, orphan.fence.Computer)
	w.cfg.Queue.LeaseSeconds = 0.6
	w.replica = w.start(key)
	eventually(t, "the sweep", func() bool { return !retired.exists() && !orphan.exists() })
	if !kept.exists() {
		t.Error("a current computer was removed")
	}
	w.sql(`UPDATE turnstead.node_servers SET expires_at = now()`)
	eventually(t, "a renewal", func() bool { return served() == 1 })
}

func TestNoEngine(t *testing.T) {
	t.Setenv("DOCKER_HOST", "unix://"+filepath.Join(t.TempDir(), "none"))
	cfg := pgtest.Config(t, "")
	_, err := sandboxd.New(t.Context(), cfg, pgtest.Open(t, cfg), pgtest.Log(t), sandboxd.Options{Advertise: "127.0.0.1:1"})
	wantText(t, fmt.Sprint(err), "no Docker engine answers", "start Docker")
}
