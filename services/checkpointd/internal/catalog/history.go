package catalog

import (
	"cmp"
	"context"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs"
)

// Import is an archive whose packs are durable.
type Import struct {
	Session, Checkpoint uuid.UUID
	// Parent is the recovery point that it was unpacked over.
	Parent *uuid.UUID
	// Create describes the session, if there was none when the import began.
	Create *runs.NewSession
	// The component is for a session that has none.
	AgentID, ComponentType string
	// Record adds the checkpoint's row.
	Record func() error
}

var errImportOvertaken = failure.New(failure.SessionBusy, "the session changed while the archive was being read: send it again")

// Publish makes the imported checkpoint its session's recovery point.
func (im Import) Publish(ctx context.Context, tx *postgres.Tx) error {
	sessions := runs.NewSessions(tx)
	if im.Create != nil {
		_, err := sessions.Create(ctx, runs.NewSession{UID: im.Session, ID: im.Create.ID, UserID: im.Create.UserID})
		if failure.Is(err, failure.SessionExists) {
			return errImportOvertaken
		}
		if err != nil {
			return err
		}
	}
	recovery, err := sessions.LockIdle(ctx, im.Session)
	if err != nil {
		return err
	}
	if !runs.SameID(recovery, im.Parent) {
		return errImportOvertaken
	}
	session, err := New(tx).HistoryGetSession(ctx, im.Session)
	if err == nil && session.ComponentID == "" {
		err = sessions.SetComponent(ctx, im.Session, im.ComponentType, im.AgentID)
	}
	if err != nil {
		return err
	}
	if err := im.Record(); err != nil {
		return err
	}
	published, err := sessions.MarkPublished(ctx, im.Session, im.Checkpoint, recovery)
	if err != nil {
		return err
	}
	if !published {
		return errImportOvertaken
	}
	return moveRecoveryPoint(ctx, tx, im.Session, im.Checkpoint)
}

// Rewind makes one of an idle session's checkpoints, or a run's, its recovery point.
// A savepoint stays its run's, so the history gets a copy of it.
func Rewind(ctx context.Context, db *postgres.DB, session, id uuid.UUID) (target *Checkpoint, err error) {
	err = db.Tx(ctx, "rewind", func(tx *postgres.Tx) (err error) {
		if _, err := runs.NewSessions(tx).LockIdle(ctx, session); err != nil {
			return err
		}
		target, err = FindCheckpoint(ctx, tx, session, &id)
		if err != nil || target.RecoveryPoint {
			return err
		}
		if err := hold(ctx, tx, target.ID); err != nil {
			return err
		}
		if target.Savepoint {
			row := HistoryCopyParams{
				ID: uuid.Must(uuid.NewV7()), SessionUID: session, Origin: target.Origin, RunID: target.RunID,
				ParentID: target.ParentID, BaseID: target.BaseID, SourceID: target.ID,
			}
			if err := New(tx).HistoryCopy(ctx, row); err != nil {
				return err
			}
			target, err = FindCheckpoint(ctx, tx, session, &row.ID)
			if err != nil {
				return err
			}
		}
		target.RecoveryPoint = true
		return moveRecoveryPoint(ctx, tx, session, target.ID)
	})
	return target, err
}

// NewFork says how a fork differs from its original.
type NewFork struct {
	ID string
	// AgentID is empty for the original's.
	AgentID, ComponentType string
	KeepsConversation      bool
}

// setAgent changes a copy of the original. A checkpoint has each conversation under its agent's id, so a fork that takes one over notes that id.
func (f NewFork) setAgent(session *runs.NewSession) (err error) {
	if f.AgentID == "" {
		return nil
	}
	preparation := &storedv1.Preparation{}
	if err := proto.Unmarshal(session.Preparation, preparation); err != nil {
		return err
	}
	preparation.ConversationOf = cmp.Or(preparation.GetConversationOf(), session.AgentID)
	if !f.KeepsConversation {
		preparation.ConversationOf = ""
	}
	session.AgentID = f.AgentID
	session.ComponentType = f.ComponentType
	session.Preparation, err = proto.Marshal(preparation)
	return err
}

// Fork creates a session from a checkpoint of another, which FindCheckpoint
// selects. The new session's rows name the same packs, and nothing else of the
// old one. It also gets the import that the checkpoint descends from, for diffs.
func Fork(ctx context.Context, db *postgres.DB, session uuid.UUID, id *uuid.UUID, wanted NewFork) error {
	return db.Tx(ctx, "fork", func(tx *postgres.Tx) error {
		sessions := runs.NewSessions(tx)
		if err := sessions.Lock(ctx, session); err != nil {
			return err
		}
		source, err := FindCheckpoint(ctx, tx, session, id)
		if err != nil {
			return err
		}
		if source == nil {
			return failure.New(failure.CheckpointNotFound, "this session has no checkpoint to fork yet: complete a run in it, or import files")
		}
		if err := New(tx).SessionTouch(ctx, session); err != nil {
			return err
		}
		old, err := New(tx).HistoryGetSession(ctx, session)
		if err != nil {
			return err
		}
		like := runs.NewSession{
			ID: wanted.ID, AgentID: old.ComponentID, ComponentType: old.ComponentType, UserID: old.UserID, Name: old.Name, Details: old.Details,
			Preparation: old.Preparation,
		}
		if err := wanted.setAgent(&like); err != nil {
			return err
		}
		fork, err := sessions.Create(ctx, like)
		if err != nil {
			return err
		}
		if err := New(tx).HistoryAddFork(ctx, HistoryAddForkParams{SessionUID: fork, OriginUID: session, CheckpointID: source.ID}); err != nil {
			return err
		}
		row := HistoryCopyParams{ID: uuid.Must(uuid.NewV7()), SessionUID: fork, Origin: "fork", SourceID: source.ID}
		if source.BaseID != nil {
			base := uuid.Must(uuid.NewV7())
			row.ParentID = &base
			row.BaseID = &base
			if err := copyCheckpoint(ctx, tx, HistoryCopyParams{ID: base, SessionUID: fork, Origin: "import", BaseID: &base, SourceID: *source.BaseID}); err != nil {
				return err
			}
		}
		if err := copyCheckpoint(ctx, tx, row); err != nil {
			return err
		}
		return moveRecoveryPoint(ctx, tx, fork, row.ID)
	})
}

func copyCheckpoint(ctx context.Context, tx *postgres.Tx, row HistoryCopyParams) error {
	if err := hold(ctx, tx, row.SourceID); err != nil {
		return err
	}
	return New(tx).HistoryCopy(ctx, row)
}

// moveRecoveryPoint also retires the session's computer, which holds another tree.
func moveRecoveryPoint(ctx context.Context, tx *postgres.Tx, session, checkpoint uuid.UUID) error {
	if _, err := runs.NewSessions(tx).RetireComputer(ctx, session); err != nil {
		return err
	}
	tx.Hint(postgres.FilesChanged(session))
	return New(tx).HistorySetRecoveryPoint(ctx, HistorySetRecoveryPointParams{SessionUID: session, CheckpointID: checkpoint})
}

// hold keeps a checkpoint and its packs from the collector until the transaction ends.
func hold(ctx context.Context, tx *postgres.Tx, checkpoint uuid.UUID) error {
	packs, err := New(tx).HistoryHoldCheckpoint(ctx, checkpoint)
	if postgres.NoRows(err) {
		return checkpointNotFound(checkpoint)
	}
	if err != nil {
		return err
	}
	held, err := New(tx).HistoryHoldPacks(ctx, packs)
	if err == nil && len(held) < len(packs) {
		return checkpointNotFound(checkpoint)
	}
	return err
}
