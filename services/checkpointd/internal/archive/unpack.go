package archive

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/turnstead/turnstead/internal/snapshot"
)

const (
	pageSize  = 4096
	maxTarget = 4095
	// pieceBytes is the memory of a snapshot.Piece.
	pieceBytes = 48
	// maxNameMemory bounds the names and link targets, which are kept until the end.
	maxNameMemory = 64 << 20
	// An archive does not say how many entries it has. One that reaches manyEntries takes room for
	// large tables all at once, since imports that took it bit by bit could wait for each other.
	manyEntries, largeTables = 100_000, 128 << 20
)

// These are the reasons for leaving an entry out, as the warnings give them.
const (
	macMetadata = "macOS metadata files (._* and __MACOSX)"
	special     = "devices, sockets and FIFOs"
	stripped    = "files above strip_components"
	ownAgno     = "copy of .agno, since the session keeps its own"
)

var appleDoubleMagic = []byte{0, 5, 0x16, 7}

// member is an entry of an archive of any format.
type member struct {
	name string
	// Entry has no Type for a hard link, or for what a workspace cannot hold.
	snapshot.Entry
	linkTo  string
	sparse  bool
	content io.Reader
}

func timeOf(t time.Time) snapshot.Time {
	return snapshot.Time{Sec: t.Unix(), Nsec: uint32(t.Nanosecond())}
}

// unpacker stores each file's content as it arrives, and the directories at the end.
type unpacker struct {
	Options
	old  snapshot.Tree
	sink snapshot.Sink
	tree *tree

	chunker snapshot.Chunker
	content *bufio.Reader

	members, bytes, nameBytes int64
	skipped                   map[string]int
}

func newUnpacker(old snapshot.Tree, sink snapshot.Sink, options Options) *unpacker {
	return &unpacker{
		Options: options, old: old, sink: sink, tree: newTree(options.Now), skipped: map[string]int{}, content: bufio.NewReaderSize(nil, pageSize),
	}
}

// maxMembers leaves room for a file of metadata beside each entry.
func (u *unpacker) maxMembers() int64 { return 2*u.Limits.Entries + 1000 }

// maxArchiveBytes leaves room for each member's headers.
func (u *unpacker) maxArchiveBytes() int64 { return u.Limits.Bytes + 1024*u.maxMembers() }

func (u *unpacker) warnings() (notes []string) {
	for _, why := range slices.Sorted(maps.Keys(u.skipped)) {
		notes = append(notes, fmt.Sprintf("left out %d %s", u.skipped[why], why))
	}
	return notes
}

// SplitPath returns the components of a relative path that stays inside the workspace.
func SplitPath(path string) (parts []string, err error) {
	if strings.HasPrefix(path, "/") {
		return nil, errors.New("is absolute: name it relative to the workspace")
	}
	for part := range strings.SplitSeq(path, "/") {
		switch {
		case part == "" || part == ".":
		case part == "..":
			return nil, errors.New(`holds "..": name it from the top of the workspace down`)
		case !snapshot.ValidName(part):
			return nil, errors.New("holds a NUL, or a name of over 255 bytes: rename it")
		default:
			parts = append(parts, part)
		}
	}
	return parts, nil
}

// place returns where a name belongs below Path, or else why it is left out.
func (u *unpacker) place(name string) (parts []string, skip string, err error) {
	parts, err = SplitPath(name)
	if err != nil {
		return nil, "", refuse("the name %.200q %v", name, err)
	}
	if len(parts) > 0 && parts[0] == "__MACOSX" {
		return nil, macMetadata, nil
	}
	// As for GNU tar, a leading "./" is a component.
	strip := u.StripComponents
	if strip > 0 && strings.HasPrefix(name, "./") {
		strip--
	}
	if len(parts) <= strip {
		return nil, stripped, nil
	}
	return parts[strip:], "", nil
}

func (u *unpacker) add(m member) error {
	u.members++
	if u.members > u.maxMembers() {
		return u.Limits.Check(0, u.members, 0)
	}
	parts, skip, err := u.place(m.name)
	if err != nil {
		return err
	}
	source := &watchedReader{r: m.content}
	u.content.Reset(source)
	switch {
	case skip != "":
	case m.Type == 0 && m.linkTo == "":
		skip = special
	case m.Type == snapshot.TypeFile && strings.HasPrefix(parts[len(parts)-1], "._"):
		if start, _ := u.content.Peek(len(appleDoubleMagic)); bytes.Equal(start, appleDoubleMagic) {
			skip = macMetadata
		}
	}
	if skip != "" {
		if m.Type != snapshot.TypeDir {
			u.skipped[skip]++
		}
		return nil
	}
	if m.linkTo != "" {
		m.Entry, err = u.link(m)
		if err != nil {
			return err
		}
	}
	if m.Type == snapshot.TypeSymlink && (m.Target == "" || len(m.Target) > maxTarget || strings.Contains(m.Target, "\x00")) {
		return refuse("the link %.200q has no valid target: remove it", m.name)
	}
	n, err := u.insert(parts, m)
	if err != nil || m.Type != snapshot.TypeFile || m.linkTo != "" {
		return err
	}
	m.Ref, err = u.store(m)
	u.tree.setRef(n, m.Ref)
	if err == nil && source.err == nil {
		// A zip entry's checksum is checked at its end.
		if _, end := u.content.ReadByte(); end == nil {
			return refuse("%.200q is larger than it claims: make the archive again", m.name)
		}
	}
	if source.err != nil {
		return unreadable(source.err)
	}
	return err
}

// link returns the entry that a hard link shares.
func (u *unpacker) link(m member) (snapshot.Entry, error) {
	parts, _, err := u.place(m.linkTo)
	if err != nil {
		return m.Entry, err
	}
	id, found := topNode, true
	for i := 0; i < len(parts) && found; i++ {
		id, found = u.tree.child(id, parts[i])
	}
	if !found || u.tree.isDir(id) {
		return m.Entry, refuse("%.200q is a hard link to %.200q, which is not an earlier file of the archive: make it with --hard-dereference", m.name, m.linkTo)
	}
	e := u.tree.entry(id)
	if e.Type == snapshot.TypeFile && e.Link == 0 {
		sum := sha256.Sum256([]byte(strings.Join(slices.Concat(u.Path, parts), "/")))
		e.Link = binary.LittleEndian.Uint64(sum[:]) | 1
		u.tree.describe(id, e)
	}
	return e, nil
}

// insert adds a member, and the directories above it, to the tree. It checks the limits before any content is read.
func (u *unpacker) insert(parts []string, m member) (nodeID, error) {
	if err := u.Limits.Check(0, 0, len(u.Path)+len(parts)); err != nil {
		return 0, err
	}
	id := topNode
	for i, part := range parts {
		if !u.tree.isDir(id) {
			return 0, refuse("%.200q lies below %.200q, which is a link or a file: name it by its real path", m.name, strings.Join(parts[:i], "/"))
		}
		child, found := u.tree.child(id, part)
		last := i == len(parts)-1
		if found && last && (!u.tree.isDir(child) || m.Type != snapshot.TypeDir) {
			return 0, refuse("the name %.200q is used twice: keep one", m.name)
		}
		if !found {
			child = u.tree.addImplied(id, part)
			u.nameBytes += int64(len(part))
		}
		if !found && u.tree.entries() == manyEntries {
			if err := u.Memory.AddTables(largeTables); err != nil {
				return 0, err
			}
		}
		id = child
	}
	u.tree.describe(id, m.Entry)

	u.bytes += min(m.Size, u.Limits.Bytes+1) + int64(len(m.Target))
	u.nameBytes += int64(len(m.Target))
	if u.nameBytes > maxNameMemory {
		return 0, fmt.Errorf("%w: its names and link targets hold more than %d bytes; send it in parts, with merge", snapshot.ErrLimit, maxNameMemory)
	}
	return id, u.Limits.Check(u.bytes, u.tree.entries(), 0)
}

// store cuts a file's content into objects. A sparse file's pages of zeros become holes.
func (u *unpacker) store(m member) (_ snapshot.Ref, err error) {
	held := u.Memory.NewHold()
	defer held.Release()
	var pieces []snapshot.Piece
	for left := m.Size; left > 0; {
		// A sparse file can have a piece for each page.
		if err := held.Set(int64(cap(pieces)) * pieceBytes); err != nil {
			return snapshot.Ref{}, err
		}
		size := left
		hole := false
		data := io.Reader(u.content)
		if m.sparse {
			var stretch []byte
			stretch, size, err = u.nextStretch(left)
			hole = stretch == nil
			data = bytes.NewReader(stretch)
		}
		switch {
		case err != nil:
		case hole:
			pieces = append(pieces, snapshot.Piece{Size: size})
		default:
			pieces, err = u.chunker.Split(pieces, data, size, u.sink)
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			err = unreadable(err)
		}
		if err != nil {
			return snapshot.Ref{}, err
		}
		left -= size
	}
	return snapshot.BuildFile(pieces, u.sink)
}

var zeroPage [pageSize]byte

// nextStretch reads a run of pages of zeros, for which data is nil, or up to 1 MiB of other pages.
func (u *unpacker) nextStretch(left int64) (data []byte, size int64, err error) {
	for size < left && len(data) < snapshot.MaxObjectSize {
		page, err := u.content.Peek(int(min(left-size, pageSize)))
		if err != nil {
			return nil, 0, err
		}
		zero := bytes.Equal(page, zeroPage[:len(page)])
		if size > 0 && zero != (data == nil) {
			break
		}
		if !zero {
			data = append(data, page...)
		}
		n, _ := u.content.Discard(len(page)) // they are buffered
		size += int64(n)
	}
	return data, size, nil
}
