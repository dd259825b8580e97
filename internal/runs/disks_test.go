package runs_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/runs"
)

func TestOneUsersParkedDisksCannotPushOutAnothers(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.addNode("node", 9)
	for i, disk := range []struct {
		user  string
		bytes int
	}{{"bob", 10}, {"alice", 10}, {"alice", 10}, {"alice", 10}, {"carol", 99}} {
		session := fmt.Sprint(disk.user, i)
		r.enqueueAs(session, disk.user)
		r.Claim().Begin().Publish("")
		r.exec("UPDATE turnstead.checkpoints SET size_bytes = $2 WHERE session_uid = (SELECT uid FROM turnstead.sessions WHERE id = $1)", session, disk.bytes)
		r.exec(`INSERT INTO turnstead.disks (name, session_uid, node_id, limit_bytes, parked_seconds, checkpoint_id, parked_at)
			SELECT s.id, s.uid, 'node', 100, 3600, b.checkpoint_id, now() FROM turnstead.sessions s JOIN turnstead.bindings b ON b.session_uid = s.uid WHERE s.id = $1`, session)
	}
	_, err := r.db.SweepDisks(t.Context(), 35, false)
	must(t, err)
	kept := value[string](r, "SELECT string_agg(name, ' ' ORDER BY name) FROM turnstead.disks WHERE retired_at IS NULL")
	equal(t, "the disks that stay", kept, "alice2 alice3 bob0")
}

func TestRacersNeitherMakeTooManySparesNorShareOne(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.addNode("node", 20)
	wanted := runs.Wanted{Namespace: "default", Provider: "docker", Settings: []byte("settings")}
	must(t, race(4, func(int) error {
		_, err := r.db.KeepSpares(t.Context(), wanted, 3, time.Hour)
		return err
	})...)
	equal(t, "spares", r.count("computers WHERE spare"), 3)

	for i := range 6 {
		r.enqueue(fmt.Sprint("s", i))
	}
	leases := r.claim(6)
	placed := make([]*runs.Computer, len(leases))
	must(t, race(len(leases), func(i int) (err error) {
		placed[i], err = r.place(leases[i])
		return err
	})...)
	names := map[string]bool{}
	taken := 0
	for _, computer := range placed {
		names[computer.Name] = true
		if computer.WasSpare {
			taken++
		}
	}
	equal(t, "computers, spares taken and spares left", []int{len(names), taken, r.count("computers WHERE spare")}, []int{6, 3, 0})
}

func TestARunKeepsItsComputerAfterASetupIfItCouldNotGetAnother(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		meanwhile func(*rig)
		left      bool
	}{
		"nothing":             {func(*rig) {}, true},
		"its node is drained": {func(r *rig) { r.exec("UPDATE turnstead.nodes SET draining = true") }, false},
		"its node shrinks":    {func(r *rig) { r.exec("UPDATE turnstead.nodes SET capacity = 0") }, false},
		"another run waits": {func(r *rig) {
			r.enqueue("other")
			must(r.t, r.db.Postpone(r.t.Context(), r.claim(1)[0], &runs.NoPlace{Provider: "docker", Cause: runs.ErrNoRoom}))
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, "")
			r.addNode("node", 1)
			r.enqueue("s")
			lease := r.claim(1)[0]
			wanted := runs.Wanted{Namespace: "default", SessionID: "s", Provider: "docker", Disk: &runs.WantedDisk{LimitBytes: 100, ParkedSeconds: 60}}
			_, err := r.db.PlaceComputer(t.Context(), lease, wanted)
			must(t, err)
			test.meanwhile(r)
			left, err := r.db.LeaveDiskToSetup(t.Context(), lease, uuid.New(), uuid.New(), []byte("stamp"))
			must(t, err)
			equal(t, "the disk is left to the setup", left, test.left)
			equal(t, "the computer is retired", r.count("computers WHERE retired_at IS NOT NULL") == 1, test.left)
		})
	}
}
