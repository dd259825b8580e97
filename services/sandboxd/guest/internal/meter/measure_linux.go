package meter

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

// A tree beyond these is over any limit. They are well above what a checkpoint can hold, since ignored files may be left out of one.
const (
	maxEntries = 2 * snapshot.DefaultEntries
	maxDepth   = 8 * snapshot.DefaultDepth
)

const pageBytes = 4096

type usage struct{ bytes, entries int64 }

func (u usage) exceeds(limit usage) bool { return u.bytes > limit.bytes || u.entries > limit.entries }

type measurement struct {
	used, limit usage
	// allowance is how many more bytes of directories and links go uncounted.
	allowance int64
	// counted has the inodes of the files so far. One is met again if it has several names, or is moved or deleted meanwhile.
	counted map[uint64]bool
}

// measure counts a tree, and the files deleted from it that a process under proc still has open. It stops once it is over the limit.
func measure(dir, proc string, limit usage) (usage, error) {
	m := &measurement{limit: limit, allowance: layout.DiskAllowance(limit.bytes), counted: map[uint64]bool{}}
	if err := m.addDirectory(unix.AT_FDCWD, dir, 0); err != nil {
		return usage{}, fmt.Errorf("measure %s: %w", dir, err)
	}
	m.addDeleted(dir, proc)
	return m.used, nil
}

// addDirectory goes by descriptors, so no path is too long for it. The tree changes meanwhile, and what has gone is passed over.
func (m *measurement) addDirectory(parent int, name string, depth int) error {
	if depth > maxDepth {
		m.used.entries = m.limit.entries + 1
		return nil
	}
	fd, err := unix.Openat(parent, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if depth > 0 && hasGone(err) {
		return nil
	} else if err != nil {
		return err
	}
	dir := os.NewFile(uintptr(fd), name)
	defer dir.Close()
	for !m.used.exceeds(m.limit) {
		names, err := dir.Readdirnames(64)
		if errors.Is(err, io.EOF) || hasGone(err) {
			return nil
		} else if err != nil {
			return err
		}
		for _, name := range names {
			if err := m.addEntry(fd, name, depth); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *measurement) addEntry(dir int, name string, depth int) error {
	var stat unix.Stat_t
	err := unix.Fstatat(dir, name, &stat, unix.AT_SYMLINK_NOFOLLOW)
	if hasGone(err) {
		return nil
	} else if err != nil {
		return err
	}
	m.used.entries++
	kind := stat.Mode & unix.S_IFMT
	if kind == unix.S_IFREG {
		m.addFile(&stat)
		return nil
	}
	allocated := stat.Blocks * 512
	allowed := min(allocated, m.allowance)
	m.allowance -= allowed
	m.used.bytes += allocated - allowed
	if kind == unix.S_IFDIR {
		return m.addDirectory(dir, name, depth+1)
	}
	return nil
}

func hasGone(err error) bool {
	return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP) || errors.Is(err, unix.ESTALE)
}

// addFile counts a file as a checkpoint does, in whole pages and without holes, so that whatever could be saved
// can be restored. XFS sets aside as much again for a file that is growing, so only space beyond that counts too.
func (m *measurement) addFile(stat *unix.Stat_t) {
	if m.counted[stat.Ino] {
		return
	}
	m.counted[stat.Ino] = true
	size := (stat.Size + pageBytes - 1) / pageBytes * pageBytes
	allocated := stat.Blocks * 512
	m.used.bytes += min(allocated, size) + max(allocated-2*size, 0)
}

// addDeleted finds what a walk cannot, such as a log that was removed while its server goes on writing.
func (m *measurement) addDeleted(dir, proc string) {
	descriptors, _ := filepath.Glob(proc + "/[0-9]*/fd/*")
	for _, descriptor := range descriptors {
		var stat unix.Stat_t
		target, _ := os.Readlink(descriptor)
		isDeletedHere := strings.HasPrefix(target, dir+"/") && strings.HasSuffix(target, " (deleted)")
		if isDeletedHere && unix.Stat(descriptor, &stat) == nil && stat.Nlink == 0 {
			m.addFile(&stat)
		}
	}
}
