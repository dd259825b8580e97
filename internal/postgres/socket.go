package postgres

import (
	"crypto/tls"
	"errors"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// writePiece is small enough that a large write shows progress on a slow network.
const writePiece = 64 << 10

// socket is the network connection below a connection to Postgres. It records
// what the watchdog needs to know: which call is open, and when bytes last moved.
type socket struct {
	net.Conn
	watchdog *watchdog
	// abandon closes the socket, and stops the driver from calling the same
	// server again to cancel the statement. That call would keep the
	// connection's place in the pool for as long as the server is silent.
	abandon func()

	mu sync.Mutex
	// call is nil while no statement awaits its answer.
	call *call
	// transfers counts the reads and writes that are in progress.
	transfers int
	lastHeard time.Time
	// cause is why the watchdog has closed the socket, if it has.
	cause error
}

// call is a statement that awaits its answer.
type call struct {
	statement string
	// patient lets it wait for locks for any time.
	patient bool
	// cancelled says that its caller has left, and the driver is closing the connection.
	cancelled bool
	// movedAt is when it was sent, or bytes last moved.
	movedAt time.Time
	// seenAt is when Postgres last showed that it has the statement, and
	// advancedAt when it last showed it at work. Neither is before movedAt.
	seenAt, advancedAt time.Time
}

func (c *call) moved(now time.Time) {
	c.movedAt = now
	c.seenAt = now
	c.advancedAt = now
}

func socketOf(conn *pgconn.PgConn) *socket {
	below := conn.Conn()
	if encrypted, ok := below.(*tls.Conn); ok {
		below = encrypted.NetConn()
	}
	return below.(*socket)
}

func (s *socket) Read(p []byte) (int, error) {
	s.beginTransfer()
	n, err := s.Conn.Read(p)
	return n, s.endTransfer(n, 0, err)
}

// Write closes the socket if it fails, as it does when a caller leaves in mid-statement. The server would take the driver's
// farewell for more of that statement, and over TLS would never get it. It would wait, and keep the transaction's locks.
func (s *socket) Write(p []byte) (written int, err error) {
	for piece := range slices.Chunk(p, writePiece) {
		s.beginTransfer()
		n, err := s.Conn.Write(piece)
		written += n
		if err := s.endTransfer(0, n, err); err != nil {
			_ = s.Close()
			return written, err
		}
	}
	return written, nil
}

func (s *socket) Close() error {
	s.watchdog.forget(s)
	return s.Conn.Close()
}

func (s *socket) beginTransfer() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.transfers++
}

// endTransfer returns err, or in its place the reason for which the watchdog closed the socket.
func (s *socket) endTransfer(read, written int, err error) error {
	now := time.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.transfers--
	if read > 0 {
		s.lastHeard = now
	}
	// The driver's farewell after a cancel says nothing about the server.
	if s.call != nil && (read > 0 || (written > 0 && !s.call.cancelled)) {
		s.call.moved(now)
	}
	if err != nil && s.cause != nil {
		return s.cause
	}
	return err
}

func (s *socket) beginCall(statement string, patient bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.call = &call{statement: statement, patient: patient}
	s.call.moved(time.Now())
}

func (s *socket) endCall() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.call = nil
}

// cancelCall keeps the call under watch. Otherwise callers with short deadlines
// of their own would meet one silent connection after another, and none would be noticed.
func (s *socket) cancelCall() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.call != nil {
		s.call.cancelled = true
	}
}

// awaited returns a copy of the call, if the next move is the server's. It is not while a caller pauses between rows.
func (s *socket) awaited() (call, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.call == nil || (s.transfers == 0 && !s.call.cancelled) {
		return call{}, false
	}
	return *s.call, true
}

// aliveSince reports whether the server has sent anything since then, or has shown that it has the socket's call.
func (s *socket) aliveSince(then time.Time) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lastHeard.After(then) || (s.call != nil && s.call.seenAt.After(s.call.movedAt) && s.call.seenAt.After(then))
}

// credit gives the call more time if it is among the statements that the server is running.
func (s *socket) credit(running []activity, now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.call == nil {
		return
	}
	for _, a := range running {
		if !a.mayBe(s.call.statement, now.Sub(s.call.movedAt)) {
			continue
		}
		s.call.seenAt = now
		if s.call.patient || !a.Blocked {
			s.call.advancedAt = now
		}
	}
}

// explain returns the reason for which the watchdog closed the socket, where the driver says only that it is closed.
func (s *socket) explain(err error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cause != nil && errors.Is(err, pgconn.ErrConnClosed) {
		return s.cause
	}
	return err
}

// fail closes the socket, so that its call and any later one end with cause.
func (s *socket) fail(cause error) {
	s.mu.Lock()
	s.cause = cause
	s.mu.Unlock()
	_ = s.Close()
}
