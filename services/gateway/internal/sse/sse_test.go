package sse

import (
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// faultyWriter panics at each keep-alive.
type faultyWriter struct {
	*httptest.ResponseRecorder
	keepAlives int
}

func (w *faultyWriter) Write(text []byte) (int, error) {
	if strings.HasPrefix(string(text), ": keepalive") {
		w.keepAlives++
		panic("a bug")
	}
	return w.ResponseRecorder.Write(text)
}

func TestAStreamGoesOnAfterAPanicInAKeepAlive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := &faultyWriter{ResponseRecorder: httptest.NewRecorder()}
		stream := Open(w)
		defer stream.Close()
		// The clock is synctest's, so this takes no time.
		<-time.After(2*KeepAliveInterval + time.Second)
		if err := stream.Send("text", nil, []byte("hi")); err != nil {
			t.Fatal(err)
		}
		if got := w.Body.String(); w.keepAlives != 2 || got != "event: text\ndata: hi\n\n" {
			t.Errorf("after %d keep-alives, the stream has %q", w.keepAlives, got)
		}
	})
}
