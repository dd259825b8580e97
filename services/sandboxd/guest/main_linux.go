// Package guest is the supervisor inside a computer. It drives the harnesses,
// captures and restores their files, and tunnels their model calls to sandboxd.
//
// This package starts the guest on each provider, and is its gRPC surface: it
// checks each call against the fence, and refuses calls that come out of order.
// The work is done by packages under internal: turns, files, tunnel and program.
package guest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"runtime"
	"sync"
	"time"

	"golang.org/x/net/netutil"
	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/environment"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/git"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness/drivers"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/memory"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/meter"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/readonly"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/tunnel"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/workload"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

const (
	// The addresses are fixed, so that every computer shows the same environment.
	relayAddress = "127.0.0.1:17421"
	proxyAddress = "127.0.0.1:17422"
	toolsAddress = "127.0.0.1:17423"
	// modelsAddress is the harnesses' base URL. Their calls go on from there to relayAddress.
	modelsAddress = "127.0.0.1:17424"

	maxToolCalls = 32
	maxRequest   = 64 << 20
	startTimeout = 10 * time.Second
)

// Main runs the mode that args name.
func Main(args []string) error {
	switch {
	case len(args) == 1 && args[0] == "serve":
		return serve(listenForExec)
	case len(args) == 1 && args[0] == layout.PodMode:
		return servePod()
	case len(args) > 1 && args[0] == layout.PodInitMode:
		return makePodMounts(args[1:])
	case len(args) == 1 && args[0] == "connect":
		return connect()
	case len(args) == 1 && args[0] == "agentcore":
		return serveAgentCore()
	case len(args) == 1 && args[0] == supervisorMode:
		return superviseMicroVM()
	case len(args) > 1 && args[0] == readonly.Mode:
		return readonly.Exec(args[1:])
	case len(args) == 2 && args[0] == layout.MeterMode:
		return meter.Main(args[1])
	case len(args) == 1 && args[0] == git.Mode:
		return git.Main()
	}
	return errors.New("usage: turnstead-guest serve|connect|pod|agentcore; this program runs only inside a sandbox")
}

// serve supervises the sandbox until it is destroyed.
func serve(listen func() (net.Listener, error), options ...grpc.ServerOption) error {
	processes, err := workload.Supervise()
	if err != nil {
		return err
	}
	runtime.GOMAXPROCS(min(runtime.GOMAXPROCS(0), 4))
	reserveThreads(runtime.GOMAXPROCS(0) + 8)

	link, err := listen()
	if err != nil {
		return fmt.Errorf("listen for sandboxd: %w", err)
	}
	relay, err := net.Listen("tcp", relayAddress)
	if err != nil {
		return fmt.Errorf("listen for model calls: %w", err)
	}
	proxy, err := net.Listen("tcp", proxyAddress)
	if err != nil {
		return fmt.Errorf("listen for proxy requests: %w", err)
	}
	g, err := startGuest(processes)
	if err != nil {
		return err
	}
	t := tunnel.New(g.authorizeTunnel, tunnel.DefaultHold)
	go t.ServeRelay(relay)
	go t.ServeProxy(proxy, &g.refusals)
	return newLinkServer(g, t, options...).Serve(link)
}

// startGuest readies what is the same on every provider.
func startGuest(processes *workload.Supervisor) (*guest, error) {
	memory.PaceCollector()
	environment.PrepareHome(layout.Home)
	g := newGuest(machine{
		workspace:  layout.Workspace,
		runtime:    layout.Runtime,
		scratch:    []string{layout.Home, layout.Tmp},
		environ:    os.Environ(),
		processes:  processes,
		supervisor: processes,
		drivers:    drivers.ByHarness,
	})
	listener, err := net.Listen("tcp", toolsAddress)
	if err != nil {
		return nil, fmt.Errorf("listen for tool calls: %w", err)
	}
	tools := &http.Server{Handler: g.tools.Handler(), MaxHeaderBytes: 16 << 10}
	tools.SetKeepAlivesEnabled(false)
	go func() { _ = tools.Serve(netutil.LimitListener(listener, maxToolCalls)) }()
	models, err := net.Listen("tcp", modelsAddress)
	if err != nil {
		return nil, fmt.Errorf("listen for the harnesses' model calls: %w", err)
	}
	go g.calls.Serve(models)
	return g, nil
}

// newLinkServer returns the server that sandboxd calls.
func newLinkServer(g *guest, t guestv1.TunnelServiceServer, options ...grpc.ServerOption) *grpc.Server {
	server := grpc.NewServer(append(options,
		grpc.MaxRecvMsgSize(maxRequest), grpc.WriteBufferSize(layout.LinkWrite),
		grpc.StaticStreamWindowSize(layout.LinkWindow), grpc.StaticConnWindowSize(2*layout.LinkWindow),
		grpc.UnaryInterceptor(guardCall), grpc.StreamInterceptor(guardStream),
	)...)
	guestv1.RegisterGuestServiceServer(server, g)
	guestv1.RegisterTunnelServiceServer(server, t)
	guestv1.RegisterProgramServiceServer(server, programs{guest: g})
	return server
}

// guardCall and guardStream make a panic fail only its own call. The services'
// servers get the same from package rpc, which would bring telemetry into the guest.
func guardCall(ctx context.Context, req any, _ *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (_ any, err error) {
	defer panics.Recover(&err)
	return handler(ctx, req)
}

func guardStream(server any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handler grpc.StreamHandler) (err error) {
	defer panics.Recover(&err)
	return handler(server, stream)
}

// reserveThreads makes the runtime start n threads, which it then keeps. It
// would crash if it needed one after the workload had used up the process limit.
func reserveThreads(n int) {
	var locked sync.WaitGroup
	locked.Add(n)
	for range n {
		go func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			locked.Done()
			locked.Wait()
		}()
	}
	locked.Wait()
}
