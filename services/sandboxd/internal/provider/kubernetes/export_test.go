//go:build helm

package kubernetes

import (
	"context"
	"time"

	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
)

// RemoveTrials does what the provider's Monitor does about trials of this age.
func RemoveTrials(ctx context.Context, p provider.Provider, age time.Duration) error {
	m := &monitor{trials: p.(*Provider).forTrials()}
	return m.removeLeftovers(ctx, age)
}
