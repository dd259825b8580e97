package program

import (
	"bytes"
	"sync"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

const (
	// keptBytes is how much of the output can always be read again.
	keptBytes = 1 << 20
	// aheadBytes is how far a shell may get ahead of its reader. Ctrl-C takes effect on the screen after no more than this.
	aheadBytes = 64 << 10
)

// output keeps the end of what a program has printed.
type output struct {
	mu sync.Mutex
	// kept begins at the offset start.
	kept  []byte
	start int64
	// asked is the highest offset that a reader has asked for.
	asked    int64
	exitCode *int32
	// changed is closed, and replaced, when there is more or the program has ended. caughtUp is signalled when asked rises.
	changed  chan struct{}
	caughtUp sync.Cond
}

func newOutput() *output {
	o := &output{changed: make(chan struct{})}
	o.caughtUp.L = &o.mu
	return o
}

func (o *output) end() int64 { return o.start + int64(len(o.kept)) }

func (o *output) announce() {
	close(o.changed)
	o.changed = make(chan struct{})
}

// Write never waits, so a server is not held up by its log.
func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.kept = append(o.kept, data...)
	if len(o.kept) > 2*keptBytes {
		dropped := len(o.kept) - keptBytes
		o.kept = append(o.kept[:0], o.kept[dropped:]...)
		o.start += int64(dropped)
	}
	o.announce()
	return len(data), nil
}

// paced is an output whose writer waits for a reader, as a program on a slow terminal does, so that nothing is lost.
type paced struct{ *output }

func (p paced) Write(data []byte) (int, error) {
	p.mu.Lock()
	for p.end()-p.asked > aheadBytes {
		p.caughtUp.Wait()
	}
	p.mu.Unlock()
	return p.output.Write(data)
}

func (o *output) finish(exitCode int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.exitCode = new(int32(exitCode))
	o.announce()
}

// read returns a piece, which may be empty, and a channel that is closed once there is more.
func (o *output) read(offset int64) (*guestv1.ReadOutputResponse, <-chan struct{}) {
	o.mu.Lock()
	defer o.mu.Unlock()
	from := min(max(offset, o.start), o.end())
	to := min(from+layout.MaxOutput, o.end())
	o.asked = max(o.asked, from)
	o.caughtUp.Broadcast()
	piece := &guestv1.ReadOutputResponse{Data: bytes.Clone(o.kept[from-o.start : to-o.start]), NextOffset: to}
	if to == o.end() {
		piece.ExitCode = o.exitCode
	}
	return piece, o.changed
}

// mark returns the offset of the next byte to be written.
func (o *output) mark() int64 {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.end()
}

// tail returns the last of what was written since a mark.
func (o *output) tail(since int64, most int64) []byte {
	o.mu.Lock()
	defer o.mu.Unlock()
	from := max(since, o.start, o.end()-most)
	return bytes.Clone(o.kept[from-o.start:])
}
