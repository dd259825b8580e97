package admission

import "github.com/turnstead/turnstead/internal/platform/memory"

// A request's head is its URL and headers. Each field of it becomes an entry of a map,
// so a head of many small fields costs twenty times its size, for as long as its call lasts.
const (
	copiesOfHead  = 3
	bytesPerField = 128
	// freeHeadWeight needs no share. It fits a head with a token of 8 KiB.
	freeHeadWeight = 32 << 10
)

func headExcess(bytes, fields int) int64 {
	return int64(max(copiesOfHead*bytes+bytesPerField*fields-freeHeadWeight, 0))
}

// HoldHead takes room for the head of the account's call, until the account is closed. It never waits.
func (a *Account) HoldHead(bytes, fields int) error { return a.HoldHeadAndBuffer(bytes, fields, 0) }

// HoldHeadAndBuffer also counts a buffer that the client can fill before the call has any other room.
func (a *Account) HoldHeadAndBuffer(bytes, fields int, buffer int64) error {
	excess := headExcess(bytes+int(buffer/copiesOfHead), fields)
	if excess == 0 {
		return nil
	}
	share := a.gate.heads.TryTake(a.owner, excess)
	if share == nil {
		return overloaded("requests with large headers, or with bodies over HTTP/2")
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.whileOpen = append(a.whileOpen, share.Release)
	return nil
}

// ArrivingHead is the room for a head that is still being read, and so has no user yet. It is not safe for concurrent use.
type ArrivingHead struct {
	gate *Gate
	// Bytes and Fields count what has arrived.
	Bytes, Fields int
	shares        []*memory.Share
}

// NewHead returns room for a head of which nothing has arrived.
func (g *Gate) NewHead() *ArrivingHead { return &ArrivingHead{gate: g} }

// Add counts more of the head, and reports whether there is room for it.
func (h *ArrivingHead) Add(bytes, fields int) bool {
	held := headExcess(h.Bytes, h.Fields)
	h.Bytes += bytes
	h.Fields += fields
	more := headExcess(h.Bytes, h.Fields) - held
	if more == 0 {
		return true
	}
	share := h.gate.heads.TryTake(Strangers, more)
	h.shares = append(h.shares, share)
	return share != nil
}

// Release gives the room back.
func (h *ArrivingHead) Release() {
	for _, share := range h.shares {
		share.Release()
	}
	h.shares = nil
}
