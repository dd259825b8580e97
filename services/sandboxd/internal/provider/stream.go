package provider

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync/atomic"

	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

// window is how much a guest can send on a stream before sandboxd reads it. It is small because
// each of the workload's connections is a stream. gRPC widens it for a message that is being read.
const window = 128 << 10

// OverStream takes over a byte stream to a guest, and makes it a Conn. The options must give the credentials.
func OverStream(stream net.Conn, options ...grpc.DialOption) (Conn, error) {
	var dialled atomic.Bool
	client, err := grpc.NewClient("passthrough:///guest", append(options,
		grpc.WithContextDialer(func(context.Context, string) (net.Conn, error) {
			if dialled.Swap(true) {
				return nil, errors.New("the link is broken")
			}
			return stream, nil
		}),
		grpc.WithIdleTimeout(0),
		grpc.WithWriteBufferSize(layout.LinkWrite),
		grpc.WithMaxHeaderListSize(32<<10),
		grpc.WithStaticStreamWindowSize(window),
		grpc.WithStaticConnWindowSize(2*layout.LinkWindow))...)
	if err != nil {
		_ = stream.Close()
		return nil, fmt.Errorf("open the link: %w", err)
	}
	return link{client, stream}, nil
}

type link struct {
	*grpc.ClientConn
	stream net.Conn
}

// Close breaks the stream first, since gRPC would otherwise wait for a frozen guest to read its last frame.
func (l link) Close() error {
	_ = l.stream.Close()
	return l.ClientConn.Close()
}
