package modelcalls

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
)

// recipient is the harness's end of a request. All that the harness gets goes through it, so a hold misses nothing.
type recipient struct {
	w http.ResponseWriter
	// turn is nil outside a turn, and step is 0 for a request that is no model call.
	turn *Turn
	step int64
	// begun is set once the harness has a status, after which the answer cannot be replaced.
	begun bool
}

// give sends a piece of an answer, which brings it to reached. The status and header go with the first piece.
func (r *recipient) give(ctx context.Context, status int, header http.Header, piece []byte, reached progress) error {
	if r.turn != nil {
		if err := r.turn.admit(ctx, r.step, reached); err != nil {
			return err
		}
	}
	if !r.begun {
		r.begun = true
		maps.Copy(r.w.Header(), header)
		r.w.WriteHeader(status)
	}
	if _, err := r.w.Write(piece); err != nil {
		return err
	}
	return http.NewResponseController(r.w).Flush()
}

// wholeAnswer is one that is not streamed.
type wholeAnswer struct {
	status int
	header http.Header
	body   []byte
}

func (r *recipient) giveWhole(ctx context.Context, a *wholeAnswer) error {
	return r.give(ctx, a.status, a.header, a.body, ended)
}

// errorAnswer returns a final error of the hop's own, in the form that both vendors' clients understand.
func errorAnswer(status int, format string, args ...any) *wholeAnswer {
	body, _ := json.Marshal(map[string]any{"type": "error", "error": map[string]string{"type": relayError, "message": fmt.Sprintf(format, args...)}})
	return &wholeAnswer{status, http.Header{"Content-Type": {"application/json"}, shouldRetry: {"false"}}, body}
}
