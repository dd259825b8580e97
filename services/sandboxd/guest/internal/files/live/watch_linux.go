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

const noWatch = -1

// The events that are asked for. Every capture walks the conversations, so there
// only those are needed that make up for timestamps.
const (
	conversationEvents = unix.IN_OPEN | unix.IN_CLOSE_WRITE
	workspaceEvents    = conversationEvents | unix.IN_MODIFY | unix.IN_ATTRIB | unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE
)

// watcher collects marks through inotify. If that is unavailable or loses
// events, everything counts as marked.
type watcher struct {
	file *os.File // nil without inotify
	done chan struct{}

	mu    sync.Mutex
	fd    int
	buf   []byte
	marks marks
	// capturing is set from begin to end.
	capturing bool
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
			mask := binary.NativeEndian.Uint32(events[4:])
			// Opening a directory changes nothing, and during a capture only the capture opens files.
			isHarmless := mask&unix.IN_OPEN != 0 && (mask&unix.IN_ISDIR != 0 || w.capturing)
			if !isHarmless {
				name := bytes.TrimRight(events[unix.SizeofInotifyEvent:end], "\x00")
				entry := watchedName{int32(binary.NativeEndian.Uint32(events)), string(name)}
				w.marks.note(entry, mask, binary.NativeEndian.Uint32(events[8:]))
			}
			events = events[end:]
		}
	}
	return found
}

// watch follows an open directory. The result stays the same for as long as the
// directory has been followed without a break; it is noWatch if it cannot be.
func (w *watcher) watch(dirFD int, events uint32) int32 {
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
		if wd, err := unix.InotifyAddWatch(int(fd), procPath(dirFD), events|unix.IN_ONLYDIR); err == nil {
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
	w.capturing = true
	return &taken
}

// end must follow each begin. A capture that failed passes its marks as unused, so that the next one sees them too.
func (w *watcher) end(unused *marks) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.drain()
	w.capturing = false
	if unused == nil {
		return
	}
	since := w.marks
	w.marks = *unused
	w.marks.everything = w.marks.everything || since.everything || len(since.dirs) > 0
	// The failed capture has looked at entries, and may have removed some.
	w.marks.untraceable = true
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

// watch follows a directory of either area.
func (t *Tree) watch(at *openDir) int32 {
	area := at.path
	for area.parent != nil {
		area = area.parent
	}
	if area.name == t.opts.Workspace {
		return t.watcher.watch(at.fd, workspaceEvents)
	}
	return t.watcher.watch(at.fd, conversationEvents)
}
