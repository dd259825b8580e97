package relay

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/services/sandboxd/internal/redact"
)

func TestNoCutOfAStreamLetsASecretThrough(t *testing.T) {
	secrets := Secrets{Key: "abcdefgh", SigningKeys: []string{"abab-ab", "ef-xyz"}}.masked()
	words := append([]string{"a", "ab", "abcd", "ef", "-", " "}, secrets...)
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var text string
		for range random.IntN(12) {
			text += words[random.IntN(len(words))]
		}
		var got string
		var safe, held []byte
		for rest := text; rest != ""; {
			n := 1 + random.IntN(len(rest))
			safe, held = redact.Redactor{Secrets: secrets, Mask: mask}.Piece(append(held, rest[:n]...), n == len(rest))
			got += string(safe)
			rest = rest[n:]
		}
		innocent := true
		for _, secret := range secrets {
			innocent = innocent && !strings.Contains(text, secret)
			if strings.Contains(got, secret) {
				t.Fatalf("%q became %q", text, got)
			}
		}
		if innocent && got != text {
			t.Fatalf("%q holds no secret, and became %q", text, got)
		}
	}
}
