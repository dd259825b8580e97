package archive_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/memory"
	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/services/checkpointd/internal/admission"
	"github.com/turnstead/turnstead/services/checkpointd/internal/archive"
	"github.com/turnstead/turnstead/test/files"
)

func TestOnlyAnArchiveOfManyEntriesWaitsForRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate := admission.NewGates(memory.Default).Imports
		// Each member implies 500 entries. No call is ended, so each keeps what it has taken.
		load := func(members int) error {
			var names []string
			for i := range members {
				names = append(names, fmt.Sprint(i, strings.Repeat("/d", 498), "/f="))
			}
			call, err := gate.Enter(t.Context(), "alice")
			if err != nil {
				t.Fatal(err)
			}
			w := newWorkspace()
			options := archive.Options{Limits: snapshot.Limits{}.WithDefaults(), Memory: call}
			_, _, err = archive.Import(bytes.NewReader(files.Tar(names...)), w.read, w.top, w.Sink, options)
			return err
		}
		if err := load(200); err != nil {
			t.Fatal(err)
		}
		if err := load(200); !failure.Is(err, failure.Overloaded) {
			t.Errorf("a second large archive gave %v", err)
		}
		if err := load(10); err != nil {
			t.Errorf("a small archive gave %v", err)
		}
	})
}
