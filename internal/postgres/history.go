package postgres

import (
	"context"
	"encoding/hex"
	"fmt"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/postgres/sql"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

var origins = map[string]apiv1.CheckpointOrigin{
	"run":    apiv1.CheckpointOrigin_CHECKPOINT_ORIGIN_RUN,
	"import": apiv1.CheckpointOrigin_CHECKPOINT_ORIGIN_IMPORT,
	"fork":   apiv1.CheckpointOrigin_CHECKPOINT_ORIGIN_FORK,
}

// Published is a checkpoint in a session's history.
type Published sql.HistoryListRow

// Proto returns the API's form.
func (c *Published) Proto() *apiv1.Checkpoint {
	text := func(id *uuid.UUID) string {
		if id == nil {
			return ""
		}
		return id.String()
	}
	return &apiv1.Checkpoint{
		Id: c.ID.String(), Origin: origins[c.Origin], RunId: text(c.RunID), ParentId: text(c.ParentID), BaseId: text(c.BaseID),
		Sha256: hex.EncodeToString(c.Root), SizeBytes: c.SizeBytes, AddedBytes: c.AddedBytes,
		CreateTime: timestamppb.New(c.CreatedAt), RecoveryPoint: c.RecoveryPoint,
	}
}

// FindCheckpoint returns the session's checkpoint that has this id or was made by
// this run. With no id it returns the recovery point, or nil if there is none.
func FindCheckpoint(ctx context.Context, conn Conn, session uuid.UUID, id *uuid.UUID) (*Published, error) {
	row, err := sql.New(conn).HistoryFind(ctx, sql.HistoryFindParams{SessionUID: session, ID: id})
	switch {
	case NoRows(err) && id == nil:
		return nil, nil
	case NoRows(err):
		return nil, checkpointNotFound(*id)
	case err != nil:
		return nil, fmt.Errorf("find checkpoint: %w", err)
	}
	c := row.TurnsteadCheckpoint
	return &Published{
		ID: c.ID, Origin: c.Origin, RunID: c.RunID, ParentID: c.ParentID, BaseID: c.BaseID, Root: c.Root,
		SizeBytes: c.SizeBytes, AddedBytes: c.AddedBytes, CreatedAt: c.CreatedAt, RecoveryPoint: row.RecoveryPoint,
	}, nil
}

func checkpointNotFound(id uuid.UUID) error {
	return failure.New(failure.CheckpointNotFound,
		"this session has no checkpoint of %s: only completed runs have one, and old ones are removed; `turnstead log` lists them", id)
}

// ErrSessionGone is the answer for a session that was deleted while a call worked on it.
var ErrSessionGone = failure.New(failure.SessionNotFound, "the session has just been deleted")

// CheckIdle fails with session_busy while a session has a run that has not ended.
func CheckIdle(ctx context.Context, conn Conn, session uuid.UUID) error {
	head, err := sql.New(conn).TicketHead(ctx, session)
	if err == nil {
		return failure.New(failure.SessionBusy, "run %s of this session has not ended: wait for it, or cancel it", head.RunID)
	} else if NoRows(err) {
		return nil
	}
	return err
}

// lockIdle locks a session and its binding, and returns its recovery point.
func (tx *Tx) lockIdle(ctx context.Context, session uuid.UUID) (*uuid.UUID, error) {
	if _, err := tx.q.SessionLock(ctx, session); NoRows(err) {
		return nil, ErrSessionGone
	} else if err != nil {
		return nil, err
	}
	if err := CheckIdle(ctx, tx, session); err != nil {
		return nil, err
	}
	binding, err := tx.q.BindingLock(ctx, session)
	return binding.CheckpointID, err
}

// moveRecoveryPoint also retires the computer, which holds another tree.
func (tx *Tx) moveRecoveryPoint(ctx context.Context, session, checkpoint uuid.UUID) error {
	if err := tx.RetireComputer(ctx, session); err != nil {
		return err
	}
	return tx.q.HistorySetRecoveryPoint(ctx, sql.HistorySetRecoveryPointParams{SessionUID: session, CheckpointID: checkpoint})
}

// hold keeps a checkpoint and its packs from the collector until the transaction ends.
func (tx *Tx) hold(ctx context.Context, checkpoint uuid.UUID) error {
	packs, err := tx.q.HistoryHoldCheckpoint(ctx, checkpoint)
	if NoRows(err) {
		return checkpointNotFound(checkpoint)
	} else if err != nil {
		return err
	}
	held, err := tx.q.HistoryHoldPacks(ctx, packs)
	if err == nil && len(held) < len(packs) {
		return checkpointNotFound(checkpoint)
	}
	return err
}

// Import is an archive whose packs are durable.
type Import struct {
	Session, Checkpoint uuid.UUID
	// Parent is the recovery point that it was unpacked over.
	Parent *uuid.UUID
	// Create describes the session, if there was none when the import began.
	Create *NewSession
	// The component is for a session that has none.
	AgentID, ComponentType string
	// Record adds the checkpoint's row.
	Record func() error
}

// Import makes an imported checkpoint the recovery point.
func (tx *Tx) Import(ctx context.Context, im Import) error {
	overtaken := failure.New(failure.SessionBusy, "the session changed while the archive was being read: send it again")
	if s := im.Create; s != nil {
		created, err := tx.q.SessionCreate(ctx, sql.SessionCreateParams{UID: im.Session, ID: s.ID, UserID: s.UserID})
		if err != nil {
			return err
		} else if created == 0 {
			return overtaken
		}
	}
	recovery, err := tx.lockIdle(ctx, im.Session)
	if err != nil {
		return err
	}
	session, err := tx.q.HistoryGetSession(ctx, im.Session)
	if err == nil && session.ComponentID == "" {
		err = tx.q.SessionSetComponent(ctx, sql.SessionSetComponentParams{UID: im.Session, ComponentType: im.ComponentType, ComponentID: im.AgentID})
	}
	if err != nil {
		return err
	}
	if (recovery == nil) != (im.Parent == nil) || (recovery != nil && *recovery != *im.Parent) {
		return overtaken
	}
	if err := im.Record(); err != nil {
		return err
	}
	published, err := tx.q.CheckpointPublish(ctx, sql.CheckpointPublishParams{ID: im.Checkpoint, SessionUID: im.Session, ParentID: recovery})
	if err != nil {
		return err
	} else if published == 0 {
		return overtaken
	}
	return tx.moveRecoveryPoint(ctx, im.Session, im.Checkpoint)
}

// Rewind makes one of an idle session's checkpoints, or a run's, its recovery point.
func (db *DB) Rewind(ctx context.Context, session, id uuid.UUID) (target *Published, err error) {
	err = db.Tx(ctx, "rewind", func(tx *Tx) (err error) {
		if _, err := tx.lockIdle(ctx, session); err != nil {
			return err
		}
		if target, err = FindCheckpoint(ctx, tx, session, &id); err != nil || target.RecoveryPoint {
			return err
		}
		if err := tx.hold(ctx, target.ID); err != nil {
			return err
		}
		target.RecoveryPoint = true
		return tx.moveRecoveryPoint(ctx, session, target.ID)
	})
	return target, err
}

// Fork creates a session from a checkpoint of another, which FindCheckpoint
// selects. The new session's rows name the same packs, and nothing else of the
// old one. It also gets the import that the checkpoint descends from, for diffs.
func (db *DB) Fork(ctx context.Context, session uuid.UUID, id *uuid.UUID, newID string) error {
	return db.Tx(ctx, "fork", func(tx *Tx) error {
		if _, err := tx.q.SessionLock(ctx, session); NoRows(err) {
			return ErrSessionGone
		} else if err != nil {
			return err
		}
		// A claim may pass over the session while it is locked.
		tx.Hint(TicketReady)
		source, err := FindCheckpoint(ctx, tx, session, id)
		if err != nil {
			return err
		} else if source == nil {
			return failure.New(failure.CheckpointNotFound, "this session has no checkpoint to fork yet: complete a run in it, or import files")
		}
		if err := tx.q.SessionTouch(ctx, session); err != nil {
			return err
		}
		s, err := tx.q.HistoryGetSession(ctx, session)
		if err != nil {
			return err
		}
		fork, err := tx.CreateSession(ctx, NewSession{ID: newID, AgentID: s.ComponentID, ComponentType: s.ComponentType, UserID: s.UserID, Name: s.Name, Details: s.Details})
		if err != nil {
			return err
		}
		row := sql.HistoryCopyParams{ID: uuid.Must(uuid.NewV7()), SessionUID: fork, Origin: "fork", SourceID: source.ID}
		if source.BaseID != nil {
			base := uuid.Must(uuid.NewV7())
			row.ParentID, row.BaseID = &base, &base
			if err := tx.copyCheckpoint(ctx, sql.HistoryCopyParams{ID: base, SessionUID: fork, Origin: "import", BaseID: &base, SourceID: *source.BaseID}); err != nil {
				return err
			}
		}
		if err := tx.copyCheckpoint(ctx, row); err != nil {
			return err
		}
		return tx.moveRecoveryPoint(ctx, fork, row.ID)
	})
}

func (tx *Tx) copyCheckpoint(ctx context.Context, row sql.HistoryCopyParams) error {
	if err := tx.hold(ctx, row.SourceID); err != nil {
		return err
	}
	return tx.q.HistoryCopy(ctx, row)
}
