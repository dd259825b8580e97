package postgres

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/panics"
)

// ErrNoAnswer is in the error of a call that has run out of time. The call may
// have taken effect all the same, like any whose reply is lost.
var ErrNoAnswer = errors.New("no answer from Postgres")

const (
	checksPerTimeout = 20
	// blockedTimeouts is how many timeouts a statement may wait for a lock, or a commit for its disk or its standby.
	blockedTimeouts = 2
)

// watchdog gives every statement its deadline. It works on the sockets, below
// the driver, so no caller can go without one.
//
// A fixed deadline cannot tell a connection that has gone silent from a
// statement that is slow, and would cut off the deletion of a large session at
// every try. So time counts only while no byte moves. Once half of the timeout
// has passed like that, the watchdog asks the server, over a new connection,
// what it is running. A statement that is at work there gets another timeout,
// as often as it needs one. A statement that is blocked there gets
// blockedTimeouts in all, since a request must have an answer and can be
// repeated. Any other has lost its connection or its server, and ends at the timeout.
type watchdog struct {
	timeout time.Duration
	log     *slog.Logger
	// connect makes the connection over which the server is asked.
	connect func(context.Context) (*pgx.Conn, error)
	// lastOutage is nil until a call has found Postgres away, silent or read-only.
	lastOutage atomic.Pointer[time.Time]

	mu      sync.Mutex
	sockets map[*socket]struct{}
}

type patientKey struct{}

// patiently lets the statements under ctx wait for locks for as long as the server shows that they do.
func patiently(ctx context.Context) context.Context {
	return context.WithValue(ctx, patientKey{}, true)
}

func (w *watchdog) watch(s *socket) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.sockets[s] = struct{}{}
}

func (w *watchdog) forget(s *socket) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.sockets, s)
}

func (w *watchdog) watched() []*socket {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Collect(maps.Keys(w.sockets))
}

func (w *watchdog) noteOutage() { w.lastOutage.Store(new(time.Now())) }

func (w *watchdog) sinceOutage() time.Duration {
	if last := w.lastOutage.Load(); last != nil {
		return time.Since(*last)
	}
	return math.MaxInt64
}

// start watches until stop is called.
func (w *watchdog) start() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var loops sync.WaitGroup
	// Nothing waits in this channel, so the server is asked only one question at a time.
	inDoubt := make(chan struct{})
	loops.Go(func() {
		for background.Sleep(ctx, w.timeout/checksPerTimeout) {
			if w.endOverdueCalls() {
				background.Signal(inDoubt)
			}
		}
	})
	loops.Go(func() {
		for {
			select {
			case <-inDoubt:
				w.creditRunningCalls(ctx)
			case <-ctx.Done():
				return
			}
		}
	})
	return func() {
		cancel()
		loops.Wait()
	}
}

// endOverdueCalls also reports whether the server should be asked about any of the other calls.
func (w *watchdog) endOverdueCalls() (inDoubt bool) {
	defer panics.Log()
	for _, s := range w.watched() {
		c, awaited := s.awaited()
		switch {
		case !awaited:
		case time.Since(c.seenAt) >= w.timeout:
			w.abandonSilentSince(c.seenAt, s)
			return inDoubt
		case time.Since(c.advancedAt)/blockedTimeouts >= w.timeout:
			w.noteOutage()
			s.fail(fmt.Errorf("%w: the call waited %v for a lock, the disk or a synchronous standby: see pg_stat_activity", ErrNoAnswer, blockedTimeouts*w.timeout))
		case time.Since(c.seenAt) >= w.timeout/2:
			inDoubt = true
		}
	}
	return inDoubt
}

// abandonSilentSince closes a silent socket, and all others that have shown no life since it fell
// silent. What has cut off one has most likely cut off those too, and each would cost another timeout.
func (w *watchdog) abandonSilentSince(then time.Time, silent *socket) {
	w.noteOutage()
	cause := fmt.Errorf("%w in %v (database_timeout_seconds), so the connection was given up", ErrNoAnswer, w.timeout)
	closed := 0
	for _, s := range w.watched() {
		if s == silent || !s.aliveSince(then) {
			s.fail(cause)
			s.abandon()
			closed++
		}
	}
	w.log.Warn("Postgres has gone silent; replacing its connections", "timeout", w.timeout, "connections", closed)
}

// activity is a statement that the server is running.
type activity struct {
	// Statement may be cut short.
	Statement  string
	AgeSeconds float64
	Blocked    bool
}

// A backend that waits for its client is of no use to a client that hears nothing.
const readActivity = `
	SELECT query, extract(epoch FROM clock_timestamp() - query_start)::float8,
	       coalesce(wait_event_type = 'Lock' OR wait_event = 'SyncRep', false) OR query = 'commit'
	FROM pg_stat_activity
	WHERE state = 'active' AND query <> '' AND wait_event_type IS DISTINCT FROM 'Client'
	  AND usename = session_user AND datname = current_database()`

// mayBe reports whether this can be a statement that has had no answer for so
// long. It goes by the text and the age, since a pooler hides the backend's process id.
func (a activity) mayBe(statement string, unanswered time.Duration) bool {
	return strings.HasPrefix(statement, a.Statement) && a.AgeSeconds >= unanswered.Seconds()/2
}

func (w *watchdog) creditRunningCalls(ctx context.Context) {
	defer panics.Log()
	running, err := w.askServer(ctx)
	if err != nil {
		w.log.Debug("cannot ask Postgres about a slow call", "error", err)
		return
	}
	for _, s := range w.watched() {
		s.credit(running, time.Now())
	}
}

func (w *watchdog) askServer(ctx context.Context) ([]activity, error) {
	ctx, cancel := context.WithTimeout(ctx, w.timeout)
	defer cancel()
	conn, err := w.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close(ctx) }()
	rows, err := conn.Query(ctx, readActivity, pgx.QueryExecModeSimpleProtocol)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowToStructByPos[activity])
}
