package webhooks

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/platform/version"
	"github.com/turnstead/turnstead/services/gateway/internal/store"
)

const maxRetrySeconds = 24 * 3600

// bodyOf is the same for every attempt. It has only ids, since the run may have changed by the time that it arrives.
func bodyOf(claimed *store.ClaimedDelivery) ([]byte, error) {
	d := claimed.TurnsteadDelivery
	return json.Marshal(map[string]any{
		"type":      d.Type,
		"timestamp": d.CreatedAt.UTC(),
		"data": map[string]string{
			"run_id": d.RunID.String(), "session_id": d.SessionID, "agent_id": d.ComponentID, "user_id": d.UserID, "status": strings.TrimPrefix(d.Type, "run."),
		},
	})
}

// attempt sends a delivery once, and records how that went.
func (s *Sender) attempt(ctx context.Context, claimed *store.ClaimedDelivery) error {
	d := claimed.TurnsteadDelivery
	status, header, err := s.post(ctx, claimed)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	result := store.DeliveryResult{ID: d.ID, Attempts: d.Attempts, AttemptedAt: d.AttemptedAt, ResponseStatus: int32(status), Status: store.Delivered}
	if err != nil || status/100 != 2 {
		result.Error = explain(status, err)
		result.Status = store.DeliveryPending
		result.RetrySeconds = retrySeconds(s.settings.GetFirstRetrySeconds(), d.Attempts, header.Get("Retry-After"))
	}
	switch {
	case status == http.StatusGone:
		// The delivery waits with the others until the webhook is turned on again.
		result.RetrySeconds = 0
		s.log.Warn("a webhook has answered 410, and is turned off", "webhook", d.WebhookID)
		if _, err := store.UpdateWebhook(ctx, s.db, store.WebhookChange{ID: d.WebhookID, Disabled: new(true)}); err != nil {
			return err
		}
	case result.Status == store.DeliveryPending && d.Attempts >= s.settings.GetMaxAttempts():
		result.Status = store.DeliveryFailed
		s.log.Warn("a delivery has failed for good, and waits to be replayed", "webhook", d.WebhookID, "run", d.RunID, "error", result.Error)
	}
	telemetry.DeliveryAttempts.WithLabelValues(result.Status).Inc()
	return store.FinishDelivery(ctx, s.db, result)
}

// post follows no redirect, and reads nothing of the answer's body.
func (s *Sender) post(ctx context.Context, claimed *store.ClaimedDelivery) (int, http.Header, error) {
	ctx, cancel := context.WithTimeout(ctx, config.Seconds(s.settings.GetTimeoutSeconds()))
	defer cancel()
	body, err := bodyOf(claimed)
	if err != nil {
		return 0, nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, claimed.URL, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	transport, keys := s.toUsers, [][]byte{claimed.Key, claimed.OldKey}
	if configured, ok := s.configured[claimed.TurnsteadDelivery.WebhookID]; ok {
		transport, keys = s.toOperator, configured
	}
	id, timestamp := claimed.TurnsteadDelivery.ID.String(), strconv.FormatInt(time.Now().Unix(), 10)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "Turnstead/"+version.Version)
	req.Header.Set("Webhook-Id", id)
	req.Header.Set("Webhook-Timestamp", timestamp)
	req.Header.Set("Webhook-Signature", sign(keys, id, timestamp, body))
	response, err := transport.RoundTrip(req)
	if err != nil {
		return 0, nil, err
	}
	_ = response.Body.Close()
	return response.StatusCode, response.Header, nil
}

// explain is for the webhook's owner. It names no address, and repeats nothing that the endpoint has sent.
func explain(status int, err error) string {
	_, unresolved := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case status/100 == 3:
		return fmt.Sprintf("the endpoint answered %d, and no redirect is followed: give the URL that it leads to", status)
	case err == nil:
		return fmt.Sprintf("the endpoint answered %d", status)
	case errors.Is(err, ErrPrivate):
		return "the URL " + ErrPrivate.Error()
	case unresolved:
		return "the URL's host cannot be resolved"
	case untrusted:
		return "the endpoint's certificate is not trusted"
	case errors.Is(err, context.DeadlineExceeded):
		return "the endpoint did not answer in time: answer first, and do the work afterwards"
	}
	return "the connection was refused or broken, or did not carry HTTP"
}

// retrySeconds has a random part, so that deliveries which failed together do not return together.
func retrySeconds(first float64, attempts int32, retryAfter string) float64 {
	wait := first * math.Pow(3, float64(attempts-1)) * (1 + rand.Float64()/5)
	if seconds, err := strconv.Atoi(retryAfter); err == nil {
		wait = max(wait, float64(seconds))
	} else if at, err := http.ParseTime(retryAfter); err == nil {
		wait = max(wait, time.Until(at).Seconds())
	}
	return min(wait, maxRetrySeconds)
}
