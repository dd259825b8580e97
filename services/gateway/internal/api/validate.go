package api

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/services/gateway/internal/validate"
)

// checkRequest applies the rules that hold for the request of every method.
func (b *Backend) checkRequest(ctx context.Context, req any) error {
	if err := validate.Fields(req.(proto.Message)); err != nil {
		return err
	}
	return b.confine(ctx, req.(proto.Message))
}

func (b *Backend) checkAndFetch(ctx context.Context, req any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
	if err := b.checkRequest(ctx, req); err != nil {
		return nil, err
	}
	return fetchAnswer(ctx, req, info, handler)
}

func (b *Backend) checkStream(server any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
	return handler(server, checkedStream{stream, b})
}

type checkedStream struct {
	grpc.ServerStream
	backend *Backend
}

func (s checkedStream) RecvMsg(req any) error {
	if err := s.ServerStream.RecvMsg(req); err != nil {
		return err
	}
	return s.backend.checkRequest(s.Context(), req)
}
