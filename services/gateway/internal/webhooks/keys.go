package webhooks

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

const (
	secretPrefix = "whsec_"
	// minKeyBytes is the least that Standard Webhooks allows.
	minKeyBytes = 24
)

// NewKey returns a signing key.
func NewKey() []byte {
	key := make([]byte, 32)
	_, _ = rand.Read(key)
	return key
}

// Secret returns a key as verifiers take it.
func Secret(key []byte) string { return secretPrefix + base64.StdEncoding.EncodeToString(key) }

// configuredID is the same on every gateway, so that a webhook keeps its deliveries for as long as it keeps its URL.
func configuredID(webhook *configv1.Webhook) uuid.UUID {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte(webhook.GetUrl()))
}

// LoadKeys reads the keys of the config file's webhooks, by their ids.
func LoadKeys(cfg *configv1.Config, getenv func(string) string) (map[uuid.UUID][][]byte, error) {
	keys := map[uuid.UUID][][]byte{}
	for i, webhook := range cfg.GetWebhooks() {
		text, err := config.Secret(getenv, fmt.Sprintf("webhooks[%d].secret_env", i), webhook.GetSecretEnv())
		if err != nil {
			return nil, err
		}
		for secret := range strings.FieldsSeq(text) {
			key, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.TrimPrefix(secret, secretPrefix), "="))
			if err != nil || len(key) < minKeyBytes {
				return nil, fmt.Errorf("%s must hold whsec_ and a key of %d bytes or more in base64: `echo whsec_$(openssl rand -base64 32)` makes one", webhook.GetSecretEnv(), minKeyBytes)
			}
			keys[configuredID(webhook)] = append(keys[configuredID(webhook)], key)
		}
	}
	return keys, nil
}

// sign returns the header webhook-signature, with a signature for each key that is not nil.
func sign(keys [][]byte, id, timestamp string, body []byte) string {
	var signatures []string
	for _, key := range keys {
		if key != nil {
			mac := hmac.New(sha256.New, key)
			_, _ = fmt.Fprintf(mac, "%s.%s.%s", id, timestamp, body)
			signatures = append(signatures, "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
		}
	}
	return strings.Join(signatures, " ")
}
