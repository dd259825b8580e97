package microvm

import (
	"context"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/services/sandboxd/internal/invocation"
)

const (
	// pageBytes and pageTime end one answer, well within AgentCore's 100 MB and 60 minutes.
	pageBytes = 16 << 20
	pageTime  = 4 * time.Minute
	// linger is how long a stream is kept with nobody reading it.
	linger = time.Minute
)

var (
	errStreamOver = status.Error(codes.Aborted, "the stream has gone on without this request")
	errUnreadable = status.Error(codes.Aborted, "the request could not be read")
)

// call keeps the messages of one call until its caller is known to have them,
// so that an answer that was lost can be given again.
type call struct {
	// abandoned is set only for a stream, which outlives a request. It ends the stream once nobody has read it for a while.
	abandoned *time.Timer

	mu sync.Mutex
	// changed is closed and replaced at each change.
	changed chan struct{}
	// messages starts with the one numbered first, and has size bytes.
	messages [][]byte
	first    int64
	size     int
	last     *guestv1.InvocationFrame
}

// startCall runs produce, whose emit waits while a whole page is unread.
func startCall(ctx context.Context, produce func(ctx context.Context, emit func([]byte)) error) *call {
	c := &call{changed: make(chan struct{})}
	go func() {
		err := panics.Catch(func() error { return produce(ctx, func(message []byte) { c.add(ctx, message) }) })
		c.mu.Lock()
		defer c.mu.Unlock()
		c.last = statusFrame(err)
		c.notify()
	}()
	return c
}

func (c *call) notify() {
	close(c.changed)
	c.changed = make(chan struct{})
}

func (c *call) add(ctx context.Context, message []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.size >= pageBytes && ctx.Err() == nil {
		changed := c.changed
		c.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		c.mu.Lock()
	}
	c.messages = append(c.messages, message)
	c.size += len(message)
	c.notify()
}

// release forgets the messages that the caller has.
func (c *call) release(received int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	n := int(min(max(received-c.first, 0), int64(len(c.messages))))
	for _, message := range c.messages[:n] {
		c.size -= len(message)
	}
	c.messages = slices.Delete(c.messages, 0, n)
	c.first += int64(n)
	c.notify()
}

var more = &guestv1.InvocationFrame{Kind: &guestv1.InvocationFrame_More{More: true}}

// frameAt returns what follows that many messages, or else what to wait for.
func (c *call) frameAt(position int64) (*guestv1.InvocationFrame, <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch at := position - c.first; {
	case at < 0 || at > int64(len(c.messages)):
		return statusFrame(errStreamOver), nil
	case at < int64(len(c.messages)):
		return &guestv1.InvocationFrame{Kind: &guestv1.InvocationFrame_Message{Message: c.messages[at]}}, nil
	case c.last != nil:
		return c.last, nil
	case c.size >= pageBytes:
		return more, nil
	}
	return nil, c.changed
}

// page answers one request, from the message after those that its caller has.
func (c *call) page(ctx context.Context, position int64, send func(*guestv1.InvocationFrame) error) {
	c.release(position)
	heartbeat := time.NewTicker(invocation.Heartbeat)
	defer heartbeat.Stop()
	var over <-chan time.Time
	if c.abandoned != nil {
		over = time.After(pageTime)
	}
	for {
		if c.abandoned != nil {
			c.abandoned.Reset(linger)
		}
		frame, changed := c.frameAt(position)
		if frame == nil {
			select {
			case <-ctx.Done():
				return
			case <-changed:
				continue
			case <-heartbeat.C:
				frame = &guestv1.InvocationFrame{}
			case <-over:
				frame = more
			}
		}
		if send(frame) != nil {
			return
		}
		switch frame.GetKind().(type) {
		case nil:
		case *guestv1.InvocationFrame_Message:
			position++
		default:
			return
		}
	}
}
