// Package agentcore emulates the data plane of Amazon Bedrock AgentCore Runtime,
// as AWS documents it and as its users report it. Where the two differ it takes
// the harsher reading. Each session is a container that has no network.
package agentcore

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/docker/docker/client"

	"github.com/turnstead/turnstead/test/dockertest"
)

// The one runtime that exists, and the dummy credentials that may call it.
const (
	Region          = "eu-west-1"
	RuntimeARN      = "arn:aws:bedrock-agentcore:" + Region + ":123456789012:runtime/turnstead-a1B2c3D4e5"
	AccessKeyID     = "EMULATORACCESSKEY"
	SecretAccessKey = "emulator-secret"
)

// SessionLabel is the label of a container that holds its runtime session id.
const SessionLabel = "agentcore.session"

// Options describe the runtime. A zero is AWS's default.
type Options struct {
	// Image is a sandbox image. Its guest is started as the runtime's entrypoint would.
	Image string
	// Reach lists loopback URLs of this process that are reachable, unchanged, from each microVM.
	Reach []string
	// Namespace labels the containers. The default is a new one.
	Namespace string
	// Labels gives further labels for a session's container.
	Labels func(session string) map[string]string

	IdleTimeout, MaxLifetime, PingInterval time.Duration
	// MaxStream is how long one response may last.
	MaxStream time.Duration
	// MaxSessions is the quota of live sessions.
	MaxSessions int
}

// Fault is what goes wrong with one request.
type Fault int

// The faults. Those that lose something break the caller's connection.
const (
	None Fault = iota
	// Throttle answers 429.
	Throttle
	// Conflict answers the retryable 409.
	Conflict
	// BadGateway delivers nothing, and answers 424 citing 502.
	BadGateway
	// LoseRequest delivers nothing.
	LoseRequest
	// LoseResponse delivers the request, and drops the answer.
	LoseResponse
	// CutResponse breaks the answer in the middle of its first piece.
	CutResponse
	// Repeat delivers the request twice, and gives the second answer.
	Repeat
)

// Faults lists them all.
var Faults = []Fault{Throttle, Conflict, BadGateway, LoseRequest, LoseResponse, CutResponse, Repeat}

// Call is a request that has passed the service's checks.
type Call struct {
	Session string
	Stop    bool
	Body    []byte
}

// Emulator is the service. Its methods may be called concurrently.
type Emulator struct {
	// URL is the endpoint.
	URL string

	t       testing.TB
	options Options
	docker  *client.Client
	// dir is mounted in every microVM, where only root can enter it.
	dir  string
	ctx  context.Context
	work sync.WaitGroup

	mu       sync.Mutex
	sessions map[string]*microVM
	started  int
	fault    func(Call) Fault
}

// Start serves until the test ends, and then removes every microVM.
func Start(t testing.TB, options Options) *Emulator {
	t.Helper()
	options.IdleTimeout = cmp.Or(options.IdleTimeout, 900*time.Second)
	options.MaxLifetime = cmp.Or(options.MaxLifetime, 8*time.Hour)
	options.PingInterval = cmp.Or(options.PingInterval, 2*time.Second)
	options.MaxStream = cmp.Or(options.MaxStream, time.Hour)
	options.MaxSessions = cmp.Or(options.MaxSessions, 2500)
	if options.Namespace == "" {
		options.Namespace = dockertest.Namespace(t)
	}
	ctx, cancel := context.WithCancel(context.Background())
	e := &Emulator{t: t, options: options, docker: dockertest.Client(t), ctx: ctx, sessions: map[string]*microVM{}}
	server := httptest.NewUnstartedServer(http.HandlerFunc(e.serve))
	if err := e.makeMount(); err != nil {
		cancel()
		t.Fatalf("set up the AgentCore emulator: %v", err)
	}
	server.Start()
	e.URL = server.URL
	t.Cleanup(func() {
		cancel()
		server.Close()
		e.work.Wait()
	})
	return e
}

// Env returns the variables that point the AWS SDK at the emulator, and at nothing else.
func (e *Emulator) Env() map[string]string {
	return map[string]string{
		"AWS_ENDPOINT_URL_BEDROCK_AGENTCORE": e.URL,
		"AWS_ACCESS_KEY_ID":                  AccessKeyID,
		"AWS_SECRET_ACCESS_KEY":              SecretAccessKey,
		"AWS_EC2_METADATA_DISABLED":          "true",
	}
}

// Inject has fault see each later request, one at a time. Nil ends that.
func (e *Emulator) Inject(fault func(Call) Fault) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.fault = fault
}

// Live lists the sessions that have a microVM, and so are billed.
func (e *Emulator) Live() (sessions []string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for session := range e.sessions {
		sessions = append(sessions, session)
	}
	return sessions
}

// Started counts the microVMs that there have been.
func (e *Emulator) Started() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.started
}

// End takes a session's microVM away unannounced, and returns once it is gone.
func (e *Emulator) End(session string) {
	e.mu.Lock()
	vm := e.sessions[session]
	e.mu.Unlock()
	if vm != nil {
		vm.end()
		<-vm.gone
	}
}

var platformProgram = sync.OnceValues(func() ([]byte, error) {
	dir, err := os.MkdirTemp("", "turnstead-platform-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	build := exec.CommandContext(context.Background(), "go", "build", "-buildvcs=false", "-o", dir, "github.com/turnstead/turnstead/test/agentcore/platform")
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux")
	if output, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, output)
	}
	return os.ReadFile(filepath.Join(dir, "platform"))
})

// makeMount makes the mounted directory, with a socket for each URL that can be reached.
func (e *Emulator) makeMount() error {
	program, err := platformProgram()
	if err != nil {
		return err
	}
	// A test's own directory may be too long for the path of a socket.
	e.dir, err = os.MkdirTemp("", "agentcore-")
	if err != nil {
		return err
	}
	e.t.Cleanup(func() { _ = os.RemoveAll(e.dir) })
	for _, address := range e.options.Reach {
		target, err := url.Parse(address)
		if err != nil || target.Hostname() != "127.0.0.1" {
			return fmt.Errorf("%q is not a loopback URL", address)
		}
		if err := e.forward(filepath.Join(e.dir, target.Port()+".port"), target.Host); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(e.dir, "platform"), program, 0o700)
}

func (e *Emulator) forward(socket, host string) error {
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return err
	}
	transport := &http.Transport{DisableKeepAlives: true, DisableCompression: true}
	proxy := &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(&url.URL{Scheme: "http", Host: host}) },
		Transport: transport, FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
	}
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Otherwise a quick answer closes the request's body while the transport
		// is still looking for its end, and the transport then cuts the answer.
		_ = http.NewResponseController(w).EnableFullDuplex()
		proxy.ServeHTTP(w, r)
	})}
	go func() { _ = server.Serve(listener) }()
	e.t.Cleanup(func() { _ = server.Close() })
	return nil
}
