// Package native serves the API to gRPC clients, within the gateway's memory.
//
// A plain gRPC server reads and decodes a whole request before any interceptor
// runs, and queues an answer for as long as the client cares to leave it there.
// This one reads a request only when its caller has been authenticated and there
// is room for it, and keeps a call's account open until its answers have left.
package native

import (
	"context"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/stats"

	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/services/gateway/internal/admission"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/intercept"
)

const maxHeaderBytes = 64 << 10

// Server is a gRPC server whose RegisterService puts each method behind the gate.
type Server struct {
	*grpc.Server
	gate  *admission.Gate
	chain intercept.Pair
}

// NewServer returns a server with no service. The interceptors of outer run before a
// request is read, and must authenticate the caller. Those of inner run after them, with an account.
func NewServer(gate *admission.Gate, spans stats.Handler, outer, inner intercept.Pair) *Server {
	server := rpc.NewEmptyServer(
		grpc.StatsHandler(spans),
		grpc.Creds(newClosable()),
		grpc.ForceServerCodecV2(newCodec()),
		grpc.StaticStreamWindowSize(admission.Window),
		grpc.MaxHeaderListSize(maxHeaderBytes),
		grpc.MaxConcurrentStreams(uint32(gate.MaxConnections())),
	)
	return &Server{Server: server, gate: gate, chain: intercept.Chain(outer, intercept.Pair{Unary: openUnary, Stream: openStream}, inner)}
}

// RegisterService implements grpc.ServiceRegistrar. A unary method is registered
// as a stream of one message each way, so that its handler can wait for the answer to leave.
func (s *Server) RegisterService(desc *grpc.ServiceDesc, service any) {
	wrapped := *desc
	wrapped.Methods = nil
	wrapped.Streams = nil
	for _, method := range desc.Methods {
		name := "/" + desc.ServiceName + "/" + method.MethodName
		wrapped.Streams = append(wrapped.Streams, grpc.StreamDesc{StreamName: method.MethodName, Handler: s.unaryHandler(name, method.Handler)})
	}
	for _, method := range desc.Streams {
		info := &grpc.StreamServerInfo{
			FullMethod: "/" + desc.ServiceName + "/" + method.StreamName, IsClientStream: method.ClientStreams, IsServerStream: method.ServerStreams,
		}
		method.Handler = s.streamHandler(info, method.Handler)
		wrapped.Streams = append(wrapped.Streams, method)
	}
	s.Server.RegisterService(&wrapped, service)
}

func (s *Server) unaryHandler(name string, handler grpc.MethodHandler) grpc.StreamHandler {
	return func(service any, stream grpc.ServerStream) error {
		c := newCall(s.gate, stream, &grpc.StreamServerInfo{FullMethod: name})
		defer c.finish()
		// The interceptor openUnary reads the request.
		leaveUnread := func(any) error { return nil }
		response, err := handler(service, c.Context(), leaveUnread, s.chain.Unary)
		if err != nil {
			return err
		}
		return c.SendMsg(response)
	}
}

func (s *Server) streamHandler(info *grpc.StreamServerInfo, handler grpc.StreamHandler) grpc.StreamHandler {
	return func(service any, stream grpc.ServerStream) error {
		c := newCall(s.gate, stream, info)
		defer c.finish()
		return s.chain.Stream(service, c, info, handler)
	}
}

func openUnary(ctx context.Context, req any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
	c := callOf(ctx)
	// A probe is answered even when the gateway is full.
	if isHealth(info.FullMethod) {
		return handler(admission.With(ctx, c.account), req)
	}
	if err := c.open(auth.From(ctx).Subject); err != nil {
		return nil, err
	}
	if err := c.RecvMsg(req); err != nil {
		return nil, err
	}
	return handler(admission.With(ctx, c.account), req)
}

func openStream(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
	ctx := stream.Context()
	c := callOf(ctx)
	user := auth.From(ctx).Subject
	if isHealth(info.FullMethod) {
		user = admission.Strangers
		go c.incoming.Discard()
	}
	if err := c.open(user); err != nil {
		return err
	}
	return handler(service, intercept.WithContext(admission.With(ctx, c.account), stream))
}

// isHealth reports whether anyone may call the method. Its request is never
// decoded, so the answer is always about the whole gateway.
func isHealth(method string) bool { return strings.HasPrefix(method, auth.HealthService) }
