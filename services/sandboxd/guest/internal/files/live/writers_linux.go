package live

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// writers tells, during one capture, which files somebody can still write to without opening them.
type writers struct {
	// mappings is nil unless the workspace is an overlay. A mapping there is of the file in the upper
	// layer, so once its descriptor is closed, neither a lease nor inotify knows of it.
	mappings func() sharedMappings
}

func (t *Tree) newWriters() *writers {
	if t.fileSystem != unix.OVERLAYFS_SUPER_MAGIC {
		return &writers{}
	}
	return &writers{mappings: sync.OnceValue(readSharedMappings)}
}

// has reports whether anybody may have a file open or mapped for writing.
func (w *writers) has(fd int, name string) bool {
	if refusesReadLease(fd) {
		return true
	}
	if w.mappings == nil {
		return false
	}
	var st unix.Stat_t
	mapped := w.mappings()
	return unix.Fstat(fd, &st) != nil || mapped.inodes[st.Ino] || mapped.names[name]
}

// refusesReadLease is what the kernel does while anybody has a file open or mapped for writing.
func refusesReadLease(fd int) bool {
	if _, err := unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_RDLCK); err != nil {
		return true
	}
	_, err := unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_UNLCK)
	return err != nil
}

// sharedMappings are the files that some process has mapped with MAP_SHARED. Kernels before 6.8 show the
// inode of the upper layer, which need not be the overlay's, so the last component of the path counts too.
type sharedMappings struct {
	inodes map[uint64]bool
	names  map[string]bool
}

// readSharedMappings passes over the processes that have ended, and those that hide their memory.
func readSharedMappings() sharedMappings {
	mapped := sharedMappings{map[uint64]bool{}, map[string]bool{}}
	processes, _ := os.ReadDir("/proc")
	for _, process := range processes {
		if _, err := strconv.Atoi(process.Name()); err != nil {
			continue
		}
		maps, _ := os.ReadFile("/proc/" + process.Name() + "/maps")
		for line := range strings.Lines(string(maps)) {
			mapped.add(line)
		}
	}
	return mapped
}

// add reads a line of /proc/PID/maps: the addresses, the permissions, the offset, the device, the inode and the path.
func (m sharedMappings) add(line string) {
	fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 6)
	if len(fields) < 6 || !strings.HasSuffix(fields[1], "s") {
		return
	}
	if inode, err := strconv.ParseUint(fields[4], 10, 64); err == nil {
		m.inodes[inode] = true
	}
	m.names[strings.ReplaceAll(filepath.Base(fields[5]), `\012`, "\n")] = true
}
