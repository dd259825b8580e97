package agentcore

import (
	"context"
	"crypto/rand"
	"errors"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
)

// maxStatus is what gRPC's own transport would allow a guest's error.
const maxStatus = 32 << 10

// conn carries unary and server-streaming calls through InvokeAgentRuntime.
type conn struct{ *session }

func (conn) Close() error { return nil }

func (c conn) Invoke(ctx context.Context, method string, args, reply any, opts ...grpc.CallOption) error {
	s := &stream{exchange{session: c.session, ctx: ctx, in: &guestv1.Invocation{Method: method}}, opts}
	defer s.hangUp()
	if err := s.SendMsg(args); err != nil {
		return err
	}
	if err := s.RecvMsg(reply); errors.Is(err, io.EOF) {
		return status.Error(codes.Internal, "cannot unmarshal an answer that has no message")
	} else if err != nil {
		return err
	}
	// Only a call that has succeeded has a message, so the status that follows need not be read.
	s.finish()
	return nil
}

func (c conn) NewStream(ctx context.Context, desc *grpc.StreamDesc, method string, opts ...grpc.CallOption) (grpc.ClientStream, error) {
	if desc.ClientStreams {
		return nil, status.Error(codes.Unimplemented, "AgentCore carries no stream to the guest")
	}
	return &stream{exchange{session: c.session, ctx: ctx, in: &guestv1.Invocation{Method: method, Stream: rand.Text()}}, opts}, nil
}

// stream implements grpc.ClientStream. Its request leaves with the first RecvMsg.
type stream struct {
	exchange
	options []grpc.CallOption
}

func (s *stream) Header() (metadata.MD, error) { return metadata.MD{}, nil }

func (s *stream) Trailer() metadata.MD { return nil }

func (s *stream) CloseSend() error { return nil }

func (s *stream) Context() context.Context { return s.ctx }

func (s *stream) SendMsg(m any) (err error) {
	s.in.Request, err = proto.Marshal(m.(proto.Message))
	return err
}

// RecvMsg gives the codes that gRPC would, and honours the options that bound an untrusted guest.
func (s *stream) RecvMsg(m any) error {
	message, err := s.next()
	if err != nil {
		s.hangUp()
		if _, coded := status.FromError(err); s.ctx.Err() != nil {
			return status.FromContextError(s.ctx.Err()).Err()
		} else if provider.IsLost(err) || !coded && err != io.EOF { //nolint:errorlint // A broken connection wraps io.EOF too.
			return status.Error(codes.Unavailable, err.Error())
		}
		return err
	}
	unmarshal := func(data []byte, m any) error { return proto.Unmarshal(data, m.(proto.Message)) }
	for _, option := range s.options {
		switch o := option.(type) {
		case grpc.ForceCodecCallOption:
			unmarshal = o.Codec.Unmarshal
		case grpc.MaxRecvMsgSizeCallOption:
			if len(message) > o.MaxRecvMsgSize {
				return status.Error(codes.ResourceExhausted, "the message is too large")
			}
		}
	}
	if err := unmarshal(message, m); err != nil {
		return status.Errorf(codes.Internal, "cannot unmarshal the message: %v", err)
	}
	return nil
}
