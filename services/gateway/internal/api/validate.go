package api

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/services/gateway/internal/validate"
)

func checkAndFetch(ctx context.Context, req any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
	if err := validate.Fields(req.(proto.Message)); err != nil {
		return nil, err
	}
	return fetchAnswer(ctx, req, info, handler)
}

func checkStreamedIdentifiers(server any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
	return handler(server, checkedStream{stream})
}

type checkedStream struct{ grpc.ServerStream }

func (s checkedStream) RecvMsg(req any) error {
	if err := s.ServerStream.RecvMsg(req); err != nil {
		return err
	}
	return validate.Fields(req.(proto.Message))
}
