// Package sse writes server-sent events.
package sse

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/panics"
)

// KeepAliveInterval is short enough for the idle limits of common proxies.
var KeepAliveInterval = 10 * time.Second

// Stream is an open response. It must be closed before the handler returns.
type Stream struct {
	w         http.ResponseWriter
	keepAlive *time.Timer

	mu     sync.Mutex
	closed bool
}

// Open sends the headers, and from then on a comment whenever the stream is idle.
func Open(w http.ResponseWriter) *Stream {
	w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("X-Accel-Buffering", "no")
	s := &Stream{w: w}
	s.mu.Lock()
	s.keepAlive = time.AfterFunc(KeepAliveInterval, s.sendKeepAlive)
	s.mu.Unlock()
	_ = s.write("")
	return s
}

// sendKeepAlive runs on the timer's goroutine, which net/http does not guard.
func (s *Stream) sendKeepAlive() {
	defer panics.Log()
	_ = s.write(": keepalive\n\n")
}

// Send writes one event, whose data must be one line. index is its id, unless it is nil.
func (s *Stream) Send(name string, index *int32, data []byte) error {
	if index == nil {
		return s.SendWithID(name, "", data)
	}
	return s.SendWithID(name, fmt.Sprint(*index), data)
}

// SendWithID is Send for an id of any form, which may be empty.
func (s *Stream) SendWithID(name, id string, data []byte) error {
	if id == "" {
		return s.write("event: %s\ndata: %s\n\n", name, data)
	}
	return s.write("id: %s\nevent: %s\ndata: %s\n\n", id, name, data)
}

func (s *Stream) write(format string, args ...any) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return http.ErrHandlerTimeout
	}
	defer s.keepAlive.Reset(KeepAliveInterval)
	if _, err := fmt.Fprintf(s.w, format, args...); err != nil {
		return err
	}
	return http.NewResponseController(s.w).Flush()
}

// Close stops the keep-alives.
func (s *Stream) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	s.keepAlive.Stop()
}

// LastEventID returns the index in a request's Last-Event-ID header, or -1 if it has none.
func LastEventID(r *http.Request) (int32, error) {
	text := strings.TrimSpace(r.Header.Get("Last-Event-ID"))
	if text == "" {
		return -1, nil
	}
	index, err := strconv.ParseInt(text, 10, 31)
	if err != nil || index < -1 {
		return 0, failure.Invalid("Last-Event-ID", "must be the id of the last event received")
	}
	return int32(index), nil
}
