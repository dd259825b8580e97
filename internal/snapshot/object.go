package snapshot

import (
	"encoding/binary"
	"hash/crc32"
	"runtime"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// MaxObjectSize bounds the content of every object.
const MaxObjectSize = 1 << 20

// headerSize is the length of an encoded Header.
const headerSize = 1 + 4 + 4 + 4 + len(Hash{})

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// The coders are made on first use, so that an idle process does not pay for them.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		return must(zstd.NewWriter(nil,
			zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false),
			zstd.WithWindowSize(maxChunk), zstd.WithLowerEncoderMem(true),
			zstd.WithEncoderConcurrency(min(runtime.GOMAXPROCS(0), 8))))
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		return must(zstd.NewReader(nil,
			zstd.WithDecoderMaxMemory(MaxObjectSize), zstd.WithDecodeAllCapLimit(true),
			zstd.WithDecoderConcurrency(min(runtime.GOMAXPROCS(0), 8))))
	})
)

// must is for constructors that fail only on invalid constant options.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Header describes an object, in a stream and in a pack's index alike.
type Header struct {
	Ref
	Size       uint32 // of the content
	StoredSize uint32 // below Size if compressed, else equal
	CRC        uint32 // of the stored bytes, some of whose bits zstd ignores
}

func (h Header) append(b []byte) []byte {
	b = append(b, byte(h.Kind))
	b = binary.LittleEndian.AppendUint32(b, h.Size)
	b = binary.LittleEndian.AppendUint32(b, h.StoredSize)
	b = binary.LittleEndian.AppendUint32(b, h.CRC)
	return append(b, h.Hash[:]...)
}

func decodeHeader(b []byte) (Header, error) {
	h := Header{
		Ref:        Ref{Kind(b[0]), Hash(b[13:headerSize])},
		Size:       binary.LittleEndian.Uint32(b[1:]),
		StoredSize: binary.LittleEndian.Uint32(b[5:]),
		CRC:        binary.LittleEndian.Uint32(b[9:]),
	}
	if h.Kind == KindNone || h.Kind > KindRoot {
		return Header{}, damaged("unknown kind of object %d", h.Kind)
	}
	if h.Size > MaxObjectSize || h.StoredSize > h.Size {
		return Header{}, damaged("object %s claims %d bytes, stored in %d", h.Hash, h.Size, h.StoredSize)
	}
	return h, nil
}

// Object is an object as it is sent and stored. It is not to be trusted until Open has checked it.
type Object struct {
	Header
	Stored []byte
}

// Seal compresses content, whose name is ref, into buf or a larger buffer.
func Seal(ref Ref, content, buf []byte) Object {
	stored := encoder().EncodeAll(content, buf[:0])
	if len(stored) >= len(content) {
		stored = append(stored[:0], content...)
	}
	return Object{Header{ref, uint32(len(content)), uint32(len(stored)), crc32.Checksum(stored, castagnoli)}, stored}
}

// Opener verifies objects, reusing one buffer. The zero value is ready.
type Opener struct{ buf []byte }

// Open checks the object against its hash and returns its content, which is
// valid until the next Open and for as long as o.Stored is.
func (op *Opener) Open(o Object) ([]byte, error) {
	if crc32.Checksum(o.Stored, castagnoli) != o.CRC {
		return nil, damaged("object %s fails its checksum", o.Hash)
	}
	content := o.Stored
	if o.StoredSize < o.Size {
		// zstd's fast path wants a little room past the end.
		room := int(o.Size) + 64
		if cap(op.buf) < room {
			op.buf = make([]byte, 0, max(room, 2*cap(op.buf)))
		}
		var err error
		content, err = decoder().DecodeAll(o.Stored, op.buf[:0:room])
		if err != nil {
			return nil, damaged("object %s does not decompress: %v", o.Hash, err)
		}
	}
	if len(content) != int(o.Size) || RefOf(o.Kind, content) != o.Ref {
		return nil, damaged("object %s does not match its hash", o.Hash)
	}
	return content, nil
}
