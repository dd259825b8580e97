package store

import (
	"context"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/postgres"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/store/internal/sql"
)

// WebhookNotFound is the one answer for a webhook that is absent and for another user's.
func WebhookNotFound(id any) error {
	return failure.New(failure.WebhookNotFound, "there is no webhook %q: `turnstead webhooks` lists them", id)
}

// decodeWebhook leaves out the key.
func decodeWebhook(row sql.TurnsteadWebhook) *apiv1.Webhook {
	webhook := &apiv1.Webhook{
		Id: row.ID.String(), Url: row.URL, Events: row.Events, Disabled: row.Disabled, FromConfig: row.UserID == nil, CreateTime: timestamppb.New(row.CreatedAt),
	}
	if row.UserID != nil {
		webhook.UserId = *row.UserID
	}
	return webhook
}

func foundWebhook(id uuid.UUID, row sql.TurnsteadWebhook, err error) (*apiv1.Webhook, error) {
	if postgres.NoRows(err) {
		return nil, WebhookNotFound(id)
	}
	return decodeWebhook(row), err
}

// GetWebhook fails with webhook_not_found if there is none.
func GetWebhook(ctx context.Context, conn postgres.Conn, id uuid.UUID) (*apiv1.Webhook, error) {
	row, err := sql.New(conn).WebhookGet(ctx, id)
	return foundWebhook(id, row, err)
}

// NewWebhook is a user's.
type NewWebhook = sql.WebhookCreateParams

// CreateWebhook returns the webhook and its key. If the id exists, those are the earlier ones.
func CreateWebhook(ctx context.Context, db *postgres.DB, wanted NewWebhook, maxPerUser int32) (_ *apiv1.Webhook, key []byte, err error) {
	var row sql.TurnsteadWebhook
	err = db.Tx(ctx, "create webhook", func(tx *postgres.Tx) error {
		q := sql.New(tx)
		if err := tx.Lock(ctx, "webhooks "+wanted.UserID); err != nil {
			return err
		}
		row, err = q.WebhookGet(ctx, wanted.ID)
		if !postgres.NoRows(err) {
			return err
		}
		count, err := q.WebhookCount(ctx, wanted.UserID)
		if err != nil {
			return err
		}
		if count >= maxPerUser {
			return failure.New(failure.QuotaExceeded, "the user has %d webhooks already: delete one, or raise gateway.max_webhooks_per_user", count)
		}
		row, err = q.WebhookCreate(ctx, wanted)
		return err
	})
	return decodeWebhook(row), row.Key, err
}

// ConfiguredWebhook is one of the config file's.
type ConfiguredWebhook = sql.WebhookConfigureParams

// ConfigureWebhooks makes these the only webhooks of the config file.
func ConfigureWebhooks(ctx context.Context, db *postgres.DB, all []ConfiguredWebhook) error {
	return db.Tx(ctx, "configure webhooks", func(tx *postgres.Tx) error {
		q := sql.New(tx)
		if err := tx.Lock(ctx, "configured webhooks"); err != nil {
			return err
		}
		kept := []uuid.UUID{}
		for _, webhook := range all {
			if err := q.WebhookConfigure(ctx, webhook); err != nil {
				return err
			}
			if err := q.DeliveryRelease(ctx, webhook.ID); err != nil {
				return err
			}
			kept = append(kept, webhook.ID)
		}
		return q.WebhookUnconfigure(ctx, kept)
	})
}

// WebhookChange leaves as it is each field that is empty or nil.
type WebhookChange = sql.WebhookUpdateParams

// UpdateWebhook also sends on their way the deliveries that waited for it to be turned on.
func UpdateWebhook(ctx context.Context, db *postgres.DB, change WebhookChange) (*apiv1.Webhook, error) {
	var row sql.TurnsteadWebhook
	err := db.Tx(ctx, "update webhook", func(tx *postgres.Tx) (err error) {
		row, err = sql.New(tx).WebhookUpdate(ctx, change)
		if err != nil || row.Disabled {
			return err
		}
		return sql.New(tx).DeliveryRelease(ctx, row.ID)
	})
	return foundWebhook(change.ID, row, err)
}

// RotateWebhookKey keeps the old key for a day.
func RotateWebhookKey(ctx context.Context, conn postgres.Conn, id uuid.UUID, key []byte) (*apiv1.Webhook, error) {
	row, err := sql.New(conn).WebhookRotate(ctx, sql.WebhookRotateParams{ID: id, Key: key})
	return foundWebhook(id, row, err)
}

// DeleteWebhook removes its deliveries too.
func DeleteWebhook(ctx context.Context, conn postgres.Conn, id uuid.UUID) error {
	return sql.New(conn).WebhookDelete(ctx, id)
}

// ListWebhooks applies the request's filter. owner, if set, is the only user whose webhooks are listed.
func ListWebhooks(ctx context.Context, conn postgres.Conn, req *apiv1.ListWebhooksRequest, owner string, withConfig bool) (_ *apiv1.ListWebhooksResponse, err error) {
	user, canMatch := userFilter(req.GetUserId(), owner)
	response := &apiv1.ListWebhooksResponse{}
	if !canMatch {
		return response, nil
	}
	response.NextPageToken, err = listing[sql.TurnsteadWebhook]{
		identity: []any{"webhooks", user},
		query: func(q *sql.Queries, w window) ([]sql.TurnsteadWebhook, error) {
			return q.WebhookList(ctx, sql.WebhookListParams{
				UserID: user, WithConfig: withConfig, FirstPage: w.first, AfterTime: w.after.Time, AfterID: w.after.ID, MaxRows: w.maxRows,
			})
		},
		cursor: func(row sql.TurnsteadWebhook) cursor { return cursor{Time: row.CreatedAt, ID: row.ID} },
		add: func(row sql.TurnsteadWebhook) (int, error) {
			webhook := decodeWebhook(row)
			response.Webhooks = append(response.Webhooks, webhook)
			return sizeInPage(webhook), nil
		},
	}.readPage(conn, Page{Size: req.GetPageSize(), Token: req.GetPageToken()})
	return response, err
}
