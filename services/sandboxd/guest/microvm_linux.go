package guest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"sync/atomic"
	"time"

	"golang.org/x/net/netutil"
	"golang.org/x/sys/unix"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/environment"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/microvm"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/workload"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

// In a microVM the guest is two processes, joined by a pair of sockets. The root
// server has the port and the key. The supervisor has the workload's processes
// and files, and none of root's rights, so a symbolic link that the workload
// plants cannot lead it to anything that the workload could not open itself.
const (
	platformAddress     = "0.0.0.0:8080"
	supervisorMode      = "agentcore-supervisor"
	supervisorFD        = 3
	maxRelayConnections = 16
)

// serveAgentCore is the root server. It ends when the supervisor does.
func serveAgentCore() error {
	if err := workload.CheckMicroVM(); err != nil {
		return err
	}
	// The image's working directory is the workload's.
	if err := os.Chdir("/"); err != nil {
		return err
	}
	// The platform chooses the microVM's name, and only root can make it resolve. Most programs do without.
	if err := makeHostnameResolve(); err != nil {
		log.Printf("the host name may not resolve: %v", err)
	}
	supervisor, conn, err := startSupervisor()
	if err != nil {
		return fmt.Errorf("start the supervisor: %w", err)
	}
	relay, err := net.Listen("tcp", relayAddress)
	if err != nil {
		return fmt.Errorf("listen for model calls: %w", err)
	}
	platform, err := net.Listen("tcp", platformAddress)
	if err != nil {
		return fmt.Errorf("listen for AgentCore: %w", err)
	}
	root := microvm.New(conn)
	ended := make(chan error, 3)
	// A kept connection could break unnoticed while the harness is stopped.
	models := httpServer(root.Relay())
	models.SetKeepAlivesEnabled(false)
	go func() { ended <- models.Serve(netutil.LimitListener(relay, maxRelayConnections)) }()
	go func() { ended <- httpServer(root.Handler()).Serve(platform) }()
	go func() { ended <- errors.Join(errors.New("the supervisor has ended"), supervisor.Wait()) }()
	return <-ended
}

func makeHostnameResolve() error {
	name, err := os.Hostname()
	if err != nil {
		return err
	}
	return environment.AddToHostsFile("/etc/hosts", name)
}

func httpServer(handler http.Handler) *http.Server {
	return &http.Server{
		Handler: handler, ReadHeaderTimeout: 30 * time.Second, MaxHeaderBytes: 32 << 10,
		// The workload must not be able to write to the runtime's log.
		ErrorLog: log.New(io.Discard, "", 0),
	}
}

// startSupervisor returns once the supervisor answers.
func startSupervisor() (*exec.Cmd, *grpc.ClientConn, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	theirs := os.NewFile(uintptr(pair[1]), "link")
	supervisor := exec.CommandContext(context.Background(), layout.Guest, supervisorMode)
	supervisor.ExtraFiles = []*os.File{theirs}
	supervisor.Stderr = os.Stderr
	if err := errors.Join(supervisor.Start(), theirs.Close()); err != nil {
		return nil, nil, err
	}
	link, err := onlyConnection(pair[0])
	if err != nil {
		return nil, nil, err
	}
	conn, err := grpc.NewClient("passthrough:///supervisor",
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithIdleTimeout(0),
		grpc.WithContextDialer(func(context.Context, string) (net.Conn, error) { return link.take() }),
		grpc.WithStaticStreamWindowSize(layout.LinkWindow), grpc.WithStaticConnWindowSize(16*layout.LinkWindow))
	if err == nil {
		_, err = guestv1.NewTunnelServiceClient(conn).Ping(context.Background(), &guestv1.PingRequest{})
	}
	return supervisor, conn, err
}

// superviseMicroVM is the supervisor. It ends when the root server does.
func superviseMicroVM() error {
	link, err := onlyConnection(supervisorFD)
	if err != nil {
		return fmt.Errorf("only `turnstead-guest agentcore` starts this mode: %w", err)
	}
	processes, err := workload.SuperviseMicroVM()
	if err != nil {
		return err
	}
	g, err := startGuest(processes)
	if err != nil {
		return err
	}
	return newLinkServer(g, activity{guest: g}).Serve(link)
}

// activity tells the root server whether a turn is running.
type activity struct {
	guestv1.UnimplementedTunnelServiceServer
	guest *guest
}

func (a activity) Ping(context.Context, *guestv1.PingRequest) (*guestv1.PingResponse, error) {
	return &guestv1.PingResponse{TurnRunning: a.guest.turnRunning()}, nil
}

// soleConn is a connection that is also a listener. Accept returns the connection
// once, and after that waits until it is closed.
type soleConn struct {
	net.Conn
	taken  atomic.Bool
	closed context.Context
	close  context.CancelFunc
}

// onlyConnection takes over a socket, and keeps it from any child.
func onlyConnection(fd int) (*soleConn, error) {
	file := os.NewFile(uintptr(fd), "link")
	defer file.Close()
	conn, err := net.FileConn(file)
	c := &soleConn{Conn: conn}
	c.closed, c.close = context.WithCancel(context.Background())
	return c, err
}

func (c *soleConn) take() (net.Conn, error) {
	if c.taken.Swap(true) {
		<-c.closed.Done()
		return nil, net.ErrClosed
	}
	return c, nil
}

func (c *soleConn) Accept() (net.Conn, error) { return c.take() }

func (c *soleConn) Addr() net.Addr { return c.LocalAddr() }

func (c *soleConn) Close() error {
	c.close()
	return c.Conn.Close()
}
