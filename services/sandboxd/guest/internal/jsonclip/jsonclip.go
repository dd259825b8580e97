// Package jsonclip shortens JSON as it streams past, and keeps it valid.
package jsonclip

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// Limits say what to leave out.
type Limits struct {
	// String is about the most that is kept of one string, in encoded bytes.
	String int
	// Total is the output size beyond which strings get little room, and nested
	// arrays and objects lose their remaining members. The outermost value keeps
	// all of its own, unless that would take twice Total.
	Total int
}

const lateString = 256

// clipper is a state machine over the bytes of one value.
type clipper struct {
	Limits
	out []byte
	cut bool

	depth int
	// skipDepth is the depth of the container whose members are being dropped, or 0.
	skipDepth int

	inString bool
	// room is what the string may still take; dropping is set once it has been cut.
	room     int
	dropping bool
	// escape counts the bytes that an escape still has; -1 just after its backslash.
	escape int
}

func (c *clipper) overflowed() bool { return len(c.out) > 2*c.Total }

func (c *clipper) write(data []byte) {
	for _, b := range data {
		if c.overflowed() {
			return
		}
		var keep bool
		if c.inString {
			keep = c.stringByte(b)
		} else {
			c.structureByte(b)
			keep = true
		}
		if keep && c.skipDepth == 0 {
			c.out = append(c.out, b)
		}
	}
}

func (c *clipper) structureByte(b byte) {
	switch b {
	case '"':
		c.inString = true
		c.dropping = false
		c.room = min(c.String, max(c.Total-len(c.out), lateString))
	case '{', '[':
		c.depth++
	case '}', ']':
		if c.depth == c.skipDepth {
			c.skipDepth = 0
		}
		c.depth--
	case ',':
		if c.skipDepth == 0 && c.depth > 1 && len(c.out) > c.Total {
			c.skipDepth = c.depth
			c.cut = true
		}
	}
}

func (c *clipper) stringByte(b byte) (keep bool) {
	switch {
	case c.escape < 0 && b == 'u':
		c.escape = 4
	case c.escape < 0:
		c.escape = 0
	case c.escape > 0:
		c.escape--
	case b == '"':
		c.inString = false
		return true
	default:
		if c.room <= 0 && !c.dropping && b&0xC0 != 0x80 && !endsInHighSurrogate(c.out) {
			c.dropping = true
			c.cut = true
		}
		if b == '\\' {
			c.escape = -1
		}
	}
	c.room--
	return !c.dropping
}

func endsInHighSurrogate(text []byte) bool {
	tail := text[max(0, len(text)-6):]
	return len(tail) == 6 && bytes.EqualFold(tail[:3], []byte(`\ud`)) && bytes.IndexByte([]byte("89abAB"), tail[3]) >= 0
}

// Clip shortens one value. It returns nil if the value cannot be made to fit.
func Clip(value []byte, limits Limits) []byte {
	c := clipper{Limits: limits}
	c.write(value)
	if c.overflowed() {
		return nil
	}
	return c.out
}

// Reader reads one value from each line. Its memory is bounded, however long the line is.
type Reader struct {
	in     *bufio.Reader
	limits Limits
}

const bufferSize = 64 << 10

// NewReader returns a Reader. Lines under 64 KiB are never shortened.
func NewReader(in io.Reader, limits Limits) *Reader {
	return &Reader{bufio.NewReaderSize(in, bufferSize), limits}
}

// Line returns the next line, valid until the next call, and whether it was
// shortened. A line that cannot be made to fit is nil. One that has no end is
// io.ErrUnexpectedEOF.
func (r *Reader) Line() (line []byte, cut bool, err error) {
	line, err = r.in.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		c := clipper{Limits: r.limits}
		c.write(line)
		for errors.Is(err, bufio.ErrBufferFull) {
			line, err = r.in.ReadSlice('\n')
			c.write(line)
		}
		if err == nil && c.overflowed() {
			return nil, true, nil
		}
		line = c.out
		cut = c.cut
	}
	if errors.Is(err, io.EOF) && len(line) > 0 {
		err = io.ErrUnexpectedEOF
	}
	return line, cut, err
}
