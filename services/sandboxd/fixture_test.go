//go:build integration

package sandboxd_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/client"
	"github.com/docker/docker/pkg/stdcopy"
	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/gen/sandboxdv1"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/internal/snapshot/snapshottest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd"
	"github.com/turnstead/turnstead/test/dockertest"
	"github.com/turnstead/turnstead/test/model"
)

const (
	keyEnv = "TEST_MODEL_KEY"
	key    = "dummy-key-0123456789-abcdefghij"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// world is one installation. Its tests play the coordinator.
type world struct {
	t      *testing.T
	cfg    *configv1.Config
	db     *postgres.DB
	docker *client.Client
	model  *model.Server
	*replica
}

func newWorld(t *testing.T, adjust ...func(*configv1.Config)) *world {
	t.Helper()
	t.Parallel()
	w := &world{t: t, docker: dockertest.Client(t), model: model.Start(t)}
	w.model.RequireKey(key)
	w.cfg = pgtest.Config(t, fmt.Sprintf(`
namespace: %s
models:
  anthropic: {base_url: %[2]q, api_key_env: %[3]s}
  openai: {base_url: "%[2]s/v1", api_key_env: %[3]s}
agents:
  - {id: coder, harness: claude, sandbox: {image: %[4]q}}
`, dockertest.Namespace(t), w.model.URL, keyEnv, dockertest.Image(t)))
	for _, fn := range adjust {
		fn(w.cfg)
	}
	w.db = pgtest.Open(t, w.cfg)
	w.replica = w.start(" " + key + "\r\n")
	return w
}

type replica struct {
	address   string
	sandboxes sandboxdv1.SandboxServiceClient
	guests    guestv1.GuestServiceClient
	stop      func()
}

// start runs a sandboxd that has this key.
func (w *world) start(modelKey string, adjust ...func(*sandboxd.Options)) *replica {
	t := w.t
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	address := listener.Addr().String()
	opts := sandboxd.Options{
		Advertise: address,
		Getenv:    func(name string) string { return map[string]string{keyEnv: modelKey}[name] },
	}
	for _, fn := range adjust {
		fn(&opts)
	}
	service, err := sandboxd.New(t.Context(), w.cfg, w.db, pgtest.Log(t), opts)
	check(t, err)
	server := rpc.NewServer()
	service.Register(server)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { _ = rpc.Serve(ctx, server, listener) })
	running.Go(func() { _ = service.Run(ctx) })
	conn, err := rpc.Dial(address)
	check(t, err)
	r := &replica{address, sandboxdv1.NewSandboxServiceClient(conn), guestv1.NewGuestServiceClient(conn), sync.OnceFunc(func() {
		_ = conn.Close()
		cancel()
		running.Wait()
		if err := service.Close(); err != nil {
			t.Error(err)
		}
	})}
	t.Cleanup(r.stop)
	return r
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantReason(t *testing.T, err error, reason failure.Reason, fragments ...string) {
	t.Helper()
	if e, ok := failure.From(err); !ok || e.Reason != reason {
		t.Fatalf("got %v (%+v), want %s", err, e, reason)
	}
	wantText(t, err.Error(), fragments...)
}

func wantText(t *testing.T, text string, fragments ...string) {
	t.Helper()
	for _, fragment := range fragments {
		if !strings.Contains(text, fragment) {
			t.Errorf("%q is not in %q", fragment, text)
		}
	}
}

// eventually polls for a change that sends no event.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never happened: %s", what)
		}
	}
}

func (w *world) sql(statement string, args ...any) {
	w.t.Helper()
	_, err := w.db.Exec(w.t.Context(), statement, args...)
	check(w.t, err)
}

type computer struct {
	*world
	session      uuid.UUID
	agent        *configv1.AgentSpec
	fence        *guestv1.Fence
	key          *guestv1.TurnKey
	conversation string
}

// record makes the rows of a session that has been claimed and given a computer.
func (w *world) record() *computer {
	w.t.Helper()
	c := &computer{world: w, session: uuid.New(), agent: proto.CloneOf(w.cfg.GetAgents()[0])}
	c.fence = &guestv1.Fence{Computer: "turnstead-test-" + c.session.String(), Secret: []byte(rand.Text()), Epoch: 1}
	w.sql(`INSERT INTO turnstead.sessions (uid, id, component_id, user_id, name) VALUES ($1, $2, 'coder', '', '')`, c.session, c.sessionID())
	w.sql(`INSERT INTO turnstead.bindings (session_uid, phase, run_id) VALUES ($1, 'claimed', $1)`, c.session)
	w.sql(`INSERT INTO turnstead.computers (name, session_uid, session_id, generation, provider, node_id, settings, secret)
		SELECT $1, $2, $3, 7, 'docker', id, '', $4 FROM turnstead.nodes`, c.fence.Computer, c.session, c.sessionID(), c.fence.Secret)
	return c
}

func (c *computer) sessionID() string { return "user's " + c.session.String() }

func (c *computer) create() error {
	created, err := c.sandboxes.CreateComputer(c.t.Context(), &sandboxdv1.CreateComputerRequest{Computer: c.fence.Computer, Agent: c.agent})
	c.fence.Incarnation = created.GetIncarnation()
	return err
}

func (w *world) computer() *computer {
	w.t.Helper()
	c := w.record()
	check(w.t, c.create())
	return c
}

// setPhase stands in for the coordinator, which records the agent when it starts a turn and clears it when the execution ends.
func (c *computer) setPhase(phase string) {
	c.t.Helper()
	agent, err := proto.Marshal(c.agent)
	check(c.t, err)
	c.sql(`UPDATE turnstead.bindings SET phase = $2::text, agent = CASE WHEN $2::text = 'started' THEN $3::bytea END,
			run_id = CASE WHEN $2::text <> 'idle' THEN session_uid END
		WHERE session_uid = $1`, c.session, phase, agent)
}

func (c *computer) retire() {
	c.sql(`UPDATE turnstead.computers SET retired_at = now() WHERE name = $1`, c.fence.Computer)
}

func (c *computer) request(prompt string) *guestv1.StartTurnRequest {
	return &guestv1.StartTurnRequest{Fence: c.fence, Key: c.key, Agent: c.agent, Prompt: prompt, ConversationId: c.conversation}
}

func (c *computer) begin(prompt string) {
	c.t.Helper()
	c.setPhase("started")
	c.fence.Epoch++
	c.key = &guestv1.TurnKey{ExecutionId: uuid.NewString(), Turn: 1}
	_, err := c.guests.StartTurn(c.t.Context(), c.request(prompt))
	check(c.t, err)
}

type outcome struct {
	*guestv1.TurnResult
	events []*apiv1.RunEvent
}

func (o outcome) err() error {
	if o.GetFailure() == nil {
		return nil
	}
	return failure.FromProto(o.GetFailure())
}

// all returns the events of one kind.
func all[Kind any](o outcome, get func(*apiv1.RunEvent) *Kind) (found []*Kind) {
	for _, event := range o.events {
		if kind := get(event); kind != nil {
			found = append(found, kind)
		}
	}
	return found
}

// watch reads the turn from its start, and acknowledges nothing.
func (c *computer) watch() (o outcome, err error) {
	stream, err := c.guests.WatchTurn(c.t.Context(), &guestv1.WatchTurnRequest{Fence: c.fence, Key: c.key})
	for err == nil && o.TurnResult == nil {
		var batch *guestv1.WatchTurnResponse
		batch, err = stream.Recv()
		o.events = append(o.events, batch.GetEvents()...)
		o.TurnResult = batch.GetResult()
	}
	return o, err
}

// finish waits for the result, and checks that the events add up to it.
func (c *computer) finish() outcome {
	c.t.Helper()
	o, err := c.watch()
	check(c.t, err)
	joined := ""
	for _, event := range o.events {
		rest, ok := strings.CutSuffix(joined+event.GetText().GetText(), event.GetTextRetracted().GetText())
		joined = rest
		if !ok {
			c.t.Errorf("retracted %q, which does not end %q", event.GetTextRetracted().GetText(), joined)
		}
	}
	if joined != o.GetContent() {
		c.t.Errorf("the events say %q, and the result %q", joined, o.GetContent())
	}
	if o.err() == nil {
		c.conversation = o.GetConversationId()
	}
	return o
}

func (c *computer) try(prompt string) outcome {
	c.t.Helper()
	c.begin(prompt)
	return c.finish()
}

func (c *computer) turn(prompt string) outcome {
	c.t.Helper()
	o := c.try(prompt)
	check(c.t, o.err())
	return o
}

// capture returns a stream that holds every object.
func (c *computer) capture() (root, data []byte, err error) {
	stream, err := c.guests.Capture(c.t.Context(), &guestv1.CaptureRequest{Fence: c.fence, Full: true})
	for err == nil && root == nil {
		var m *guestv1.CaptureResponse
		m, err = stream.Recv()
		root = m.GetRoot()
		data = append(data, m.GetData()...)
	}
	return root, data, err
}

func (c *computer) save() (root, data []byte) {
	c.t.Helper()
	root, data, err := c.capture()
	check(c.t, err)
	return root, data
}

func (c *computer) state() ([]byte, error) {
	state, err := c.guests.GetState(c.t.Context(), &guestv1.GetStateRequest{Fence: c.fence})
	return state.GetRoot(), err
}

func (c *computer) inspect() container.InspectResponse {
	c.t.Helper()
	found, err := c.docker.ContainerInspect(c.t.Context(), c.fence.Computer)
	check(c.t, err)
	return found
}

// shell runs a script as the workload's user, outside any turn.
func (c *computer) shell(script string) string {
	c.t.Helper()
	exec, err := c.docker.ContainerExecCreate(c.t.Context(), c.fence.Computer, container.ExecOptions{
		Cmd: []string{"bash", "-c", script}, AttachStdout: true, AttachStderr: true,
	})
	check(c.t, err)
	attached, err := c.docker.ContainerExecAttach(c.t.Context(), exec.ID, container.ExecAttachOptions{})
	check(c.t, err)
	defer attached.Close()
	var out strings.Builder
	if _, err := stdcopy.StdCopy(&out, &out, attached.Reader); !errors.Is(err, io.EOF) {
		check(c.t, err)
	}
	return strings.TrimSpace(out.String())
}

// cold restores a capture into a new computer, in small pieces that are each sent twice.
func (c *computer) cold(captured []byte) *computer {
	c.t.Helper()
	store := snapshottest.NewStore()
	root, err := store.Put(bytes.NewReader(captured), snapshot.Limits{})
	check(c.t, err)
	next := c.computer()
	next.agent = c.agent
	next.conversation = c.conversation
	stream := store.Get(root)
	offset := 0
	for piece := range slices.Chunk(stream, 4000) {
		req := &guestv1.RestoreRequest{Fence: next.fence, Root: root[:], Offset: int64(offset), Data: piece, Last: offset+len(piece) == len(stream)}
		for range 2 {
			_, err := next.guests.Restore(c.t.Context(), req)
			check(c.t, err)
		}
		offset += len(piece)
	}
	return next
}

// awaitHold waits until the running turn has reached "@hold name".
func (w *world) awaitHold(name string) {
	w.t.Helper()
	select {
	case <-w.model.Held(name):
	case <-time.After(time.Minute):
		w.t.Fatalf("the model was never asked to hold %s", name)
	}
}

// small makes limits that a test can reach.
func small(cfg *configv1.Config) {
	s := cfg.GetAgents()[0].GetSandbox()
	s.WorkspaceBytes = 8 << 20
	s.RuntimeBytes = 8 << 20
	s.TmpBytes = 32 << 20
	s.HomeBytes = 8 << 20
	s.MemoryBytes = 512 << 20
	s.MaxProcesses = 96
	s.Cpus = 1.5
}
