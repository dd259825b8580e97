package admission

import (
	"cmp"
	"context"

	"github.com/turnstead/turnstead/internal/platform/memory"
)

// Read is how a call gets an answer out of Postgres.
type Read[T any] struct {
	Read func() (T, error)
	// Weigh returns what the answer will cost until it has been sent.
	Weigh func(T) int64
	// Once says that Read changes something, so it cannot be repeated and its answer cannot be refused.
	Once bool
	// Patient says that the call waits for as long as its context lasts, and is never refused.
	Patient bool
	// Owner takes turns with others in place of a caller that has no user.
	Owner string
}

// Fetch reads an answer once there is room for its rows, and returns it once there is room to
// send it. Its share replaces that of the call's previous answer, which the caller must have let go of.
func Fetch[T any](ctx context.Context, r Read[T]) (T, error) {
	var none T
	a := From(ctx)
	a.setAnswer(nil)
	owner := cmp.Or(a.owner, r.Owner)
	take := func(budget *memory.Budget, size int64) (*memory.Share, error) {
		if r.Patient {
			return budget.Take(ctx, owner, size)
		}
		return a.take(ctx, budget, size, "answers")
	}
	reading, err := take(a.gate.reads, 1)
	if err != nil {
		return none, err
	}
	defer reading.Release()
	answer, err := r.Read()
	if err != nil {
		return none, err
	}
	weight := r.Weigh(answer)
	if a.tryHold(owner, weight) {
		return answer, nil
	}
	if r.Once {
		return answer, a.Hold(ctx, weight)
	}
	// The answer is dropped while the call waits, and read again. Otherwise a few large
	// answers would keep the places for reading, and hold up every small one.
	reading.Release()
	share, err := take(a.gate.answers, weight)
	if err != nil {
		return none, err
	}
	a.setAnswer(share)
	return r.Read()
}

// Hold waits for room to send an answer that the call has already. It fails only if ctx ends.
func (a *Account) Hold(ctx context.Context, weight int64) error {
	if a.tryHold(a.owner, weight) {
		return nil
	}
	share, err := a.gate.answers.Take(ctx, a.owner, weight)
	a.setAnswer(share)
	return err
}

// HoldOrRefuse is Hold for a call that the caller can safely repeat. It does not wait, since nothing bounds how many such answers would.
func (a *Account) HoldOrRefuse(weight int64) error {
	if a.tryHold(a.owner, weight) {
		return nil
	}
	return overloaded("answers")
}

func (a *Account) tryHold(owner string, weight int64) bool {
	a.setAnswer(nil)
	if weight <= freeBytes {
		return true
	}
	share := a.gate.answers.TryTake(owner, weight)
	a.setAnswer(share)
	return share != nil
}
