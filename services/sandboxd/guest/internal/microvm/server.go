// Package microvm is the root server of an AgentCore microVM. It stands where
// sandboxd's link and relay stand on Docker: it passes calls to the supervisor,
// and holds the model's key. It opens no file of the workload's, and signals nothing.
package microvm

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"net/http"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/invocation"
)

const pingTimeout = time.Second

// Server serves AgentCore's container contract.
type Server struct {
	supervisor grpc.ClientConnInterface
	turns      turns

	mu sync.Mutex
	// These three are set once, by the claim. Nothing is drawn or timed before
	// that, since AWS may start many microVMs from one snapshot.
	credential string
	sandbox    *configv1.Sandbox
	claimed    time.Time
	// streams keeps a nil for each that is over, so that a late repeat does not start it again.
	streams  map[string]*call
	inFlight int
	// active is when the microVM was last seen to be busy.
	active time.Time
}

// New returns a vacant server in front of a supervisor.
func New(supervisor grpc.ClientConnInterface) *Server {
	s := &Server{supervisor: supervisor, streams: map[string]*call{}, active: time.Now()}
	s.turns.running = s.turnRunning
	return s
}

// Handler serves the platform's port, which the workload can reach too.
func (s *Server) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /ping", s.ping)
	mux.HandleFunc("POST /invocations", s.invoke)
	return mux
}

// Relay serves the workload's model calls.
func (s *Server) Relay() http.Handler { return &s.turns }

func (s *Server) turnRunning(ctx context.Context) (bool, error) {
	answer, err := guestv1.NewTunnelServiceClient(s.supervisor).Ping(ctx, &guestv1.PingRequest{})
	return answer.GetTurnRunning(), err
}

// lifeUsed is the share of the microVM's lifetime that is over. The caller holds mu.
func (s *Server) lifeUsed() float64 {
	if s.sandbox == nil {
		return 0
	}
	return time.Since(s.claimed).Seconds() / float64(s.sandbox.GetMaxLifetimeSeconds())
}

// ping keeps the microVM alive during a call or a turn, also one that awaits
// approval, but never beyond its lifetime. The time that it reports advances only while it is busy.
func (s *Server) ping(w http.ResponseWriter, req *http.Request) {
	ctx, cancel := context.WithTimeout(req.Context(), pingTimeout)
	defer cancel()
	running, err := s.turnRunning(ctx)
	s.mu.Lock()
	health := "Healthy"
	// A supervisor that is slow to answer is probably short of CPU.
	if (running || err != nil || s.inFlight > 0) && s.sandbox != nil && s.lifeUsed() < 1 {
		health = "HealthyBusy"
		s.active = time.Now()
	}
	updated := s.active.Unix()
	s.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]any{"status": health, "time_of_last_update": updated})
}

// invoke always answers 200, since AgentCore drops the body of any other status.
func (s *Server) invoke(w http.ResponseWriter, req *http.Request) {
	send := func(frame *guestv1.InvocationFrame) error {
		if err := invocation.WriteFrame(w, frame); err != nil {
			return err
		}
		return http.NewResponseController(w).Flush()
	}
	w.Header().Set("Content-Type", "text/event-stream")
	in, answer := s.admit(req)
	if answer != nil {
		_ = send(answer)
		return
	}
	s.count(1)
	defer s.count(-1)
	if c := s.callFor(req.Context(), in); c != nil {
		c.page(req.Context(), in.GetReceived(), send)
	} else {
		_ = send(statusFrame(errStreamOver))
	}
}

func (s *Server) count(change int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inFlight += change
}

var (
	vacant  = &guestv1.InvocationFrame{Kind: &guestv1.InvocationFrame_Vacant{Vacant: true}}
	foreign = &guestv1.InvocationFrame{Kind: &guestv1.InvocationFrame_Foreign{Foreign: true}}
)

// admit returns a call for the supervisor, or else the whole answer.
func (s *Server) admit(req *http.Request) (*guestv1.Invocation, *guestv1.InvocationFrame) {
	request, err := invocation.Open(req.Body)
	if err != nil {
		return nil, foreign
	}
	s.mu.Lock()
	wrongCredential := s.isWrongCredential(request.Credential)
	s.mu.Unlock()
	if wrongCredential {
		return nil, foreign
	}
	in, err := request.Call()
	if err != nil {
		return nil, statusFrame(errUnreadable)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sandbox == nil && in.GetClaim() != nil {
		s.credential = request.Credential
		s.sandbox = in.GetClaim()
		s.claimed = time.Now()
	}
	switch {
	case s.sandbox == nil:
		return nil, vacant
	case s.isWrongCredential(request.Credential), in.GetClaim() != nil && !proto.Equal(in.GetClaim(), s.sandbox):
		return nil, foreign
	case in.GetMethod() == "":
		return nil, statusFrame(nil)
	}
	return in, nil
}

// isWrongCredential reports whether the server was claimed with another credential. The caller holds mu.
func (s *Server) isWrongCredential(credential string) bool {
	return s.sandbox != nil && subtle.ConstantTimeCompare([]byte(credential), []byte(s.credential)) != 1
}

// callFor starts a call, or finds the stream that has been started. It returns nil for one that is over.
func (s *Server) callFor(ctx context.Context, in *guestv1.Invocation) *call {
	id := in.GetStream()
	if id == "" {
		return startCall(ctx, func(ctx context.Context, emit func([]byte)) error { return s.forward(ctx, in, emit) })
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	c, known := s.streams[id]
	if !known {
		ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
		c = startCall(ctx, func(ctx context.Context, emit func([]byte)) error { return s.forward(ctx, in, emit) })
		c.abandoned = time.AfterFunc(linger, func() {
			cancel()
			s.mu.Lock()
			defer s.mu.Unlock()
			s.streams[id] = nil
		})
		s.streams[id] = c
	}
	return c
}

// statusFrame is the last frame of a call.
func statusFrame(err error) *guestv1.InvocationFrame {
	// Marshal fails only if the message is not UTF-8. What it returns then still has the code.
	data, _ := proto.Marshal(status.Convert(err).Proto())
	return &guestv1.InvocationFrame{Kind: &guestv1.InvocationFrame_Status{Status: data}}
}
