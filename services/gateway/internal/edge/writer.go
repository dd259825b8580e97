package edge

import (
	"net/http"
	"slices"

	"github.com/turnstead/turnstead/services/gateway/internal/admission"
)

// writePiece is how much of an answer a client must take for it to count as reading.
const writePiece = 64 << 10

// guardedWriter is the writer of every route. A write to it fails if the client stalls.
type guardedWriter struct {
	http.ResponseWriter
	account *admission.Account
}

func (w guardedWriter) Write(data []byte) (written int, err error) {
	for piece := range slices.Chunk(data, writePiece) {
		done := w.account.Guard(len(piece), w.cut)
		n, err := w.ResponseWriter.Write(piece)
		done()
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

// FlushError is what http.ResponseController calls to flush.
func (w guardedWriter) FlushError() error {
	defer w.account.Guard(writePiece, w.cut)()
	return http.NewResponseController(w.ResponseWriter).Flush()
}

// Flush implements http.Flusher.
func (w guardedWriter) Flush() { _ = w.FlushError() }

// Unwrap lets a WebSocket take the connection over.
func (w guardedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w guardedWriter) cut() {
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(longAgo)
}
