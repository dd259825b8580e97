package live

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"os"
	"sync/atomic"

	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/internal/snapshot/snapshottest"
)

// An overlay's lower layer must be complete before it is mounted. So TestOnDisks first runs this program
// to plant disks in a volume, and then runs the tests on an overlay of that volume.
var (
	plantDisks  = flag.Int("plant", 0, "make so many parked disks, and run no test")
	usesPlanted = flag.Bool("planted", false, "take parked disks from those that were planted")
	disksTaken  atomic.Int32
)

const parkedFileSize = 200_000

// parkedDisk returns a new computer on a disk that an earlier one has restored and stamped.
func parkedDisk(t tester) (c *computer, held point, stamp []byte) {
	var top string
	if *usesPlanted {
		top = plantedPath(int(disksTaken.Add(1)))
	} else {
		var err error
		top, err = os.MkdirTemp(*testDir, "turnstead-test-")
		check(t, err)
		plantDisk(t, top)
	}
	c = computerIn(t, top, snapshot.Limits{})
	stream, err := os.ReadFile(top + "/stream")
	check(t, err)
	stamp, err = os.ReadFile(top + "/stamp")
	check(t, err)
	held.store = snapshottest.NewStore()
	held.root, err = held.store.Put(bytes.NewReader(stream), snapshot.Limits{})
	check(t, err)
	return c, held, stamp
}

func plantedPath(n int) string { return fmt.Sprint(*testDir, "/planted-", n) }

// plantDisk leaves a workspace in top, with its checkpoint and its stamp beside it.
func plantDisk(t tester, top string) {
	original := newComputer(t, snapshot.Limits{})
	defer original.destroy(t)
	plantSlyTree(t, original.workspace)
	writeFile(t, original.workspace+"/other/large", string(snapshottest.Random(1, parkedFileSize)))
	check(t, os.Link(original.workspace+"/r/g", original.workspace+"/other/link"))
	var stream bytes.Buffer
	captured, err := original.Capture(background, &stream, CaptureOptions{})
	check(t, err)
	check(t, os.MkdirAll(top, 0o755))
	check(t, os.WriteFile(top+"/stream", stream.Bytes(), 0o644))
	store := snapshottest.NewStore()
	_, err = store.Put(&stream, snapshot.Limits{})
	check(t, err)

	c := computerIn(t, top, snapshot.Limits{})
	check(t, c.Restore(background, bytes.NewReader(store.Get(captured.Root)), captured.Root))
	// On tmpfs a stamp does not wait for the clock, so it vouches for no file that was just written.
	awaitNextTick(t)
	c.save(t, store, CaptureOptions{Parent: captured.Root})
	check(t, os.WriteFile(top+"/stamp", c.Stamp(), 0o644))
	check(t, c.Close())
}

func plantLowerLayer() {
	for n := range *plantDisks {
		plantDisk(planter{}, plantedPath(n+1))
	}
}

// planter is the tester of a run that leaves its files behind.
type planter struct{}

func (planter) Helper()                           {}
func (planter) Fatal(args ...any)                 { log.Fatal(args...) }
func (planter) Fatalf(format string, args ...any) { log.Fatalf(format, args...) }
func (planter) Cleanup(func())                    {}
