package agentos

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/coder/websocket"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/panics"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/admission"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/edge"
	"github.com/turnstead/turnstead/services/gateway/internal/sse"
)

const (
	// Until it has authenticated, a socket gets little room and little time.
	anonymousFrameBytes = 64 << 10
	anonymousTime       = 30 * time.Second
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
	// caller is whom the token named when it was accepted. Each call checks the token again.
	caller   *auth.Principal
	deadline *time.Timer
	work     sync.WaitGroup

	mu    sync.Mutex
	tails map[string]*socketTail // by run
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
	if caller, err := s.info.Auth.Authenticate(r.Header.Get("Authorization")); err == nil {
		k.admit(ctx, caller)
	}
	k.work.Go(k.keepAlive)
	k.readActions()
	return nil
}

// keepAlive pings until the connection ends. A ping that fails or panics does not stop the next.
func (k *socket) keepAlive() {
	for background.Sleep(k.open, sse.KeepAliveInterval) {
		ctx, cancel := context.WithTimeout(k.open, k.info.Gate.StallLimit)
		_ = panics.Catch(func() error { return k.conn.Ping(ctx) })
		cancel()
	}
}

// readActions greets the client, and acts on its frames until a read or a write fails.
func (k *socket) readActions() {
	if k.send(k.open, controlFrame("connected", object{"message": "Connected.", "requires_auth": k.calls == nil})) != nil {
		return
	}
	for {
		_, message, err := k.conn.Reader(k.open)
		if err != nil || k.handleFrame(message) != nil {
			return
		}
	}
}

// handleFrame treats a frame as a request, with an account of its own. It tells
// the client of one that is refused, and returns an error only if it cannot.
func (k *socket) handleFrame(message io.Reader) error {
	caller := cmp.Or(k.caller, &auth.Principal{Subject: admission.Strangers})
	account, err := k.info.Gate.Open(caller.Subject, edge.LocalAddr(k.open))
	if err != nil {
		return k.refuseFrame(message, err)
	}
	defer account.Close()
	ctx := admission.With(cmp.Or(k.calls, k.open), account)
	// Only a frame that starts or continues a run has reason to be large, and both need the same scope.
	req := admission.Request{Method: apiv1.RunService_CreateRun_FullMethodName, Body: message, Size: -1, Count: admission.CountJSON, Cut: k.cut}
	if k.caller != nil {
		req.MayBeLarge = func() error { return caller.Allows(req.Method) }
	}
	data, err := account.Receive(ctx, req)
	if errors.Is(err, admission.ErrUnreadable) {
		return err
	} else if err != nil {
		return k.refuseFrame(message, err)
	}
	var a action
	if json.Unmarshal(data, &a) != nil || !utf8.Valid(data) {
		return k.send(ctx, controlFrame("error", object{"error": "The frame is not a valid action: send a JSON object such as {\"action\": \"ping\"}."}))
	}
	if err := k.act(ctx, a); err != nil {
		return k.sendError(ctx, a.RunID, err)
	}
	return nil
}

// refuseFrame discards the rest of a frame, and says why.
func (k *socket) refuseFrame(message io.Reader, cause error) error {
	giveUp := time.AfterFunc(k.info.Gate.StallLimit, k.cut)
	defer giveUp.Stop()
	if _, err := io.Copy(io.Discard, message); err != nil {
		return err
	}
	return k.sendError(k.open, "", cause)
}

func (k *socket) cut() { _ = k.conn.CloseNow() }

func (k *socket) sendError(ctx context.Context, run string, err error) error {
	fields := errorText(err)
	setText(fields, "run_id", run)
	return k.send(ctx, controlFrame("error", fields))
}

func (k *socket) admit(calls context.Context, caller *auth.Principal) {
	k.calls = calls
	k.caller = caller
	k.deadline.Stop()
	k.conn.SetReadLimit(k.info.Gate.MaxBytes)
}

// send closes the socket if the client stalls. Of ctx it uses only the account, since ending a write would close the socket too.
func (k *socket) send(ctx context.Context, f frame) error {
	data, err := f.marshal()
	if err != nil {
		return err
	}
	defer admission.From(ctx).Guard(len(data), k.cut)()
	return k.conn.Write(k.open, websocket.MessageText, data)
}

func (k *socket) act(ctx context.Context, a action) error {
	switch {
	case a.Action == "authenticate":
		return k.authenticate(ctx, strings.TrimSpace(a.Token))
	case k.calls == nil:
		return k.send(ctx, controlFrame("auth_required", object{"error": `Authenticate first: send {"action": "authenticate", "token": "..."}.`}))
	case a.Action == "ping":
		return k.send(ctx, controlFrame("pong", nil))
	case a.Action == "start-agent", a.Action == "start-team", a.Action == "start-workflow":
		return k.start(ctx, a)
	case a.Action == "continue-agent", a.Action == "continue-team", a.Action == "continue-workflow":
		return k.continueRun(ctx, a)
	case a.Action == "reconnect":
		return k.reconnect(ctx, a)
	}
	return fmt.Errorf("unknown action %.40q: use authenticate, ping, reconnect, or start- or continue- and then agent, team or workflow", a.Action)
}

func (k *socket) authenticate(ctx context.Context, token string) error {
	if !auth.IsToken(token) {
		token = ""
	}
	header := "Bearer " + strings.TrimPrefix(token, "Bearer ")
	caller, err := k.info.Auth.Authenticate(header)
	if err != nil {
		return k.send(ctx, controlFrame("auth_error", errorText(err)))
	}
	k.admit(metadata.NewOutgoingContext(k.open, metadata.Pairs("authorization", header)), caller)
	if err := k.send(ctx, controlFrame("authenticated", object{"message": "Authenticated."})); err != nil || k.info.Auth.Mode != auth.JWT {
		return err
	}
	return k.send(ctx, controlFrame("authenticated", object{"message": "Authenticated.", "user_id": orNull(caller.Subject)}))
}

func (k *socket) start(ctx context.Context, a action) error {
	attachments, err := a.attachments()
	if err := cmp.Or(err, k.checkRoom("")); err != nil {
		return err
	}
	created, err := k.runs.CreateRun(ctx, &apiv1.CreateRunRequest{
		AgentId: a.component(), SessionId: a.SessionID, UserId: a.UserID,
		Message: a.Message, Metadata: a.Metadata, IdempotencyKey: a.IdempotencyKey, Version: a.Version, FactoryInput: a.FactoryInput,
		Attachments: attachments, OutputSchema: strings.TrimPrefix(string(a.OutputSchema), "null"),
	})
	if err != nil {
		return err
	}
	run := outline(created)
	k.follow(ctx, run.GetId(), func(ctx context.Context, send sender) { k.tail(ctx, run, -1, firstFrame(run), send) })
	return nil
}

func (k *socket) reconnect(ctx context.Context, a action) error {
	last := *cmp.Or(a.LastEventIndex, new(int32(-1)))
	if last < -1 || last == math.MaxInt32 {
		return failure.Invalid("last_event_index", "must be the index of the last event received")
	}
	run, err := k.currentRun(ctx, a.RunID, a.component(), a.SessionID)
	if err := cmp.Or(err, k.checkRoom(run.GetId())); err != nil {
		return err
	}
	k.follow(ctx, run.GetId(), func(ctx context.Context, send sender) { k.resume(ctx, run, last, send) })
	return nil
}

func (k *socket) continueRun(ctx context.Context, a action) error {
	run, err := k.currentRun(ctx, a.RunID, a.component(), a.SessionID)
	if err := cmp.Or(err, k.checkRoom(run.GetId())); err != nil {
		return err
	}
	continued, err := k.decide(ctx, run, append(a.Tools, a.Requirements...))
	if err == nil {
		k.follow(ctx, run.GetId(), func(ctx context.Context, send sender) { k.stream(ctx, continued, run.GetEventCount(), send) })
	}
	return err
}
