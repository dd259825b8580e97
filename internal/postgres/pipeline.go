package postgres

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/turnstead/turnstead/internal/postgres/sql"
)

// maxFlightBytes keeps the arguments that share a round trip within one write. Postgres
// does not time out a client that stalls between two statements of a round trip.
const maxFlightBytes = 8 << 10

// errNoted is all that a query gets back while its statement is only being noted.
var errNoted = errors.New("the statement has yet to be sent")

// pipeline is a transaction's Conn. It holds back the statements whose answers
// are not needed yet, and sends them, in order, ahead of the next one whose answer is.
type pipeline struct {
	conn *pgx.Conn
	held []statement
}

type statement struct {
	text string
	args []any
	// read takes the answer. It is nil if only an error matters.
	read func(pgx.BatchResults) error
}

func (s statement) bytes() (n int) {
	for _, arg := range s.args {
		switch arg := arg.(type) {
		case []byte:
			n += len(arg)
		case [][]byte:
			for _, part := range arg {
				n += len(part)
			}
		}
	}
	return n
}

// flush sends all that is held, and returns the first error.
func (p *pipeline) flush(ctx context.Context) error {
	results, err := p.send(ctx)
	if err != nil {
		return err
	}
	return results.Close()
}

// send sends all that is held, and then last, whose answer it leaves to be read.
func (p *pipeline) send(ctx context.Context, last ...statement) (pgx.BatchResults, error) {
	rest := append(p.held, last...)
	p.held = nil
	for {
		var batch pgx.Batch
		for bytes := 0; batch.Len() < len(rest); {
			next := rest[batch.Len()]
			if bytes += next.bytes(); bytes > maxFlightBytes && batch.Len() > 0 {
				break
			}
			batch.Queue(next.text, next.args...)
		}
		results := p.conn.SendBatch(ctx, &batch)
		for _, s := range rest[:min(batch.Len(), len(rest)-len(last))] {
			if err := s.take(results); err != nil {
				_ = results.Close()
				return nil, err
			}
		}
		if rest = rest[batch.Len():]; len(rest) == 0 {
			return results, nil
		}
		if err := results.Close(); err != nil {
			return nil, err
		}
	}
}

func (s statement) take(results pgx.BatchResults) error {
	if s.read != nil {
		return s.read(results)
	}
	_, err := results.Exec()
	return err
}

func (p *pipeline) Exec(ctx context.Context, text string, args ...any) (tag pgconn.CommandTag, err error) {
	p.held = append(p.held, statement{text, args, func(results pgx.BatchResults) (err error) {
		tag, err = results.Exec()
		return err
	}})
	err = p.flush(ctx)
	return tag, err
}

func (p *pipeline) Query(ctx context.Context, text string, args ...any) (pgx.Rows, error) {
	results, err := p.send(ctx, statement{text: text, args: args})
	if err != nil {
		return pgx.FailedBatchResults(&pgx.Batch{}, err).Query()
	}
	rows, err := results.Query()
	if err != nil {
		_ = results.Close()
		return rows, err
	}
	return &lastRows{Rows: rows, results: results}, nil
}

func (p *pipeline) QueryRow(ctx context.Context, text string, args ...any) pgx.Row {
	return rowFunc(func(dest ...any) error {
		p.held = append(p.held, statement{text, args, func(results pgx.BatchResults) error { return results.QueryRow().Scan(dest...) }})
		return p.flush(ctx)
	})
}

type rowFunc func(dest ...any) error

func (f rowFunc) Scan(dest ...any) error { return f(dest...) }

// lastRows ends a round trip when its own rows end.
type lastRows struct {
	pgx.Rows
	results pgx.BatchResults
	err     error
}

func (r *lastRows) Next() bool {
	more := r.Rows.Next()
	if !more {
		r.Close()
	}
	return more
}

func (r *lastRows) Close() {
	r.Rows.Close()
	if r.results != nil {
		r.err, r.results = r.results.Close(), nil
	}
}

func (r *lastRows) Err() error {
	if err := r.Rows.Err(); err != nil {
		return err
	}
	return r.err
}

// holder is a Conn that only adds to what a pipeline holds.
type holder struct {
	*pipeline
	read func(pgx.BatchResults) error
}

func (h holder) Exec(_ context.Context, text string, args ...any) (pgconn.CommandTag, error) {
	h.held = append(h.held, statement{text, args, h.read})
	if h.read != nil {
		return pgconn.CommandTag{}, errNoted
	}
	return pgconn.CommandTag{}, nil
}

func (h holder) Query(ctx context.Context, text string, args ...any) (pgx.Rows, error) {
	_, _ = h.Exec(ctx, text, args...)
	return nil, errNoted
}

func (h holder) QueryRow(ctx context.Context, text string, args ...any) pgx.Row {
	_, _ = h.Exec(ctx, text, args...)
	return rowFunc(func(...any) error { return errNoted })
}

// answers is a Conn that sends nothing, and reads the next answer of a round trip.
type answers struct{ results pgx.BatchResults }

func (a answers) Exec(context.Context, string, ...any) (pgconn.CommandTag, error) {
	return a.results.Exec()
}

func (a answers) Query(context.Context, string, ...any) (pgx.Rows, error) { return a.results.Query() }

func (a answers) QueryRow(context.Context, string, ...any) pgx.Row { return a.results.QueryRow() }

// ask holds back the one statement that query makes. query is called twice: now,
// when the statement seems to fail, and again with its answer. The error that it then
// returns is that of whatever sent it, so it cannot stop a commit that it travels with.
func (tx *Tx) ask(query func(*sql.Queries) error) {
	read := func(results pgx.BatchResults) error { return query(sql.New(answers{results})) }
	_ = query(sql.New(tx.schema.on(holder{tx.pipeline, read})))
}
