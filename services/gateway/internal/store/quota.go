package store

import (
	"context"
	"fmt"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/services/gateway/internal/store/internal/sql"
)

// withinQuota makes a change to an owner's components, and fails with quota_exceeded if that has taken
// them over a limit. An owner who is over one already, as after it has been lowered, can still make
// any change that does not add to it. An owner's changes take turns, so the limits are exact.
func withinQuota(ctx context.Context, tx *postgres.Tx, quota *configv1.ComponentQuota, owner string, change func() error) error {
	if err := lockOwner(ctx, tx, owner); err != nil {
		return err
	}
	before, err := sql.New(tx).ComponentMeasure(ctx, owner)
	if err != nil {
		return err
	}
	if err := change(); err != nil {
		return err
	}
	after, err := sql.New(tx).ComponentMeasure(ctx, owner)
	if err != nil {
		return err
	}
	passed := func(before, after, limit int64) bool { return limit > 0 && after > limit && after > before }
	switch {
	case passed(before.Components, after.Components, int64(quota.GetMaxComponents())):
		return quotaExceeded(fmt.Sprint(quota.GetMaxComponents(), " components"), "max_components")
	case passed(before.Versions, after.Versions, int64(quota.GetMaxVersions())):
		return quotaExceeded(fmt.Sprint(quota.GetMaxVersions(), " versions"), "max_versions")
	case passed(before.Bytes, after.Bytes, quota.GetMaxBytes()):
		return quotaExceeded(config.FormatBytes(quota.GetMaxBytes())+" of components", "max_bytes")
	}
	return nil
}

// lockOwner must come before the lock on any of the owner's components.
func lockOwner(ctx context.Context, tx *postgres.Tx, owner string) error {
	return tx.Lock(ctx, "components "+owner)
}

func quotaExceeded(limit, key string) error {
	return failure.New(failure.QuotaExceeded,
		"one user may store %s, deleted ones included: remove some for good with `turnstead components purge`, or ask the operator to raise component_quota.%s", limit, key)
}
