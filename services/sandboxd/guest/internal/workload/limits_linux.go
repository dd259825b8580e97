package workload

import (
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Limits counts how often the sandbox has run into its cgroup's limits. A count
// that the kernel does not show is 0.
type Limits struct {
	MemoryKills  int64
	RefusedForks int64
}

// ReadLimits reads the counts, from cgroup v2 or v1.
func ReadLimits() Limits {
	return Limits{
		MemoryKills:  counter("oom_kill", "memory.events", "memory/memory.oom_control"),
		RefusedForks: counter("max", "pids.events", "pids/pids.events"),
	}
}

func counter(name string, files ...string) int64 {
	for _, file := range files {
		content, _ := os.ReadFile("/sys/fs/cgroup/" + file)
		for line := range strings.Lines(string(content)) {
			if value, ok := strings.CutPrefix(line, name+" "); ok {
				n, _ := strconv.ParseInt(strings.TrimSpace(value), 10, 64)
				return n
			}
		}
	}
	return 0
}

// Full reports whether the mount at path has next to no blocks or no inodes left.
func Full(path string) bool {
	var fs unix.Statfs_t
	if unix.Statfs(path, &fs) != nil {
		return false
	}
	// A disk refuses writes earlier than tmpfs, since it keeps blocks back for its own tables.
	fewBlocks := uint64(256)
	if fs.Type == unix.TMPFS_MAGIC {
		fewBlocks = 16
	}
	return fs.Blocks > 0 && fs.Bavail < fewBlocks || fs.Files > 0 && fs.Ffree < 4
}
