package postgres

import (
	"context"
	"crypto/rand"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/panics"
)

// Hint says that something may have changed. Hints can be lost, so whoever
// waits for one must also poll.
type Hint string

const (
	// TicketReady says that a ticket may be claimable.
	TicketReady Hint = "ready"
	// ComputerRetired says that a computer awaits destruction.
	ComputerRetired Hint = "retired"
	// PreviewWanted says that a preview may need a holder.
	PreviewWanted Hint = "preview"
)

// FilesChanged says that a session has another savepoint or recovery point.
func FilesChanged(session uuid.UUID) Hint { return Hint("f" + session.String()) }

// PreviewChanged says that a preview has been started, deleted or reported on.
func PreviewChanged(preview uuid.UUID) Hint { return Hint("p" + preview.String()) }

// RunChanged says that a run has new events.
func RunChanged(run uuid.UUID) Hint { return Hint("r" + run.String()) }

// RunStopped says that a run has ended or is paused.
func RunStopped(run uuid.UUID) Hint { return Hint("s" + run.String()) }

// RunSteered says that a run has been sent a message, or has been interrupted.
func RunSteered(run uuid.UUID) Hint { return Hint("m" + run.String()) }

// LeaseEnded says that a run's lease was taken from its holder.
func LeaseEnded(run uuid.UUID) Hint { return Hint("l" + run.String()) }

const (
	// notifyGap spaces out NOTIFYs, each of which takes a lock on the whole server.
	notifyGap = 5 * time.Millisecond
	// hintsPerNotify keeps a payload below Postgres's 8000 bytes.
	hintsPerNotify = 200
	relistenDelay  = time.Second
)

// Hints delivers to this process at once, and to others through NOTIFY.
type Hints struct {
	channel string
	origin  string
	log     *slog.Logger

	mu      sync.Mutex
	waiters map[Hint]map[chan struct{}]struct{}
	// unsent is nil unless hints are shared.
	unsent    map[Hint]struct{}
	hasUnsent chan struct{}
	// wanted is signalled by subscribers. A process that has never had one does not listen.
	wanted chan struct{}
}

func newHints(channel string, log *slog.Logger) *Hints {
	return &Hints{
		channel:   channel,
		origin:    rand.Text(),
		log:       log,
		waiters:   map[Hint]map[chan struct{}]struct{}{},
		hasUnsent: make(chan struct{}, 1),
		wanted:    make(chan struct{}, 1),
	}
}

// Subscribe returns a channel that is ready whenever hint has arrived since it was last read.
func (h *Hints) Subscribe(hint Hint) (arrived <-chan struct{}, cancel func()) {
	background.Signal(h.wanted)
	c := make(chan struct{}, 1)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.waiters[hint] == nil {
		h.waiters[hint] = map[chan struct{}]struct{}{}
	}
	h.waiters[hint][c] = struct{}{}
	return c, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.waiters[hint], c)
		if len(h.waiters[hint]) == 0 {
			delete(h.waiters, hint)
		}
	}
}

// Send delivers hint everywhere. It never blocks.
func (h *Hints) Send(hint Hint) {
	h.Wake(hint)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.unsent != nil {
		h.unsent[hint] = struct{}{}
		background.Signal(h.hasUnsent)
	}
}

// Wake delivers hint in this process only.
func (h *Hints) Wake(hint Hint) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for c := range h.waiters[hint] {
		background.Signal(c)
	}
}

func (h *Hints) wakeAll() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, waiters := range h.waiters {
		for c := range waiters {
			background.Signal(c)
		}
	}
}

func (h *Hints) keepNotifying(ctx context.Context, pool Conn) {
	for {
		select {
		case <-h.hasUnsent:
		case <-ctx.Done():
		}
		// The last round runs after ctx has ended, for leases handed back at shutdown.
		last := ctx.Err() != nil
		sendCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		h.notify(sendCtx, pool)
		cancel()
		if last {
			return
		}
		time.Sleep(notifyGap)
	}
}

func (h *Hints) keepListening(ctx context.Context, connector *connector) {
	select {
	case <-h.wanted:
	case <-ctx.Done():
		return
	}
	for {
		err := panics.Catch(func() error { return h.listen(ctx, connector) })
		select {
		case <-time.After(relistenDelay):
			h.log.Debug("listening for hints again", "error", err)
		case <-ctx.Done():
			return
		}
	}
}

func (h *Hints) notify(ctx context.Context, pool Conn) {
	defer panics.Log()
	h.mu.Lock()
	hints := slices.Collect(maps.Keys(h.unsent))
	clear(h.unsent)
	h.mu.Unlock()
	for chunk := range slices.Chunk(hints, hintsPerNotify) {
		words := []string{h.origin}
		for _, hint := range chunk {
			words = append(words, string(hint))
		}
		_, err := pool.Exec(ctx, "SELECT set_config('synchronous_commit', 'off', true), pg_notify($1, $2)",
			h.channel, strings.Join(words, " "))
		if err != nil {
			h.log.Debug("hints were dropped", "error", err)
		}
	}
}

func (h *Hints) listen(ctx context.Context, connector *connector) error {
	conn, err := connector.connect(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	listen := "LISTEN " + pgx.Identifier{h.channel}.Sanitize()
	if _, err := conn.Exec(ctx, listen); err != nil {
		return err
	}
	// Any hint may have been sent while nobody listened.
	h.wakeAll()
	for {
		if err := h.deliverFor(ctx, conn, connector.watchdog.timeout/2); err != nil {
			return err
		}
		// A connection that has gone silent looks like one with no news. Repeating LISTEN changes nothing, but needs an answer.
		if _, err := conn.Exec(ctx, listen); err != nil {
			return err
		}
	}
}

// deliverFor wakes those whose hints arrive within a period.
func (h *Hints) deliverFor(ctx context.Context, conn *pgx.Conn, period time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, period)
	defer cancel()
	for {
		notification, err := conn.WaitForNotification(ctx)
		if pgconn.Timeout(err) {
			return nil
		}
		if err != nil {
			return err
		}
		origin, hints, _ := strings.Cut(notification.Payload, " ")
		if origin == h.origin {
			continue
		}
		for hint := range strings.FieldsSeq(hints) {
			h.Wake(Hint(hint))
		}
	}
}
