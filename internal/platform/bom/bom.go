// Package bom removes the byte order mark with which some editors and shells
// begin a text. Text whose mark says UTF-16, as PowerShell writes it, becomes
// UTF-8. Text with no mark stays as it is.
package bom

import (
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader reads source without its mark.
func NewReader(source io.Reader) io.Reader {
	return transform.NewReader(source, unicode.BOMOverride(transform.Nop))
}

// Strip returns text without its mark. It may copy the text, so a large input is better read with NewReader.
func Strip[T ~string | ~[]byte](text T) T {
	// The decoder cannot fail, since it replaces what is malformed.
	stripped, _, _ := transform.String(unicode.BOMOverride(transform.Nop), string(text))
	return T(stripped)
}

// StripUTF8 is for git's own files, which must mean to us what they mean to git.
// Git skips the mark of UTF-8, and reads all else as bytes, even UTF-16.
func StripUTF8(text string) string { return strings.TrimPrefix(text, "\uFEFF") }
