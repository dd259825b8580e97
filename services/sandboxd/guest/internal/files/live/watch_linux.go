package live

import (
	"bytes"
	"encoding/binary"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/turnstead/turnstead/internal/platform/panics"
)

const (
	noWatch = -1
	// maxMarks bounds the names that are remembered between captures. Past it,
	// whole directories are marked.
	maxMarks = 32 << 10
)

// The marks that a file can have.
const (
	markOpened  = 1 << iota // somebody opened it, and may still have it mapped
	markWritten             // somebody had it open for writing
)

// marks are the files that may have changed without their timestamps saying
// so: on tmpfs, a write through mmap changes none.
type marks struct {
	everything bool
	dirs       map[int32]uint8
	files      map[watchedName]uint8
}

type watchedName struct {
	watch int32
	name  string
}

func (m *marks) add(file watchedName, mark uint8) {
	if m.files == nil {
		m.files = map[watchedName]uint8{}
		m.dirs = map[int32]uint8{}
	}
	if len(m.files) < maxMarks {
		m.files[file] |= mark
	} else {
		m.dirs[file.watch] |= mark
	}
}

func (m *marks) of(watch int32, name string) uint8 {
	if m.everything || watch == noWatch {
		return markWritten
	}
	return m.dirs[watch] | m.files[watchedName{watch, name}]
}

// watcher collects marks through inotify. If that is unavailable or loses
// events, everything counts as marked.
type watcher struct {
	file *os.File // nil without inotify
	done chan struct{}

	mu    sync.Mutex
	fd    int
	buf   []byte
	marks marks
	// ignored is markOpened during a capture, when the only one to open files is the capture.
	ignored uint8
}

func newWatcher() *watcher {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return &watcher{fd: -1}
	}
	w := &watcher{file: os.NewFile(uintptr(fd), "inotify"), done: make(chan struct{}), fd: fd, buf: make([]byte, 16<<10)}
	go w.readEvents()
	return w
}

// readEvents keeps the kernel's queue of events from overflowing between captures.
func (w *watcher) readEvents() {
	defer close(w.done)
	conn, err := w.file.SyscallConn()
	if err != nil {
		return // an overflow is noticed at the next capture
	}
	for err == nil {
		err = conn.Read(func(uintptr) bool {
			w.mu.Lock()
			defer w.mu.Unlock()
			return w.drain()
		})
		// Let events gather, so that a busy workload does not wake us for each.
		time.Sleep(2 * time.Millisecond)
	}
}

// drain reads every queued event, and reports whether there was one.
func (w *watcher) drain() (found bool) {
	var panicked error
	defer func() {
		// Events that were read and not noted are lost, as after an overflow.
		if panicked != nil {
			w.marks.everything = true
		}
	}()
	defer panics.Recover(&panicked)
	for w.fd >= 0 {
		n, err := unix.Read(w.fd, w.buf)
		if err != nil {
			w.marks.everything = w.marks.everything || err != unix.EAGAIN
			break
		}
		found = true
		for events := w.buf[:n]; len(events) >= unix.SizeofInotifyEvent; {
			end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(events[12:])
			watch := int32(binary.NativeEndian.Uint32(events))
			mask := binary.NativeEndian.Uint32(events[4:])
			w.note(watch, mask, events[unix.SizeofInotifyEvent:end])
			events = events[end:]
		}
	}
	return found
}

func (w *watcher) note(watch int32, mask uint32, name []byte) {
	var mark uint8
	switch {
	case mask&unix.IN_Q_OVERFLOW != 0:
		w.marks.everything = true
	case mask&unix.IN_ISDIR != 0:
	case mask&unix.IN_CLOSE_WRITE != 0:
		mark = markWritten
	case mask&unix.IN_OPEN != 0:
		mark = markOpened
	}
	if mark&^w.ignored != 0 {
		w.marks.add(watchedName{watch, string(bytes.TrimRight(name, "\x00"))}, mark)
	}
}

// watch follows an open directory. The result stays the same for as long as the
// directory has been followed without a break; it is noWatch if it cannot be.
func (w *watcher) watch(dirFD int) int32 {
	if w.file == nil {
		return noWatch
	}
	conn, err := w.file.SyscallConn()
	if err != nil {
		return noWatch
	}
	watch := noWatch
	// Control fails only after close, and then leaves noWatch.
	_ = conn.Control(func(fd uintptr) {
		if wd, err := unix.InotifyAddWatch(int(fd), procPath(dirFD), unix.IN_OPEN|unix.IN_CLOSE_WRITE|unix.IN_ONLYDIR); err == nil {
			watch = wd
		}
	})
	return int32(watch)
}

// begin hands over the marks made since the last successful capture.
func (w *watcher) begin() *marks {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.drain()
	taken := w.marks
	taken.everything = taken.everything || w.fd < 0
	w.marks = marks{}
	w.ignored = markOpened
	return &taken
}

// end must follow each begin. A capture that failed passes its marks as unused, so that the next one sees them too.
func (w *watcher) end(unused *marks) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.drain()
	w.ignored = 0
	if unused == nil {
		return
	}
	since := w.marks
	w.marks = *unused
	w.marks.everything = w.marks.everything || since.everything || len(since.dirs) > 0
	for file, mark := range since.files {
		w.marks.add(file, mark)
	}
}

// forget drops the marks that a restore's own work has made.
func (w *watcher) forget() {
	w.begin()
	w.end(nil)
}

func (w *watcher) close() error {
	w.mu.Lock()
	wasOpen := w.fd >= 0
	w.fd = -1
	w.mu.Unlock()
	if !wasOpen {
		return nil
	}
	err := w.file.Close()
	<-w.done
	return err
}

// openForWriting reports whether anybody may have the file open or mapped for
// writing, which is when the kernel refuses a read lease on it.
func openForWriting(fd int) bool {
	if _, err := unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_RDLCK); err != nil {
		return true
	}
	_, err := unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_UNLCK)
	return err != nil
}
