package meter

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

func TestMeasure(t *testing.T) {
	dir := t.TempDir()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	create := func(name string, size int) *os.File {
		t.Helper()
		file, err := os.Create(filepath.Join(dir, name))
		check(err)
		t.Cleanup(func() { _ = file.Close() })
		_, err = file.WriteString(strings.Repeat("x", size))
		check(err)
		return file
	}
	want := func(what string, bytes, entries int64) {
		t.Helper()
		used, err := measure(dir, "/proc", usage{1 << 30, 100})
		if err != nil || used != (usage{bytes, entries}) {
			t.Fatalf("with %s: %+v, %v; want %d bytes in %d entries", what, used, err, bytes, entries)
		}
	}

	check(os.Mkdir(filepath.Join(dir, "sub"), 0o755))
	create("sub/a", pageBytes+1)
	want("a file", 2*pageBytes, 2)
	check(os.Link(filepath.Join(dir, "sub/a"), filepath.Join(dir, "again")))
	check(os.Symlink("/usr", filepath.Join(dir, "outside")))
	want("links", 2*pageBytes, 4)
	check(create("hole", 0).Truncate(1 << 40))
	want("a hole", 2*pageBytes, 5)
	log := create("log", 3*pageBytes)
	check(os.Remove(log.Name()))
	want("a deleted file that is open", 5*pageBytes, 5)
	check(log.Close())
	want("that file closed", 2*pageBytes, 5)
	check(unix.Fallocate(int(create("reserved", 0).Fd()), unix.FALLOC_FL_KEEP_SIZE, 0, 16*pageBytes))
	want("space reserved beyond a file's end", 18*pageBytes, 6)
}

func TestAFileThatMovesDuringAMeasurementCountsOnce(t *testing.T) {
	dir := t.TempDir()
	before, after := filepath.Join(dir, "before"), filepath.Join(dir, "after")
	m := &measurement{limit: usage{1 << 30, 100}, counted: map[uint64]bool{}}
	// The calls are made in this order.
	err := errors.Join(
		os.WriteFile(before, make([]byte, pageBytes), 0o644),
		m.addEntry(unix.AT_FDCWD, before, 0),
		os.Rename(before, after),
		m.addEntry(unix.AT_FDCWD, after, 0),
	)
	if err != nil || m.used.bytes != pageBytes {
		t.Fatalf("%d bytes, %v; want %d", m.used.bytes, err, pageBytes)
	}
}

func TestDirectoriesAndLinksCountBeyondTheirAllowance(t *testing.T) {
	dir := t.TempDir()
	limit := usage{bytes: pageBytes, entries: maxEntries}
	// A link this long takes a block on every file system.
	target := strings.Repeat("x", 1000)
	var made, allocated int64
	growTo := func(bytes int64) usage {
		t.Helper()
		for ; allocated < bytes && made < maxEntries/100; made++ {
			name := filepath.Join(dir, strconv.FormatInt(made, 10))
			var stat unix.Stat_t
			if err := errors.Join(os.Symlink(target, name), unix.Lstat(name, &stat)); err != nil {
				t.Fatal(err)
			}
			allocated += stat.Blocks * 512
		}
		used, err := measure(dir, "/proc", limit)
		if err != nil {
			t.Fatal(err)
		}
		return used
	}
	allowance := layout.DiskAllowance(limit.bytes)
	if used := growTo(allowance); used.exceeds(limit) {
		t.Errorf("within the allowance: %+v", used)
	}
	if used := growTo(allowance + 4*pageBytes); !used.exceeds(limit) {
		t.Errorf("beyond the allowance: %+v", used)
	}
}
