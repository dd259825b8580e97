package config

import (
	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/component/providers"
	"github.com/turnstead/turnstead/internal/config/yamlproto"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/snapshot"
)

const defaultPathBytes = 32 * KiB

func applyCheckpointDefaults(c *configv1.Checkpoints) {
	yamlproto.SetDefault(&c.Keep, 50)
	yamlproto.SetDefault(&c.CollectIntervalSeconds, 60)
	yamlproto.SetDefault(&c.GraceSeconds, new(600.0))
	yamlproto.SetDefault(&c.UploadTimeoutSeconds, 3600)
	yamlproto.SetDefault(&c.SavepointTtlSeconds, new(7*24*3600.0))
	yamlproto.SetDefault(&c.MaxEntries, snapshot.DefaultEntries)
	yamlproto.SetDefault(&c.MaxDepth, snapshot.DefaultDepth)
	yamlproto.SetDefault(&c.MaxPathBytes, defaultPathBytes)
}

// defaultCheckpointBytes lets every workspace on disk be saved when it is full. The sandboxes must have their defaults.
func defaultCheckpointBytes(cfg *configv1.Config) int64 {
	most := int64(snapshot.DefaultBytes)
	for _, user := range component.Users(cfg) {
		if providers.OnDisk(user.GetSandbox()) {
			most = max(most, user.GetSandbox().GetWorkspaceBytes())
		}
	}
	return most
}

func (r checker) checkCheckpoints(c *configv1.Checkpoints) {
	if c.CollectIntervalSeconds < 0.01 {
		r.Complain("checkpoints.collect_interval_seconds", "too short: write 0.01 or more")
	}
	if c.UploadTimeoutSeconds < 1 {
		r.Complain("checkpoints.upload_timeout_seconds", "too short for an upload to end: write 1 or more")
	}
	if c.MaxEntries > snapshot.DefaultEntries {
		r.Complain("checkpoints.max_entries", "more than a sandbox can save: write at most %d", snapshot.DefaultEntries)
	}
	if c.MaxDepth > snapshot.DefaultDepth {
		r.Complain("checkpoints.max_depth", "more than a sandbox can save: write at most %d", snapshot.DefaultDepth)
	}
}

// Limits returns the bounds on each area of a checkpoint.
func Limits(cfg *configv1.Config) snapshot.Limits {
	c := cfg.GetCheckpoints()
	return snapshot.Limits{Bytes: c.GetMaxBytes(), Entries: int64(c.GetMaxEntries()), Depth: int(c.GetMaxDepth()), PathBytes: c.GetMaxPathBytes()}.WithDefaults()
}
