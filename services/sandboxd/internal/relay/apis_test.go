package relay

import (
	"testing"

	"github.com/turnstead/turnstead/internal/component/harnesses"
)

func TestEachHarnessHasRulesForItsAPIAndTheReverse(t *testing.T) {
	used := map[*harnesses.API]bool{}
	for _, h := range harnesses.All {
		used[h.API] = true
		if rules := apis[h.API]; len(rules.targets) == 0 || rules.inspect == nil {
			t.Errorf("the relay has no rules for the API of %s", h.Name)
		}
	}
	for api := range apis {
		if !used[api] {
			t.Errorf("the relay has rules for the API of %s, which no harness uses", api.Vendor)
		}
	}
}
