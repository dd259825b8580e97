package keyring

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/relay"
)

const googleScope = "https://www.googleapis.com/auth/cloud-platform"

// openGoogle uses Application Default Credentials: the file that GOOGLE_APPLICATION_CREDENTIALS
// names, gcloud's own, or the service account of a pod or an instance.
func openGoogle(ctx context.Context, _ *configv1.Model) (source, error) {
	// The library's error would quote the variable, which may hold the key itself, as JSON or in base64.
	if path := os.Getenv("GOOGLE_APPLICATION_CREDENTIALS"); path != "" {
		if _, err := os.Stat(path); err != nil {
			return nil, fmt.Errorf("GOOGLE_APPLICATION_CREDENTIALS names no file (%w): if it holds the key itself, put that in a file, and set it to the file's path", errors.Unwrap(err))
		}
	}
	// The library keeps this context for every renewal, so only the client can bound their time.
	ctx = context.WithValue(context.WithoutCancel(ctx), oauth2.HTTPClient, &http.Client{Timeout: renewTimeout})
	found, err := google.FindDefaultCredentials(ctx, googleScope)
	if err != nil {
		return nil, err
	}
	tokens := oauth2.ReuseTokenSource(nil, found.TokenSource)
	return func(context.Context) (relay.Secrets, error) {
		token, err := tokens.Token()
		if err != nil {
			return relay.Secrets{}, err
		}
		return relay.Secrets{Key: token.AccessToken}, nil
	}, nil
}
