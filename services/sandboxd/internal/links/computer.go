package links

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/platform/panics"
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
	// activity wakes maintain after a call has ended or a link has broken.
	activity chan struct{}
	// frozen says that this process has frozen the computer. Other replicas freeze
	// and thaw it too, so this is only a hint, which saves a call the wait for a probe.
	frozen atomic.Bool

	// dialling is a lock that a context can give up on. It is held while link is replaced.
	dialling chan struct{}
	link     atomic.Pointer[link]
}

// link is one connection to the guest.
type link struct {
	conn provider.Conn
	// ctx ends when the link breaks.
	ctx   context.Context
	close context.CancelFunc
}

func newComputer(set *Links, name string, row store.ComputerGetRow) *computer {
	c := &computer{
		set: set, name: name, row: row, relay: set.relayFor(name), provider: set.Provider(row.Provider),
		activity: make(chan struct{}, 1), dialling: make(chan struct{}, 1),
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
	l.ctx, l.close = context.WithCancel(c.ctx)
	c.link.Store(l)
	c.serving.Go(func() {
		defer panics.Log()
		c.serveLink(l)
	})
	return l, nil
}

// serveLink holds a link until it breaks, and then closes it.
func (c *computer) serveLink(l *link) {
	defer background.Signal(c.activity)
	defer l.close()
	if c.provider.Node().HasTunnel {
		c.serveTunnel(l)
		return
	}
	<-l.ctx.Done()
	_ = l.conn.Close()
}

// maintain looks after the computer between calls, until it is forgotten. Each time
// that no call has used it for idleTime, it is frozen or linked again.
func (c *computer) maintain() {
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
		case <-c.activity:
			timer.Reset(idleTime)
		case <-timer.C:
			if c.calls.Load() > 0 {
				continue
			}
			var again bool
			err := panics.Catch(func() (err error) {
				again, err = c.freezeOrRelink()
				return err
			})
			if provider.IsLost(err) {
				c.forget(err)
			} else if err != nil && c.ctx.Err() == nil {
				c.set.log.Warn("could not freeze or relink a computer", "computer", c.name, "error", err)
				timer.Reset(10 * idleTime)
			} else if again {
				timer.Reset(idleTime)
			}
		}
	}
}

// freezeOrRelink freezes an idle computer, and keeps a busy one linked so that its
// model calls go on without a coordinator. It says whether to look again.
//
// Freezing takes no lock, so a slow freeze delays no call. A run may therefore
// arrive while it is under way, here or at another sandboxd. To catch that, the
// session is read again after the freeze, and the computer is thawed unless it is
// still idle and unused. A run that arrives later finds the computer frozen, and
// its own call thaws it (see keepThawed).
func (c *computer) freezeOrRelink() (again bool, err error) {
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
	c.frozen.Store(true)
	err = c.provider.Freeze(c.ctx, c.name)
	if err == nil {
		idle, err = c.idle()
		if idle && c.uses.Load() == uses {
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
