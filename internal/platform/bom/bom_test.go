package bom_test

import (
	"testing"

	"github.com/turnstead/turnstead/internal/platform/bom"
)

func TestStrip(t *testing.T) {
	for text, want := range map[string]string{
		"":                      "",
		"a":                     "a",
		"\uFEFF":                "",
		"\uFEFFé":               "é",
		"a\uFEFF":               "a\uFEFF",
		"\xff\xfeh\x00\xe9\x00": "hé",
		"\xfe\xff\x00h\x00\xe9": "hé",
		"\xff\xfeh\x00i":        "h\uFFFD",
		"not \xff UTF-8":        "not \xff UTF-8",
		"\uFEFFnot \xff UTF-8":  "not \xff UTF-8",
	} {
		if got := bom.Strip(text); got != want {
			t.Errorf("Strip(%q) = %q, want %q", text, got, want)
		}
	}
}
