package snapshot

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	formatVersion = 1

	maxName     = 255
	maxTarget   = 4095
	maxFileSize = 1 << 50 // far enough below 2^63 that sums cannot overflow
	maxHeight   = 16      // of nested lists, and of nested branches
)

// Type says what an Entry is.
type Type uint8

// The types of entry.
const (
	TypeFile Type = iota + 1
	TypeDir
	TypeSymlink
)

// Time is a modification time in seconds and nanoseconds since 1970.
type Time struct {
	Sec  int64
	Nsec uint32
}

// Entry is one name in a directory.
type Entry struct {
	Name   string
	Target string // of a symbolic link
	MTime  Time
	Size   int64 // of a file, holes included
	// Link is not zero for a hard link. Files of one area that agree in Link and
	// in every other field but Name are one file.
	Link uint64
	Mode uint16 // the low twelve bits of st_mode
	Type Type
	Ref  Ref // a file's chunk or list; a directory's listing or branch
}

// Piece is a stretch of a file: a chunk, a list of pieces, or a hole (KindNone).
type Piece struct {
	Ref
	Size int64
}

// span is a run of a large directory's entries.
type span struct {
	Ref
	first, last string
}

// Root is the top of a checkpoint.
type Root struct {
	Workspace       Entry // a directory with no name
	Conversations   Ref   // a directory with one entry per agent id
	ConversationIDs map[string]string
}

// ValidName reports whether a directory can hold an entry of this name.
func ValidName(name string) bool {
	return name != "" && name != "." && name != ".." && len(name) <= maxName && !strings.ContainsAny(name, "/\x00")
}

func appendString(b []byte, s string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(s))), s...)
}

func appendRef(b []byte, ref Ref) []byte {
	b = append(b, byte(ref.Kind))
	if ref.Kind == KindNone {
		return b
	}
	return append(b, ref.Hash[:]...)
}

func appendModeAndTime(b []byte, e *Entry) []byte {
	b = binary.AppendUvarint(b, uint64(e.Mode))
	b = binary.AppendVarint(b, e.MTime.Sec)
	return binary.AppendUvarint(b, uint64(e.MTime.Nsec))
}

func appendEntry(b []byte, e *Entry) []byte {
	b = append(appendString(b, e.Name), byte(e.Type))
	b = appendModeAndTime(b, e)
	switch e.Type {
	case TypeSymlink:
		return appendString(b, e.Target)
	case TypeFile:
		b = binary.AppendUvarint(b, uint64(e.Size))
		b = binary.AppendUvarint(b, e.Link)
	case TypeDir:
	}
	return appendRef(b, e.Ref)
}

func appendPiece(b []byte, p Piece) []byte {
	return appendRef(binary.AppendUvarint(b, uint64(p.Size)), p.Ref)
}

func appendSpan(b []byte, s span) []byte {
	return appendRef(appendString(appendString(b, s.first), s.last), s.Ref)
}

// Encode returns the content of the root object.
func (r Root) Encode() []byte {
	b := appendModeAndTime([]byte{formatVersion}, &r.Workspace)
	b = appendRef(appendRef(b, r.Workspace.Ref), r.Conversations)
	for _, agent := range slices.Sorted(maps.Keys(r.ConversationIDs)) {
		b = appendString(appendString(b, agent), r.ConversationIDs[agent])
	}
	return b
}

// fields reads an object's content. After the first error it yields zeros.
type fields struct {
	b   []byte
	err error
}

func (f *fields) more() bool { return len(f.b) > 0 }

func (f *fields) fail(format string, args ...any) {
	if f.err == nil {
		f.err = damaged(format, args...)
	}
	f.b = nil
}

func (f *fields) take(n int) []byte {
	if len(f.b) < n {
		f.fail("an object ends in mid-field")
		return make([]byte, n)
	}
	taken := f.b[:n]
	f.b = f.b[n:]
	return taken
}

func (f *fields) number(what string, limit uint64) uint64 {
	v, n := binary.Uvarint(f.b)
	if n <= 0 || v > limit {
		f.fail("%s is out of range", what)
		return 0
	}
	f.b = f.b[n:]
	return v
}

func (f *fields) text(what string, limit uint64) string {
	s := string(f.take(int(f.number(what, limit))))
	if s == "" || strings.IndexByte(s, 0) >= 0 {
		f.fail("%s is zero, or the text holds a NUL", what)
	}
	return s
}

func (f *fields) name() string {
	name := f.text("the length of a name", maxName)
	if !ValidName(name) {
		f.fail("%q cannot be a name", name)
	}
	return name
}

func (f *fields) inOrder(before, after string) {
	if before >= after {
		f.fail("name %q is repeated or out of order", after)
	}
}

func (f *fields) ref(allowed ...Kind) Ref {
	ref := Ref{Kind: Kind(f.take(1)[0])}
	if !slices.Contains(allowed, ref.Kind) {
		f.fail("an object of kind %d is out of place", ref.Kind)
	}
	if ref.Kind != KindNone {
		ref.Hash = Hash(f.take(len(ref.Hash)))
	}
	return ref
}

func (f *fields) dirRef() Ref     { return f.ref(KindListing, KindBranch) }
func (f *fields) contentRef() Ref { return f.ref(KindNone, KindChunk, KindList) }

func (f *fields) modeAndTime(e *Entry) {
	e.Mode = uint16(f.number("a mode", 0o7777))
	zigzag := f.number("a time", 1<<64-1)
	e.MTime.Sec = int64(zigzag>>1) ^ -int64(zigzag&1)
	e.MTime.Nsec = uint32(f.number("a time", 999_999_999))
}

func decodeListing(content []byte) ([]Entry, error) {
	f := fields{b: content}
	// A file's entry usually takes a little more than this, so the slice seldom grows.
	const entryBytes = 48
	entries := make([]Entry, 0, min(len(content)/entryBytes, maxGroup))
	for previous := ""; f.more(); {
		e := Entry{Name: f.name(), Type: Type(f.take(1)[0])}
		f.inOrder(previous, e.Name)
		f.modeAndTime(&e)
		switch e.Type {
		case TypeFile:
			e.Size = int64(f.number("a file's size", maxFileSize))
			e.Link = f.number("a link number", 1<<64-1)
			e.Ref = f.contentRef()
		case TypeDir:
			e.Ref = f.dirRef()
		case TypeSymlink:
			e.Target = f.text("the length of a link's target", maxTarget)
		default:
			f.fail("%q has unknown type %d", e.Name, e.Type)
		}
		entries = append(entries, e)
		if len(entries) > maxGroup {
			f.fail("a listing has more than %d entries", maxGroup)
		}
		previous = e.Name
	}
	return entries, f.err
}

func decodeList(content []byte) ([]Piece, error) {
	f := fields{b: content}
	var pieces []Piece
	for len(pieces) == 0 || f.more() {
		p := Piece{Size: int64(f.number("a piece's size", maxFileSize)), Ref: f.contentRef()}
		if p.Size == 0 {
			f.fail("a list has an empty piece")
		}
		pieces = append(pieces, p)
		if len(pieces) > maxGroup {
			f.fail("a list has more than %d pieces", maxGroup)
		}
	}
	return pieces, f.err
}

func decodeBranch(content []byte) ([]span, error) {
	f := fields{b: content}
	var spans []span
	for previous := ""; len(spans) == 0 || f.more(); {
		s := span{first: f.name(), last: f.name(), Ref: f.dirRef()}
		f.inOrder(previous, s.first)
		if s.first != s.last {
			f.inOrder(s.first, s.last)
		}
		spans = append(spans, s)
		if len(spans) > maxGroup {
			f.fail("a branch has more than %d spans", maxGroup)
		}
		previous = s.last
	}
	return spans, f.err
}

// DecodeRoot is the inverse of Root.Encode.
func DecodeRoot(content []byte) (Root, error) {
	f := fields{b: content}
	if version := f.take(1)[0]; f.err == nil && version != formatVersion {
		return Root{}, fmt.Errorf("%w: root version %d; run the same release of Turnstead everywhere, the sandbox image included", ErrVersion, version)
	}
	r := Root{Workspace: Entry{Type: TypeDir}, ConversationIDs: map[string]string{}}
	f.modeAndTime(&r.Workspace)
	r.Workspace.Ref = f.dirRef()
	r.Conversations = f.dirRef()
	for previous := ""; f.more(); {
		agent := f.name()
		f.inOrder(previous, agent)
		id := f.text("the length of a conversation id", maxName)
		if !utf8.ValidString(agent) || !utf8.ValidString(id) {
			f.fail("the conversation id of %q is not text", agent)
		}
		r.ConversationIDs[agent] = id
		previous = agent
	}
	return r, f.err
}
