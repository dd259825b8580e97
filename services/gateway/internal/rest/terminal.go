package rest

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"
	"google.golang.org/grpc/status"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/panics"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/edge"
	"github.com/turnstead/turnstead/services/gateway/internal/sse"
)

const (
	// maxSocketFrame is the most that one write to a terminal may have.
	maxSocketFrame = 32 << 10
	greetingTime   = 30 * time.Second
	socketStall    = 2 * time.Minute
)

// terminalSockets serves a terminal over a WebSocket, on which a browser's keys stay in order and cost no request each.
// Binary frames are the terminal's bytes, in both directions, and text frames are JSON.
type terminalSockets struct {
	router *edge.Router
	api    apiv1.PreviewServiceClient
}

// control is a text frame of the client. Its first has the token, since a browser can give a WebSocket no header.
type control struct {
	Token   string `json:"token"`
	Offset  int64  `json:"offset"`
	Columns int32  `json:"columns"`
	Rows    int32  `json:"rows"`
}

func (t terminalSockets) register() {
	t.router.Add(edge.Route{Pattern: "GET /v1/sessions/{session}/terminals/{terminal}/socket", Public: true, Refuse: writeError, Handler: t})
}

func (t terminalSockets) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// The router has checked the origin, where there is no token to ask for.
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return
	}
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(maxSocketFrame)
	s := terminalSocket{conn: conn, api: t.api, session: r.PathValue("session"), terminal: r.PathValue("terminal")}
	if err := s.serve(r.Context(), t.router); err != nil {
		problem, _ := marshaler.Marshal(status.Convert(err).Proto())
		_ = s.sendJSON(r.Context(), "error", json.RawMessage(problem))
	}
	_ = conn.Close(websocket.StatusNormalClosure, "")
}

type terminalSocket struct {
	conn              *websocket.Conn
	api               apiv1.PreviewServiceClient
	session, terminal string
}

func (s terminalSocket) serve(ctx context.Context, router *edge.Router) error {
	greeting, err := s.readGreeting(ctx)
	if err != nil {
		return err
	}
	calls, account, err := router.Admit(ctx, greeting.Token)
	if err != nil {
		return err
	}
	defer account.Close()
	calls, hangUp := context.WithCancelCause(calls)
	var typing sync.WaitGroup
	defer typing.Wait()
	defer hangUp(nil)
	// Reads and pings do not use the calls' context, whose end would close the socket before it has been told why.
	frames := make(chan *apiv1.WriteTerminalRequest)
	go func() { hangUp(panics.Catch(func() error { return s.readFrames(ctx, calls, greeting, frames) })) }()
	go s.keepAlive(ctx)
	typing.Go(func() { hangUp(panics.Catch(func() error { return s.write(calls, frames) })) })
	err = s.copyOutput(ctx, calls, greeting.Offset)
	if err != nil && calls.Err() != nil {
		return context.Cause(calls)
	}
	return err
}

func (s terminalSocket) readGreeting(ctx context.Context) (control, error) {
	ctx, cancel := context.WithTimeout(ctx, greetingTime)
	defer cancel()
	_, frame, err := s.conn.Read(ctx)
	if err != nil {
		return control{}, err
	}
	return parseControl(frame)
}

func parseControl(frame []byte) (c control, _ error) {
	if json.Unmarshal(frame, &c) != nil {
		return c, failure.New(failure.InvalidArgument, `the first frame and each text frame must be JSON, such as {"token": "...", "columns": 80, "rows": 24}: send keys as binary frames`)
	}
	return c, nil
}

// readFrames turns the greeting's size, and each later frame, into a write.
func (s terminalSocket) readFrames(ctx, calls context.Context, c control, to chan<- *apiv1.WriteTerminalRequest) error {
	var keys []byte
	for {
		select {
		case to <- &apiv1.WriteTerminalRequest{SessionId: s.session, TerminalId: s.terminal, Data: keys, Columns: c.Columns, Rows: c.Rows}:
		case <-calls.Done():
			return nil
		}
		kind, frame, err := s.conn.Read(ctx)
		keys = frame
		c = control{}
		if err == nil && kind == websocket.MessageText {
			keys = nil
			c, err = parseControl(frame)
		}
		if err != nil {
			return err
		}
	}
}

func (s terminalSocket) write(calls context.Context, frames <-chan *apiv1.WriteTerminalRequest) error {
	for {
		select {
		case req := <-frames:
			if _, err := s.api.WriteTerminal(calls, req); err != nil {
				return err
			}
		case <-calls.Done():
			return nil
		}
	}
}

// keepAlive stops a proxy from closing a socket on which nobody types. ctx ends with the request.
func (s terminalSocket) keepAlive(ctx context.Context) {
	defer panics.Log()
	for background.Sleep(ctx, sse.KeepAliveInterval) {
		_ = s.conn.Ping(ctx)
	}
}

func (s terminalSocket) copyOutput(ctx, calls context.Context, offset int64) error {
	output, err := s.api.WatchTerminal(calls, &apiv1.WatchTerminalRequest{SessionId: s.session, TerminalId: s.terminal, Offset: offset})
	if err != nil {
		return err
	}
	for {
		piece, err := output.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := s.sendPiece(ctx, piece, offset); err != nil {
			return err
		}
		offset = piece.GetNextOffset()
	}
}

// sendPiece gives the client an offset only where it could not count it, since output has been passed over.
func (s terminalSocket) sendPiece(ctx context.Context, piece *apiv1.TerminalOutput, expected int64) error {
	var errs []error
	if begin := piece.GetNextOffset() - int64(len(piece.GetData())); begin != expected {
		errs = append(errs, s.sendJSON(ctx, "offset", begin))
	}
	if len(piece.GetData()) > 0 {
		errs = append(errs, s.send(ctx, websocket.MessageBinary, piece.GetData()))
	}
	if piece.GetWaitingFor() != "" {
		errs = append(errs, s.sendJSON(ctx, "waiting_for", piece.GetWaitingFor()))
	}
	if piece.ExitCode != nil {
		errs = append(errs, s.sendJSON(ctx, "exit_code", piece.GetExitCode()))
	}
	return errors.Join(errs...)
}

func (s terminalSocket) sendJSON(ctx context.Context, key string, value any) error {
	frame, err := json.Marshal(map[string]any{key: value})
	if err != nil {
		return err
	}
	return s.send(ctx, websocket.MessageText, frame)
}

func (s terminalSocket) send(ctx context.Context, kind websocket.MessageType, frame []byte) error {
	ctx, cancel := context.WithTimeout(ctx, socketStall)
	defer cancel()
	return s.conn.Write(ctx, kind, frame)
}
