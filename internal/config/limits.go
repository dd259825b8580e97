package config

import (
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/snapshot"
)

const defaultPathBytes = 32 * KiB

func applyLimitDefaults(c *configv1.Checkpoints) {
	setDefault(&c.MaxBytes, snapshot.DefaultBytes)
	setDefault(&c.MaxEntries, snapshot.DefaultEntries)
	setDefault(&c.MaxDepth, snapshot.DefaultDepth)
	setDefault(&c.MaxPathBytes, defaultPathBytes)
}

func (r *reader) validateLimits(c *configv1.Checkpoints) {
	if c.MaxEntries > snapshot.DefaultEntries {
		r.complain("checkpoints.max_entries", "more than a sandbox can save: write at most %d", snapshot.DefaultEntries)
	}
	if c.MaxDepth > snapshot.DefaultDepth {
		r.complain("checkpoints.max_depth", "more than a sandbox can save: write at most %d", snapshot.DefaultDepth)
	}
}

// Limits returns the bounds on each area of a checkpoint.
func Limits(cfg *configv1.Config) snapshot.Limits {
	c := cfg.GetCheckpoints()
	return snapshot.Limits{Bytes: c.GetMaxBytes(), Entries: int64(c.GetMaxEntries()), Depth: int(c.GetMaxDepth()), PathBytes: c.GetMaxPathBytes()}.WithDefaults()
}
