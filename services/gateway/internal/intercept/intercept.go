// Package intercept joins gRPC interceptors, for servers that call them by themselves.
package intercept

import (
	"context"

	"google.golang.org/grpc"
)

// Pair is one step in the handling of a call, for both kinds of method.
type Pair struct {
	Unary  grpc.UnaryServerInterceptor
	Stream grpc.StreamServerInterceptor
}

// Chain returns the pair that runs these in order.
func Chain(first Pair, rest ...Pair) Pair {
	if len(rest) == 0 {
		return first
	}
	next := Chain(rest[0], rest[1:]...)
	return Pair{
		Unary: func(ctx context.Context, req any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
			return first.Unary(ctx, req, info, func(ctx context.Context, req any) (any, error) { return next.Unary(ctx, req, info, handler) })
		},
		Stream: func(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
			return first.Stream(service, stream, info, func(service any, stream grpc.ServerStream) error { return next.Stream(service, stream, info, handler) })
		},
	}
}

// WithContext returns the stream with another context.
func WithContext(ctx context.Context, stream grpc.ServerStream) grpc.ServerStream {
	return withContext{stream, ctx}
}

type withContext struct {
	grpc.ServerStream
	ctx context.Context
}

func (s withContext) Context() context.Context { return s.ctx }
