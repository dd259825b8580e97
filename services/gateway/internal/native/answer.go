package native

import (
	"sync/atomic"

	"google.golang.org/grpc/encoding"
	protocodec "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"
)

// answer is an encoded message that tells when gRPC has written it or dropped it.
type answer struct {
	mem.SliceBuffer
	size       int
	references atomic.Int32
	left       chan struct{}
}

func newAnswer(message proto.Message) (*answer, error) {
	data, err := proto.Marshal(message)
	a := &answer{SliceBuffer: data, size: len(data), left: make(chan struct{})}
	a.references.Store(1)
	return a, err
}

func (a *answer) Ref() { a.references.Add(1) }

func (a *answer) Free() {
	if a.references.Add(-1) == 0 {
		a.SliceBuffer = nil
		close(a.left)
	}
}

// codec hands an answer to gRPC as it is.
type codec struct{ encoding.CodecV2 }

func newCodec() codec { return codec{encoding.GetCodecV2(protocodec.Name)} }

func (codec) Marshal(message any) (mem.BufferSlice, error) {
	return mem.BufferSlice{message.(*answer)}, nil
}
