package rpc

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/platform/memory"
)

// Incoming is the stream of a call that a server is handling.
//
// gRPC's own way to receive reads a whole message, and decodes it, before a server
// learns its size. So a server that must bound its memory reads from the stream itself.
// The stream's type is internal to gRPC, and tests fail if an upgrade changes these methods.
type Incoming struct{ stream transportStream }

type transportStream interface {
	ReadMessageHeader([]byte) error
	Read(n int) (mem.BufferSlice, error)
	RecvCompress() string
	WriteStatus(*status.Status) error
}

// IncomingOf returns the stream of the call that ctx belongs to. It panics outside a call of a grpc.Server.
func IncomingOf(ctx context.Context) Incoming {
	return Incoming{grpc.ServerTransportStreamFromContext(ctx).(transportStream)}
}

// Next waits for a message, and returns its size and a reader of it. The size of
// a compressed message is not known, and is given as -1. The error is io.EOF
// after the last message. Until the reader is used, the peer can send no more
// than the stream's window.
func (in Incoming) Next() (size int64, message io.Reader, err error) {
	var header [5]byte
	if err := in.stream.ReadMessageHeader(header[:]); err != nil {
		return 0, nil, err
	}
	size = int64(binary.BigEndian.Uint32(header[1:]))
	message = &messageReader{in.stream, size}
	if header[0] == 0 {
		return size, message, nil
	}
	compressor := encoding.GetCompressor(in.stream.RecvCompress())
	if compressor == nil {
		return 0, nil, status.Error(codes.InvalidArgument, "the message is compressed, but grpc-encoding does not say how")
	}
	message, err = compressor.Decompress(message)
	return -1, message, err
}

// Discard drops all that the peer sends, until the call ends.
func (in Incoming) Discard() {
	const piece = 4 << 10
	for {
		data, err := in.stream.Read(piece)
		if err != nil {
			return
		}
		data.Free()
	}
}

// End ends the call with an error. Any goroutine may call it, and a handler that is blocked on the stream then goes on.
func (in Incoming) End(err error) { _ = in.stream.WriteStatus(status.Convert(err)) }

type messageReader struct {
	stream transportStream
	left   int64
}

func (r *messageReader) Read(p []byte) (int, error) {
	if r.left == 0 {
		return 0, io.EOF
	}
	data, err := r.stream.Read(int(min(r.left, int64(len(p)))))
	if errors.Is(err, io.EOF) {
		return 0, io.ErrUnexpectedEOF
	} else if err != nil {
		return 0, err
	}
	defer data.Free()
	r.left -= int64(data.Len())
	return data.CopyTo(p), nil
}

// copiesOfRequest is how often a service holds a request while it handles it: as it came, decoded, and encoded for the next hop.
const copiesOfRequest = 3

// Budgeted returns a registrar whose unary calls wait for a share of a budget before
// their message is read, and hold it until they return. It is for the calls of other services.
// The methods take turns, so that large calls of one cannot hold up those of another.
func Budgeted(server grpc.ServiceRegistrar, budget *memory.Budget) grpc.ServiceRegistrar {
	return budgeted{server, budget}
}

type budgeted struct {
	server grpc.ServiceRegistrar
	budget *memory.Budget
}

func (b budgeted) RegisterService(desc *grpc.ServiceDesc, service any) {
	wrapped := *desc
	wrapped.Methods = slices.Clone(desc.Methods)
	for i, method := range desc.Methods {
		wrapped.Methods[i].Handler = func(service any, ctx context.Context, _ func(any) error, interceptor grpc.UnaryServerInterceptor) (any, error) {
			size, message, err := IncomingOf(ctx).Next()
			if err != nil {
				return nil, err
			}
			if size < 0 || size > MaxMessageBytes {
				return nil, status.Errorf(codes.ResourceExhausted, "a message between services must be uncompressed, and at most %d MiB", MaxMessageBytes>>20)
			}
			share, err := b.budget.Take(ctx, method.MethodName, copiesOfRequest*size)
			if err != nil {
				return nil, err
			}
			defer share.Release()
			read := func(request any) error {
				data := make([]byte, size)
				if _, err := io.ReadFull(message, data); err != nil {
					return err
				}
				return proto.Unmarshal(data, request.(proto.Message))
			}
			return method.Handler(service, ctx, read, interceptor)
		}
	}
	b.server.RegisterService(&wrapped, service)
}
