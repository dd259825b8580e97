// Package truncate shortens text, and never splits a character.
package truncate

import "unicode/utf8"

// Characters returns the first n characters of text.
func Characters(text string, n int) string {
	for at := range text {
		if n <= 0 {
			return text[:at]
		}
		n--
	}
	return text
}

// Bytes returns at most the first n bytes of valid UTF-8.
func Bytes(text string, n int) string {
	if len(text) <= n {
		return text
	}
	for n > 0 && !utf8.RuneStart(text[n]) {
		n--
	}
	return text[:n]
}
