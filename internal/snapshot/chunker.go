package snapshot

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
)

// Chunks average about 64 KiB: minChunk, and then one cut in 2^cutBits bytes.
const (
	minChunk = 32 << 10
	maxChunk = 256 << 10
	cutBits  = 15
)

var gear = func() (table [256]uint64) {
	for i := range table {
		sum := sha256.Sum256([]byte{byte(i)})
		table[i] = binary.LittleEndian.Uint64(sum[:])
	}
	return table
}()

// cut returns the length of the first chunk of data, by a gear hash of the
// last 64 bytes. Unlike a Rabin fingerprint, it costs one shift and one add for each byte.
func cut(data []byte) int {
	data = data[:min(len(data), maxChunk)]
	if len(data) <= minChunk {
		return len(data)
	}
	var h uint64
	for _, b := range data[minChunk-64 : minChunk] {
		h = h<<1 + gear[b]
	}
	for i, b := range data[minChunk:] {
		h = h<<1 + gear[b]
		if h>>(64-cutBits) == 0 {
			return minChunk + i + 1
		}
	}
	return len(data)
}

// Chunker cuts content at points that the content defines, reusing one buffer.
// The zero value is ready.
type Chunker struct{ buf []byte }

// Split reads exactly size bytes from r, gives each chunk to sink, and appends
// the chunks to pieces.
func (c *Chunker) Split(pieces []Piece, r io.Reader, size int64, sink Sink) ([]Piece, error) {
	if want := int(min(size, 4*maxChunk)); len(c.buf) < want {
		c.buf = make([]byte, min(max(want, 2*len(c.buf)), 4*maxChunk))
	}
	var window []byte
	for size > 0 || len(window) > 0 {
		if size > 0 && len(window) < maxChunk {
			kept := copy(c.buf, window)
			window = c.buf[:min(int64(len(c.buf)), int64(kept)+size)]
			n, err := io.ReadFull(r, window[kept:])
			if err != nil {
				return nil, fmt.Errorf("read: %w", err)
			}
			size -= int64(n)
		}
		n := cut(window)
		ref, err := sink(KindChunk, window[:n])
		if err != nil {
			return nil, err
		}
		pieces = append(pieces, Piece{ref, int64(n)})
		window = window[n:]
	}
	return pieces, nil
}
