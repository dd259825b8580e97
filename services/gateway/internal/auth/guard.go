package auth

import (
	"context"
	"slices"
	"strings"

	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/internal/platform/panics"
)

// Guarded is a server that does not read the message of a call that it will refuse.
//
// gRPC reads the whole message of a unary call before it calls any interceptor,
// so a caller without a token could make the gateway hold a large one. Guarded
// wraps each method's handler, and checks the token first. If the call is
// refused, the message is left unread, and the refusal travels in the context
// to the interceptor Unary, which returns it. The outer interceptors thus count
// and trace a refused call like any other.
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
			// This runs before the server's interceptors, so they cannot stop a panic in it.
			err := panics.Catch(func() error {
				admitted, err := g.auth.admit(ctx, name)
				if err == nil {
					ctx = admitted
				}
				return err
			})
			if err != nil || strings.HasPrefix(name, healthService) {
				read = leaveUnread
			}
			return method.Handler(service, context.WithValue(ctx, verdictKey{}, verdict{err}), read, interceptor)
		}
	}
	g.Server.RegisterService(&guarded, service)
}

func leaveUnread(any) error { return nil }

// healthWatch leaves its request unread, as a health check does, because anyone may call it.
// The answer is then always about the whole gateway.
type healthWatch struct{ grpc.ServerStream }

func (healthWatch) RecvMsg(message any) error { return leaveUnread(message) }
