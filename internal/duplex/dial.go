package duplex

import (
	"context"

	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
)

// Dial returns a connection to the server of a preview, once that has accepted it. It outlives ctx.
func Dial(ctx context.Context, to guestv1.ProgramServiceClient, fence *guestv1.Fence) (_ *Conn, err error) {
	open, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, cancel)()
	defer func() {
		if err != nil {
			cancel()
		}
	}()
	stream, err := to.Connect(open, grpc.MaxCallRecvMsgSize(MaxFrame))
	if err != nil {
		return nil, err
	}
	// A failed Send shows in the Recv that follows it.
	_ = stream.Send(&guestv1.Frame{Fence: fence})
	if _, err := stream.Recv(); err != nil {
		return nil, err
	}
	return New(stream, cancel), nil
}

// Accept is the other end of Dial, for a handler that has read the first frame and reached the server.
func Accept(stream Stream) (*Conn, error) {
	if err := stream.Send(&guestv1.Frame{}); err != nil {
		return nil, err
	}
	return New(stream, func() {}), nil
}
