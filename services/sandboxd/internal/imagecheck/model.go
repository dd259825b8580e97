package imagecheck

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"
)

// Each answer reports these counts.
const (
	inputTokens  = 100
	outputTokens = 7
)

// reply is one answer of the model: a text, or a call of the shell.
type reply struct {
	text, command string
	// release, if it is not nil, holds the answer back until it is closed.
	release chan struct{}

	// cue is the word that a request must contain to get this reply.
	cue string
	// asked is closed when the first such request arrives, and request is the latest.
	asked   chan struct{}
	request []byte
}

// model is a scripted model on loopback. It does not parse requests, whose form changes between
// versions of a harness. A request holds the whole conversation, so the model gives the
// newest reply whose cue occurs anywhere in it.
type model struct {
	url     string
	server  *http.Server
	dialect dialect

	mu       sync.Mutex
	replies  []*reply
	answered int64
}

func startModel(d dialect) (*model, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the scripted model (%w): allow this program to listen on loopback", err)
	}
	m := &model{url: "http://" + listener.Addr().String(), dialect: d}
	routes := http.NewServeMux()
	routes.Handle("POST "+d.path, m)
	m.server = &http.Server{Handler: routes, ReadHeaderTimeout: time.Minute}
	go func() { _ = m.server.Serve(listener) }()
	return m, nil
}

func (m *model) close() { _ = m.server.Close() }

// on adds a reply to the script, and returns it.
func (m *model) on(cue string, r *reply) *reply {
	r.cue = cue
	r.asked = make(chan struct{})
	m.mu.Lock()
	defer m.mu.Unlock()
	m.replies = append(m.replies, r)
	return r
}

// calls counts the answers so far.
func (m *model) calls() int64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.answered
}

// wasSent reports whether the request that got a reply held all of these words.
func (m *model) wasSent(r *reply, words []string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return !slices.ContainsFunc(words, func(word string) bool { return !bytes.Contains(r.request, []byte(word)) })
}

// choose returns the reply to a request.
func (m *model) choose(request []byte) *reply {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.answered++
	for _, r := range slices.Backward(m.replies) {
		if !bytes.Contains(request, []byte(r.cue)) {
			continue
		}
		repeated := r.request != nil
		r.request = request
		if !repeated {
			close(r.asked)
		} else if r.command != "" {
			// Calling the shell again would never end.
			return &reply{text: "(the command's output did not reach the model)"}
		}
		return r
	}
	return &reply{text: "(the prompt did not reach the model)"}
}

func (m *model) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	request, err := io.ReadAll(req.Body)
	if err != nil {
		return
	}
	r := m.choose(request)
	if r.release != nil {
		select {
		case <-r.release:
		case <-req.Context().Done():
			return
		}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range m.dialect.events(r, request) {
		_, _ = fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], encode(event))
	}
}
