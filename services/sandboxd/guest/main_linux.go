// Package guest is the supervisor inside a computer. It drives the harnesses,
// captures and restores their files, and tunnels their model calls to sandboxd.
package guest

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"runtime"
	"sync"
	"time"

	"golang.org/x/net/netutil"
	"golang.org/x/sys/unix"
	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/chart"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness/drivers"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/readonly"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/workload"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

const (
	linkSocket = "@turnstead-guest"
	// relayAddress is fixed, so that every computer shows the same environment.
	relayAddress = "127.0.0.1:17421"
	toolsAddress = "127.0.0.1:17423"
	chartPath    = "/mcp"
	teamPath     = "/team"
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
	t := newTunnel(g.awaitSecret, linkDownLimit)
	go t.serve(relay)
	go t.serveProxy(proxy, &g.refusals)
	return newLinkServer(g, t, options...).Serve(link)
}

// listenForExec takes links from `connect`.
func listenForExec() (net.Listener, error) {
	link, err := net.Listen("unix", linkSocket)
	return guardedListener{link, layout.LinkUID}, err
}

// startGuest readies what is the same on every provider.
func startGuest(processes *workload.Supervisor) (*guest, error) {
	paceCollector()
	furnishHome(layout.Home)
	g := newGuest(machine{
		workspace: layout.Workspace,
		runtime:   layout.Runtime,
		environ:   os.Environ(),
		relayURL:  "http://" + relayAddress,
		toolsURL:  "http://" + toolsAddress,
		processes: processes,
		commands:  processes,
		drivers:   drivers.ByHarness,
	})
	return g, g.serveTools()
}

func newLinkServer(g *guest, t guestv1.TunnelServiceServer, options ...grpc.ServerOption) *grpc.Server {
	server := grpc.NewServer(append(options, grpc.MaxRecvMsgSize(maxRequest), grpc.WriteBufferSize(layout.LinkWrite),
		grpc.StaticStreamWindowSize(layout.LinkWindow), grpc.StaticConnWindowSize(2*layout.LinkWindow))...)
	guestv1.RegisterGuestServiceServer(server, g)
	guestv1.RegisterTunnelServiceServer(server, t)
	return server
}

// serveTools needs no process of its own, so the end of a turn does not end it.
func (g *guest) serveTools() error {
	listener, err := net.Listen("tcp", toolsAddress)
	if err != nil {
		return fmt.Errorf("listen for tool calls: %w", err)
	}
	tools := http.NewServeMux()
	tools.HandleFunc(chartPath, chart.ServeHTTP)
	tools.HandleFunc(teamPath, g.serveTeam)
	server := &http.Server{Handler: tools, MaxHeaderBytes: 16 << 10}
	server.SetKeepAlivesEnabled(false)
	go func() { _ = server.Serve(netutil.LimitListener(listener, maxToolCalls)) }()
	return nil
}

// connect bridges standard input and output to the guest's socket.
func connect() error {
	runtime.GOMAXPROCS(1)
	reserveThreads(3)
	conn, err := net.Dial("unix", linkSocket)
	for start := time.Now(); err != nil && time.Since(start) < startTimeout; {
		time.Sleep(2 * time.Millisecond)
		conn, err = net.Dial("unix", linkSocket)
	}
	if err != nil {
		return fmt.Errorf("reach the guest: %w", err)
	}
	// The engine copies a few kilobytes at a time. Larger pipes spare it a wait for each.
	for _, pipe := range []uintptr{0, 1} {
		_, _ = unix.FcntlInt(pipe, unix.F_SETPIPE_SZ, layout.LinkWindow/2)
	}
	done := make(chan error, 2)
	pump := func(to io.Writer, from io.Reader) {
		// The wrappers make the copy use this buffer.
		_, err := io.CopyBuffer(struct{ io.Writer }{to}, struct{ io.Reader }{from}, make([]byte, 128<<10))
		done <- err
	}
	go pump(conn, os.Stdin)
	go pump(os.Stdout, conn)
	return <-done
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

// guardedListener accepts only connections made by one user.
type guardedListener struct {
	net.Listener
	uid uint32
}

func (l guardedListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil || l.admits(conn.(*net.UnixConn)) {
			return conn, err
		}
		_ = conn.Close()
	}
}

func (l guardedListener) admits(conn *net.UnixConn) (ok bool) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return false
	}
	err = raw.Control(func(fd uintptr) {
		peer, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
		ok = err == nil && peer.Uid == l.uid
	})
	return ok && err == nil
}
