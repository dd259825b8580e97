package snapshot

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
)

// A pack ends with the number of its objects, the hash of its index, packMagic
// and the format's version.
const (
	packMagic   = "TSPACK"
	trailerSize = 4 + sha256.Size + len(packMagic) + 1

	// maxPackSize keeps every offset within 32 bits.
	maxPackSize = 1 << 31
)

// PackWriter writes one pack. It holds all objects but chunks back until
// Finish, so that they lie together and a tree's shape takes few reads.
type PackWriter struct {
	w          *bufio.Writer
	chunkBytes int64
	chunkIndex []byte
	nodes      []byte
	nodeIndex  []byte
}

// NewPackWriter starts a pack.
func NewPackWriter(w io.Writer) *PackWriter {
	return &PackWriter{w: bufio.NewWriterSize(w, 64<<10)}
}

// Add appends an object. It does not keep o.Stored.
func (p *PackWriter) Add(o Object) error {
	if o.Kind != KindChunk {
		p.nodes = append(p.nodes, o.Stored...)
		p.nodeIndex = o.append(p.nodeIndex)
		return nil
	}
	p.chunkBytes += int64(len(o.Stored))
	p.chunkIndex = o.append(p.chunkIndex)
	if _, err := p.w.Write(o.Stored); err != nil {
		return fmt.Errorf("write pack: %w", err)
	}
	return nil
}

// Objects is the number of objects added.
func (p *PackWriter) Objects() int { return (len(p.chunkIndex) + len(p.nodeIndex)) / headerSize }

// Size is the length that the pack would have if it were finished now.
func (p *PackWriter) Size() int64 {
	return p.chunkBytes + int64(len(p.nodes)) + PackTailSize(p.Objects())
}

// Held is the number of bytes that wait in memory for Finish.
func (p *PackWriter) Held() int { return len(p.nodes) + len(p.chunkIndex) + len(p.nodeIndex) }

// Finish writes the rest of the pack, and returns its tail for ReadPackIndex.
func (p *PackWriter) Finish() ([]byte, error) {
	tail := make([]byte, 0, PackTailSize(p.Objects()))
	tail = append(append(tail, p.chunkIndex...), p.nodeIndex...)
	sum := sha256.Sum256(tail)
	tail = binary.LittleEndian.AppendUint32(tail, uint32(p.Objects()))
	tail = append(append(append(tail, sum[:]...), packMagic...), formatVersion)
	// A bufio.Writer keeps its first error for Flush.
	_, _ = p.w.Write(p.nodes)
	_, _ = p.w.Write(tail)
	if err := p.w.Flush(); err != nil {
		return nil, fmt.Errorf("write pack: %w", err)
	}
	return tail, nil
}

// PackTailSize is the length of the index and trailer of a pack of so many objects.
func PackTailSize(objects int) int64 { return int64(objects)*int64(headerSize) + int64(trailerSize) }

// ReadPackIndex verifies the tail of a pack of packSize bytes, and only then
// reports each object and the offset of its stored bytes.
func ReadPackIndex(tail []byte, packSize int64, each func(h Header, offset uint32)) error {
	if len(tail) < trailerSize || packSize > maxPackSize {
		return damaged("the pack's size is impossible")
	}
	index, trailer := tail[:len(tail)-trailerSize], tail[len(tail)-trailerSize:]
	switch {
	case string(trailer[4+sha256.Size:]) != packMagic+string(rune(formatVersion)):
		return damaged("the pack does not end as one of version %d does", formatVersion)
	case PackTailSize(int(binary.LittleEndian.Uint32(trailer))) != int64(len(tail)), sha256.Sum256(index) != Hash(trailer[4:]):
		return damaged("the pack's index fails its checksum")
	}
	size := int64(len(tail))
	for rest := index; len(rest) > 0; rest = rest[headerSize:] {
		h, err := decodeHeader(rest)
		if err != nil {
			return err
		}
		size += int64(h.StoredSize)
	}
	if size != packSize {
		return damaged("the pack has %d bytes, but its index describes %d", packSize, size)
	}
	var offset uint32
	for rest := index; len(rest) > 0; rest = rest[headerSize:] {
		h, _ := decodeHeader(rest) // checked above
		each(h, offset)
		offset += h.StoredSize
	}
	return nil
}
