package archive_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/services/checkpointd/internal/archive"
	"github.com/turnstead/turnstead/test/files"
)

// A map from each path to what list says of it is the model of a workspace.
func TestRandomImportsAgreeWithAModel(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 1))
		randomDirs := func() (names []string) {
			for range random.IntN(3) {
				names = append(names, fmt.Sprint("d", random.IntN(3)))
			}
			return names
		}
		w := newWorkspace()
		model := map[string]string{}
		for round := range 5 {
			options := archive.Options{Path: randomDirs(), Merge: random.IntN(2) == 0, Limits: snapshot.Limits{}.WithDefaults()}
			if !options.Merge {
				replaced := path.Join(options.Path...)
				maps.DeleteFunc(model, func(name, _ string) bool { return replaced == "" || strings.HasPrefix(name, replaced+"/") })
			}
			var members []string
			// There are enough for a directory to need several listings.
			for _, number := range random.Perm(900)[:1+random.IntN(900)] {
				name := path.Join(append(randomDirs(), fmt.Sprint(string("cf"[number%2]), number))...)
				members = append(members, fmt.Sprint(name, "=", round))
				name = path.Join(path.Join(options.Path...), name)
				model[name] = fmt.Sprint(name, ":644", round)
				for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
					model[dir] = dir + ":755"
				}
			}
			var err error
			w.top, _, err = archive.Import(bytes.NewReader(files.Tar(members...)), w.read, w.top, w.Sink, options)
			if err == nil {
				_, err = snapshot.Verifier{Holdings: w.Store}.Summarize(w.top.Ref)
			}
			got := w.list("", w.top.Ref)
			slices.Sort(got)
			if want := slices.Sorted(maps.Values(model)); err != nil || !slices.Equal(got, want) {
				t.Fatalf("seed %d, round %d: got %d entries (%v), want %d", seed, round, len(got), err, len(want))
			}
		}
	}
}
