package auth

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/time/rate"

	"github.com/turnstead/turnstead/internal/platform/background"
)

const (
	keyRefreshInterval = time.Hour
	keyFetchTimeout    = 10 * time.Second
	// unknownKeyInterval limits how often a token with an unknown key id causes a fetch, since anyone can send one.
	unknownKeyInterval = 5 * time.Minute
)

type fetchKeys func(context.Context) (jwt.Keyfunc, error)

// fetchKeySet reads a JSON Web Key Set from a URL. The keys that it returns
// read the URL again when a token names a key that they lack.
func fetchKeySet(url string) fetchKeys {
	unknownKeys := rate.NewLimiter(rate.Every(unknownKeyInterval), 1)
	return func(ctx context.Context) (jwt.Keyfunc, error) {
		remote, err := jwkset.NewStorageFromHTTP(url, jwkset.HTTPClientStorageOptions{
			Ctx: ctx, HTTPTimeout: keyFetchTimeout,
			RefreshErrorHandler: func(ctx context.Context, err error) {
				slog.WarnContext(ctx, "cannot fetch auth.jwt.jwks_url", "error", err)
			},
		})
		if err != nil {
			return nil, err
		}
		storage, err := jwkset.NewHTTPClient(jwkset.HTTPClientOptions{
			HTTPURLs: map[string]jwkset.Storage{url: remote}, RefreshUnknownKID: unknownKeys, RateLimitWaitMax: time.Second,
		})
		if err != nil {
			return nil, err
		}
		keys, err := keyfunc.New(keyfunc.Options{Ctx: ctx, Storage: storage})
		if err != nil {
			return nil, err
		}
		return keys.Keyfunc, nil
	}
}

// keepFresh fetches keys now, and again each hour until ctx ends. A refresh that
// fails or panics leaves the last keys in use. The library has a refresh of its
// own, which is not used because a panic on its goroutine would end the gateway.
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
	return func(token *jwt.Token) (any, error) { return (*current.Load())(token) }, nil
}
