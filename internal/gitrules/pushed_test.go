package gitrules_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/gitrules"
)

// A sandbox can write this file, so a damaged one must do no harm.
func TestEnclosingIsReadBackOrRefused(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	texts := func(count int) (made []string) {
		for range count {
			made = append(made, strings.Repeat([]string{"*.log\n", "é", "/", "!", " "}[random.IntN(5)], random.IntN(3)))
		}
		return made
	}
	for range 5000 {
		depth := 1 + random.IntN(4)
		written := gitrules.Enclosing{Prefix: strings.Repeat("a/", depth-1) + "b", Patterns: texts(depth + 1), Tracked: texts(random.IntN(3))}
		data := written.Encode()
		if read, ok := gitrules.DecodeEnclosing(data); !ok || fmt.Sprintf("%q", read) != fmt.Sprintf("%q", written) {
			t.Fatalf("%q is read as %q, %v", written, read, ok)
		}
		data[random.IntN(len(data))] = "\x00/x"[random.IntN(3)]
		data = data[:1+random.IntN(len(data))]
		if read, ok := gitrules.DecodeEnclosing(data); ok && string(read.Encode()) != string(data) {
			t.Fatalf("%q is read as %q", data, read)
		}
	}
}
