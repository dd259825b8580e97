package harness

import (
	"slices"
	"sync"

	"github.com/google/uuid"
)

// Message is one that was sent to a running turn.
type Message struct {
	// ID is what a transcript knows it by.
	ID, Text string
}

// Steering holds an execution's messages, and whether it has been interrupted. A
// message counts as taken only once a transcript has been seen to hold it, so one
// that a harness drops is given again. Its methods may be called from any goroutine.
type Steering struct {
	// interrupted is closed by Interrupt.
	interrupted chan struct{}

	mu sync.Mutex
	// count is the number of the last message. untaken has those that no transcript holds, in order.
	count     int32
	untaken   []numbered
	listeners map[*Listener]bool
}

type numbered struct {
	Message
	number int32
}

// Listener passes things on to a program. Its functions must not block.
type Listener struct {
	// Deliver is nil for a team's member, which gets no messages.
	Deliver   func(Message)
	Interrupt func()
}

// NewSteering returns the Steering of an execution whose conversations hold so many messages already.
func NewSteering(taken int32) *Steering {
	return &Steering{count: taken, interrupted: make(chan struct{}), listeners: map[*Listener]bool{}}
}

// Add takes messages that are numbered from first, and passes over those that it has had.
// It reports false, and takes none, if an earlier one is missing.
func (s *Steering) Add(first int32, texts []string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(texts) > 0 && first > s.count+1 {
		return false
	}
	for i, text := range texts {
		if first+int32(i) <= s.count {
			continue
		}
		s.count++
		message := Message{ID: uuid.NewString(), Text: text}
		s.untaken = append(s.untaken, numbered{message, s.count})
		for l := range s.listeners {
			if l.Deliver != nil && !s.IsInterrupted() {
				l.Deliver(message)
			}
		}
	}
	return true
}

// Interrupt may be repeated.
func (s *Steering) Interrupt() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.IsInterrupted() {
		return
	}
	close(s.interrupted)
	for l := range s.listeners {
		l.Interrupt()
	}
}

// Interrupted is closed once the execution has been interrupted.
func (s *Steering) Interrupted() <-chan struct{} { return s.interrupted }

// IsInterrupted reports whether that has happened.
func (s *Steering) IsInterrupted() bool {
	select {
	case <-s.interrupted:
		return true
	default:
		return false
	}
}

// Listen gives l what has come so far, and then whatever comes until stop has returned.
func (s *Steering) Listen(l Listener) (stop func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listeners[&l] = true
	if s.IsInterrupted() {
		l.Interrupt()
	} else if l.Deliver != nil {
		for _, message := range s.untaken {
			l.Deliver(message.Message)
		}
	}
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.listeners, &l)
	}
}

// Untaken returns the messages that no transcript has been seen to hold.
func (s *Steering) Untaken() (messages []Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, message := range s.untaken {
		messages = append(messages, message.Message)
	}
	return messages
}

// Take notes that a transcript holds these messages. It returns how
// many of the run's messages are taken, counted up to the first that is not.
func (s *Steering) Take(messages ...Message) int32 {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.untaken = slices.DeleteFunc(s.untaken, func(message numbered) bool { return slices.Contains(messages, message.Message) })
	if len(s.untaken) > 0 {
		return s.untaken[0].number - 1
	}
	return s.count
}
