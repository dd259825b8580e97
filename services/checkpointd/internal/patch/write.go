package patch

import (
	"bufio"
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"

	"github.com/klauspost/compress/zlib"
	"github.com/rogpeppe/go-internal/diff"

	"github.com/turnstead/turnstead/internal/gitrules"
	"github.com/turnstead/turnstead/services/checkpointd/internal/admission"
)

// Files are compared line by line up to these sizes. Larger ones are written whole, as binary.
const (
	maxTextBytes = 8 << 20
	maxTextLines = 250_000
)

// Write writes what differs between two workspaces as a patch. only is as for ChangesAt.
func Write(w io.Writer, memory *admission.Call, before, after Dir, only string) error {
	p := &writer{Writer: bufio.NewWriter(w), memory: memory}
	err := ChangesAt(memory, before, after, only, func(c Change) error {
		if c.Before == nil || c.After == nil || c.Before.Type == c.After.Type {
			return p.change(c)
		}
		// Git has no other form for a file that becomes a link.
		if err := p.change(Change{c.Path, c.Before, nil}); err != nil {
			return err
		}
		return p.change(Change{c.Path, nil, c.After})
	})
	if err != nil {
		return err
	}
	return p.Flush()
}

// writer does not check each write, since bufio.Writer keeps the first error for Flush.
type writer struct {
	*bufio.Writer
	memory   *admission.Call
	deflater *zlib.Writer
}

func (p *writer) printf(format string, args ...any) { _, _ = fmt.Fprintf(p, format, args...) }

// blobIDs returns the names that git gives to the two sides.
func (c Change) blobIDs() (ids [2]string, err error) {
	for i, f := range []*File{c.Before, c.After} {
		sum := make([]byte, sha1.Size)
		if f != nil {
			h := sha1.New()
			_, _ = fmt.Fprintf(h, "blob %d\x00", f.length())
			sum, err = f.Sum(h)
			if err != nil {
				return ids, err
			}
		}
		ids[i] = hex.EncodeToString(sum)
	}
	return ids, nil
}

func (p *writer) change(c Change) error {
	ids, err := c.blobIDs()
	if err != nil {
		return err
	}
	oldName := gitrules.Quote("a/" + c.Path)
	newName := gitrules.Quote("b/" + c.Path)
	mode := ""
	p.printf("diff --git %s %s\n", oldName, newName)
	switch {
	case c.Before == nil:
		oldName = "/dev/null"
		p.printf("new file mode %s\n", c.After.gitMode())
	case c.After == nil:
		newName = "/dev/null"
		p.printf("deleted file mode %s\n", c.Before.gitMode())
	case c.Before.gitMode() != c.After.gitMode():
		p.printf("old mode %s\nnew mode %s\n", c.Before.gitMode(), c.After.gitMode())
	default:
		mode = " " + c.After.gitMode()
	}
	if ids[0] == ids[1] {
		return nil
	}
	p.printf("index %s..%s%s\n", ids[0], ids[1], mode)

	held := p.memory.NewHold()
	defer held.Release()
	hunks, isText, err := c.hunks(held)
	switch {
	case err != nil:
		return err
	case !isText:
		p.printf("GIT binary patch\n")
		if err := p.literal(c.After); err != nil {
			return err
		}
		return p.literal(c.Before)
	case len(hunks) > 0:
		p.printf("--- %s\n+++ %s\n", gitrules.WithTab(oldName), gitrules.WithTab(newName))
	}
	_, err = p.Write(hunks)
	return err
}

// CountLines returns how many lines the patch adds and deletes, unless it has the file as binary.
func (c Change) CountLines(memory *admission.Call) (added, deleted int32, isText bool, err error) {
	held := memory.NewHold()
	defer held.Release()
	hunks, isText, err := c.hunks(held)
	return int32(bytes.Count(hunks, []byte("\n+"))), int32(bytes.Count(hunks, []byte("\n-"))), isText, err
}

// hunks leaves held with the memory of its result.
func (c Change) hunks(held *admission.Hold) (hunks []byte, isText bool, err error) {
	// A comparison has the texts, their lines, the changed lines and the result, which grows by doubling.
	const copies, bytesPerLine = 5, 120
	sides := []*File{c.Before, c.After}
	// The files are measured first, so that all the memory can be asked for at once.
	var need int64
	for _, f := range sides {
		if f.length() > maxTextBytes {
			return nil, false, nil
		}
		var shape textShape
		if err := f.writeTo(&shape); err != nil {
			return nil, false, err
		}
		if shape.hasNUL || shape.lines > maxTextLines {
			return nil, false, nil
		}
		need += copies*f.length() + bytesPerLine*shape.lines
	}
	if err := held.Set(need); err != nil {
		return nil, false, err
	}
	var texts [2][]byte
	for i, f := range sides {
		texts[i], err = f.bytes()
		if err != nil {
			return nil, false, err
		}
	}
	unified := diff.Diff("a", texts[0], "b", texts[1])
	return unified[bytes.Index(unified, []byte("\n@@ "))+1:], true, held.Set(int64(cap(unified)))
}

// textShape notes what decides whether the bytes written to it are compared as text.
type textShape struct {
	lines  int64
	hasNUL bool
}

func (s *textShape) Write(b []byte) (int, error) {
	s.lines += int64(bytes.Count(b, []byte("\n")))
	s.hasNUL = s.hasNUL || bytes.IndexByte(b, 0) >= 0
	return len(b), nil
}

// literal writes one side of a binary patch.
func (p *writer) literal(f *File) error {
	p.printf("literal %d\n", f.length())
	lines := &base85Lines{w: p.Writer}
	if p.deflater == nil {
		p.deflater = zlib.NewWriter(lines)
	}
	p.deflater.Reset(lines)
	if err := f.writeTo(p.deflater); err != nil {
		return err
	}
	if err := p.deflater.Close(); err != nil {
		return err
	}
	if err := lines.flush(); err != nil {
		return err
	}
	return p.WriteByte('\n')
}

// base85Lines writes git's encoding: a letter for a line's length, and five characters for four bytes.
type base85Lines struct {
	w    *bufio.Writer
	line [52]byte
	used int
}

func (l *base85Lines) Write(b []byte) (written int, err error) {
	for written < len(b) && err == nil {
		n := copy(l.line[l.used:], b[written:])
		written += n
		l.used += n
		if l.used == len(l.line) {
			err = l.flush()
		}
	}
	return written, err
}

func (l *base85Lines) flush() error {
	const digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
	if l.used == 0 {
		return nil
	}
	clear(l.line[l.used:])
	text := append(l.w.AvailableBuffer(), digits[9+l.used])
	for at := 0; at < l.used; at += 4 {
		var group [5]byte
		value := binary.BigEndian.Uint32(l.line[at:])
		for i := 4; i >= 0; i-- {
			group[i] = digits[value%85]
			value /= 85
		}
		text = append(text, group[:]...)
	}
	l.used = 0
	_, err := l.w.Write(append(text, '\n'))
	return err
}
