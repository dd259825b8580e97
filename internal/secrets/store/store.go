// Package store keeps the rows of secrets. It sees their values only in sealed form.
package store

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/component/hosts"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/secrets"
	"github.com/turnstead/turnstead/internal/secrets/store/internal/sql"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// Row is a secret as it is stored.
type Row sql.TurnsteadSecret

// Proto describes the secret.
func (r Row) Proto() *apiv1.Secret {
	secret := &apiv1.Secret{
		Name: r.Name, UserId: r.UserID, Hosts: r.Hosts, Placeholder: secrets.Placeholder(r.Name),
		CreateTime: timestamppb.New(r.CreatedAt), UpdateTime: timestamppb.New(r.UpdatedAt),
	}
	if r.ExpiresAt != nil {
		secret.ExpireTime = timestamppb.New(*r.ExpiresAt)
	}
	return secret
}

// CheckFresh fails with secret_missing if the secret has expired.
func (r Row) CheckFresh() error {
	if r.ExpiresAt != nil && !r.ExpiresAt.After(time.Now()) {
		return failure.New(failure.SecretMissing, "the secret %s expired at %s: put a new value with `turnstead secrets put %[1]s`",
			r.Name, r.ExpiresAt.UTC().Format(time.RFC3339))
	}
	return nil
}

// CheckFor fails with secret_missing unless the secret may be sent to an origin now.
func (r Row) CheckFor(origin hosts.Origin) error {
	if !secrets.Covers(r.Hosts, origin) {
		return failure.New(failure.SecretMissing, "the secret %s may not be sent to %s: put it again, with that among its hosts", r.Name, secrets.Host{Origin: origin})
	}
	return r.CheckFresh()
}

// CheckForModel is CheckFor for a model's key, which needs no hosts, since the operator alone says where that goes.
func (r Row) CheckForModel(baseURL string) error {
	if len(r.Hosts) == 0 {
		return r.CheckFresh()
	}
	origin, _ := hosts.ParseOrigin(baseURL)
	return r.CheckFor(origin)
}

// Missing is the failure of a run whose owner lacks a secret that it needs.
func Missing(name string) error {
	return failure.New(failure.SecretMissing, "the session's owner has no secret %s: store it for that user with `turnstead secrets put %[1]s`", name)
}

func notFound(name string) error {
	return failure.New(failure.SecretNotFound, "there is no secret %q for this user: `turnstead secrets` lists them", name)
}

// Put stores a row in place of any with its owner and name. It fails with quota_exceeded if the owner would have more than most.
func Put(ctx context.Context, db *postgres.DB, row Row, most int32) (stored Row, err error) {
	err = db.Tx(ctx, "put secret", func(tx *postgres.Tx) error {
		if err := tx.Lock(ctx, "secrets "+row.UserID); err != nil {
			return err
		}
		existing, err := Find(ctx, tx, row.UserID, row.Name)
		if err != nil {
			return err
		}
		others, err := sql.New(tx).SecretCountOthers(ctx, sql.SecretCountOthersParams{UserID: row.UserID, Name: row.Name})
		if err != nil {
			return err
		}
		// A secret can be renewed even if the limit has been lowered.
		if len(existing) == 0 && others >= int64(most) {
			return failure.New(failure.QuotaExceeded, "this user has %d secrets, which is the most: delete one, or raise secrets.max_per_user", others)
		}
		written, err := sql.New(tx).SecretPut(ctx, sql.SecretPutParams{
			UserID: row.UserID, Name: row.Name, Hosts: row.Hosts, KeyID: row.KeyID, Sealed: row.Sealed, ExpiresAt: row.ExpiresAt,
		})
		stored = Row(written)
		return err
	})
	return stored, err
}

// Find returns those of the named secrets that the owner has, by name. Expired ones are among them.
func Find(ctx context.Context, conn postgres.Conn, owner string, names ...string) (map[string]Row, error) {
	if len(names) == 0 {
		return nil, nil
	}
	rows, err := sql.New(conn).SecretFind(ctx, sql.SecretFindParams{UserID: owner, Names: names})
	if err != nil {
		return nil, fmt.Errorf("read secrets: %w", err)
	}
	found := map[string]Row{}
	for _, row := range rows {
		found[row.Name] = Row(row)
	}
	return found, nil
}

// Get fails with secret_not_found if there is none.
func Get(ctx context.Context, conn postgres.Conn, owner, name string) (*apiv1.Secret, error) {
	found, err := Find(ctx, conn, owner, name)
	if err != nil {
		return nil, err
	}
	row, ok := found[name]
	if !ok {
		return nil, notFound(name)
	}
	return row.Proto(), nil
}

// List describes all of an owner's secrets.
func List(ctx context.Context, conn postgres.Conn, owner string) (all []*apiv1.Secret, err error) {
	rows, err := sql.New(conn).SecretList(ctx, owner)
	for _, row := range rows {
		described := Row{UserID: row.UserID, Name: row.Name, Hosts: row.Hosts, ExpiresAt: row.ExpiresAt, CreatedAt: row.CreatedAt, UpdatedAt: row.UpdatedAt}
		all = append(all, described.Proto())
	}
	return all, err
}

// Delete fails with secret_not_found if there is none.
func Delete(ctx context.Context, conn postgres.Conn, owner, name string) error {
	deleted, err := sql.New(conn).SecretDelete(ctx, sql.SecretDeleteParams{UserID: owner, Name: name})
	if err == nil && deleted == 0 {
		return notFound(name)
	}
	return err
}

// EachUnderOtherKey visits every owner's secrets that are not sealed under this key.
func EachUnderOtherKey(ctx context.Context, conn postgres.Conn, keyID []byte, visit func(Row) error) error {
	page := sql.SecretListUnderOtherKeysParams{KeyID: keyID}
	for {
		rows, err := sql.New(conn).SecretListUnderOtherKeys(ctx, page)
		if err != nil || len(rows) == 0 {
			return err
		}
		for _, row := range rows {
			if err := visit(Row(row)); err != nil {
				return err
			}
			page.AfterUser = row.UserID
			page.AfterName = row.Name
		}
	}
}

// CountUnderOtherKeys counts every owner's secrets that are sealed under none of these keys.
func CountUnderOtherKeys(ctx context.Context, conn postgres.Conn, keyIDs [][]byte) (int64, error) {
	return sql.New(conn).SecretCountUnderOtherKeys(ctx, append([][]byte{}, keyIDs...))
}

// Reseal gives a row another sealed form of its value. It reports false if the secret has been replaced or deleted since the row was read.
func Reseal(ctx context.Context, conn postgres.Conn, row Row, keyID, sealed []byte) (bool, error) {
	changed, err := sql.New(conn).SecretReseal(ctx, sql.SecretResealParams{UserID: row.UserID, Name: row.Name, Was: row.Sealed, KeyID: keyID, Sealed: sealed})
	return changed > 0, err
}
