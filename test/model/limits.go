package model

import (
	"fmt"
	"net/http"
	"strings"
)

// Refusal is an error that a vendor answers a request with.
type Refusal struct {
	Status int
	// Code is OpenAI's name for the error, if it has one.
	Code, Message string
}

func (r *Refusal) write(w http.ResponseWriter) {
	body := anthropicError(r.Status, r.Message)
	body["error"].(object)["code"] = r.Code
	writeError(w, r.Status, body)
}

// Refuse has the model ask decide about each later request, and answer with the refusal
// if there is one. It replaces any earlier decide, and nil lifts it.
func (m *Model) Refuse(decide func(Request) *Refusal) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.refusal = decide
}

func (m *Model) refusalOf(r Request) *Refusal {
	m.mu.Lock()
	decide := m.refusal
	m.mu.Unlock()
	if decide == nil {
		return nil
	}
	return decide(r)
}

// LimitRequests refuses each request of more than size bytes. With status 413 it does so as
// a gateway would, and with 400 as the vendor does for one that is over the model's window.
func (m *Model) LimitRequests(size, status int) {
	m.Refuse(func(r Request) *Refusal {
		switch {
		case len(r.Body) <= size:
			return nil
		case status == http.StatusRequestEntityTooLarge:
			return &Refusal{Status: status, Message: "the request is too large"}
		case strings.HasSuffix(r.Path, "/responses"):
			return &Refusal{status, "context_length_exceeded", "Your input exceeds the context window of this model."}
		}
		return &Refusal{Status: status, Message: fmt.Sprintf("prompt is too long: %d tokens > %d maximum", len(r.Body)/4, size/4)}
	})
}

// IsCompaction reports whether the harness asks for a summary of the conversation.
func (r Request) IsCompaction() bool {
	return strings.Contains(r.Header.Get("X-Codex-Turn-Metadata"), `"request_kind":"compaction"`) ||
		strings.Contains(r.Prompt(), "<summary> block")
}
