package claude

import (
	"sync"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
)

// steering passes a turn's messages and its interrupt on to Claude Code.
//
// Claude Code queues a message until its next tool result. If none comes, it answers
// the message after its result, and gives another. So the turn is followed until every
// message has had a result, or has been cancelled by an interrupt.
type steering struct {
	turn harness.Turn
	send func(harness.Object)
	// stopListening is nil while nothing is passed on.
	stopListening func()

	mu sync.Mutex
	// open is true for a message that Claude Code has yet to deal with, and false after that.
	open        map[string]bool
	interrupted bool
}

func userLine(id string, content any) harness.Object {
	return harness.Object{
		"type": "user",
		"uuid": id,
		// Without this, a prompt such as /clear or @file would be a command.
		"client_composed": true,
		"message":         harness.Object{"role": "user", "content": content},
	}
}

// listen must wait until the prompt has left the queue, which an interrupt empties.
func (s *steering) listen() {
	if s.stopListening == nil {
		s.stopListening = s.turn.Listen(s.deliver, s.interrupt)
	}
}

func (s *steering) stop() {
	if s.stopListening != nil {
		s.stopListening()
		s.stopListening = nil
	}
}

func (s *steering) deliver(message harness.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, known := s.open[message.ID]; known || s.interrupted {
		return
	}
	s.open[message.ID] = true
	line := userLine(message.ID, message.Text)
	line["priority"] = "next"
	s.send(line)
}

func (s *steering) interrupt() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.interrupted = true
	s.send(harness.Object{"type": "control_request", "request_id": uuid.NewString(), "request": harness.Object{"subtype": "interrupt", "cancel_queued": true}})
}

// settle notes that Claude Code has dealt with these ids, and reports whether one was an open message's.
func (s *steering) settle(ids ...string) (wasOpen bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range ids {
		if s.open[id] {
			s.open[id] = false
			wasOpen = true
		}
	}
	return wasOpen
}

// finish reports whether no message is open. If so, none is passed on from now on.
func (s *steering) finish() bool {
	s.stop()
	s.mu.Lock()
	anyOpen := false
	for _, open := range s.open {
		anyOpen = anyOpen || open
	}
	s.mu.Unlock()
	if anyOpen {
		s.listen()
	}
	return !anyOpen
}

func (s *steering) wasInterrupted() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.interrupted
}
