package live

import (
	"sync"
	"sync/atomic"

	"github.com/turnstead/turnstead/internal/platform/panics"
)

// pool spreads a recursion over a bounded number of extra goroutines. It holds
// one value for each that is running. A caller never waits for a free place: it
// does the work itself, so the recursion cannot deadlock.
type pool chan struct{}

// newPool has room for twice the workers, since a goroutine keeps its place while
// it waits for its own helpers. The caller counts as one.
func newPool(workers int) pool { return make(pool, 2*workers-1) }

// each calls do for 0 to n-1, and returns the first error or panic once all calls have ended.
func (p pool) each(n int, do func(i int) error) error {
	var (
		next    atomic.Int64
		first   atomic.Pointer[error]
		helpers sync.WaitGroup
	)
	// step makes the next call, and reports false if there is none to make.
	step := func() bool {
		i := int(next.Add(1)) - 1
		if i >= n || first.Load() != nil {
			return false
		}
		if err := panics.Catch(func() error { return do(i) }); err != nil {
			first.CompareAndSwap(nil, &err)
		}
		return true
	}
	help := func() {
		defer func() { <-p }()
		for {
			if !step() {
				return
			}
		}
	}
	for {
		// A helper is of use only if a call is left besides the one that this goroutine makes next.
		if int(next.Load()) < n-1 {
			select {
			case p <- struct{}{}:
				helpers.Go(help)
			default:
			}
		}
		if !step() {
			break
		}
	}
	helpers.Wait()
	if err := first.Load(); err != nil {
		return *err
	}
	return nil
}
