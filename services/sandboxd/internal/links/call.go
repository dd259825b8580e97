package links

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
	"github.com/turnstead/turnstead/services/sandboxd/internal/untrusted"
)

const (
	// A call that takes longer than firstProbe has its guest pinged, and again
	// every probeInterval. One that is silent for probeTimeout is thawed.
	firstProbe    = 20 * time.Millisecond
	probeInterval = 500 * time.Millisecond
	probeTimeout  = 100 * time.Millisecond
	// lossNotice is how long a provider may take to notice the end of a computer whose link has broken.
	lossNotice = 2 * time.Second
)

// Call runs fn against a computer's guest, which is linked and kept thawed meanwhile.
// The error has a reason, or means that the call may be repeated.
func (l *Links) Call(ctx context.Context, name string, fn func(context.Context, guestv1.GuestServiceClient) error) error {
	return l.use(ctx, name, func(ctx context.Context, conn grpc.ClientConnInterface) error {
		return fn(ctx, guestv1.NewGuestServiceClient(conn))
	})
}

// CallProgram is Call for the program of a throwaway computer.
func (l *Links) CallProgram(ctx context.Context, name string, fn func(context.Context, guestv1.ProgramServiceClient) error) error {
	return l.use(ctx, name, func(ctx context.Context, conn grpc.ClientConnInterface) error {
		return fn(ctx, guestv1.NewProgramServiceClient(conn))
	})
}

func (l *Links) use(ctx context.Context, name string, fn func(context.Context, grpc.ClientConnInterface) error) error {
	c, err := l.get(ctx, name)
	if err != nil {
		return Repeatable(err)
	}
	c.calls.Add(1)
	c.uses.Add(1)
	defer func() {
		c.uses.Add(1)
		c.calls.Add(-1)
		background.Signal(c.activity)
	}()

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(c.ctx, func() { cancel(context.Cause(c.ctx)) })()
	// Without a tunnel, each probe would cost a request of its own, and the guest's heartbeats serve instead.
	// A throwaway computer is never frozen.
	if c.provider.Node().HasTunnel && !c.row.Throwaway {
		go func() { cancel(panics.Catch(func() error { return c.keepThawed(ctx) })) }()
	}

	used, err := c.call(ctx, fn)
	if err == nil {
		return nil
	}
	err = c.explain(ctx, used, err)
	if provider.IsLost(err) {
		c.forget(err)
	}
	return Repeatable(err)
}

// Link makes sure that the computer has a link, and so a relay.
func (l *Links) Link(ctx context.Context, name string) error {
	return l.Call(ctx, name, func(context.Context, guestv1.GuestServiceClient) error { return nil })
}

func (c *computer) call(ctx context.Context, fn func(context.Context, grpc.ClientConnInterface) error) (*link, error) {
	if c.frozen.Swap(false) {
		if err := c.provider.Thaw(ctx, c.name); err != nil {
			return nil, err
		}
	}
	l, err := c.connect(ctx)
	if err != nil {
		return nil, err
	}
	return l, fn(ctx, untrusted.Conn(l.conn))
}

// keepThawed undoes any freeze that this process did not know of, until ctx
// ends. It returns early if the computer is lost or its provider does not answer.
func (c *computer) keepThawed(ctx context.Context) error {
	for wait := firstProbe; background.Sleep(ctx, wait); wait = probeInterval {
		if l := c.current(); l != nil && answers(ctx, l.conn) {
			continue
		}
		if err := c.provider.Thaw(ctx, c.name); err != nil {
			return err
		}
	}
	return nil
}

func answers(ctx context.Context, conn grpc.ClientConnInterface) bool {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	_, err := guestv1.NewTunnelServiceClient(untrusted.Conn(conn)).Ping(ctx, &guestv1.PingRequest{})
	return err == nil
}

// explain turns the error of a call into one that the caller can act on. The link
// is nil if the call did not get one. A guest's own words are cleaned or dropped,
// since it is not trusted. If the link has broken, the computer may have ended, but
// its provider can be slow to notice, so it is asked for up to lossNotice.
func (c *computer) explain(ctx context.Context, used *link, err error) error {
	if lost, ok := errors.AsType[*provider.Lost](err); ok {
		return lost
	}
	if final, ok := failure.From(err); ok {
		return untrusted.Failure(final)
	}
	if ctx.Err() == nil && used != nil && used.ctx.Err() == nil {
		switch code := status.Code(err); code {
		case codes.Unavailable:
			used.close()
		case codes.Unimplemented:
			return failure.New(failure.GuestIncompatible, "the image's guest is too old; run `turnstead image build` with this version of turnstead")
		case codes.ResourceExhausted:
			return untrusted.Violation("a message that is too large")
		case codes.Internal:
			if strings.Contains(err.Error(), "unmarshal") {
				return untrusted.Violation("a malformed message")
			}
			fallthrough
		default:
			return fmt.Errorf("the call to the guest ended with %v", code)
		}
	}
	for start := time.Now(); ctx.Err() == nil; background.Sleep(ctx, firstProbe) {
		if found := c.provider.Find(ctx, c.name); found != nil && ctx.Err() == nil {
			return found
		}
		if time.Since(start) > lossNotice || !c.provider.Node().HasTunnel {
			if used == nil {
				return err
			}
			return errors.New("the link to the guest broke")
		}
	}
	if cause := context.Cause(ctx); !errors.Is(cause, context.Canceled) || c.set.ctx.Err() == nil {
		return cause
	}
	return errClosed
}
