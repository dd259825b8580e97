package live

import (
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/turnstead/turnstead/internal/snapshot"
)

// maxWarnings bounds the removals of one kind that are named.
const maxWarnings = 10

// unsavable is a kind of entry that no checkpoint holds.
type unsavable struct{ reason, plural string }

var (
	specialFile = unsavable{"a checkpoint cannot hold a socket, FIFO or device", "sockets, FIFOs or devices"}
	staleLock   = unsavable{"the git command that held this lock has ended", "stale locks of git"}
)

// removals deletes unsavable entries, so that the computer stays equal to its checkpoint.
// The zero value is ready for use, from any goroutine.
type removals struct {
	mu     sync.Mutex
	named  []string
	counts map[unsavable]int
}

// remove deletes an entry, and leaves its directory's modification time as it was.
func (r *removals) remove(at *openDir, name string, kind unsavable) error {
	err := at.grant(0o700)
	if err == nil {
		err = unix.Unlinkat(at.fd, name, 0)
	}
	if err == nil && at.ours() {
		err = setMTime(at.fd, "", snapshot.Time{Sec: at.stat.Mtim.Sec, Nsec: uint32(at.stat.Mtim.Nsec)})
	}
	if err != nil {
		return at.path.join(name).wrap("remove", err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.counts == nil {
		r.counts = map[unsavable]int{}
	}
	r.counts[kind]++
	if r.counts[kind] <= maxWarnings {
		r.named = append(r.named, fmt.Sprintf("removed %s: %s", at.path.join(name), kind.reason))
	}
	return nil
}

// warnings may be called once the removing is over.
func (r *removals) warnings() []string {
	warnings := slices.Sorted(slices.Values(r.named))
	for _, kind := range []unsavable{specialFile, staleLock} {
		if more := r.counts[kind] - maxWarnings; more > 0 {
			warnings = append(warnings, fmt.Sprintf("removed %d more %s", more, kind.plural))
		}
	}
	return warnings
}
