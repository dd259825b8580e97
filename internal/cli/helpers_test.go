package cli

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/internal/runs/runstest"
	"github.com/turnstead/turnstead/internal/stack"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// server is a gateway and a queue, whose coordinator the test plays.
type server struct {
	*runstest.Coordinator
	t       *testing.T
	db      *runstest.DB
	address string
}

// startServer adds any lines that it is given to the config.
func startServer(t *testing.T, lines ...string) *server {
	t.Parallel()
	cfg := pgtest.Config(t, "agents: [{id: coder, harness: claude}]\nqueue: {lease_seconds: 600}\n"+strings.Join(lines, "\n"))
	db := runstest.Open(t, cfg)
	listen := map[string]string{stack.Queue: stack.AnyPort, stack.Gateway: stack.AnyPort, stack.HTTP: stack.AnyPort}
	running, err := stack.Start(t.Context(), cfg, pgtest.Log(t), stack.Options{Listen: listen})
	check(t, err)
	t.Cleanup(func() { _ = running.Stop() })
	return &server{Coordinator: runstest.NewCoordinator(t, db), t: t, db: db, address: running.Address(stack.Gateway)}
}

// launch starts a command, and returns the channel that gets its error. Ending ctx is pressing Ctrl-C.
func (s *server) launch(ctx context.Context, in io.Reader, out, notes io.Writer, args ...string) <-chan error {
	root := newRoot()
	root.SetArgs(append([]string{args[0], "--server", s.address}, args[1:]...))
	root.SetIn(in)
	root.SetOut(out)
	root.SetErr(notes)
	done := make(chan error, 1)
	go func() { done <- root.ExecuteContext(ctx) }()
	return done
}

// background starts a command without a terminal. wait returns all that it has written, and then its error's text.
func (s *server) background(ctx context.Context, args ...string) (wait func() (stdout, stderr string)) {
	var out, notes strings.Builder
	done := s.launch(ctx, strings.NewReader("not a terminal\n"), &out, &notes, args...)
	return func() (string, string) {
		if err := <-done; err != nil {
			notes.WriteString(err.Error())
		}
		return out.String(), notes.String()
	}
}

func (s *server) cli(args ...string) (stdout, stderr string) {
	return s.background(s.t.Context(), args...)()
}

func (s *server) takeSavepoint(run *runstest.Run) {
	savepoint := runs.Savepoint{ID: run.Capture().ID, Position: &storedv1.Position{Turn: 1}, Seq: run.TurnSeq}
	check(s.t, s.db.KeepSavepoint(s.t.Context(), run.Lease, savepoint))
}

func (s *server) steering(run *runstest.Run) runs.Steering {
	steering, err := s.db.GetSteering(s.t.Context(), run.Lease, 0)
	check(s.t, err)
	return steering
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

func contains(t *testing.T, what, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("%s lacks %q:\n%s", what, want, got)
		}
	}
}
