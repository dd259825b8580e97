package store

import (
	"io"
	"sync"

	"github.com/turnstead/turnstead/internal/platform/scratch"
)

// BufferBytes is the size of the buffers that are used again.
const BufferBytes = 1 << 20

// Buffer is scratch memory for a piece of a pack.
type Buffer = scratch.Block[byte]

// buffers spares a transfer a new file for each megabyte when the heap has no room for scratch memory.
var buffers = sync.Pool{New: func() any { return scratch.NewBlock[byte](BufferBytes) }}

// NewBuffer returns a Buffer that may still hold another call's data.
func NewBuffer(size int) *Buffer {
	if size != BufferBytes {
		return scratch.NewBlock[byte](size)
	}
	return buffers.Get().(*Buffer)
}

// Recycle gives up a Buffer that nothing reads or writes any more.
func Recycle(b *Buffer) {
	if b.Len() == BufferBytes {
		buffers.Put(b)
	}
}

// part is the body of one request, of up to partBytes. It takes buffers as it grows.
type part struct {
	buffers []*Buffer
	size    int
}

// add appends as much of b as fits one buffer, and returns how much that was.
func (p *part) add(b []byte) (n int) {
	at := p.size % BufferBytes
	if at == 0 {
		p.buffers = append(p.buffers, NewBuffer(BufferBytes))
	}
	_ = p.buffers[len(p.buffers)-1].Use(func(into []byte) error { // The function cannot fail.
		n = copy(into[at:], b)
		return nil
	})
	p.size += n
	return n
}

// body can seek, which the SDK needs for its checksums and to repeat a request.
func (p *part) body() io.ReadSeeker { return io.NewSectionReader(p, 0, int64(p.size)) }

// ReadAt is only for body, which keeps it within the size.
func (p *part) ReadAt(b []byte, offset int64) (int, error) {
	for rest, at := b, int(offset); len(rest) > 0; {
		n := min(len(rest), BufferBytes-at%BufferBytes)
		p.buffers[at/BufferBytes].CopyTo(rest[:n], at%BufferBytes)
		rest = rest[n:]
		at += n
	}
	return len(b), nil
}

// recycle is only for a part that the server has taken. After a failure, the HTTP client may still be reading it.
func (p *part) recycle() {
	for _, b := range p.buffers {
		Recycle(b)
	}
}
