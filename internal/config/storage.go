package config

import "github.com/turnstead/turnstead/internal/gen/configv1"

func applyStorageDefaults(c *configv1.Checkpoints) {
	setDefault(&c.Keep, 50)
	setDefault(&c.CollectIntervalSeconds, 60)
	setDefault(&c.GraceSeconds, new(600.0))
	setDefault(&c.UploadTimeoutSeconds, 3600)
}

func (r *reader) validateStorage(c *configv1.Checkpoints) {
	if c.CollectIntervalSeconds < 0.01 {
		r.complain("checkpoints.collect_interval_seconds", "too short: write 0.01 or more")
	}
	if c.UploadTimeoutSeconds < 1 {
		r.complain("checkpoints.upload_timeout_seconds", "too short for an upload to end: write 1 or more")
	}
}
