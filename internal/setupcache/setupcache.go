// Package setupcache keeps the workspaces that setups have left, so that an owner's
// next session can start from one. An entry is a hidden session with one checkpoint,
// which names the packs of the session that made it, as a fork's does.
package setupcache

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/repositories"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/internal/setupcache/internal/sql"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const (
	// componentType marks an entry's session, which the gateway's queries pass over.
	componentType = "setup"
	// componentID is one that no component can have, so no run can be submitted to the session.
	componentID = "(setup)"
)

// Cache is that of one installation.
type Cache struct {
	DB       *postgres.DB
	Settings *configv1.SetupCache
}

// Key names the one entry that an owner may have for a setup of these sources in this sandbox.
// What can be known only after the clone, the image's id and the cache_files, is in the entry.
func Key(owner string, sandbox *configv1.Sandbox, setup *configv1.Setup, sources []*apiv1.Source) ([]byte, error) {
	// These settings say only how long a computer is waited for, so a change of them must not run every setup again.
	sandbox = proto.CloneOf(sandbox)
	if sandbox != nil {
		sandbox.ParkedSeconds = nil
		sandbox.SpareComputers = 0
	}
	parts := []proto.Message{sandbox, &configv1.Setup{Script: setup.GetScript(), CacheFiles: setup.GetCacheFiles()}}
	for _, source := range sources {
		parts = append(parts, repositories.Identity(source))
	}
	hash := sha256.New()
	_, _ = fmt.Fprintf(hash, "%q", owner)
	for _, part := range parts {
		encoded, err := proto.MarshalOptions{Deterministic: true}.Marshal(part)
		if err != nil {
			return nil, err
		}
		_, _ = fmt.Fprintf(hash, "%q", encoded)
	}
	return hash.Sum(nil), nil
}

// Entry is a cached workspace.
type Entry struct {
	*storedv1.SetupCache
	ID, Checkpoint uuid.UUID
	Root           []byte
}

// Find returns nil if there is no entry that can be used.
func (c Cache) Find(ctx context.Context, key []byte) (*Entry, error) {
	row, err := sql.New(c.DB).CacheFind(ctx, sql.CacheFindParams{Key: key, TtlSeconds: c.Settings.GetTtlSeconds()})
	if postgres.NoRows(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("look for a cached setup: %w", err)
	}
	entry := &Entry{SetupCache: &storedv1.SetupCache{}, ID: row.SessionUID, Checkpoint: row.CheckpointID, Root: row.Root}
	return entry, proto.Unmarshal(row.Details, entry.SetupCache)
}

// NoteUse records that a session has started from an entry.
func (c Cache) NoteUse(ctx context.Context, entry *Entry) error {
	return sql.New(c.DB).CacheNoteUse(ctx, entry.ID)
}

// Addition is a session's checkpoint that holds nothing but the result of a setup.
type Addition struct {
	Owner               string
	Key                 []byte
	Session, Checkpoint uuid.UUID
	Details             *storedv1.SetupCache
}

// Add makes an entry, in place of any with the same key, and returns it without its Root. It returns nil if the cache is off.
func (c Cache) Add(ctx context.Context, a Addition) (*Entry, error) {
	if c.Settings.GetTtlSeconds() == 0 {
		return nil, nil
	}
	details, err := proto.Marshal(a.Details)
	if err != nil {
		return nil, err
	}
	var entry *Entry
	err = c.DB.Tx(ctx, "cache setup", func(tx *postgres.Tx) error {
		if err := tx.Lock(ctx, "setup cache "+a.Owner); err != nil {
			return err
		}
		sessions, q := runs.NewSessions(tx), sql.New(tx)
		if err := sessions.Lock(ctx, a.Session); err != nil {
			return err
		}
		if err := q.CacheMakeRoom(ctx, sql.CacheMakeRoomParams{Key: a.Key, UserID: a.Owner, Keep: c.Settings.GetMaxPerUser() - 1}); err != nil {
			return err
		}
		id := uuid.New()
		entry = &Entry{SetupCache: a.Details, ID: id, Checkpoint: uuid.New()}
		_, err := sessions.Create(ctx, runs.NewSession{UID: id, ID: "setup-cache-" + id.String(), AgentID: componentID, ComponentType: componentType, UserID: a.Owner})
		if err != nil {
			return err
		}
		copied, err := q.CacheCopyCheckpoint(ctx, sql.CacheCopyCheckpointParams{ID: entry.Checkpoint, SessionUID: id, CheckpointID: a.Checkpoint})
		if err != nil {
			return err
		}
		if copied == 0 {
			return runs.ErrSessionGone
		}
		return q.CacheCreate(ctx, sql.CacheCreateParams{SessionUID: id, UserID: a.Owner, Key: a.Key, Details: details})
	})
	if err != nil {
		return nil, err
	}
	return entry, nil
}

// Page selects entries, newest first.
type Page struct {
	// Owner is empty for every user's.
	Owner string
	// AfterTime and AfterID are those of the last entry of the page before, or zero.
	AfterTime time.Time
	AfterID   uuid.UUID
	Size      int32
}

// List describes a page of entries.
func (c Cache) List(ctx context.Context, page Page) (entries []*apiv1.SetupCache, err error) {
	rows, err := sql.New(c.DB).CacheList(ctx, sql.CacheListParams{
		UserID: page.Owner, FirstPage: page.AfterTime.IsZero(), AfterTime: page.AfterTime, AfterID: page.AfterID, MaxRows: page.Size,
	})
	for _, row := range rows {
		details := &storedv1.SetupCache{}
		if err := proto.Unmarshal(row.Details, details); err != nil {
			return nil, fmt.Errorf("decode the cached setup %s: %w", row.SessionUID, err)
		}
		entries = append(entries, &apiv1.SetupCache{
			Id: row.SessionUID.String(), UserId: row.UserID, AgentId: details.GetComponentId(), Image: details.GetImage(), Sources: details.GetSources(),
			SizeBytes: row.SizeBytes, Uses: row.Uses,
			CreateTime: timestamppb.New(row.CreatedAt), ExpireTime: timestamppb.New(row.CreatedAt.Add(config.Seconds(c.Settings.GetTtlSeconds()))),
		})
	}
	return entries, err
}

// Clear removes an owner's entries, or everyone's if owner is empty. With an id it removes no other.
func (c Cache) Clear(ctx context.Context, owner string, id *uuid.UUID) (int64, error) {
	return sql.New(c.DB).CacheClear(ctx, sql.CacheClearParams{UserID: owner, ID: id})
}

// Expire removes the entries whose time is up.
func (c Cache) Expire(ctx context.Context) error {
	return sql.New(c.DB).CacheExpire(ctx, c.Settings.GetTtlSeconds())
}
