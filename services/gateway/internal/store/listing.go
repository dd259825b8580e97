package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/services/gateway/internal/admission"
	"github.com/turnstead/turnstead/services/gateway/internal/store/internal/sql"
)

const (
	defaultPageSize = 20
	maxPageSize     = 1000
	// maxPageBytes ends a page, leaving room for its last row in the 4 MiB that gRPC clients take by default.
	maxPageBytes = 1 << 20
	// maxReadBytes is about as much of one query's answer as is kept in memory.
	maxReadBytes = 4 << 20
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

// parseOrder reads "field [asc|desc]". The default is create_time descending.
func parseOrder(order string, fields ...string) (field string, descending bool, err error) {
	if order == "" {
		order = "create_time desc"
	}
	field, direction, _ := strings.Cut(strings.ToLower(strings.Join(strings.Fields(order), " ")), " ")
	if !slices.Contains(fields, field) || (direction != "" && direction != "asc" && direction != "desc") {
		return "", false, failure.Invalid("order_by", "cannot be %.40q: write a field such as create_time or update_time, then asc or desc", order)
	}
	return field, direction == "desc", nil
}

// window is the part of a list that one query reads.
type window struct {
	// first is set at the start of the list. Otherwise the rows follow the cursor after.
	first         bool
	after         cursor
	skip, maxRows int32
}

// listing is one list with its filters and its order.
type listing[Row any] struct {
	// identity names the list, its filters and its order. A token is valid only for the same identity.
	identity []any
	query    func(*sql.Queries, window) ([]Row, error)
	cursor   func(Row) cursor
	// add puts a row in the response, and returns its size there.
	add func(Row) (int, error)
}

// readPage adds the rows of a page, and returns the token of the next page if there is one.
//
// A page ends at its number of rows or at maxPageBytes. One row more is asked
// for, to learn whether another page follows. That is usually one query. But a
// thousand runs can hold gigabytes, so a query's answer is cut at maxReadBytes.
// If the page still has room then, as with previews of large runs, the next
// query goes on from the last row.
func (l listing[Row]) readPage(conn postgres.Conn, page Page) (next string, err error) {
	limit, err := page.Limit()
	if err != nil {
		return "", err
	}
	identity, err := json.Marshal(l.identity)
	if err != nil {
		return "", err
	}
	digest := sha256.Sum256(identity)
	list := hex.EncodeToString(digest[:6])
	w := window{first: page.Token == "", skip: page.Skip, maxRows: int32(limit + 1)}
	if !w.first {
		w.after, err = decodeToken(page.Token, list)
		if err != nil {
			return "", err
		}
	}
	var sent, bytes int
	for {
		bounded := &boundedConn{Conn: conn}
		rows, err := l.query(sql.New(bounded), w)
		if err != nil {
			return "", listError(err, page)
		}
		for _, row := range rows {
			if sent == limit || bytes >= maxPageBytes {
				return encodeToken(pageToken{After: w.after, List: list})
			}
			size, err := l.add(row)
			if err != nil {
				return "", err
			}
			sent++
			bytes += size
			w.after = l.cursor(row)
		}
		if !bounded.isFull() && len(rows) < int(w.maxRows) {
			return "", nil
		}
		// Postgres also sends the rows that are cut, so the next query asks for about as many as fitted.
		w = window{after: w.after, maxRows: int32(min(limit+1-sent, 2*len(rows)))}
	}
}

// sizeInPage returns a row's size, or more if it has many small values, which take far more memory than bytes.
func sizeInPage(row proto.Message) int { return max(proto.Size(row), int(admission.Weigh(row)/4)) }

// listError blames the token if Postgres refuses a value, such as text with a NUL. All other values have been checked.
func listError(err error, page Page) error {
	const dataException = "22"
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && page.Token != "" && strings.HasPrefix(pgErr.Code, dataException) {
		return ErrBadToken
	}
	return err
}

// boundedConn ends a query's rows once they have maxReadBytes. Generated code would keep them all.
type boundedConn struct {
	postgres.Conn
	bytes int
}

func (c *boundedConn) isFull() bool { return c.bytes >= maxReadBytes }

func (c *boundedConn) Query(ctx context.Context, statement string, args ...any) (pgx.Rows, error) {
	rows, err := c.Conn.Query(ctx, statement, args...)
	return boundedRows{Rows: rows, conn: c}, err
}

type boundedRows struct {
	pgx.Rows
	conn *boundedConn
}

func (r boundedRows) Next() bool {
	if r.conn.isFull() || !r.Rows.Next() {
		return false
	}
	for _, value := range r.RawValues() {
		r.conn.bytes += len(value)
	}
	return true
}
