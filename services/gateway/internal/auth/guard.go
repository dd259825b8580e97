package auth

import (
	"context"
	"slices"
	"strings"

	"google.golang.org/grpc"
)

// Guarded is a server that does not read the message of a call that it will
// refuse. gRPC would read it, however large, before it calls any interceptor.
type Guarded struct {
	*grpc.Server
	auth *Authenticator
}

// Guard returns what to register services with. server must have the interceptors Unary and Stream.
func (a *Authenticator) Guard(server *grpc.Server) Guarded { return Guarded{server, a} }

// verdict carries the result of admit from a guard to Unary.
type verdict struct{ err error }

type verdictKey struct{}

// RegisterService implements grpc.ServiceRegistrar.
func (g Guarded) RegisterService(desc *grpc.ServiceDesc, service any) {
	guarded := *desc
	guarded.Methods = slices.Clone(desc.Methods)
	for i, method := range desc.Methods {
		name := "/" + desc.ServiceName + "/" + method.MethodName
		guarded.Methods[i].Handler = func(service any, ctx context.Context, read func(any) error, interceptor grpc.UnaryServerInterceptor) (any, error) {
			admitted, err := g.auth.admit(ctx, name)
			if err == nil {
				ctx = admitted
			}
			if err != nil || strings.HasPrefix(name, healthService) {
				read = leaveUnread
			}
			return method.Handler(service, context.WithValue(ctx, verdictKey{}, verdict{err}), read, interceptor)
		}
	}
	g.Server.RegisterService(&guarded, service)
}

func leaveUnread(any) error { return nil }

// healthWatch is open to anyone, so like a health check it is answered unread: for the whole gateway.
type healthWatch struct{ grpc.ServerStream }

func (healthWatch) RecvMsg(message any) error { return leaveUnread(message) }
