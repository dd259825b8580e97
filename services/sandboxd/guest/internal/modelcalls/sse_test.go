package modelcalls

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// randomEvent returns an event of this type, spelled in one of the ways that the format allows.
func randomEvent(random *rand.Rand, kind string) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	end := func() string { return pick("\n", "\r\n") }
	event := pick("", ": data: comment"+end()) + pick("", "event: "+kind+end())
	event += "data:" + pick("", " ") + `{"text":"` + strings.Repeat(pick("é", `\n\n`, "data:"), random.IntN(40)) + `",`
	return event + pick("", end()+"data: ") + `"type":"` + kind + `"}` + end() + end()
}

func TestSplittingDoesNotDependOnReads(t *testing.T) {
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		var want []string
		for i := range 1 + random.IntN(8) {
			want = append(want, randomEvent(random, fmt.Sprint("kind", i)))
		}
		if seed%4 == 0 {
			want[len(want)-1] = strings.TrimRight(want[len(want)-1], "\r\n")
		}

		var s splitter
		var got []string
		longestRead := 1 << random.IntN(10)
		for rest := []byte(strings.Join(want, "")); len(rest) > 0; {
			n := min(random.IntN(longestRead+1), len(rest))
			for _, raw := range s.split(rest[:n], n == len(rest)) {
				if kind := parseEvent(raw).Type; kind != fmt.Sprint("kind", len(got)) {
					t.Fatalf("seed %d: %q has the type %q", seed, raw, kind)
				}
				got = append(got, string(raw))
			}
			rest = rest[n:]
		}
		if !slices.Equal(got, want) || s.unfinished() != 0 {
			t.Fatalf("seed %d: got %q, want %q", seed, got, want)
		}
	}
}
