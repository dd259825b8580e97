package gateway_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/golang-jwt/jwt/v5"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/runs/runstest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/checkpointd"
	"github.com/turnstead/turnstead/services/coordinator"
	"github.com/turnstead/turnstead/services/gateway"
	"github.com/turnstead/turnstead/services/gateway/internal/sse"
	"github.com/turnstead/turnstead/services/queue"
)

const (
	secret   = "a-dummy-secret-of-thirty-two-bytes"
	withKey  = "auth: {security_key_env: SECRET}"
	withJWT  = "auth: {jwt: {secret_env: SECRET}}"
	noSuchID = "00000000-0000-4000-8000-000000000000"
)

func TestMain(m *testing.M) {
	sse.KeepAliveInterval = 100 * time.Millisecond
	pgtest.Main(m)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func listen() net.Listener { return must(net.Listen("tcp", "127.0.0.1:0")) }

func dial(t *testing.T, address string) *grpc.ClientConn {
	conn := must(rpc.Dial(address))
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func getenv(string) string { return secret }

// replica is a gateway, seen by one caller. The test plays the coordinator.
type replica struct {
	*runstest.Coordinator
	t       *testing.T
	ctx     context.Context
	cfg     *configv1.Config
	db      *runstest.DB
	queue   *grpc.ClientConn
	service *gateway.Service
	stop    func()
	address string
	conn    *grpc.ClientConn
	runs    apiv1.RunServiceClient
	token   string
}

// start runs a queue, a checkpointd and a gateway on a new database. yaml is added to the config.
func start(t *testing.T, yaml string) replica {
	t.Parallel()
	cfg := pgtest.Config(t, "agents: [{id: coder, name: Coder, harness: claude}, {id: other, harness: claude}]\n"+yaml)
	cfg.Queue.LeaseSeconds = 600
	db := runstest.Open(t, cfg)
	server := rpc.NewServer()
	listener := listen()
	queue.New(cfg, db.DB, pgtest.Log(t)).Register(server)
	// It is not run, so it claims nothing.
	coordinator.New(cfg, db.DB, pgtest.Log(t), coordinator.Peers{}).Register(server)
	checkpoints := must(checkpointd.New(t.Context(), cfg, db.DB, pgtest.Log(t)))
	checkpoints.Register(server)
	t.Cleanup(func() { _ = checkpoints.Close() })
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return replica{Coordinator: runstest.NewCoordinator(t, db), t: t, cfg: cfg, db: db, queue: dial(t, listener.Addr().String())}.another()
}

// another starts a gateway that shares only the database and the queue.
func (g replica) another() replica {
	options := gateway.Options{HTTP: listen(), GRPC: listen(), Queue: g.queue, Checkpointd: g.queue, Coordinator: g.queue, Getenv: getenv}
	service := must(gateway.New(g.t.Context(), g.cfg, pgtest.Open(g.t, g.cfg), pgtest.Log(g.t), options))
	running, stop := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- service.Run(running) }()
	g.stop = sync.OnceFunc(func() {
		stop()
		select {
		case err := <-done:
			equal(g.t, "the gateway's end", err, nil)
		case <-time.After(30 * time.Second):
			g.t.Error("the gateway did not stop")
		}
		_ = service.Close()
	})
	g.t.Cleanup(g.stop)
	g.service = service
	g.address = options.HTTP.Addr().String()
	g.conn = dial(g.t, options.GRPC.Addr().String())
	g.runs = apiv1.NewRunServiceClient(g.conn)
	return g.as(g.token)
}

func (g replica) as(token string) replica {
	ctx, cancel := context.WithTimeout(g.t.Context(), time.Minute)
	g.t.Cleanup(cancel)
	g.token = token
	g.ctx = ctx
	if token != "" {
		g.ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+token)
	}
	return g
}

func sign(method jwt.SigningMethod, key any, claims jwt.MapClaims) string {
	token := jwt.NewWithClaims(method, claims)
	token.Header["kid"] = method.Alg()
	return must(token.SignedString(key))
}

func (g replica) user(name string, scopes ...string) replica {
	return g.as(sign(jwt.SigningMethodHS256, []byte(secret), jwt.MapClaims{"sub": name, "scopes": scopes}))
}

// request takes "METHOD /path". A body that does not start like JSON is sent as a form.
func (g replica) request(route, body string, headers ...string) (*http.Response, error) {
	method, path, _ := strings.Cut(route, " ")
	req := must(http.NewRequestWithContext(g.ctx, method, "http://"+g.address+path, strings.NewReader(body)))
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if strings.HasPrefix(body, "{") {
		req.Header.Set("Content-Type", "application/json")
	}
	if g.token != "" {
		req.Header.Set("Authorization", "Bearer "+g.token)
	}
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host = req.Header.Get("Host")
	return http.DefaultClient.Do(req)
}

// document is a JSON answer or frame.
type document struct {
	t      *testing.T
	label  string
	value  any
	code   int
	header http.Header
}

func (g replica) parse(label string, text []byte) document {
	d := document{t: g.t, label: fmt.Sprintf("%.100s gave %.600s", label, text)}
	decoder := json.NewDecoder(strings.NewReader(string(text)))
	decoder.UseNumber()
	_ = decoder.Decode(&d.value)
	return d
}

func (g replica) call(route, body string, headers ...string) document {
	response := must(g.request(route, body, headers...))
	defer response.Body.Close()
	d := g.parse(fmt.Sprintf("%s %.40q", route, body), must(io.ReadAll(response.Body)))
	d.code = response.StatusCode
	d.header = response.Header
	return d
}

// get follows a path such as data.0.id. # is a list's length, and what is absent is "<absent>".
func (d document) get(path string) string {
	value := d.value
	for key := range strings.SplitSeq(path, ".") {
		list, isList := value.([]any)
		if i, err := strconv.Atoi(key); err == nil && i < len(list) {
			value = list[i]
		} else if key == "#" && isList {
			value = len(list)
		} else {
			fields, _ := value.(map[string]any)
			var found bool
			value, found = fields[key]
			if !found {
				return "<absent>"
			}
		}
	}
	return fmt.Sprint(value)
}

// has checks facts written as path=value.
func (d document) has(facts ...string) document {
	d.t.Helper()
	for _, fact := range facts {
		if path, want, _ := strings.Cut(fact, "="); d.get(path) != want {
			d.t.Errorf("%s is %.100q, want %.100q: %s", path, d.get(path), want, d.label)
		}
	}
	return d
}

func (d document) is(code int, facts ...string) document {
	d.t.Helper()
	if d.code != code {
		d.t.Errorf("status %d, want %d: %s", d.code, code, d.label)
		return d
	}
	return d.has(facts...)
}

// submit queues a run of coder, and returns its id.
func (g replica) submit(session string) string {
	return must(g.runs.CreateRun(g.ctx, &apiv1.CreateRunRequest{AgentId: "coder", SessionId: session, Message: "hi"})).GetId()
}

// stream is an open response of server-sent events.
type stream struct {
	g replica
	*http.Response
	lines *bufio.Reader
}

func (g replica) stream(route, body string, headers ...string) stream {
	g.t.Helper()
	response := must(g.request(route, body, headers...))
	g.t.Cleanup(func() { _ = response.Body.Close() })
	equal(g.t, route, response.Header.Get("Content-Type"), "text/event-stream; charset=utf-8")
	return stream{g, response, bufio.NewReader(response.Body)}
}

// next returns an event, with its SSE fields as header, or an empty document at the end.
func (s stream) next() document {
	header := http.Header{}
	for {
		line, err := s.lines.ReadString('\n')
		if err != nil || (line == "\n" && header.Get("data") != "") {
			d := s.g.parse("the stream", []byte(header.Get("data")))
			d.header = header
			return d
		}
		if name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": "); name != "" {
			header.Set(name, value)
		}
	}
}

func (s stream) ends() {
	s.g.t.Helper()
	equal(s.g.t, "after the last event", s.next().header.Get("data"), "")
}

type socket struct {
	g replica
	*websocket.Conn
}

// socket connects and, if the caller has a JWT, authenticates.
func (g replica) socket() socket {
	conn, _, err := websocket.Dial(g.ctx, "ws://"+g.address+"/workflows/ws", nil)
	k := socket{g, must(conn, err)}
	g.t.Cleanup(func() { _ = conn.CloseNow() })
	conn.SetReadLimit(-1)
	k.next().has("event=connected", fmt.Sprint("requires_auth=", g.cfg.GetAuth() != nil))
	if g.token != "" {
		k.ask(`{"action":"authenticate","token":%q}`, g.token).has("event=authenticated")
		k.next().has("event=authenticated")
	}
	return k
}

func (k socket) next() document {
	_, data, err := k.Read(k.g.ctx)
	return k.g.parse("the socket", must(data, err))
}

func (k socket) ask(format string, args ...any) document {
	equal(k.g.t, "write", k.Write(k.g.ctx, websocket.MessageText, fmt.Appendf(nil, format, args...)), nil)
	return k.next()
}
