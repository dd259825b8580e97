package admission

import (
	"context"
	"sync"
	"sync/atomic"

	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/internal/platform/memory"
)

const (
	// MaxSpareBytes is the most spare memory that one call has at a time.
	MaxSpareBytes = 48 * mib
	// LeastLoan is what the smallest request counts, so that the budget bounds connections too.
	LeastLoan = 512 << 10
)

// Spare lends a call scratch memory for requests to the store that overlap its other work.
//
// A call must be able to do without it. Nobody ever waits for a loan, and loans
// have a budget of their own, so a call that stalls with some can only make
// others work in series. A nil Spare lends nothing. It is safe for concurrent use.
type Spare struct {
	budget *memory.Budget
	owner  string
	ctx    context.Context
	cancel context.CancelFunc
	work   sync.WaitGroup

	mu    sync.Mutex
	loans map[*Loan]struct{}
	lent  int64
}

// Loan is a part of the spare memory. A nil Loan holds nothing.
type Loan struct {
	spare *Spare
	share *memory.Share
	bytes int64
}

func newSpare(ctx context.Context, budget *memory.Budget, owner string) *Spare {
	ctx, cancel := context.WithCancel(ctx)
	return &Spare{budget: budget, owner: owner, ctx: ctx, cancel: cancel, loans: map[*Loan]struct{}{}}
}

// Borrow returns nil if the memory is not free at once.
func (s *Spare) Borrow(bytes int64) *Loan {
	if s == nil {
		return nil
	}
	bytes = max(bytes, LeastLoan)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil || s.lent+bytes > MaxSpareBytes {
		return nil
	}
	share := s.budget.TryTake(s.owner, bytes)
	if share == nil {
		return nil
	}
	loan := &Loan{s, share, bytes}
	s.loans[loan] = struct{}{}
	s.lent += bytes
	return loan
}

// Go runs work in the background, and returns a function that cancels it and waits for it.
// The end of the call does the same. The work must not panic.
func (l *Loan) Go(work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(l.spare.ctx)
	done := make(chan struct{})
	l.spare.work.Go(func() {
		defer close(done)
		defer cancel()
		work(ctx)
	})
	return func() {
		cancel()
		<-done
	}
}

// Release gives the loan back. It may be called more than once.
func (l *Loan) Release() {
	if l == nil {
		return
	}
	s := l.spare
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, held := s.loans[l]; held {
		delete(s.loans, l)
		s.lent -= l.bytes
		l.share.Release()
	}
}

// end stops the work in the background, and only then gives back the memory that it may have been using.
func (s *Spare) end() {
	s.cancel()
	s.work.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	for loan := range s.loans {
		loan.share.Release()
	}
	clear(s.loans)
	s.lent = 0
}

// spareKey leads from a context to the place in which Gate.Enter leaves the call's Spare.
type spareKey struct{}

func withPlaceForSpare(ctx context.Context) context.Context {
	return context.WithValue(ctx, spareKey{}, new(atomic.Pointer[Spare]))
}

// CarrySpare is an interceptor that gives each stream a context in which SpareOf finds the spare memory of its call.
func CarrySpare(server any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
	return handler(server, &streamWithSpare{stream, withPlaceForSpare(stream.Context())})
}

type streamWithSpare struct {
	grpc.ServerStream
	ctx context.Context
}

func (s *streamWithSpare) Context() context.Context { return s.ctx }

// leaveIn makes s the Spare of a context that has a place for one.
func (s *Spare) leaveIn(ctx context.Context) {
	if place, ok := ctx.Value(spareKey{}).(*atomic.Pointer[Spare]); ok {
		place.Store(s)
	}
}

// SpareOf returns the Spare of the stream that ctx belongs to, once that has passed a gate.
// It returns nil for a call with a single reply, since those read too little to need one.
func SpareOf(ctx context.Context) *Spare {
	place, ok := ctx.Value(spareKey{}).(*atomic.Pointer[Spare])
	if !ok {
		return nil
	}
	return place.Load()
}

// WithSpare gives work that passes no gate so many bytes of spare memory of its own, until it calls end.
func WithSpare(ctx context.Context, bytes int64) (_ context.Context, end func()) {
	ctx = withPlaceForSpare(ctx)
	spare := newSpare(ctx, memory.NewSlots(bytes), "")
	spare.leaveIn(ctx)
	return ctx, spare.end
}
