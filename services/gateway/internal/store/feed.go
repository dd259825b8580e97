package store

import (
	"context"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/postgres"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/store/internal/sql"
)

// batchRows keeps each statement of a background job short.
const batchRows = 5000

// PlaceFeed gives the feed's committed rows their positions, which have no gaps, and returns the newest.
func PlaceFeed(ctx context.Context, db *postgres.DB) (newest int64, err error) {
	head, err := sql.New(db).FeedHead(ctx)
	newest = head.Newest
	for more := head.HasUnplaced; more && err == nil; {
		err = db.Tx(ctx, "place feed", func(tx *postgres.Tx) error {
			before, err := sql.New(tx).FeedLock(ctx)
			if err != nil {
				return err
			}
			newest, err = sql.New(tx).FeedPlace(ctx, sql.FeedPlaceParams{Newest: before, MaxRows: batchRows})
			more = newest-before == batchRows
			return err
		})
	}
	return newest, err
}

// ReadFeed returns the items after one position and up to another, less any that have expired.
func ReadFeed(ctx context.Context, conn postgres.Conn, after, through int64) ([]*apiv1.FeedItem, error) {
	rows, err := sql.New(conn).FeedRead(ctx, sql.FeedReadParams{After: after, Through: through})
	return convertRows(rows, func(row sql.FeedReadRow) *apiv1.FeedItem {
		return &apiv1.FeedItem{
			Cursor: *row.Position, Type: row.Type, Time: timestamppb.New(row.CreatedAt),
			SessionId: row.SessionID, RunId: optionalID(row.RunID), UserId: row.UserID, AgentId: row.ComponentID,
		}
	}), err
}

// ExpireFeed removes the items that are older than so many seconds.
func ExpireFeed(ctx context.Context, conn postgres.Conn, seconds float64) error {
	for {
		removed, err := sql.New(conn).FeedExpire(ctx, sql.FeedExpireParams{Seconds: seconds, MaxRows: batchRows})
		if err != nil || removed < batchRows {
			return err
		}
	}
}

func optionalID(id *uuid.UUID) string {
	if id == nil {
		return ""
	}
	return id.String()
}
