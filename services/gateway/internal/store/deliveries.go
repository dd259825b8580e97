package store

import (
	"context"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/store/internal/sql"
)

// The values of deliveries.status.
const (
	DeliveryPending = "pending"
	Delivered       = "delivered"
	DeliveryFailed  = "failed"
)

type (
	// DeliveryClaim says which deliveries a gateway can take now.
	DeliveryClaim = sql.DeliveryClaimParams
	// ClaimedDelivery is one with its webhook's address and keys.
	ClaimedDelivery = sql.DeliveryClaimRow
	// DeliveryResult is how an attempt has ended.
	DeliveryResult = sql.DeliveryFinishParams
)

// ClaimDelivery counts an attempt at the delivery that has been due longest. It returns nil if none is.
func ClaimDelivery(ctx context.Context, conn postgres.Conn, claim DeliveryClaim) (*ClaimedDelivery, error) {
	claimed, err := sql.New(conn).DeliveryClaim(ctx, claim)
	if postgres.NoRows(err) {
		return nil, nil
	}
	return &claimed, err
}

// FinishDelivery records an attempt's result.
func FinishDelivery(ctx context.Context, conn postgres.Conn, result DeliveryResult) error {
	return sql.New(conn).DeliveryFinish(ctx, result)
}

// TidyDeliveries sets aside those of webhooks that are off, and removes those that are over and older than so many seconds.
func TidyDeliveries(ctx context.Context, conn postgres.Conn, seconds float64) error {
	if err := sql.New(conn).DeliveryHold(ctx); err != nil {
		return err
	}
	for {
		removed, err := sql.New(conn).DeliveryExpire(ctx, sql.DeliveryExpireParams{Seconds: seconds, MaxRows: batchRows})
		if err != nil || removed < batchRows {
			return err
		}
	}
}

// ReplayDeliveries makes one delivery due again, or for a nil id all that have failed.
func ReplayDeliveries(ctx context.Context, conn postgres.Conn, webhook uuid.UUID, id *uuid.UUID) (int64, error) {
	return sql.New(conn).DeliveryReplay(ctx, sql.DeliveryReplayParams{WebhookID: webhook, ID: id})
}

// ListDeliveries applies the request's filter.
func ListDeliveries(ctx context.Context, conn postgres.Conn, webhook uuid.UUID, req *apiv1.ListDeliveriesRequest) (_ *apiv1.ListDeliveriesResponse, err error) {
	response := &apiv1.ListDeliveriesResponse{}
	response.NextPageToken, err = listing[sql.TurnsteadDelivery]{
		identity: []any{"deliveries", webhook, req.GetStatus()},
		query: func(q *sql.Queries, w window) ([]sql.TurnsteadDelivery, error) {
			return q.DeliveryList(ctx, sql.DeliveryListParams{
				WebhookID: webhook, Status: req.GetStatus(), FirstPage: w.first, AfterTime: w.after.Time, AfterID: w.after.ID, MaxRows: w.maxRows,
			})
		},
		cursor: func(row sql.TurnsteadDelivery) cursor { return cursor{Time: row.CreatedAt, ID: row.ID} },
		add: func(row sql.TurnsteadDelivery) (int, error) {
			delivery := &apiv1.Delivery{
				Id: row.ID.String(), WebhookId: row.WebhookID.String(), Type: row.Type, RunId: row.RunID.String(), SessionId: row.SessionID,
				Status: row.Status, Attempts: row.Attempts, ResponseStatus: row.ResponseStatus, Error: row.Error,
				CreateTime: timestamppb.New(row.CreatedAt), AttemptTime: runs.Timestamp(row.AttemptedAt), NextTime: runs.Timestamp(row.NextAt),
			}
			response.Deliveries = append(response.Deliveries, delivery)
			return sizeInPage(delivery), nil
		},
	}.readPage(conn, Page{Size: req.GetPageSize(), Token: req.GetPageToken()})
	return response, err
}
