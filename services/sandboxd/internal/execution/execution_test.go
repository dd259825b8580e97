package execution_test

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/services/sandboxd/internal/execution"
)

func TestWhileEndsIfItsLookupPanics(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lookup := execution.Lookup(func(context.Context, string) (execution.Execution, error) { panic("a bug") })
		ctx, cancel := lookup.While(t.Context(), "c", uuid.New())
		defer cancel()
		synctest.Wait()
		if ctx.Err() != nil {
			t.Fatal("the context ended before any lookup")
		}
		// If the context did not end, synctest would fail the test for a deadlock.
		<-ctx.Done()
	})
}
