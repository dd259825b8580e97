// Package admission keeps the gateway within its memory, however many calls it has.
//
// Each call opens an Account. Before the call holds anything large, the account
// takes a share of one of the gate's budgets. What finds no room waits for a
// while, and is then refused as overloaded. A peer that stops reading or sending
// is cut off, and soon if another call waits for what it holds.
//
// A call takes its shares in the order of the fields of Gate, and never two of
// one lane, so calls cannot wait for each other in a circle.
package admission

import (
	"net"
	"time"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/memory"
)

const (
	// Window is how much a gRPC client can send on a stream before the gateway reads it.
	Window = 1 << 20
	// freeBytes is what a call may hold with no share, since its slot pays for that.
	freeBytes = 32 << 10

	// Strangers is the owner of the calls that need no token. No user can have this name.
	Strangers = "\nstrangers"

	// These say how much of the memory setting buys one of each thing. They are several
	// times what the thing costs, which leaves the rest of the setting to the other budgets.

	// An open call costs about 60 KiB, and twice that with the kernel's buffers once its peer has stalled.
	memoryPerCall = 256 << 10
	// A read holds at most 4 MiB of rows, and a page of what they are decoded into.
	memoryPerRead = 48 << 20
	// A transfer holds the window of its stream to checkpointd, and a few pieces: 3 MiB.
	memoryPerTransfer = 32 << 20
	// A gRPC call that waits with its message unread holds a Window.
	memoryPerUnread = 16 * Window

	retryAfter = 2 * time.Second
)

// Limits bound one request.
type Limits struct {
	// A request has at most TextBytes, and one that can carry files FileBytes more.
	TextBytes, FileBytes int64
	// Values bounds the items of its lists and objects.
	Values int64
}

// Gate has the budgets of one gateway.
type Gate struct {
	// MaxBytes bounds a request that can carry files, and maxTextBytes any other.
	MaxBytes, maxTextBytes int64
	maxValues              int64
	// Patience is how long a call waits for a share.
	Patience time.Duration
	// A peer that has stalled is cut off after StallLimit, or after StallGrace if its shares are wanted.
	StallLimit, StallGrace time.Duration

	maxCalls int64
	calls    *memory.Budget
	// strangers bounds the calls that have no token, and heads holds URLs and headers of unusual size.
	strangers, heads *memory.Budget
	// visits bounds the requests to previews, so that their pages leave most of the calls to the API.
	visits *memory.Budget
	// unread is for the calls that wait for another share while gRPC buffers their message.
	unread    *memory.Budget
	transfers *memory.Budget
	// arriving is for requests as they come, which can take long. decoding is for their copies, until the call is answered.
	arriving, decoding *memory.Budget
	// mediumBytes is the largest share in the small lane of arriving.
	mediumBytes int64
	// reads is for the rows of an answer whose size is not known yet. answers holds it until it has been sent.
	reads, answers *memory.Budget
}

// NewGate returns a gate for a gateway that has size bytes of memory. It lowers
// the limits if a request of that size could not be decoded in that memory.
func NewGate(size int64, limits Limits) *Gate {
	arriving := size / 5
	return &Gate{
		MaxBytes:     min(limits.TextBytes+limits.FileBytes, arriving),
		maxTextBytes: min(limits.TextBytes, arriving),
		maxValues:    limits.Values,
		// The patience is shorter than the minute for which common proxies wait.
		Patience:    45 * time.Second,
		StallLimit:  2 * time.Minute,
		StallGrace:  10 * time.Second,
		maxCalls:    size / memoryPerCall,
		calls:       memory.NewSlots(size / memoryPerCall),
		strangers:   memory.NewSlots(size / memoryPerCall / 3),
		visits:      memory.NewSlots(size / memoryPerCall / 4),
		heads:       memory.NewSlots(size / 16),
		unread:      memory.NewSlots(size / memoryPerUnread),
		transfers:   memory.NewSlots(size / memoryPerTransfer),
		arriving:    memory.NewBudget(arriving),
		mediumBytes: arriving / 64,
		decoding:    memory.NewBudget(size / 8),
		reads:       memory.NewSlots(size / memoryPerRead),
		answers:     memory.NewBudget(size / 8),
	}
}

// MaxConnections is how many connections the gateway keeps open. There are more
// than calls, so that a new one can always take the place of one that is idle.
func (g *Gate) MaxConnections() int { return int(g.maxCalls + g.maxCalls/8) }

// Connection is the local address of a connection that must stay open while it carries a user's call.
type Connection interface {
	net.Addr
	// Use counts a call, until done is called.
	Use() (done func())
}

// Open starts the account of a user's call, which came to the address via. It never waits, since a call that waits is open too.
func (g *Gate) Open(user string, via net.Addr) (*Account, error) {
	slot := g.calls.TryTake(user, 1)
	if slot == nil {
		return nil, overloaded("open calls and streams")
	}
	account := &Account{gate: g, owner: user, whileOpen: []func(){slot.Release}}
	if user == Strangers {
		place := g.strangers.TryTake(user, 1)
		if place == nil {
			account.Close()
			return nil, overloaded("calls without a token")
		}
		account.whileOpen = append(account.whileOpen, place.Release)
	} else if conn, ok := via.(Connection); ok {
		account.whileOpen = append(account.whileOpen, conn.Use())
	}
	return account, nil
}

// OpenVisit is Open for a request to one of a user's previews. It does not count against that user's own calls.
func (g *Gate) OpenVisit(user string, via net.Addr) (*Account, error) {
	place := g.visits.TryTake(user, 1)
	if place == nil {
		return nil, overloaded("requests to previews")
	}
	account, err := g.Open("\nvisitors of "+user, via)
	if err != nil {
		place.Release()
		return nil, err
	}
	account.whileOpen = append(account.whileOpen, place.Release)
	return account, nil
}

// Uncounted returns an account that has no slot. It is for what must be answered
// even when the gateway is full, such as a probe or a refusal.
func (g *Gate) Uncounted() *Account { return &Account{gate: g, owner: Strangers} }

// Used returns what is held of each budget, in bytes or slots.
func (g *Gate) Used() map[string]int64 {
	used := map[string]int64{}
	for name, budget := range map[string]*memory.Budget{
		"calls": g.calls, "heads": g.heads, "unread": g.unread, "transfers": g.transfers,
		"arriving": g.arriving, "decoding": g.decoding, "reads": g.reads, "answers": g.answers,
	} {
		used[name], _ = budget.Used()
	}
	return used
}

// isCrowded reports whether the slots for calls are about to run out, for one user or for all.
func (g *Gate) isCrowded() bool {
	open, _ := g.calls.Used()
	return open >= g.maxCalls/3*2
}

func overloaded(with string) error {
	err := failure.New(failure.Overloaded, "the gateway has no memory free for more %s: try again shortly, send fewer at once, or raise memory.gateway_bytes", with)
	err.RetryAfter = retryAfter
	return err
}
