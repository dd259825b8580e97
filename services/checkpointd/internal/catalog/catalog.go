// Package catalog is what Postgres records of checkpoints: each session's history,
// the packs that checkpoints name, and the collector's lists of work. The
// queries are generated from the files in queries/.
package catalog

import (
	"context"
	"encoding/hex"
	"fmt"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/postgres"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

var origins = map[string]apiv1.CheckpointOrigin{
	"run":    apiv1.CheckpointOrigin_CHECKPOINT_ORIGIN_RUN,
	"import": apiv1.CheckpointOrigin_CHECKPOINT_ORIGIN_IMPORT,
	"fork":   apiv1.CheckpointOrigin_CHECKPOINT_ORIGIN_FORK,
}

// Checkpoint is one that users can name: it is in a session's history, or is a savepoint.
type Checkpoint struct {
	HistoryListRow
	Savepoint bool
}

// Proto returns the API's form.
func (c *Checkpoint) Proto() *apiv1.Checkpoint {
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
// this run, which for a run that has not completed is its savepoint. With no id it
// returns the recovery point, or nil if there is none.
func FindCheckpoint(ctx context.Context, conn postgres.Conn, session uuid.UUID, id *uuid.UUID) (*Checkpoint, error) {
	row, err := New(conn).HistoryFind(ctx, HistoryFindParams{SessionUID: session, ID: id})
	switch {
	case postgres.NoRows(err) && id == nil:
		return nil, nil
	case postgres.NoRows(err):
		return nil, checkpointNotFound(*id)
	case err != nil:
		return nil, fmt.Errorf("find checkpoint: %w", err)
	}
	c := row.TurnsteadCheckpoint
	return &Checkpoint{Savepoint: c.Savepoint, HistoryListRow: HistoryListRow{
		ID: c.ID, Origin: c.Origin, RunID: c.RunID, ParentID: c.ParentID, BaseID: c.BaseID, Root: c.Root,
		SizeBytes: c.SizeBytes, AddedBytes: c.AddedBytes, CreatedAt: c.CreatedAt, RecoveryPoint: row.RecoveryPoint,
	}}, nil
}

func checkpointNotFound(id uuid.UUID) error {
	return failure.New(failure.CheckpointNotFound,
		"this session has no checkpoint of %s: a run has one once it has completed or taken a savepoint, and old ones are removed; `turnstead log` lists those of completed runs", id)
}
