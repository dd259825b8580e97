package live

import (
	"errors"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/turnstead/turnstead/internal/snapshot"
)

// The reader of the stream and the workers race to report an error. So the workers must have none
// of their own about a file that the reader could not create, as on a mount without inodes.
func TestAFileThatCannotBeCreatedGivesOnlyThatError(t *testing.T) {
	c := newComputer(t, snapshot.Limits{})
	writeFile(t, c.workspace+"/taken", "")
	before := openDescriptors(t)
	rs := &restorer{tree: c.Tree, writes: make(chan *batch, 1), batch: newBatch()}

	err := withDir(nil, c.workspace, func(at *openDir) error {
		return rs.file(t.Context(), at, &node{Entry: snapshot.Entry{Name: "taken", Type: snapshot.TypeFile}}, nil)
	})
	if !errors.Is(err, unix.EEXIST) {
		t.Fatalf("the reader got %v", err)
	}
	rs.flush(t.Context())
	close(rs.writes)
	if err := rs.work(t.Context()); err != nil {
		t.Errorf("a worker got %v", err)
	}
	if after := openDescriptors(t); after != before {
		t.Errorf("%d open descriptors became %d", before, after)
	}
}
