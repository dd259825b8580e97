package api

import (
	"context"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/validate"
)

var errKeyReused = failure.New(failure.IdempotencyConflict, "this idempotency key was used with other settings: repeat that request exactly, or use a new key")

// ownerOf checks the caller's scope for one thing, or for all if id is empty, and returns whose things the call means.
func ownerOf(ctx context.Context, scope auth.Scope, id, named string) (string, error) {
	caller := auth.From(ctx)
	if err := caller.Require(id, scope); err != nil {
		return "", err
	}
	owner := caller.ActsFor(named)
	// To take another user's name for the caller's own would change or delete the wrong thing.
	if named != "" && named != owner || !caller.Sees(owner) {
		return "", failure.New(failure.PermissionDenied, "the token allows this only for its own user: leave user_id out, or use an admin's")
	}
	return owner, validate.Owner("", owner)
}

// newID is the same for each request that has the same owner and idempotency key.
func newID(owner, idempotencyKey string) uuid.UUID {
	if idempotencyKey == "" {
		return uuid.New()
	}
	return uuid.NewSHA1(uuid.Nil, fmt.Appendf(nil, "%q %q", owner, idempotencyKey))
}

// parseID returns an id that nothing has for text that is no UUID.
func parseID(text string) uuid.UUID {
	id, _ := uuid.Parse(strings.TrimSpace(text))
	return id
}
