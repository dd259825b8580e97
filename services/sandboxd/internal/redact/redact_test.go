package redact_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/services/sandboxd/internal/redact"
)

func TestNoCutOfAStreamLetsASecretThrough(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// With two letters, secrets overlap each other and themselves.
	word := func(length int) (text string) {
		for range length {
			text += string("ab"[random.IntN(2)])
		}
		return text
	}
	for range 20_000 {
		r := redact.Redactor{Secrets: []string{word(5 + random.IntN(3)), word(2 + random.IntN(4))}}
		text := word(random.IntN(40))
		var out string
		var held, safe []byte
		for rest := text; rest != ""; {
			cut := 1 + random.IntN(len(rest))
			safe, held = r.Piece(append(held, rest[:cut]...), cut == len(rest))
			out += string(safe)
			rest = rest[cut:]
		}
		untouched := !strings.Contains(text, r.Secrets[0]) && !strings.Contains(text, r.Secrets[1])
		if len(out) != len(text) || untouched != (out == text) || strings.Contains(out, r.Secrets[0]) || strings.Contains(out, r.Secrets[1]) {
			t.Fatalf("%q with the secrets %q became %q", text, r.Secrets, out)
		}
	}
}
