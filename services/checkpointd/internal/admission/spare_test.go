package admission

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/turnstead/turnstead/internal/platform/memory"
)

// borrowAll enters a gate, and returns how many megabytes that call can borrow.
func borrowAll(t *testing.T, gate *Gate, owner string) (call *Call, megabytes int) {
	call = enter(t, gate, owner)
	for call.spare.Borrow(mib) != nil {
		megabytes++
	}
	return call, megabytes
}

func TestSpareMemoryIsBoundedAndDelaysNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		gates := NewGates(memory.Default)
		var calls []*Call
		for i, c := range []struct {
			gate  *Gate
			owner string
			want  int
		}{
			{gates.Reads, "alice", 36}, {gates.Imports, "bob", 12}, {gates.Reads, "carol", 0},
			{gates.Restores, "alice", 48}, {gates.Captures, "alice", 24}, {gates.Restores, "bob", 24}, {gates.Captures, "carol", 0},
		} {
			call, got := borrowAll(t, c.gate, c.owner)
			calls = append(calls, call)
			if got != c.want {
				t.Errorf("call %d borrowed %d MiB, want %d", i, got, c.want)
			}
		}
		if err := enter(t, gates.Captures, "alice").NewHold().Set(bucketPack); err != nil || time.Since(began) > 0 {
			t.Errorf("a pack's buffers got %v after %v", err, time.Since(began))
		}
		for _, call := range calls {
			call.End()
		}
		if _, got := borrowAll(t, gates.Restores, "alice"); got != 48 {
			t.Errorf("after all calls had ended, the next borrowed %d MiB", got)
		}
	})
}

func TestACallEndsAfterItsBackgroundWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate := NewGates(memory.Default).Restores
		call := enter(t, gate, "alice")
		loan := call.spare.Borrow(1)
		var usedAtItsEnd int64
		loan.Go(func(ctx context.Context) {
			<-ctx.Done()
			time.Sleep(time.Second)
			usedAtItsEnd, _ = gate.spare.Used()
		})
		call.End()
		loan.Release()
		if used, _ := gate.spare.Used(); usedAtItsEnd != LeastLoan || used != 0 {
			t.Errorf("%d bytes were lent when the work ended, and %d after the call", usedAtItsEnd, used)
		}
		if call.spare.Borrow(1) != nil {
			t.Error("a call that has ended can borrow")
		}
	})
}
