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

// SizeBytes is the size of the file system at path, or 0 if it does not say.
func SizeBytes(path string) int64 {
	var fs unix.Statfs_t
	if unix.Statfs(path, &fs) != nil {
		return 0
	}
	return int64(fs.Blocks) * fs.Bsize
}

// Full reports whether the mount at path has next to no blocks or no inodes left.
func Full(path string) bool {
	var fs unix.Statfs_t
	return unix.Statfs(path, &fs) == nil && (fs.Blocks > 0 && fs.Bavail < 16 || fs.Files > 0 && fs.Ffree < 4)
}
