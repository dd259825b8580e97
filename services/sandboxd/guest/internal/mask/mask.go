// Package mask hides secrets in a stream of output, however it is split.
package mask

import (
	"bytes"
	"slices"
	"strings"
)

const (
	// Text stands for each run of secret bytes.
	Text = "***"
	// minLine is the length below which one line of a secret, such as "{", is ordinary text.
	minLine = 6
)

// Masker filters one stream.
type Masker struct {
	secrets [][]byte
	// held may be the start of a secret, and hidden marks those of its bytes that are part of one.
	held   []byte
	hidden []bool
	// hiding is set if the last byte given out was hidden.
	hiding bool
}

// New returns a Masker of these values. It hides each line of one by itself too,
// since a shell or a log may change what lies between them.
func New(values []string) *Masker {
	m := &Masker{}
	for _, value := range values {
		value = strings.TrimSpace(value)
		if value != "" {
			m.secrets = append(m.secrets, []byte(value))
		}
		for line := range strings.Lines(value) {
			line = strings.TrimSpace(line)
			if len(line) >= minLine && line != value {
				m.secrets = append(m.secrets, []byte(line))
			}
		}
	}
	return m
}

// Next takes the next piece, and returns a copy of what is now known to be safe.
// The last piece releases all that was held.
func (m *Masker) Next(piece []byte, last bool) []byte {
	if len(m.secrets) == 0 {
		return slices.Clone(piece)
	}
	text := append(m.held, piece...)
	hidden := append(m.hidden, make([]bool, len(piece))...)
	safe := len(text)
	for _, secret := range m.secrets {
		// Matches may overlap, so each is marked in the original text.
		markedTo := 0
		for at := 0; ; at++ {
			next := bytes.Index(text[at:], secret)
			if next < 0 {
				break
			}
			at += next
			for i := max(markedTo, at); i < at+len(secret); i++ {
				hidden[i] = true
			}
			markedTo = at + len(secret)
		}
		// An end of the text that could be the start of this secret is held back.
		for at := max(0, len(text)-len(secret)+1); at < safe && !last; at++ {
			if bytes.HasPrefix(secret, text[at:]) {
				safe = at
			}
		}
	}
	var out []byte
	for i, c := range text[:safe] {
		if !hidden[i] {
			out = append(out, c)
		} else if !m.hiding {
			out = append(out, Text...)
		}
		m.hiding = hidden[i]
	}
	m.held = slices.Clone(text[safe:])
	m.hidden = slices.Clone(hidden[safe:])
	return out
}
