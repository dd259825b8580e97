// Package snapshot is the checkpoint format: a Merkle tree of objects, the
// stream that carries them between a guest and checkpointd, and the packs that
// store them. docs/internals/checkpoints.md specifies every byte.
package snapshot

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
)

var (
	// ErrDamaged marks data that is malformed, incomplete, or not what its hash says.
	ErrDamaged = errors.New("checkpoint data is damaged")
	// ErrLimit marks a tree that exceeds its Limits.
	ErrLimit = errors.New("checkpoint is over a limit")
	// ErrVersion marks data in a format that this program does not know.
	ErrVersion = errors.New("unknown checkpoint format")
)

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}

// Hash names an object. The zero Hash means "none".
type Hash [sha256.Size]byte

// HashFromBytes reads a hash from a message or a row. No bytes give the zero Hash.
func HashFromBytes(b []byte) (Hash, error) {
	switch len(b) {
	case 0:
		return Hash{}, nil
	case sha256.Size:
		return Hash(b), nil
	}
	return Hash{}, fmt.Errorf("a hash has %d bytes, not %d", sha256.Size, len(b))
}

// Bytes is the inverse of HashFromBytes: nil for the zero Hash.
func (h Hash) Bytes() []byte {
	if h.IsZero() {
		return nil
	}
	return h[:]
}

// IsZero reports whether h means "none".
func (h Hash) IsZero() bool { return h == Hash{} }

func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// Kind says how to read an object. It is hashed with the object's content.
type Kind uint8

// The kinds of object. KindNone is no object: a hole, or an empty file's content.
const (
	KindNone    Kind = iota
	KindChunk        // bytes of a file
	KindList         // the pieces of a file, in order
	KindListing      // entries of a directory
	KindBranch       // the listings of a large directory
	KindRoot         // a whole checkpoint
)

// Ref points to an object.
type Ref struct {
	Kind Kind
	Hash Hash
}

// RefOf names the object with this kind and content.
func RefOf(kind Kind, content []byte) Ref {
	ref := Ref{Kind: kind}
	h := sha256.New()
	h.Write([]byte{byte(kind)})
	h.Write(content)
	h.Sum(ref.Hash[:0])
	return ref
}

// Limits bound each of a checkpoint's two areas, the workspace and the
// conversations. Holes, hard links and repeated subtrees count at their full
// size. A zero field takes its default.
type Limits struct {
	Bytes   int64 // sum of file sizes and link targets
	Entries int64 // files, directories and links
	Depth   int   // components in a path
	// PathBytes bounds a path's length, if it is set. Only a Verifier checks it.
	PathBytes int64
}

// The default Limits.
const (
	DefaultBytes   = 2 << 30
	DefaultEntries = 1_000_000
	DefaultDepth   = 512
)

// WithDefaults fills in the zero fields.
func (l Limits) WithDefaults() Limits {
	if l.Bytes <= 0 {
		l.Bytes = DefaultBytes
	}
	if l.Entries <= 0 {
		l.Entries = DefaultEntries
	}
	if l.Depth <= 0 {
		l.Depth = DefaultDepth
	}
	l.Bytes = min(l.Bytes, maxFileSize)
	l.Entries = min(l.Entries, maxFileSize)
	l.Depth = min(l.Depth, 1<<15)
	return l
}

// Check returns an ErrLimit if a tree of this size is too large.
func (l Limits) Check(bytes, entries int64, depth int) error {
	switch {
	case bytes > l.Bytes:
		return fmt.Errorf("%w: its files hold more than %d bytes; keep large files out of the workspace", ErrLimit, l.Bytes)
	case entries > l.Entries:
		return fmt.Errorf("%w: it has more than %d files and directories; keep caches out of the workspace", ErrLimit, l.Entries)
	case depth > l.Depth:
		return fmt.Errorf("%w: its directories nest more than %d deep; flatten them", ErrLimit, l.Depth)
	}
	return nil
}

// CheckPath returns an ErrLimit if a path of this length is too long.
func (l Limits) CheckPath(length int) error {
	if l.PathBytes > 0 && int64(length) > l.PathBytes {
		return fmt.Errorf("%w: it has a path of more than %d bytes; shorten the names in it", ErrLimit, l.PathBytes)
	}
	return nil
}

// maxPieces stops a small file from being described by billions of tiny
// pieces. A file that alternates pages of data and holes stays well inside it.
func (l Limits) maxPieces() int64 { return 2*l.Entries + l.Bytes/2048 }
