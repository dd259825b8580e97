package live

import "golang.org/x/sys/unix"

// maxMarks bounds the names that are remembered between captures. Past it,
// whole directories are marked.
const maxMarks = 32 << 10

// The marks that a name can have.
const (
	markOpened  = 1 << iota // somebody opened it, and may still have it mapped
	markWritten             // somebody had it open for writing
	markTouched             // its content or its attributes were changed
	markNamed               // something was made with this name, or moved to it
	markCreated             // it was made, here or under an earlier name, and so may be a hard link
	markGone                // something of this name was removed or moved away
)

// marks are what inotify has reported since the last capture.
type marks struct {
	// everything is set if events were lost.
	everything bool
	// untraceable is set if a file may have changed without an event in its own directory.
	untraceable bool
	dirs        map[int32]uint8
	files       map[watchedName]uint8
	// moving has the cookies of renames that have taken a created name away, and have not yet brought it anywhere.
	moving map[uint32]bool
}

// watchedName is an entry of a watched directory, or with no name the directory itself.
type watchedName struct {
	watch int32
	name  string
}

// note records an event. track_linux.go says why some make the changes untraceable.
func (m *marks) note(entry watchedName, mask, cookie uint32) {
	// The mark outlasts a rename, since an exchange of two names is reported as two renames in a row.
	wasCreated := m.files[entry]&markCreated != 0
	switch {
	case mask&unix.IN_Q_OVERFLOW != 0:
		m.everything = true
	case mask&unix.IN_OPEN != 0:
		m.add(entry, markOpened)
	case mask&unix.IN_CLOSE_WRITE != 0:
		m.add(entry, markWritten)
	case mask&(unix.IN_MODIFY|unix.IN_ATTRIB) != 0:
		m.add(entry, markTouched)
	case mask&unix.IN_CREATE != 0:
		m.untraceable = m.untraceable || mask&unix.IN_ISDIR != 0
		m.add(entry, markNamed|markCreated)
	case mask&unix.IN_DELETE != 0:
		m.untraceable = m.untraceable || wasCreated
		m.add(entry, markGone)
	case mask&unix.IN_MOVED_FROM != 0:
		m.add(entry, markGone)
		if wasCreated && !m.untraceable {
			m.moving[cookie] = true
			m.untraceable = len(m.moving) > maxMarks
		}
	case mask&unix.IN_MOVED_TO != 0:
		m.untraceable = m.untraceable || wasCreated
		m.add(entry, markNamed)
		if m.moving[cookie] {
			m.add(entry, markCreated)
			delete(m.moving, cookie)
		}
	default:
		// The watch has ended.
		m.add(entry, markGone)
	}
}

func (m *marks) add(file watchedName, mark uint8) {
	if m.files == nil {
		m.files = map[watchedName]uint8{}
		m.dirs = map[int32]uint8{}
		m.moving = map[uint32]bool{}
	}
	if len(m.files) < maxMarks {
		m.files[file] |= mark
	} else {
		m.dirs[file.watch] |= mark
	}
}

// of returns the marks that speak of a write which no timestamp may show.
func (m *marks) of(watch int32, name string) uint8 {
	return (m.dirs[watch] | m.files[watchedName{watch, name}]) & (markOpened | markWritten)
}

// unwatchedMark is what must be assumed of a file whose events may have been missed.
func (t *Tree) unwatchedMark() uint8 {
	if t.fileSystem == unix.EXT4_SUPER_MAGIC || t.fileSystem == unix.XFS_SUPER_MAGIC {
		return markOpened
	}
	return markWritten
}
