package memory

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// The budget of these tests has a lane of 1,600 bytes for shares of up to 100, and one of 4,800 for larger ones.
const (
	testSize  = 6400
	largeLane = 4800
)

func TestOwnersTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := NewBudget(testSize)
		first := budget.TryTake("alice", largeLane)
		var order []string
		for i, owner := range []string{"alice", "alice", "alice", "bob", "carol"} {
			go func() {
				share, _ := budget.Take(t.Context(), owner, largeLane)
				order = append(order, fmt.Sprint(owner, i))
				share.Release()
			}()
			synctest.Wait()
		}
		first.Release()
		synctest.Wait()
		if want := []string{"alice0", "bob3", "carol4", "alice1", "alice2"}; !slices.Equal(order, want) {
			t.Errorf("served %v, want %v", order, want)
		}
	})
}

func TestOneOwnerLeavesRoomForOthers(t *testing.T) {
	budget := NewBudget(testSize)
	taken := 0
	for budget.TryTake("alice", 1200) != nil {
		taken++
	}
	if taken != 3 {
		t.Errorf("one owner got %d quarters of a lane, want 3", taken)
	}
	if budget.TryTake("bob", 1200) == nil {
		t.Error("another owner found no room")
	}
	if budget.TryTake("alice", 100) == nil {
		t.Error("a small share had to wait for large ones")
	}
}

func TestAShareLargerThanTheBudgetRunsAlone(t *testing.T) {
	budget := NewBudget(testSize)
	share := budget.TryTake("alice", 10*testSize)
	if share == nil || budget.TryTake("bob", 101) != nil {
		t.Fatal("it was refused, or did not run alone")
	}
	share.Shrink(200)
	if budget.TryTake("bob", 101) == nil {
		t.Error("shrinking gave nothing back")
	}
}

func TestACallerThatGivesUpLetsTheNextGo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := NewBudget(testSize)
		budget.TryTake("alice", 2000)
		ctx, giveUp := context.WithCancel(t.Context())
		var bobErr error
		var carol atomic.Pointer[Share]
		go func() { _, bobErr = budget.Take(ctx, "bob", largeLane) }()
		synctest.Wait()
		go func() {
			share, _ := budget.Take(t.Context(), "carol", 200)
			carol.Store(share)
		}()
		synctest.Wait()
		if carol.Load() != nil {
			t.Fatal("a smaller share passed one that waits")
		}
		giveUp()
		synctest.Wait()
		if !errors.Is(bobErr, context.Canceled) || carol.Load() == nil {
			t.Errorf("bob got %v, and carol %v", bobErr, carol.Load())
		}
	})
}

func TestRandomCallersNeverHoldMoreThanTheBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := NewBudget(testSize)
		var held atomic.Int64
		var callers sync.WaitGroup
		for seed := range uint64(50) {
			callers.Go(func() {
				random := rand.New(rand.NewPCG(seed, 1))
				for range 100 {
					size := 1 + random.Int64N(1+random.Int64N(largeLane))
					ctx, cancel := context.WithTimeout(t.Context(), time.Duration(random.IntN(50))*time.Second)
					share, err := budget.Take(ctx, fmt.Sprint(random.IntN(4)), size)
					cancel()
					if err != nil {
						continue
					}
					if now := held.Add(size); now > testSize {
						t.Errorf("%d bytes are held", now)
					}
					time.Sleep(time.Duration(random.IntN(1000)) * time.Millisecond)
					held.Add(-size)
					share.Release()
					share.Release()
				}
			})
		}
		callers.Wait()
		if bytes, waiting := budget.Used(); bytes != 0 || waiting != 0 {
			t.Errorf("at the end %d bytes are held, and %d callers wait", bytes, waiting)
		}
	})
}
