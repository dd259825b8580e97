package links

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
	"github.com/turnstead/turnstead/services/sandboxd/internal/store"
)

// idleTime is how long a computer goes without a call before it is frozen.
const idleTime = time.Second

// computer is what this process knows of one computer.
type computer struct {
	set      *Links
	name     string
	row      store.ComputerGetRow
	relay    http.Handler
	provider provider.Provider

	// ctx ends, with the reason as its cause, when the computer is forgotten.
	ctx    context.Context
	cancel context.CancelCauseFunc
	// serving counts the goroutines of its links.
	serving sync.WaitGroup

	// calls counts those in flight, and uses all that have begun or ended.
	calls, uses atomic.Int64
	// stirred wakes tend after a call has ended or a link has broken.
	stirred chan struct{}
	// frozen is a guess, since others freeze and thaw too. It only saves time.
	frozen atomic.Bool

	// dialling is held to replace link.
	dialling chan struct{}
	link     atomic.Pointer[link]
}

// link is one connection to the guest.
type link struct {
	conn provider.Conn
	// ctx ends when the link breaks.
	ctx   context.Context
	sever context.CancelFunc
}

func newComputer(set *Links, name string, row store.ComputerGetRow) *computer {
	c := &computer{
		set: set, name: name, row: row, relay: set.relayFor(name), provider: set.Provider(row.Provider),
		stirred: make(chan struct{}, 1), dialling: make(chan struct{}, 1),
	}
	c.ctx, c.cancel = context.WithCancelCause(set.ctx)
	return c
}

func (c *computer) forget(cause error) {
	c.cancel(cause)
	c.set.mu.Lock()
	defer c.set.mu.Unlock()
	if c.set.computers[c.name] == c {
		delete(c.set.computers, c.name)
	}
}

func (c *computer) stir() {
	select {
	case c.stirred <- struct{}{}:
	default:
	}
}

// current returns the link, or nil if there is none that works.
func (c *computer) current() *link {
	if l := c.link.Load(); l != nil && l.ctx.Err() == nil {
		return l
	}
	return nil
}

func (c *computer) connect(ctx context.Context) (*link, error) {
	if l := c.current(); l != nil {
		return l, nil
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case c.dialling <- struct{}{}:
		defer func() { <-c.dialling }()
	}
	if l := c.current(); l != nil {
		return l, nil
	}
	if err := c.ctx.Err(); err != nil {
		return nil, err
	}
	conn, err := c.provider.Connect(ctx, c.name)
	if err != nil {
		return nil, fmt.Errorf("connect to the guest: %w", err)
	}
	l := &link{conn: conn}
	l.ctx, l.sever = context.WithCancel(c.ctx)
	c.link.Store(l)
	c.serving.Go(func() {
		if c.provider.Node().HasTunnel {
			c.serveTunnel(l)
		} else {
			<-l.ctx.Done()
			_ = l.conn.Close()
		}
		c.stir()
	})
	return l, nil
}

// tend looks after the computer while no call does, until it is forgotten.
func (c *computer) tend() {
	defer func() {
		// After this no connect is under way, and none can begin.
		c.dialling <- struct{}{}
		<-c.dialling
		c.serving.Wait()
	}()
	timer := time.NewTimer(idleTime)
	defer timer.Stop()
	for {
		select {
		case <-c.ctx.Done():
			return
		case <-c.stirred:
			timer.Reset(idleTime)
		case <-timer.C:
			if c.calls.Load() > 0 {
				continue
			}
			again, err := c.rest()
			if provider.IsLost(err) {
				c.forget(err)
			} else if err != nil && c.ctx.Err() == nil {
				c.set.log.Warn("could not tend a computer", "computer", c.name, "error", err)
				timer.Reset(10 * idleTime)
			} else if again {
				timer.Reset(idleTime)
			}
		}
	}
}

// rest freezes an idle computer, and keeps a busy one linked so that its model
// calls go on without a coordinator. It says whether to look again.
func (c *computer) rest() (again bool, err error) {
	if node := c.provider.Node(); !node.HasTunnel && !node.CanFreeze {
		return false, nil
	}
	uses := c.uses.Load()
	idle, err := c.idle()
	switch {
	case err != nil:
		return true, err
	case !idle:
		_, err := c.connect(c.ctx)
		return true, err
	case !c.provider.Node().CanFreeze:
		return false, nil
	}
	if err := failpoint.Reach(c.ctx, failpoint.Freeze, c.row.SessionID); err != nil {
		return true, err
	}
	if c.calls.Load() > 0 || c.uses.Load() != uses {
		return true, nil
	}
	// No lock is held, so a slow freeze delays no call. Instead it is undone if
	// a run has arrived meanwhile, here or at another sandboxd.
	c.frozen.Store(true)
	if err = c.provider.Freeze(c.ctx, c.name); err == nil {
		if idle, err = c.idle(); idle && c.uses.Load() == uses {
			return false, nil
		}
	}
	if c.ctx.Err() != nil {
		return false, nil
	}
	c.frozen.Store(false)
	if thawErr := c.provider.Thaw(c.ctx, c.name); thawErr != nil {
		err = thawErr
	}
	return true, err
}

// idle reports whether the session has neither an execution nor an open ticket.
func (c *computer) idle() (bool, error) {
	idle, err := c.set.queries.ComputerIsIdle(c.ctx, c.name)
	if postgres.NoRows(err) {
		return false, &provider.Lost{}
	}
	return idle, err
}
