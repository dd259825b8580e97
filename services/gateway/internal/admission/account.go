package admission

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/turnstead/turnstead/internal/platform/memory"
)

const (
	// slowestRate, in bytes a second, is what a peer must keep up so as not to count as stalled.
	slowestRate = 64 << 10
	// stallCheck is how often a stalled peer's shares are looked at.
	stallCheck = time.Second
)

// Account is the shares that one call holds. It is safe for concurrent use.
type Account struct {
	gate  *Gate
	owner string

	mu sync.Mutex
	// whileOpen gives back what the call holds from its start to its end, such as its slot.
	whileOpen []func()
	// request has the shares of the request, and answer that of the last answer which was read.
	request []*memory.Share
	// isDecoding is set while one of the request's shares is for its decoded form.
	isDecoding bool
	answer     *memory.Share
	transfer   *memory.Share
	// hasUnread is set while gRPC may be buffering a message for the call.
	hasUnread bool
}

type accountKey struct{}

// With returns a context that carries the account.
func With(ctx context.Context, a *Account) context.Context {
	return context.WithValue(ctx, accountKey{}, a)
}

// From returns the account of the call that ctx belongs to. It panics outside a call.
func From(ctx context.Context) *Account { return ctx.Value(accountKey{}).(*Account) }

// Close gives back every share.
func (a *Account) Close() {
	a.Idle()
	a.mu.Lock()
	defer a.mu.Unlock()
	a.transfer.Release()
	for _, release := range a.whileOpen {
		release()
	}
}

// HandOver returns an account that has this one's slot, for work that outlasts the call.
func (a *Account) HandOver() *Account {
	a.mu.Lock()
	defer a.mu.Unlock()
	next := &Account{gate: a.gate, owner: a.owner, whileOpen: a.whileOpen}
	a.whileOpen = nil
	return next
}

// Idle gives back the shares of the request and of the last answer. A call says
// so before it waits for a run, and must by then have let go of both.
func (a *Account) Idle() {
	a.releaseRequest()
	a.setAnswer(nil)
}

func (a *Account) releaseRequest() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, share := range a.request {
		share.Release()
	}
	a.request = nil
	a.isDecoding = false
}

func (a *Account) setAnswer(share *memory.Share) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.answer.Release()
	a.answer = share
}

// SetUnread says whether gRPC may be buffering a message that the call has not read.
func (a *Account) SetUnread(hasUnread bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.hasUnread = hasUnread
}

// HoldUnread takes room for a message that gRPC may buffer while the call waits for something else.
func (a *Account) HoldUnread() (release func(), err error) {
	a.mu.Lock()
	hasUnread := a.hasUnread
	a.mu.Unlock()
	if !hasUnread {
		return func() {}, nil
	}
	place := a.gate.unread.TryTake(a.owner, 1)
	if place == nil {
		return nil, overloaded("requests that wait")
	}
	return place.Release, nil
}

// StartTransfer waits for the right to move files to or from checkpointd, and keeps it until the account is closed.
func (a *Account) StartTransfer(ctx context.Context) error {
	if a.isTransferring() {
		return nil
	}
	share, err := a.take(ctx, a.gate.transfers, 1, "uploads and downloads")
	a.mu.Lock()
	defer a.mu.Unlock()
	a.transfer = share
	return err
}

func (a *Account) isTransferring() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.transfer != nil
}

// take waits for a share for as long as the gate's patience lasts. what names the load in a refusal.
func (a *Account) take(ctx context.Context, budget *memory.Budget, size int64, what string) (*memory.Share, error) {
	if share := budget.TryTake(a.owner, size); share != nil {
		return share, nil
	}
	release, err := a.HoldUnread()
	if err != nil {
		return nil, overloaded(what)
	}
	defer release()
	patient, cancel := context.WithTimeout(ctx, a.gate.Patience)
	defer cancel()
	share, err := budget.Take(patient, a.owner, size)
	if err != nil && ctx.Err() == nil {
		return nil, overloaded(what)
	}
	return share, err
}

// IsWanted reports whether other calls are held up by what this one holds.
func (a *Account) IsWanted() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, share := range a.request {
		if share.IsWanted() {
			return true
		}
	}
	return a.answer.IsWanted() || a.transfer.IsWanted() || a.gate.isCrowded()
}

// holdsUpOthers reports whether another user waits for the room of this call's request.
func (a *Account) holdsUpOthers() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.ContainsFunc(a.request, (*memory.Share).IsWantedByOthers)
}

// Guard watches one read from the peer, or one write to it, of size bytes. If that
// stalls, Guard calls cut, which must make it fail. The caller calls done after it.
func (a *Account) Guard(size int, cut func()) (done func()) {
	limit := time.Now().Add(a.gate.StallLimit + timeToMove(size))
	return a.GuardUntil(size, func() bool { return a.IsWanted() || !time.Now().Before(limit) }, cut)
}

// GuardUntil is Guard with a rule of the caller's own. Once the gate's grace is over, it calls cut as soon as mustCut says so.
func (a *Account) GuardUntil(size int, mustCut func() bool, cut func()) (done func()) {
	var mu sync.Mutex
	var timer *time.Timer
	isDone := false
	mu.Lock()
	defer mu.Unlock()
	timer = time.AfterFunc(a.gate.StallGrace+timeToMove(size), func() {
		mu.Lock()
		cutNow := !isDone && mustCut()
		if !isDone && !cutNow {
			timer.Reset(stallCheck)
		}
		mu.Unlock()
		if cutNow {
			cut()
		}
	})
	return func() {
		mu.Lock()
		defer mu.Unlock()
		isDone = true
		timer.Stop()
	}
}

func timeToMove(size int) time.Duration { return time.Duration(size) * time.Second / slowestRate }
