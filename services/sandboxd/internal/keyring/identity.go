package keyring

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/turnstead/turnstead/internal/component/clouds"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/services/sandboxd/internal/relay"
)

// renewTimeout bounds the search for a cloud's credentials, or their renewal.
const renewTimeout = 30 * time.Second

// source returns credentials that are valid now. It keeps them, and renews them when it must.
type source func(ctx context.Context) (relay.Secrets, error)

// library is a cloud's own way to its credentials.
type library struct {
	open func(ctx context.Context, model *configv1.Model) (source, error)
	// remedy says how sandboxd is given credentials.
	remedy string
}

var libraries = map[*clouds.Identity]library{
	clouds.AWS:    {openAWS, "give it a role, or set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"},
	clouds.Google: {openGoogle, "give it a service account, or set GOOGLE_APPLICATION_CREDENTIALS"},
}

// identity holds the cloud credentials of one entry of `models`.
type identity struct {
	library
	model *configv1.Model
	// opened is nil until credentials have been found, and again once they have failed.
	opened  atomic.Pointer[source]
	flights singleflight.Group
}

// identityError says that a cloud's library has given no credentials.
type identityError struct {
	summary string
	cause   error
}

func (e *identityError) Error() string { return fmt.Sprintf("%s (%v)", e.summary, e.cause) }

// secrets returns the credentials, or an *identityError. Concurrent calls share
// one renewal, which goes on even if its first caller leaves.
func (id *identity) secrets(ctx context.Context, entry string) (relay.Secrets, error) {
	flight := id.flights.DoChan("", func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), renewTimeout)
		defer cancel()
		var secrets relay.Secrets
		err := panics.Catch(func() (err error) {
			secrets, err = id.renew(ctx)
			return err
		})
		return secrets, err
	})
	var cause error
	select {
	case <-ctx.Done():
		cause = ctx.Err()
	case result := <-flight:
		if result.Err == nil {
			return result.Val.(relay.Secrets), nil
		}
		cause = result.Err
	}
	summary := fmt.Sprintf("sandboxd could not get %s for models.%s; %s", clouds.IdentityOf(id.model).Title, entry, id.remedy)
	return relay.Secrets{}, &identityError{summary, cause}
}

func (id *identity) renew(ctx context.Context) (relay.Secrets, error) {
	current := id.opened.Load()
	if current == nil {
		opened, err := id.open(ctx, id.model)
		if err != nil {
			return relay.Secrets{}, err
		}
		current = &opened
		id.opened.Store(current)
	}
	secrets, err := (*current)(ctx)
	if err != nil {
		id.forget()
	}
	return secrets, err
}

// forget makes the next call search for credentials from the start.
func (id *identity) forget() { id.opened.Store(nil) }
