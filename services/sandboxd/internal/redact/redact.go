// Package redact keeps secrets out of an answer that is streamed to a sandbox, for the relay and the proxy alike.
package redact

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"
)

// Redactor replaces some texts.
type Redactor struct {
	// Secrets has the longest first, and none that is empty.
	Secrets []string
	// Mask takes the place of each. If it is empty, each byte becomes a star, so that lengths and offsets stay true.
	Mask string
}

// Text returns a whole text without the secrets.
func (r Redactor) Text(text string) string {
	safe, _ := r.Piece([]byte(text), true)
	return string(safe)
}

// Piece masks one piece of a stream. Unless it is the last, it also splits off the
// longest end with which some secret begins. That must go before the next piece.
func (r Redactor) Piece(piece []byte, last bool) (safe, held []byte) {
	for _, secret := range r.Secrets {
		if !bytes.Contains(piece, []byte(secret)) {
			continue
		}
		mask := r.Mask
		if mask == "" {
			mask = strings.Repeat("*", len(secret))
		}
		piece = bytes.ReplaceAll(piece, []byte(secret), []byte(mask))
	}
	if last {
		return piece, nil
	}
	cut := len(piece)
	for _, secret := range r.Secrets {
		for at := max(len(piece)-len(secret)+1, 0); at < cut; at++ {
			if secret[:len(piece)-at] == string(piece[at:]) {
				cut = at
			}
		}
	}
	return piece[:cut], piece[cut:]
}

// Stream sends each piece of body as it comes. It holds back only an end that may be the start of a secret.
func (r Redactor) Stream(w http.ResponseWriter, body io.Reader) error {
	control := http.NewResponseController(w)
	var piece, held []byte
	buffer := make([]byte, 32<<10)
	for {
		n, readErr := body.Read(buffer)
		last := errors.Is(readErr, io.EOF)
		piece, held = r.Piece(append(held, buffer[:n]...), last)
		if _, err := w.Write(piece); err != nil {
			return err
		}
		if last {
			return nil
		}
		if err := errors.Join(control.Flush(), readErr); err != nil {
			return err
		}
	}
}
