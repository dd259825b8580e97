// Package visits is the way from a browser to a preview's server, and from the API to its
// log or to a terminal. It wakes what is asleep, and keeps it awake while it is in use.
//
// A preview's pages are an agent's work, and hostile. site.go decides which requests may reach
// one, and proxy.go what of a request and of an answer may pass.
package visits

import (
	"context"
	"sync"
	"time"

	"github.com/google/uuid"
	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/previews"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const (
	// freshFor is how long the row of a preview that is ready serves further requests, and how often one that is not is read again.
	freshFor = time.Second
	// maxUseGap is well within the 30 seconds after which the database no longer counts a preview as in use.
	maxUseGap = 10 * time.Second
	// forgetAfter is how long an entry is kept after its last use.
	forgetAfter = time.Minute
)

// Directory finds previews and terminals. It is safe for concurrent use.
type Directory struct {
	Store    previews.Store
	computer func(node, name string) grpc.ClientConnInterface

	mu      sync.Mutex
	entries map[uuid.UUID]*entry
}

// entry spares the many requests of one page a query each.
type entry struct {
	expiry *time.Timer
	// lock is held while the others are used. It is a channel so that a caller can give up.
	lock           chan struct{}
	found          Found
	readAt, usedAt time.Time
}

// Found is a preview as it was a moment ago.
type Found struct {
	*previews.Preview
	Shown *apiv1.Preview
	// Program is nil unless HasProgram.
	Program guestv1.ProgramServiceClient
}

// IsReady reports whether its server listens, or its shell has started.
func (f Found) IsReady() bool { return f.Shown.GetStatus() == apiv1.PreviewStatus_PREVIEW_STATUS_READY }

// IsReadyOrFailed reports whether there is no more reason to wait for it.
func (f Found) IsReadyOrFailed() bool { return f.IsReady() || f.Shown.GetFailure() != nil }

// NewDirectory takes the function that leads to a computer.
func NewDirectory(store previews.Store, computer func(node, name string) grpc.ClientConnInterface) *Directory {
	return &Directory{Store: store, computer: computer, entries: map[uuid.UUID]*entry{}}
}

func (d *Directory) entryOf(uid uuid.UUID) *entry {
	d.mu.Lock()
	defer d.mu.Unlock()
	e := d.entries[uid]
	if e == nil {
		e = &entry{lock: make(chan struct{}, 1), expiry: time.AfterFunc(forgetAfter, func() { d.Forget(uid) })}
		d.entries[uid] = e
	}
	e.expiry.Reset(forgetAfter)
	return e
}

// Forget has the next use read the row again, and look for a sandboxd again. It is for when a call to the computer has failed.
func (d *Directory) Forget(uid uuid.UUID) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if e := d.entries[uid]; e != nil {
		e.expiry.Stop()
		delete(d.entries, uid)
	}
}

// Peek returns a preview, and leaves it asleep if it is.
func (d *Directory) Peek(ctx context.Context, uid uuid.UUID) (Found, error) {
	return d.read(ctx, uid, Found{})
}

// read keeps the way to the computer that was known before, if that is still the preview's.
func (d *Directory) read(ctx context.Context, uid uuid.UUID, before Found) (Found, error) {
	p, err := d.Store.Get(ctx, uid)
	if err != nil {
		return Found{}, err
	}
	found := Found{Preview: p, Shown: p.Proto()}
	switch {
	case !p.HasProgram():
	case before.Program != nil && before.Computer.Name == p.Computer.Name:
		found.Program = before.Program
	default:
		found.Program = guestv1.NewProgramServiceClient(d.computer(p.Computer.Node, p.Computer.Name))
	}
	return found, nil
}

// Use returns a preview, which it wakes or keeps awake.
func (d *Directory) Use(ctx context.Context, uid uuid.UUID) (Found, error) {
	e := d.entryOf(uid)
	select {
	case e.lock <- struct{}{}:
		defer func() { <-e.lock }()
	case <-ctx.Done():
		return Found{}, ctx.Err()
	}
	if !e.found.IsReady() || time.Since(e.readAt) > freshFor {
		found, err := d.read(ctx, uid, e.found)
		if err != nil {
			return Found{}, err
		}
		e.found = found
		e.readAt = time.Now()
	}
	if e.found.IsWanted && time.Since(e.usedAt) < d.useGap(e.found) {
		return e.found, nil
	}
	if err := d.Store.Use(ctx, e.found.Preview); err != nil {
		return Found{}, err
	}
	e.usedAt = time.Now()
	if e.found.IsWanted {
		return e.found, nil
	}
	return d.read(ctx, uid, e.found)
}

func (d *Directory) useGap(f Found) time.Duration { return min(d.Store.Idle(f.Spec)/4, maxUseGap) }

// KeepAwake uses a preview now and then, for as long as a request to it is open. The caller calls stop after that.
func (d *Directory) KeepAwake(ctx context.Context, f Found) (stop func()) {
	ctx, stop = context.WithCancel(ctx)
	go func() {
		defer panics.Log()
		for background.Sleep(ctx, d.useGap(f)) {
			_, _ = d.Use(ctx, f.UID)
		}
	}()
	return stop
}

// Await uses a preview until isDone says so or ctx ends, and returns it as it was last seen.
func (d *Directory) Await(ctx context.Context, uid uuid.UUID, isDone func(Found) bool) (last Found, _ error) {
	changed, unsubscribe := d.Store.DB.Hints.Subscribe(postgres.PreviewChanged(uid))
	defer unsubscribe()
	for {
		found, err := d.Use(ctx, uid)
		if err != nil {
			return last, err
		}
		if isDone(found) {
			return found, nil
		}
		last = found
		select {
		case <-changed:
		case <-time.After(freshFor):
		case <-ctx.Done():
			return last, ctx.Err()
		}
	}
}
