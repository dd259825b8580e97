package links

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
	"github.com/turnstead/turnstead/services/sandboxd/internal/store"
)

// buggyProvider has a tunnel, and runs the functions that a test gives it. Its guest never answers.
type buggyProvider struct {
	provider.Provider
	thaw, openStream func()
	closed           chan struct{}
}

func (*buggyProvider) Node() provider.Node { return provider.Node{Provider: "buggy", HasTunnel: true} }

func (p *buggyProvider) Connect(context.Context, string) (provider.Conn, error) {
	return silentConn{p}, nil
}

func (p *buggyProvider) Thaw(context.Context, string) error {
	p.thaw()
	return nil
}

type silentConn struct{ provider *buggyProvider }

func (silentConn) Invoke(ctx context.Context, _ string, _, _ any, _ ...grpc.CallOption) error {
	<-ctx.Done()
	return ctx.Err()
}

func (c silentConn) NewStream(ctx context.Context, _ *grpc.StreamDesc, _ string, _ ...grpc.CallOption) (grpc.ClientStream, error) {
	c.provider.openStream()
	<-ctx.Done()
	return nil, ctx.Err()
}

func (c silentConn) Close() error {
	c.provider.closed <- struct{}{}
	return nil
}

// computerOf returns a set with the one computer "c". It needs no Postgres, since the row is given and nothing maintains it.
func computerOf(t *testing.T, p *buggyProvider, log *slog.Logger) (*Links, *computer) {
	p.closed = make(chan struct{}, 10)
	set := New([]provider.Provider{p}, nil, func(string) http.Handler { return http.NotFoundHandler() }, 0, log)
	c := newComputer(set, "c", store.ComputerGetRow{Provider: "buggy"})
	set.computers[c.name] = c
	t.Cleanup(func() {
		set.Close()
		c.serving.Wait()
	})
	return set, c
}

func bug() { panic("a bug") }

func TestPanicInAProbeFailsOnlyItsCall(t *testing.T) {
	set, _ := computerOf(t, &buggyProvider{thaw: bug, openStream: func() {}}, slog.New(slog.DiscardHandler))
	err := set.Call(t.Context(), "c", func(ctx context.Context, guest guestv1.GuestServiceClient) error {
		_, err := guest.GetState(ctx, &guestv1.GetStateRequest{})
		return err
	})
	if !failure.Is(err, failure.InternalError) {
		t.Errorf("the call gave %v, want internal_error", err)
	}
	if err := set.Link(t.Context(), "c"); err != nil {
		t.Errorf("the next call gave %v", err)
	}
}

func TestPanicInATunnelClosesOnlyItsLink(t *testing.T) {
	p := &buggyProvider{thaw: func() {}, openStream: bug}
	set, _ := computerOf(t, p, slog.New(slog.DiscardHandler))
	// The second round shows that the computer can be linked again.
	for range 2 {
		if err := set.Link(t.Context(), "c"); err != nil {
			t.Fatal(err)
		}
		<-p.closed
	}
}

func TestPanicInAHandlerIsLoggedAndAnAbortIsNot(t *testing.T) {
	for cause, wantLogged := range map[any]bool{"a bug": true, http.ErrAbortHandler: false} {
		var log strings.Builder
		_, c := computerOf(t, &buggyProvider{}, slog.New(slog.NewTextHandler(&log, nil)))
		server := httptest.NewServer(c.logPanics(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(cause) })))
		response, err := server.Client().Get(server.URL)
		if err == nil {
			_ = response.Body.Close()
			t.Errorf("after %v, the client got an answer", cause)
		}
		server.Close()
		if strings.Contains(log.String(), "stack=") != wantLogged {
			t.Errorf("after %v, the log has %q", cause, &log)
		}
	}
}
