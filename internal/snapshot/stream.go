package snapshot

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
)

// A stream opens with streamMagic, the format's version and a hash.
const streamMagic = "TSSTREAM"

// writeSize leaves a message that carries one write just under the 1 MiB of gRPC's largest pooled buffer.
const writeSize = 1<<20 - 4<<10

// StreamWriter writes a capture or restore stream. It is not safe for concurrent use.
type StreamWriter struct {
	w io.Writer
	// buf grows up to writeSize, since most streams are small.
	buf []byte
}

// NewStreamWriter starts a stream. base is the root of the checkpoint whose
// objects the stream leaves out, or zero.
func NewStreamWriter(w io.Writer, base Hash) *StreamWriter {
	return &StreamWriter{w, slices.Concat([]byte(streamMagic), []byte{formatVersion}, base[:])}
}

// Write adds an object to the stream.
func (s *StreamWriter) Write(o Object) error {
	var header [headerSize]byte
	for _, rest := range [][]byte{o.append(header[:0]), o.Stored} {
		for len(rest) > 0 {
			n := min(len(rest), writeSize-len(s.buf))
			s.buf = append(s.buf, rest[:n]...)
			rest = rest[n:]
			if len(s.buf) < writeSize {
				break
			}
			if err := s.Flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

// Flush sends what is buffered. A stream needs no other ending.
func (s *StreamWriter) Flush() error {
	if len(s.buf) == 0 {
		return nil
	}
	if _, err := s.w.Write(s.buf); err != nil {
		return fmt.Errorf("write stream: %w", err)
	}
	s.buf = s.buf[:0]
	return nil
}

// StreamReader reads what a StreamWriter wrote.
type StreamReader struct {
	// Base is the root of the checkpoint whose objects the stream leaves out, or zero.
	Base Hash

	r      *bufio.Reader
	header [headerSize]byte
}

// NewStreamReader reads the opening of a stream.
func NewStreamReader(r io.Reader) (*StreamReader, error) {
	s := &StreamReader{r: bufio.NewReaderSize(r, 32<<10)}
	var opening [len(streamMagic) + 1 + len(Hash{})]byte
	if err := s.fill(opening[:]); err != nil {
		return nil, err
	}
	if string(opening[:len(streamMagic)]) != streamMagic {
		return nil, damaged("this is not a checkpoint stream")
	}
	if version := opening[len(streamMagic)]; version != formatVersion {
		return nil, fmt.Errorf("%w: stream version %d; rebuild the sandbox image with this release of Turnstead", ErrVersion, version)
	}
	s.Base = Hash(opening[len(streamMagic)+1:])
	return s, nil
}

func (s *StreamReader) fill(b []byte) error {
	for len(b) > 0 {
		n, err := s.r.Read(b)
		b = b[n:]
		switch {
		case err == io.EOF && len(b) > 0: // A wrapped EOF is a transport's failure, not the end.
			return damaged("the stream ends early")
		case err != nil && len(b) > 0:
			return fmt.Errorf("read stream: %w", err)
		}
	}
	return nil
}

// Next reads an object into buf or a larger buffer. It does not verify it.
func (s *StreamReader) Next(buf []byte) (Object, error) {
	if err := s.fill(s.header[:]); err != nil {
		return Object{}, err
	}
	h, err := decodeHeader(s.header[:])
	if err != nil {
		return Object{}, err
	}
	o := Object{h, slices.Grow(buf[:0], int(h.StoredSize))[:h.StoredSize]}
	return o, s.fill(o.Stored)
}

// End checks that the stream holds nothing more.
func (s *StreamReader) End() error {
	_, err := s.r.ReadByte()
	switch {
	case err == nil:
		return damaged("the stream goes on past its last object")
	case errors.Is(err, io.EOF):
		return nil
	}
	return fmt.Errorf("read stream: %w", err)
}
