package mask_test

import (
	"slices"
	"testing"

	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/mask"
)

func TestMasksHoweverItIsSplit(t *testing.T) {
	secrets := []string{"abcabd", "abd-xyz", "{\r\n first-line\r\n second-line\r\n}\n", "tok\n", " "}
	for text, want := range map[string]string{
		"a abcabcabd b":            "a abc*** b",
		"abcabd-xyz.":              "***.",
		"ends in abcab":            "ends in abcab",
		"<" + secrets[2] + ">":     "<***\n>",
		"{ first-line second-line": "{ *** ***",
		"\xfftok\x00":              "\xff***\x00",
	} {
		for size := 1; size <= len(text); size++ {
			m := mask.New(secrets)
			got := ""
			for piece := range slices.Chunk([]byte(text), size) {
				got += string(m.Next(piece, false))
			}
			got += string(m.Next(nil, true))
			if got != want {
				t.Errorf("%q in pieces of %d gave %q, want %q", text, size, got, want)
			}
		}
	}
}

func TestHoldsBackOnlyWhatMayBeSecret(t *testing.T) {
	if got := mask.New([]string{"secret"}).Next([]byte("progress: se"), false); string(got) != "progress: " {
		t.Errorf("got %q", got)
	}
}
