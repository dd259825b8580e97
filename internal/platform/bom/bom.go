// Package bom removes the byte order mark with which some editors and shells
// begin a text. Text whose mark says UTF-16, as PowerShell writes it, becomes
// UTF-8. Text with no mark stays as it is.
package bom

import (
	"bytes"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader reads source without its mark.
func NewReader(source io.Reader) io.Reader {
	return transform.NewReader(source, unicode.BOMOverride(transform.Nop))
}

// Strip returns text without its mark.
func Strip[T ~string | ~[]byte](text T) T {
	// Reading memory cannot fail, and the decoder replaces what is malformed.
	stripped, _ := io.ReadAll(NewReader(bytes.NewReader([]byte(text))))
	return T(stripped)
}
