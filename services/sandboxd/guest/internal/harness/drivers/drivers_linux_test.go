package drivers_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness/drivers"
)

func TestEachDescriptorHasADriverAndTheReverse(t *testing.T) {
	described := slices.Sorted(slices.Values(harnesses.Names()))
	driven := slices.Sorted(maps.Keys(drivers.ByHarness))
	if !slices.Equal(described, driven) {
		t.Errorf("harnesses.All describes %v, and drivers.ByHarness has %v", described, driven)
	}
}
