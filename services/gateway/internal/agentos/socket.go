package agentos

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/coder/websocket"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/panics"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/sse"
)

const (
	maxTails = 32
	// Until it has authenticated, a socket gets little room and little time.
	anonymousFrameBytes = 64 << 10
	anonymousTime       = 30 * time.Second
	socketWriteTimeout  = 2 * time.Minute
)

// action is a frame from the client.
type action struct {
	Action         string           `json:"action"`
	Token          string           `json:"token"`
	AgentID        string           `json:"agent_id"`
	TeamID         string           `json:"team_id"`
	WorkflowID     string           `json:"workflow_id"`
	SessionID      string           `json:"session_id"`
	UserID         string           `json:"user_id"`
	Message        string           `json:"message"`
	Metadata       *structpb.Struct `json:"metadata"`
	IdempotencyKey string           `json:"idempotency_key"`
	RunID          string           `json:"run_id"`
	LastEventIndex *int32           `json:"last_event_index"`
	OutputSchema   json.RawMessage  `json:"output_schema"`
	Tools          []answer         `json:"tools"`
	Requirements   []answer         `json:"step_requirements"`
	mediaLists
	Version      int32            `json:"version"`
	FactoryInput *structpb.Struct `json:"factory_input"`
}

func (a action) component() string { return cmp.Or(a.AgentID, a.TeamID, a.WorkflowID) }

// socket is one connection. Only its read loop starts tails and changes the token.
type socket struct {
	*server
	conn *websocket.Conn
	// open ends with the connection. calls is the same with the caller's token, or nil without one.
	open, calls context.Context
	deadline    *time.Timer
	work        sync.WaitGroup

	mu    sync.Mutex
	tails map[string]*socketTail // by run
}

// socketTail is the goroutine that sends one run's events to a socket.
type socketTail struct {
	stop context.CancelFunc
	done chan struct{}
	// ending is set once the last frame is being sent. The tail then no longer counts toward maxTails.
	ending atomic.Bool
}

func (s *server) serveSocket(w http.ResponseWriter, r *http.Request) error {
	// The router has checked the origin, where there is no token to ask for.
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return nil //nolint:nilerr // Accept has answered
	}
	ctx, hangUp := context.WithCancel(r.Context())
	k := &socket{server: s, conn: conn, open: ctx, deadline: time.AfterFunc(anonymousTime, hangUp), tails: map[string]*socketTail{}}
	defer func() {
		hangUp()
		k.deadline.Stop()
		_ = conn.CloseNow()
		k.work.Wait()
	}()
	conn.SetReadLimit(anonymousFrameBytes)
	if md, _ := metadata.FromOutgoingContext(ctx); md.Len() > 0 || s.info.AuthMode == auth.None {
		k.admit(ctx)
	}
	k.work.Go(k.keepAlive)
	k.readActions()
	return nil
}

// keepAlive pings until the connection ends. A ping that fails or panics does not stop the next.
func (k *socket) keepAlive() {
	for background.Sleep(k.open, sse.KeepAliveInterval) {
		ctx, cancel := context.WithTimeout(k.open, socketWriteTimeout)
		_ = panics.Catch(func() error { return k.conn.Ping(ctx) })
		cancel()
	}
}

// readActions greets the client, and acts on its frames until a read or a write fails.
func (k *socket) readActions() {
	if k.send(controlFrame("connected", object{"message": "Connected.", "requires_auth": k.calls == nil})) != nil {
		return
	}
	for {
		_, data, err := k.conn.Read(k.open)
		if err != nil || k.handleFrame(data) != nil {
			return
		}
	}
}

// handleFrame tells the client of a frame that is refused. It returns an error only if it cannot.
func (k *socket) handleFrame(data []byte) error {
	var a action
	if json.Unmarshal(data, &a) != nil || !utf8.Valid(data) {
		return k.send(controlFrame("error", object{"error": "The frame is not a valid action: send a JSON object such as {\"action\": \"ping\"}."}))
	}
	if err := k.act(a); err != nil {
		return k.sendError(a.RunID, err)
	}
	return nil
}

func (k *socket) sendError(run string, err error) error {
	fields := errorText(err)
	setText(fields, "run_id", run)
	return k.send(controlFrame("error", fields))
}

func (k *socket) admit(calls context.Context) {
	k.calls = calls
	k.deadline.Stop()
	k.conn.SetReadLimit(k.info.MaxRequestBytes)
}

// send uses the socket's context: ending a write's own would close the connection.
func (k *socket) send(f frame) error {
	data, err := f.marshal()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(k.open, socketWriteTimeout)
	defer cancel()
	return k.conn.Write(ctx, websocket.MessageText, data)
}

func (k *socket) act(a action) error {
	switch {
	case a.Action == "authenticate":
		return k.authenticate(strings.TrimSpace(a.Token))
	case k.calls == nil:
		return k.send(controlFrame("auth_required", object{"error": `Authenticate first: send {"action": "authenticate", "token": "..."}.`}))
	case a.Action == "ping":
		return k.send(controlFrame("pong", nil))
	case a.Action == "start-agent", a.Action == "start-team", a.Action == "start-workflow":
		return k.start(a)
	case a.Action == "continue-agent", a.Action == "continue-team", a.Action == "continue-workflow":
		return k.continueRun(a)
	case a.Action == "reconnect":
		return k.reconnect(a)
	}
	return fmt.Errorf("unknown action %.40q: use authenticate, ping, reconnect, or start- or continue- and then agent, team or workflow", a.Action)
}

func (k *socket) authenticate(token string) error {
	if !auth.IsToken(token) {
		token = ""
	}
	calls := metadata.NewOutgoingContext(k.open, metadata.Pairs("authorization", "Bearer "+strings.TrimPrefix(token, "Bearer ")))
	caller, err := k.agents.GetCaller(calls, &apiv1.GetCallerRequest{})
	if err != nil {
		return k.send(controlFrame("auth_error", errorText(err)))
	}
	k.admit(calls)
	if err := k.send(controlFrame("authenticated", object{"message": "Authenticated."})); err != nil || k.info.AuthMode != auth.JWT {
		return err
	}
	return k.send(controlFrame("authenticated", object{"message": "Authenticated.", "user_id": orNull(caller.GetUserId())}))
}

func (k *socket) start(a action) error {
	attachments, err := a.attachments()
	if err := cmp.Or(err, k.checkRoom("")); err != nil {
		return err
	}
	run, err := k.runs.CreateRun(k.calls, &apiv1.CreateRunRequest{
		AgentId: a.component(), SessionId: a.SessionID, UserId: a.UserID,
		Message: a.Message, Metadata: a.Metadata, IdempotencyKey: a.IdempotencyKey, Version: a.Version, FactoryInput: a.FactoryInput,
		Attachments: attachments, OutputSchema: strings.TrimPrefix(string(a.OutputSchema), "null"),
	})
	if err == nil {
		k.follow(run.GetId(), func(ctx context.Context, send sender) { k.tail(ctx, run, -1, firstFrame(run), send) })
	}
	return err
}

func (k *socket) reconnect(a action) error {
	last := *cmp.Or(a.LastEventIndex, new(int32(-1)))
	if last < -1 || last == math.MaxInt32 {
		return failure.Invalid("last_event_index", "must be the index of the last event received")
	}
	run, err := k.currentRun(k.calls, a.RunID, a.component(), a.SessionID)
	if err := cmp.Or(err, k.checkRoom(run.GetId())); err != nil {
		return err
	}
	k.follow(run.GetId(), func(ctx context.Context, send sender) { k.resume(ctx, run, last, send) })
	return nil
}

func (k *socket) continueRun(a action) error {
	run, err := k.currentRun(k.calls, a.RunID, a.component(), a.SessionID)
	if err := cmp.Or(err, k.checkRoom(run.GetId())); err != nil {
		return err
	}
	continued, err := k.decide(k.calls, run, append(a.Tools, a.Requirements...))
	if err == nil {
		k.follow(run.GetId(), func(ctx context.Context, send sender) { k.stream(ctx, continued, run.GetEventCount(), send) })
	}
	return err
}

func (k *socket) checkRoom(run string) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	others := 0
	for id, t := range k.tails {
		if id != run && !t.ending.Load() {
			others++
		}
	}
	if others >= maxTails {
		return fmt.Errorf("this socket already follows %d runs: wait for one to end, or open another socket", maxTails)
	}
	return nil
}

// follow starts a run's tail, once any earlier tail of that run has sent its last frame.
// A tail that panics ends with an error frame, and the socket's other tails go on.
func (k *socket) follow(run string, pump func(context.Context, sender)) {
	ctx, stop := context.WithCancel(k.calls)
	t := &socketTail{stop: stop, done: make(chan struct{})}
	k.mu.Lock()
	earlier := k.tails[run]
	k.tails[run] = t
	k.mu.Unlock()
	if earlier != nil {
		earlier.stop()
		<-earlier.done
	}
	k.work.Go(func() {
		defer close(t.done)
		defer stop()
		defer func() {
			k.mu.Lock()
			defer k.mu.Unlock()
			if k.tails[run] == t {
				delete(k.tails, run)
			}
		}()
		send := func(f frame) error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			// A client that has seen a run end may at once start another in its place.
			t.ending.Store(f.last)
			return k.send(f)
		}
		err := panics.Catch(func() error {
			pump(ctx, send)
			return nil
		})
		if err != nil {
			_ = k.sendError(run, err)
		}
	})
}
