// Package rpc holds what every gRPC server and client here has in common.
package rpc

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/resolver"
	"google.golang.org/grpc/resolver/manual"

	"github.com/turnstead/turnstead/internal/platform/panics"
)

const (
	// MaxMessageBytes fits the largest run, with room for its attachments.
	MaxMessageBytes = 64 << 20
	// window is fixed, which bounds what a slow reader leaves in flight on a stream.
	window = 2 << 20
	// stopGrace is how long calls in flight get at shutdown. Callers repeat those that are cut.
	stopGrace = 250 * time.Millisecond
)

// NewServer returns a server with health checks and reflection.
func NewServer(options ...grpc.ServerOption) *grpc.Server {
	server := NewEmptyServer(options...)
	RegisterStandard(server)
	return server
}

// NewEmptyServer returns a server with no service. A panic in a handler ends only its own call.
func NewEmptyServer(options ...grpc.ServerOption) *grpc.Server {
	return grpc.NewServer(append([]grpc.ServerOption{
		grpc.MaxRecvMsgSize(MaxMessageBytes),
		grpc.StaticStreamWindowSize(window),
		grpc.StaticConnWindowSize(8 * window),
		grpc.WaitForHandlers(true),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: 15 * time.Second, Timeout: 10 * time.Second}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: 5 * time.Second, PermitWithoutStream: true}),
		grpc.ChainUnaryInterceptor(recoverUnary),
		grpc.ChainStreamInterceptor(recoverStream),
	}, options...)...)
}

func recoverUnary(ctx context.Context, req any, _ *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (_ any, err error) {
	defer panics.Recover(&err)
	return handler(ctx, req)
}

func recoverStream(server any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handler grpc.StreamHandler) (err error) {
	defer panics.Recover(&err)
	return handler(server, stream)
}

// RegisterStandard adds health checks and reflection.
func RegisterStandard(server reflection.GRPCServer) {
	grpc_health_v1.RegisterHealthServer(server, health.NewServer())
	reflection.Register(server)
}

// Serve serves until ctx ends, and returns once every handler has.
func Serve(ctx context.Context, server *grpc.Server, listeners ...net.Listener) error {
	failed := make(chan error, len(listeners))
	for _, listener := range listeners {
		go func() { failed <- panics.Catch(func() error { return server.Serve(listener) }) }()
	}
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	forceStop := time.AfterFunc(stopGrace, server.Stop)
	defer forceStop.Stop()
	server.GracefulStop()
	return err
}

// Dial returns a connection to another service. It connects on first use,
// spreads calls over the addresses of a name or of a list with commas, and reconnects quickly.
func Dial(address string, options ...grpc.DialOption) (*grpc.ClientConn, error) {
	target := address
	if strings.Contains(address, ",") {
		var replicas resolver.State
		for one := range strings.SplitSeq(address, ",") {
			replicas.Addresses = append(replicas.Addresses, resolver.Address{Addr: strings.TrimSpace(one)})
		}
		list := manual.NewBuilderWithScheme("list")
		list.InitialState(replicas)
		target = "list:///turnstead"
		options = append(options, grpc.WithResolvers(list))
	} else if host, port, err := net.SplitHostPort(address); err == nil && host != "" && net.ParseIP(host) == nil && !strings.Contains(address, "://") {
		names := pollingDNS{host, port, net.DefaultResolver.LookupHost}
		target = names.Scheme() + ":///" + address
		options = append(options, grpc.WithResolvers(names))
	}
	conn, err := grpc.NewClient(target, append([]grpc.DialOption{
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithNoProxy(),
		grpc.WithDisableServiceConfig(),
		grpc.WithDefaultServiceConfig(`{"loadBalancingConfig": [{"round_robin": {}}]}`),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(MaxMessageBytes)),
		grpc.WithStaticStreamWindowSize(window),
		grpc.WithStaticConnWindowSize(8 * window),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 10 * time.Second, Timeout: 5 * time.Second}),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: 50 * time.Millisecond, Multiplier: 1.5, Jitter: 0.2, MaxDelay: time.Second},
			MinConnectTimeout: 5 * time.Second,
		}),
	}, options...)...)
	if err != nil {
		return nil, fmt.Errorf("dial %s: %w", address, err)
	}
	return conn, nil
}

// IsLoopback reports whether a host, with or without its port, names only this machine.
func IsLoopback(address string) bool {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		host = strings.Trim(address, "[]")
	}
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || (err == nil && ip.IsLoopback())
}
