package tunnel

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

// maxRefusals bounds a turn's warnings about the proxy.
const maxRefusals = 8

// Refusals collects the reasons for which sandboxd's proxy has refused connections.
// They become the turn's warnings, since git and curl show only the status of a
// refused CONNECT. The zero value is ready for use.
type Refusals struct {
	mu    sync.Mutex
	texts []string
}

// note records a refusal, if the first bytes of an answer hold one.
func (r *Refusals) note(answer []byte) {
	line, _, _ := bytes.Cut(answer, []byte("\r\n"))
	_, text, ok := strings.Cut(string(line), " "+layout.ProxyRefusalMarker)
	if !ok {
		return
	}
	r.add("a connection was refused: " + text)
}

func (r *Refusals) add(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.texts) < maxRefusals && !slices.Contains(r.texts, text) {
		r.texts = append(r.texts, text)
	}
}

// Take returns the refusals since the last call.
func (r *Refusals) Take() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	texts := r.texts
	r.texts = nil
	return texts
}
