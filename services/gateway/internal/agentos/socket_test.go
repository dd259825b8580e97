package agentos

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/turnstead/turnstead/internal/platform/memory"
	"github.com/turnstead/turnstead/services/gateway/internal/admission"
)

func TestAPanicEndsOnlyItsTail(t *testing.T) {
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		defer func() { _ = conn.CloseNow() }()
		k := &socket{conn: conn, open: r.Context(), calls: r.Context(), tails: map[string]*socketTail{}}
		frame := admission.With(r.Context(), admission.NewGate(memory.Default, admission.Limits{}).Uncounted())
		k.follow(frame, "first", func(context.Context, sender) { panic("a bug") })
		k.work.Wait()
		k.follow(frame, "second", func(_ context.Context, send sender) { _ = send(controlFrame("queued", object{"run_id": "second"})) })
		k.work.Wait()
	}))
	defer web.Close()
	conn, _, err := websocket.Dial(t.Context(), web.URL, nil) //nolint:bodyclose // the connection owns the body
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.CloseNow() }()
	for _, want := range []struct{ event, run, errorType string }{{"error", "first", "internal_error"}, {"queued", "second", ""}} {
		var got map[string]string
		if err := wsjson.Read(t.Context(), conn, &got); err != nil {
			t.Fatal(err)
		}
		if got["event"] != want.event || got["run_id"] != want.run || got["error_type"] != want.errorType {
			t.Errorf("got the frame %v, want %+v", got, want)
		}
	}
}
