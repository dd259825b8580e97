package auth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"

	"github.com/turnstead/turnstead/internal/platform/background"
)

const (
	keyRefreshInterval = time.Hour
	keyFetchTimeout    = 10 * time.Second
	// unknownKeyInterval limits how often a token with an unknown key id causes a fetch, since anyone can send one.
	unknownKeyInterval = 5 * time.Second
	maxKeySetBytes     = 1 << 20
)

// parseKeySet passes over the keys that it cannot use, since a provider's set often has some for other purposes.
func parseKeySet(ctx context.Context, text []byte) (jwt.Keyfunc, error) {
	var set jwkset.JWKSMarshal
	if err := json.Unmarshal(text, &set); err != nil {
		return nil, fmt.Errorf("it is not a JSON Web Key Set: %w", err)
	}
	storage := jwkset.NewMemoryStorage()
	unusable := errors.New("it lists none")
	usable := 0
	for _, written := range set.Keys {
		// The set is trusted for where it came from. Its certificates add nothing, and providers write their thumbprints in many ways.
		written.X5C, written.X5T, written.X5TS256, written.X5U = nil, "", "", ""
		key, err := jwkset.NewJWKFromMarshal(written, jwkset.JWKMarshalOptions{}, jwkset.JWKValidateOptions{})
		if err == nil {
			err = storage.KeyWrite(ctx, key)
		}
		if err != nil {
			unusable = err
			continue
		}
		usable++
	}
	if usable == 0 {
		return nil, fmt.Errorf("the key set has no key that can be used: %w", unusable)
	}
	keys, err := keyfunc.New(keyfunc.Options{Storage: storage})
	if err != nil {
		return nil, err
	}
	return keys.Keyfunc, nil
}

type fetchKeys func(context.Context) (jwt.Keyfunc, error)

// fetchKeySet reads a JSON Web Key Set from a URL.
func fetchKeySet(url string) fetchKeys {
	return func(ctx context.Context) (jwt.Keyfunc, error) {
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
		if err != nil {
			return nil, err
		}
		response, err := (&http.Client{Timeout: keyFetchTimeout}).Do(req)
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return nil, fmt.Errorf("it answered %d", response.StatusCode)
		}
		text, err := io.ReadAll(io.LimitReader(response.Body, maxKeySetBytes))
		if err != nil {
			return nil, err
		}
		return parseKeySet(ctx, text)
	}
}

// keepFresh fetches keys now, each hour until ctx ends, and when a token names a key
// that they lack. A refresh that fails or panics leaves the last keys in use.
func keepFresh(ctx context.Context, fetch fetchKeys) (jwt.Keyfunc, error) {
	var current atomic.Pointer[jwt.Keyfunc]
	refresh := func(ctx context.Context) error {
		keys, err := fetch(ctx)
		if err == nil {
			current.Store(&keys)
		}
		return err
	}
	if err := refresh(ctx); err != nil {
		return nil, err
	}
	go func() {
		if background.Sleep(ctx, keyRefreshInterval) {
			background.Every(ctx, slog.Default(), "refresh auth.jwt.jwks_url", keyRefreshInterval, nil, refresh)
		}
	}()
	// After a rotation, every token with the new key waits here for the one fetch.
	var looking sync.Mutex
	var lookedAt time.Time
	return func(token *jwt.Token) (any, error) {
		if key, err := (*current.Load())(token); !errors.Is(err, jwkset.ErrKeyNotFound) {
			return key, err
		}
		looking.Lock()
		defer looking.Unlock()
		if time.Since(lookedAt) >= unknownKeyInterval {
			if err := refresh(ctx); err != nil {
				slog.WarnContext(ctx, "cannot fetch auth.jwt.jwks_url", "error", err)
			}
			lookedAt = time.Now()
		}
		return (*current.Load())(token)
	}, nil
}
