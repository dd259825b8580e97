package api

import (
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/webhook"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/store"
	"github.com/turnstead/turnstead/services/gateway/internal/webhooks"
)

var errFromConfig = failure.New(failure.InvalidState, "the webhook is one of the config file's, and can only be turned off or on here: change it in that file")

type webhookService struct {
	apiv1.UnimplementedWebhookServiceServer
	*Backend
}

// find returns a webhook that the caller may see, and checks a scope against it.
func (s webhookService) find(ctx context.Context, text string, scope auth.Scope) (uuid.UUID, *apiv1.Webhook, error) {
	caller, id := auth.From(ctx), parseID(text)
	if err := caller.Require(id.String(), scope); err != nil {
		return id, nil, err
	}
	found, err := store.GetWebhook(ctx, s.DB, id)
	if failure.Is(err, failure.WebhookNotFound) || err == nil && (!caller.Sees(found.GetUserId()) || found.GetFromConfig() && !caller.IsAdmin) {
		return id, nil, store.WebhookNotFound(text)
	}
	return id, found, err
}

func (s webhookService) acceptURL(written string) (string, error) {
	address, origin, err := webhook.ParseURL(written)
	if err == nil {
		err = webhooks.CheckOrigin(s.Config.GetDeliveries(), origin)
	}
	if err != nil {
		return "", failure.Invalid("url", "%v", err)
	}
	return address, nil
}

func acceptEvents(written []string) ([]string, error) {
	events, err := webhook.ParseEvents(written)
	if err != nil {
		return nil, failure.Invalid("events", "%v", err)
	}
	return events, nil
}

func (s webhookService) CreateWebhook(ctx context.Context, req *apiv1.CreateWebhookRequest) (*apiv1.Webhook, error) {
	owner, err := ownerOf(ctx, auth.WebhooksWrite, "", req.GetUserId())
	if err != nil {
		return nil, err
	}
	wanted := store.NewWebhook{ID: newID(owner, req.GetIdempotencyKey()), UserID: owner, Key: webhooks.NewKey()}
	wanted.URL, err = s.acceptURL(req.GetUrl())
	if err != nil {
		return nil, err
	}
	wanted.Events, err = acceptEvents(req.GetEvents())
	if err != nil {
		return nil, err
	}
	created, key, err := store.CreateWebhook(ctx, s.DB, wanted, s.Config.GetGateway().GetMaxWebhooksPerUser())
	if err != nil {
		return nil, err
	}
	if created.GetUrl() != wanted.URL || !slices.Equal(created.GetEvents(), wanted.Events) {
		return nil, errKeyReused
	}
	created.Secret = webhooks.Secret(key)
	return created, nil
}

func (s webhookService) GetWebhook(ctx context.Context, req *apiv1.GetWebhookRequest) (*apiv1.Webhook, error) {
	_, found, err := s.find(ctx, req.GetWebhookId(), auth.WebhooksRead)
	return found, err
}

func (s webhookService) ListWebhooks(ctx context.Context, req *apiv1.ListWebhooksRequest) (*apiv1.ListWebhooksResponse, error) {
	if err := auth.From(ctx).Require("", auth.WebhooksRead); err != nil {
		return nil, err
	}
	return store.ListWebhooks(ctx, s.DB, req, visibleOwner(ctx), auth.From(ctx).IsAdmin)
}

func (s webhookService) UpdateWebhook(ctx context.Context, req *apiv1.UpdateWebhookRequest) (*apiv1.Webhook, error) {
	id, found, err := s.find(ctx, req.GetWebhookId(), auth.WebhooksWrite)
	if err != nil {
		return nil, err
	}
	if found.GetFromConfig() && (req.GetUrl() != "" || len(req.GetEvents()) > 0) {
		return nil, errFromConfig
	}
	change := store.WebhookChange{ID: id, Disabled: req.Disabled}
	if req.GetUrl() != "" {
		change.URL, err = s.acceptURL(req.GetUrl())
	}
	if err == nil && len(req.GetEvents()) > 0 {
		change.Events, err = acceptEvents(req.GetEvents())
	}
	if err != nil {
		return nil, err
	}
	return store.UpdateWebhook(ctx, s.DB, change)
}

func (s webhookService) DeleteWebhook(ctx context.Context, req *apiv1.DeleteWebhookRequest) (*emptypb.Empty, error) {
	id, found, err := s.find(ctx, req.GetWebhookId(), auth.WebhooksDelete)
	if err != nil {
		return nil, err
	}
	if found.GetFromConfig() {
		return nil, errFromConfig
	}
	return &emptypb.Empty{}, store.DeleteWebhook(ctx, s.DB, id)
}

func (s webhookService) RotateWebhookSecret(ctx context.Context, req *apiv1.RotateWebhookSecretRequest) (*apiv1.Webhook, error) {
	id, found, err := s.find(ctx, req.GetWebhookId(), auth.WebhooksWrite)
	if err != nil {
		return nil, err
	}
	if found.GetFromConfig() {
		return nil, errFromConfig
	}
	key := webhooks.NewKey()
	rotated, err := store.RotateWebhookKey(ctx, s.DB, id, key)
	if err != nil {
		return nil, err
	}
	rotated.Secret = webhooks.Secret(key)
	return rotated, nil
}

func (s webhookService) ListDeliveries(ctx context.Context, req *apiv1.ListDeliveriesRequest) (*apiv1.ListDeliveriesResponse, error) {
	id, _, err := s.find(ctx, req.GetWebhookId(), auth.WebhooksRead)
	if err != nil {
		return nil, err
	}
	req.Status = strings.ToLower(strings.TrimSpace(req.GetStatus()))
	if !slices.Contains([]string{"", store.DeliveryPending, store.Delivered, store.DeliveryFailed}, req.GetStatus()) {
		return nil, failure.Invalid("status", "cannot be %.40q: write pending, delivered or failed", req.GetStatus())
	}
	return store.ListDeliveries(ctx, s.DB, id, req)
}

func (s webhookService) ReplayDeliveries(ctx context.Context, req *apiv1.ReplayDeliveriesRequest) (*apiv1.ReplayDeliveriesResponse, error) {
	id, _, err := s.find(ctx, req.GetWebhookId(), auth.WebhooksWrite)
	if err != nil {
		return nil, err
	}
	var only *uuid.UUID
	if req.GetDeliveryId() != "" {
		only = new(parseID(req.GetDeliveryId()))
	}
	replayed, err := store.ReplayDeliveries(ctx, s.DB, id, only)
	if err == nil && only != nil && replayed == 0 {
		return nil, failure.Invalid("delivery_id", "names no delivery of this webhook: `turnstead webhooks deliveries` lists them")
	}
	return &apiv1.ReplayDeliveriesResponse{Replayed: int32(replayed)}, err
}
