package api

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/services/gateway/internal/validate"
)

// MaxRequestBytes bounds a request of any protocol. It leaves room for the escapes of JSON and forms.
func MaxRequestBytes(cfg *configv1.Config) int64 {
	limits := cfg.GetGateway()
	return 6*limits.GetMaxMessageBytes() + 18*limits.GetMaxMetadataBytes() + 3*limits.GetMaxAttachmentBytes() + 6*(component.MaxArgumentBytes+maxConfigBytes)
}

func checkIdentifiers(ctx context.Context, req any, _ *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
	if err := validate.Fields(req.(proto.Message)); err != nil {
		return nil, err
	}
	return handler(ctx, req)
}

// CheckBeforeSending is for the HTTP routes' connection: the server could not
// even decode JSON that is nested very deeply, and so could not explain it.
func CheckBeforeSending(ctx context.Context, method string, req, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	if err := validate.Fields(req.(proto.Message)); err != nil {
		return err
	}
	return invoke(ctx, method, req, reply, conn, options...)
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
