package repository

import (
	"context"

	"github.com/turnstead/turnstead/services/checkpointd/internal/admission"
)

// A call may always look at parallelReads packs together, and at maxParallelReads with spare memory.
const (
	parallelReads    = 8
	maxParallelReads = 32
)

// parallelism says how many of some requests, with a buffer of eachBytes, may be under way together until release is called.
func (r *Repository) parallelism(ctx context.Context, requests int, eachBytes int64) (width int, release func()) {
	var loans []*admission.Loan
	for r.store.IsRemote() && parallelReads+len(loans) < min(requests, maxParallelReads) {
		loan := admission.SpareOf(ctx).Borrow(eachBytes)
		if loan == nil {
			break
		}
		loans = append(loans, loan)
	}
	return parallelReads + len(loans), func() {
		for _, loan := range loans {
			loan.Release()
		}
	}
}
