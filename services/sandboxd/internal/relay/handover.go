package relay

import (
	"context"
	"errors"
	"strings"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
)

// A computer with no tunnel runs this relay in its guest. sandboxd hands it each
// entry of `models` that a turn uses, with the key. This file has both ends of that.

// NeedsRoutes is added to the name of a turn's harness if some entry has more than a base URL and
// a key. A guest that knows of routes takes it off again. An older one would drop the rest of the
// entry unnoticed. It now finds no such harness, and fails the run with guest_incompatible.
const NeedsRoutes = " for this entry of models"

// HandOver returns what a guest needs to call an entry with a key.
func HandOver(entry *configv1.Model, secrets Secrets) *guestv1.ModelAccess {
	return &guestv1.ModelAccess{
		BaseUrl: entry.GetBaseUrl(), Auth: entry.GetAuth(), Cloud: entry.GetCloud(), Headers: entry.GetHeaders(),
		Key: secrets.Key, SecretHeaders: secrets.Headers,
	}
}

// IsPlain reports whether a guest of any release can call an entry.
func IsPlain(entry *configv1.Model) bool {
	hasHeaders := len(entry.GetHeaders())+len(entry.GetHeadersEnv()) > 0
	hasQuery := strings.Contains(entry.GetBaseUrl(), "?")
	return entry.GetCloud() == "" && entry.GetApiKeyFile() == "" && entry.GetAuth() != "api-key" && !hasHeaders && !hasQuery
}

// TakeOver is the inverse of HandOver.
func TakeOver(access *guestv1.ModelAccess, route *guestv1.ModelRoute) (*configv1.Model, Secrets) {
	entry := &configv1.Model{
		BaseUrl: access.GetBaseUrl(), Auth: access.GetAuth(), Cloud: access.GetCloud(), Region: route.GetRegion(), Project: route.GetProject(),
		Headers: access.GetHeaders(),
		// An entry that named no key would be taken for one that uses a cloud's credentials.
		ApiKeyEnv: "HANDED_OVER",
	}
	return entry, Secrets{Key: access.GetKey(), Headers: access.GetSecretHeaders()}
}

// FixedKeyring is a Keyring whose secrets never change.
type FixedKeyring map[string]Secrets

// SecretsFor implements Keyring.
func (k FixedKeyring) SecretsFor(_ context.Context, entry, _ string) (Secrets, error) {
	secrets, ok := k[entry]
	if !ok {
		return Secrets{}, errors.New("the turn was given no key for models." + entry)
	}
	return secrets, nil
}

// Refused implements Keyring.
func (FixedKeyring) Refused(string) {}
