package client_test

import (
	"context"
	"io"
	"log"
	"log/slog"
	"os"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/runs/runstest"
	"github.com/turnstead/turnstead/internal/secrets"
	"github.com/turnstead/turnstead/internal/stack"
)

const key = "dummy-key"

func TestMain(m *testing.M) { pgtest.Main(m) }

// server is a gateway and a queue, whose coordinator the test plays.
type server struct {
	*runstest.Coordinator
	tb    testing.TB
	cfg   *configv1.Config
	stack *stack.Stack
	// addresses stay the same across restarts.
	addresses map[string]string
}

func startServer(tb testing.TB) *server {
	cfg := pgtest.Config(tb, "{agents: [{id: coder, harness: claude}], auth: {security_key_env: KEY}, queue: {lease_seconds: 600}}")
	s := &server{
		Coordinator: runstest.NewCoordinator(tb, runstest.Open(tb, cfg)), tb: tb, cfg: cfg,
		addresses: map[string]string{stack.Gateway: stack.AnyPort, stack.HTTP: stack.AnyPort},
	}
	queue, err := stack.Start(tb.Context(), cfg, pgtest.Log(tb), stack.Options{Listen: map[string]string{stack.Queue: stack.AnyPort}})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = queue.Stop() })
	cfg.Services.Queue = queue.Address(stack.Queue)
	s.startGateway()
	tb.Cleanup(s.stopGateway)
	return s
}

func (s *server) startGateway() {
	// Another connection may be given one of the ports for a moment.
	pgtest.Eventually(s.tb, "the gateway starts", func() bool {
		started, err := stack.Start(s.tb.Context(), proto.CloneOf(s.cfg), slog.New(slog.DiscardHandler), stack.Options{Listen: s.addresses, Getenv: getenv})
		if err == nil {
			s.stack = started
		}
		return err == nil
	})
	for name := range s.addresses {
		s.addresses[name] = s.stack.Address(name)
	}
}

func (s *server) stopGateway() {
	if err := s.stack.Stop(); err != nil {
		s.tb.Error(err)
	}
}

// exampleServer starts a server whose agent answers one run with these pieces of text.
func exampleServer(pieces ...string) (address string, stop func()) {
	tb := &exampleTB{}
	s := startServer(tb)
	done := make(chan struct{})
	go func() {
		defer close(done)
		if len(pieces) == 0 {
			return
		}
		run := s.Claim().Begin()
		whole := ""
		for _, piece := range pieces {
			run.Append(runstest.Text(piece))
			whole += piece
		}
		run.Publish(whole)
	}()
	return "http://" + s.addresses[stack.HTTP], func() {
		<-done
		for _, cleanup := range slices.Backward(tb.cleanups) {
			cleanup()
		}
	}
}

// exampleTB lets an example, which has no testing.T, use pgtest.
type exampleTB struct {
	testing.TB
	cleanups []func()
}

func (*exampleTB) Helper()                           {}
func (*exampleTB) Context() context.Context          { return context.Background() }
func (*exampleTB) Output() io.Writer                 { return os.Stderr }
func (*exampleTB) TempDir() string                   { return os.TempDir() } // names a store that is never opened
func (*exampleTB) Error(args ...any)                 { log.Panic(args...) }
func (*exampleTB) Fatal(args ...any)                 { log.Panic(args...) }
func (*exampleTB) Fatalf(format string, args ...any) { log.Panicf(format, args...) }
func (tb *exampleTB) Cleanup(cleanup func())         { tb.cleanups = append(tb.cleanups, cleanup) }

// getenv gives the same key for the gateway and the models, and none for the secrets.
func getenv(name string) string {
	if name == secrets.DefaultKeyVariable {
		return ""
	}
	return key
}
