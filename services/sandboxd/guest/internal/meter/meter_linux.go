package meter

import (
	"fmt"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

const (
	pollInterval = 250 * time.Millisecond
	// longestGap is the most that a disk goes unmeasured while its file system changes at all.
	longestGap = time.Minute
	// restFactor, times the duration of a measurement, passes before the next.
	restFactor = 4
)

// Main ends the process with layout.MeterExitFull once the workspace is over its limit. Otherwise it returns only with an error.
//
// A measurement looks at every entry, and the file system's own count costs nothing. So the
// meter adds up how much the whole file system has grown, and measures only once that could
// have filled the workspace. What others delete can mask growth, which longestGap makes up for.
func Main(limitBytes string) error {
	bytes, err := strconv.ParseInt(limitBytes, 10, 64)
	if err != nil {
		return fmt.Errorf("read the limit: %w", err)
	}
	limit := usage{bytes: bytes, entries: maxEntries}
	for {
		before, err := fileSystemUsage(layout.Workspace)
		if err != nil {
			return err
		}
		began := time.Now()
		used, err := measure(layout.Workspace, "/proc", limit)
		if err != nil {
			return err
		}
		if used.exceeds(limit) {
			os.Exit(layout.MeterExitFull)
		}
		time.Sleep(restFactor * time.Since(began))
		if err := awaitGrowth(before, usage{limit.bytes - used.bytes, limit.entries - used.entries}); err != nil {
			return err
		}
	}
}

// awaitGrowth returns once the file system has grown by more than room since it was at last, or has changed and longestGap is over.
func awaitGrowth(last usage, room usage) error {
	var grown usage
	hasChanged := false
	deadline := time.Now().Add(longestGap)
	for !grown.exceeds(room) && (!hasChanged || time.Now().Before(deadline)) {
		time.Sleep(pollInterval)
		now, err := fileSystemUsage(layout.Workspace)
		if err != nil {
			return err
		}
		grown.bytes += max(now.bytes-last.bytes, 0)
		grown.entries += max(now.entries-last.entries, 0)
		hasChanged = hasChanged || now != last
		last = now
	}
	return nil
}

func fileSystemUsage(dir string) (usage, error) {
	var fs unix.Statfs_t
	if err := unix.Statfs(dir, &fs); err != nil {
		return usage{}, fmt.Errorf("read the use of the file system: %w", err)
	}
	return usage{bytes: int64(fs.Blocks-fs.Bfree) * fs.Bsize, entries: int64(fs.Files - fs.Ffree)}, nil
}
