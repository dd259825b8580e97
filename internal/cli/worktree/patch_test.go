package worktree

import (
	"math/rand/v2"
	"testing"

	"github.com/turnstead/turnstead/internal/gitrules"
)

func TestASectionsPathIsReadBackWhateverItsName(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a/", " b/", " ", `"`, `\`, "\t", "\n", "\r", "é", "\x7f", "\x01", "\xff", "'", "`", "7"}
	for range 20_000 {
		var path string
		for range 1 + random.IntN(6) {
			path += pieces[random.IntN(len(pieces))]
		}
		if got := pathOf(gitrules.Quote("a/"+path) + " " + gitrules.Quote("b/"+path)); got != path {
			t.Fatalf("%q is read as %q", path, got)
		}
	}
}
