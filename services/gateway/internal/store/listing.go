// Package store holds the gateway's own queries. Lists are assembled from
// constant fragments, so that each mix of filters gets a plan that suits it.
package store

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/postgres"
)

const (
	defaultPageSize = 20
	maxPageSize     = 1000
	// maxPageBytes ends a page, leaving room for its last row in the 4 MiB that gRPC clients take by default.
	maxPageBytes = 1 << 20
)

// Page says which part of a list is wanted.
type Page struct {
	Size, Skip int32
	Token      string
}

// Limit returns the page's size, within bounds.
func (p Page) Limit() (int, error) {
	switch {
	case p.Size < 0:
		return 0, failure.Invalid("page_size", "must not be negative")
	case p.Skip < 0:
		return 0, failure.Invalid("skip", "must not be negative")
	case p.Size == 0:
		return defaultPageSize, nil
	}
	return int(min(p.Size, maxPageSize)), nil
}

// ErrBadToken is the answer to a page token from another list, or from nowhere.
var ErrBadToken = failure.Invalid("page_token", "does not belong to this request: send the filters and order that it came with, or leave it out")

// column is an expression and its SQL type.
type column struct{ expression, sqlType string }

// listing is a query whose rows are ordered by key, then by id.
type listing struct {
	columns, from string
	key, id       column
	descending    bool
	conditions    []string
	args          []any
}

// where adds a condition, in which each ? stands for the next of args.
func (l *listing) where(condition string, args ...any) {
	for _, arg := range args {
		l.args = append(l.args, arg)
		condition = strings.Replace(condition, "?", "$"+strconv.Itoa(len(l.args)), 1)
	}
	l.conditions = append(l.conditions, condition)
}

func (l *listing) source() string {
	return " FROM " + l.from + " WHERE " + strings.Join(append([]string{"true"}, l.conditions...), " AND ")
}

// orderBy applies "field [asc|desc]", or create_time descending.
func (l *listing) orderBy(order string, keys map[string]column) error {
	if order == "" {
		order = "create_time desc"
	}
	field, direction, _ := strings.Cut(strings.ToLower(strings.Join(strings.Fields(order), " ")), " ")
	key, known := keys[field]
	if !known || (direction != "" && direction != "asc" && direction != "desc") {
		return failure.Invalid("order_by", "cannot be %.40q: write a field such as create_time or update_time, then asc or desc", order)
	}
	l.key, l.descending = key, direction == "desc"
	return nil
}

func (l *listing) count(ctx context.Context, conn postgres.Conn) (total int32, err error) {
	err = conn.QueryRow(ctx, "SELECT count(*)"+l.source(), l.args...).Scan(&total)
	return total, err
}

// cursor is a page token: the last row sent, and a digest of the list that it was in.
type cursor struct{ Key, ID, List string }

// page scans each row into fields and then calls add, which returns the row's size in the response.
func (l listing) page(ctx context.Context, conn postgres.Conn, page Page, fields []any, add func() (int, error)) (next string, err error) {
	limit, err := page.Limit()
	if err != nil {
		return "", err
	}
	digest := sha256.Sum256(fmt.Append(nil, l.source(), l.args, l.key, l.descending))
	last := cursor{List: hex.EncodeToString(digest[:6])}
	direction, beyond := "ASC", ">"
	if l.descending {
		direction, beyond = "DESC", "<"
	}
	if page.Token != "" {
		var from cursor
		text, err := base64.RawURLEncoding.DecodeString(page.Token)
		if err != nil || json.Unmarshal(text, &from) != nil || from.List != last.List {
			return "", ErrBadToken
		}
		l.where(fmt.Sprintf("(%s, %s) %s (?::text::%s, ?::text::%s)", l.key.expression, l.id.expression, beyond, l.key.sqlType, l.id.sqlType), from.Key, from.ID)
	}
	statement := fmt.Sprintf("SELECT %s, %s::text AS page_key, %s::text AS page_id %s ORDER BY %[2]s %[5]s, %[3]s %[5]s LIMIT $%[6]d OFFSET $%[7]d",
		l.columns, l.key.expression, l.id.expression, l.source(), direction, len(l.args)+1, len(l.args)+2)
	rows, err := conn.Query(ctx, statement, append(l.args, limit+1, page.Skip)...)
	if err != nil {
		return "", listError(err, page)
	}
	defer rows.Close()
	for sent, bytes := 0, 0; rows.Next(); sent++ {
		if sent == limit || bytes >= maxPageBytes {
			text, err := json.Marshal(last)
			return base64.RawURLEncoding.EncodeToString(text), err
		}
		if err := rows.Scan(append(fields, &last.Key, &last.ID)...); err != nil {
			return "", err
		}
		size, err := add()
		if err != nil {
			return "", err
		}
		bytes += size
	}
	return "", listError(rows.Err(), page)
}

// listError blames a token that Postgres could not cast.
func listError(err error, page Page) error {
	const dataException = "22"
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && page.Token != "" && strings.HasPrefix(pgErr.Code, dataException) {
		return ErrBadToken
	}
	return err
}
