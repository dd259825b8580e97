package native

import (
	"context"
	"errors"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/services/gateway/internal/admission"
)

const (
	// queuedBytes is how much gRPC queues on a stream before a send blocks.
	queuedBytes = 64 << 10
	// largeBytes is the size from which a send waits for its message to leave.
	largeBytes = 16 << 10
)

var errStalled = status.Error(codes.Unavailable, "the call was ended because its client stopped reading or sending: try again, and keep up with the stream")

// call is one call of a gRPC client, as its handler sees it.
type call struct {
	grpc.ServerStream
	ctx      context.Context
	info     *grpc.StreamServerInfo
	gate     *admission.Gate
	incoming rpc.Incoming
	// account is uncounted until the call has been opened.
	account *admission.Account
	isOpen  bool
	// last is the newest answer. Answers leave in order, so all have left once it has.
	last *answer
}

type callKey struct{}

func newCall(gate *admission.Gate, stream grpc.ServerStream, info *grpc.StreamServerInfo) *call {
	c := &call{ServerStream: stream, info: info, gate: gate, incoming: rpc.IncomingOf(stream.Context()), account: gate.Uncounted()}
	c.ctx = context.WithValue(stream.Context(), callKey{}, c)
	// A compressed answer would be a copy whose leaving cannot be seen.
	_ = grpc.SetSendCompressor(c.ctx, encoding.Identity)
	return c
}

func callOf(ctx context.Context) *call { return ctx.Value(callKey{}).(*call) }

func (c *call) Context() context.Context { return c.ctx }

func (c *call) open(user string) error {
	client, _ := peer.FromContext(c.ctx)
	account, err := c.gate.Open(user, client.LocalAddr)
	if err != nil {
		return err
	}
	account.SetUnread(true)
	c.account = account
	c.isOpen = true
	var bytes, fields int
	headers, _ := metadata.FromIncomingContext(c.ctx)
	for name, values := range headers {
		for _, value := range values {
			bytes += len(name) + len(value)
			fields++
		}
	}
	return account.HoldHead(bytes, fields)
}

func (c *call) cut() { c.incoming.End(errStalled) }

// RecvMsg reads a request once there is room for it.
func (c *call) RecvMsg(into any) error {
	if isHealth(c.info.FullMethod) {
		return nil
	}
	request := into.(proto.Message)
	size, body, err := c.next()
	if errors.Is(err, io.EOF) && !c.info.IsClientStream {
		return failure.New(failure.InvalidArgument, "the call has no request: send one message")
	} else if err != nil {
		return err
	}
	if size > c.gate.MaxBytes {
		return status.Errorf(codes.ResourceExhausted, "the message is over the limit of %s: send less", config.FormatBytes(c.gate.MaxBytes))
	}
	data, err := c.account.Receive(c.ctx, admission.Request{
		Method: c.info.FullMethod, Body: body, Size: size, Count: admission.CountProto(request), Cut: c.cut,
	})
	if errors.Is(err, admission.ErrUnreadable) {
		return failure.New(failure.InvalidArgument, "%v: send it again", err)
	} else if err != nil {
		return err
	}
	if err := proto.Unmarshal(data, request); err != nil {
		return failure.New(failure.InvalidArgument, "the request cannot be decoded (%.200s): check the client's version of the API", err)
	}
	if c.info.IsClientStream {
		return nil
	}
	return c.expectEnd()
}

func (c *call) next() (size int64, body io.Reader, err error) {
	defer c.account.Guard(0, c.cut)()
	return c.incoming.Next()
}

// expectEnd waits until the client has said that it will send no more.
func (c *call) expectEnd() error {
	_, _, err := c.next()
	if err == nil {
		return failure.New(failure.InvalidArgument, "the call has more than one request: send one message")
	} else if !errors.Is(err, io.EOF) {
		return err
	}
	c.account.SetUnread(false)
	return nil
}

// SendMsg queues a small answer, and returns from a large one when it has left.
// So the handler keeps its share of memory for as long as gRPC holds the answer.
func (c *call) SendMsg(response any) error {
	// While a send waits, the client of a two-way stream can fill its window.
	if c.info.IsClientStream && c.info.IsServerStream {
		release, err := c.account.HoldUnread()
		if err != nil {
			return err
		}
		defer release()
	}
	next, err := newAnswer(response.(proto.Message))
	if err != nil {
		return err
	}
	defer c.account.Guard(queuedBytes+next.size, c.cut)()
	if err := c.ServerStream.SendMsg(next); err != nil {
		return err
	}
	c.last = next
	if next.size < largeBytes {
		return nil
	}
	select {
	case <-next.left:
		return nil
	case <-c.ctx.Done():
		return status.FromContextError(c.ctx.Err()).Err()
	}
}

// finish closes the account once gRPC holds none of the call's answers.
//
// gRPC gives a server no way to drop what it has queued on one stream. So if the client
// reads nothing while other calls wait for that memory, its whole connection is closed.
func (c *call) finish() {
	defer c.account.Close()
	if !c.isOpen || c.last == nil {
		return
	}
	conn := connOf(c.ctx)
	defer c.account.GuardUntil(queuedBytes+c.last.size, c.account.IsWanted, func() { _ = conn.Close() })()
	select {
	case <-c.last.left:
	case <-conn.closed:
	}
}
