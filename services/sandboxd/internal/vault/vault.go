// Package vault seals and opens the values of stored secrets. No other code has their key.
package vault

import (
	"context"
	"fmt"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/sandboxdv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/secrets/store"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// Vault implements VaultService, and gives the proxy and the relay the values.
type Vault struct {
	sandboxdv1.UnimplementedVaultServiceServer
	Config *configv1.Config
	DB     *postgres.DB
	Keys   Keys
}

// Secret is a row with its value.
type Secret struct {
	store.Row
	Value string
	// Unreadable says why there is no value, if there is none.
	Unreadable error
}

// boundTo is authenticated with a value, so that a write to the database can neither
// give a secret to another owner nor send it to another host.
func boundTo(row store.Row) []byte {
	return fmt.Appendf(nil, "%q %q %q", row.UserID, row.Name, row.Hosts)
}

func (v *Vault) checkHasKey() error {
	if len(v.Keys) == 0 {
		return failure.New(failure.InvalidState,
			"secrets need a key, and sandboxd has none: its operator must set %s, or the variable that secrets.key_env names, to the output of `openssl rand -hex 32`, and restart it",
			component.KeyVariable(v.Config))
	}
	return nil
}

// PutSecret implements the call of that name.
func (v *Vault) PutSecret(ctx context.Context, req *apiv1.PutSecretRequest) (*apiv1.Secret, error) {
	if err := v.checkHasKey(); err != nil {
		return nil, err
	}
	row := store.Row{UserID: req.GetUserId(), Name: req.GetName(), Hosts: append([]string{}, req.GetHosts()...), KeyID: v.Keys[0].id}
	if req.GetExpireTime() != nil {
		row.ExpiresAt = new(req.GetExpireTime().AsTime())
	}
	row.Sealed = v.Keys[0].aead.Seal(nil, nil, []byte(req.GetValue()), boundTo(row))
	stored, err := store.Put(ctx, v.DB, row, v.Config.GetSecrets().GetMaxPerUser())
	if err != nil {
		return nil, err
	}
	return stored.Proto(), nil
}

// Find returns those of the named secrets that the owner has, as they are now.
func (v *Vault) Find(ctx context.Context, owner string, names ...string) (map[string]Secret, error) {
	rows, err := store.Find(ctx, v.DB, owner, names...)
	found := map[string]Secret{}
	for name, row := range rows {
		found[name] = v.open(row)
	}
	return found, err
}

func (v *Vault) open(row store.Row) Secret {
	k, ok := v.Keys.find(row.KeyID)
	if !ok {
		return Secret{Row: row, Unreadable: failure.New(failure.SecretMissing,
			"the secret %s is under a key that sandboxd does not have: add that key to %s, or put the secret again", row.Name, component.KeyVariable(v.Config))}
	}
	value, err := k.aead.Open(nil, nil, row.Sealed, boundTo(row))
	if err != nil {
		return Secret{Row: row, Unreadable: failure.New(failure.SecretMissing, "the row of the secret %s has been altered: put the secret again", row.Name)}
	}
	return Secret{Row: row, Value: string(value)}
}

// RotateSecretsKey implements the call of that name.
func (v *Vault) RotateSecretsKey(ctx context.Context, _ *apiv1.RotateSecretsKeyRequest) (*apiv1.RotateSecretsKeyResponse, error) {
	if err := v.checkHasKey(); err != nil {
		return nil, err
	}
	first := v.Keys[0]
	done := &apiv1.RotateSecretsKeyResponse{}
	return done, store.EachUnderOtherKey(ctx, v.DB, first.id, func(row store.Row) error {
		secret := v.open(row)
		if secret.Unreadable != nil {
			done.Unreadable++
			return nil
		}
		resealed, err := store.Reseal(ctx, v.DB, row, first.id, first.aead.Seal(nil, nil, []byte(secret.Value), boundTo(row)))
		if resealed {
			done.Rotated++
		}
		return err
	})
}

// CountUnreadable counts the secrets that are under none of the keys.
func (v *Vault) CountUnreadable(ctx context.Context) (int64, error) {
	var ids [][]byte
	for _, k := range v.Keys {
		ids = append(ids, k.id)
	}
	return store.CountUnderOtherKeys(ctx, v.DB, ids)
}
