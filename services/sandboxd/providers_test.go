package sandboxd

import (
	"maps"
	"slices"
	"testing"

	"github.com/turnstead/turnstead/internal/component/providers"
)

func TestEachDescriptorHasAProviderAndTheReverse(t *testing.T) {
	described := slices.Sorted(slices.Values(providers.Names()))
	implemented := slices.Sorted(maps.Keys(kinds))
	if !slices.Equal(described, implemented) {
		t.Errorf("providers.All describes %v, and kinds has %v", described, implemented)
	}
	for name, kind := range kinds {
		if kind.Open == nil || kind.Doctor == nil {
			t.Errorf("the provider %s needs both Open and Doctor", name)
		}
	}
}
