// Package memory keeps the guest's heap small. The guest shares the sandbox's
// memory limit with the workload and its files, so what it holds is taken from them.
package memory

import (
	"runtime"
	"runtime/debug"
	"time"
)

// trimDelay is shorter than the second after which an idle computer is frozen.
const trimDelay = 400 * time.Millisecond

// ballast is never touched, so it takes no memory, but the garbage collector counts it.
var ballast []byte //nolint:unused // only the garbage collector looks at it

// PaceCollector lets the heap grow by 12 MiB plus half of itself between garbage
// collections. A small tree's transfer then needs few, and a large tree's peak stays low.
func PaceCollector() {
	ballast = make([]byte, 24<<20)
	debug.SetGCPercent(50)
}

// Trimmer gives free memory back to the kernel soon after the guest has become idle.
type Trimmer struct{ timer *time.Timer }

// NewTrimmer returns the Trimmer of a guest that is idle now.
func NewTrimmer() *Trimmer { return &Trimmer{time.AfterFunc(trimDelay, trim)} }

// Busy calls off a trim that has not begun.
func (t *Trimmer) Busy() { t.timer.Stop() }

// Idle schedules a trim.
func (t *Trimmer) Idle() { t.timer.Reset(trimDelay) }

// trim collects twice, since pooled buffers outlast one collection.
func trim() {
	runtime.GC()
	debug.FreeOSMemory()
}
