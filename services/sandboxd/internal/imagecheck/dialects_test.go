package imagecheck

import (
	"testing"

	"github.com/turnstead/turnstead/internal/component/harnesses"
)

func TestEveryHarnessHasADialect(t *testing.T) {
	for _, h := range harnesses.All {
		if d := dialects[h]; d.path == "" || d.events == nil || d.requireApproval == nil {
			t.Errorf("`turnstead image check` cannot try %s: add it to dialects", h.Title)
		}
	}
}
