package checkpointd

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/postgres/sql"
	"github.com/turnstead/turnstead/internal/rpc"
	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/internal/snapshot/snapshottest"
	"github.com/turnstead/turnstead/services/checkpointd/internal/repository"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func wantReason(tb testing.TB, err error, reason failure.Reason, mentions string) {
	tb.Helper()
	if e, ok := failure.From(err); !ok || e.Reason != reason || !strings.Contains(e.Message, mentions) {
		tb.Fatalf("got %v (%+v), want %s that mentions %q", err, e, reason, mentions)
	}
}

// replica is a checkpointd behind a real gRPC server.
type replica struct {
	*Service
	tb     testing.TB
	cfg    *configv1.Config
	db     *postgres.DB
	client checkpointdv1.CheckpointServiceClient
}

func start(tb testing.TB) *replica {
	cfg := pgtest.Config(tb, "")
	return (&replica{tb: tb, cfg: cfg, db: pgtest.Open(tb, cfg)}).another()
}

// another starts a replica with an empty cache on the same database and store.
func (r *replica) another() *replica {
	service, err := New(r.tb.Context(), r.cfg, r.db, pgtest.Log(r.tb))
	check(r.tb, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(r.tb, err)
	server := rpc.NewServer()
	service.Register(server)
	served := make(chan error, 1)
	go func() { served <- rpc.Serve(r.tb.Context(), server, listener) }()
	conn, err := rpc.Dial(listener.Addr().String())
	check(r.tb, err)
	r.tb.Cleanup(func() { check(r.tb, errors.Join(conn.Close(), <-served, service.Close())) })
	return &replica{service, r.tb, r.cfg, r.db, checkpointdv1.NewCheckpointServiceClient(conn)}
}

// packs lists every file in the store.
func (r *replica) packs() []string {
	paths, err := filepath.Glob(strings.TrimPrefix(r.cfg.GetCheckpoints().GetUrl(), "file://") + "/packs/*/*")
	check(r.tb, err)
	return paths
}

func (r *replica) count(from string) (n int) {
	r.tb.Helper()
	check(r.tb, r.db.QueryRow(r.tb.Context(), "SELECT count(*) FROM turnstead."+from).Scan(&n))
	return n
}

func (r *replica) collect(policy repository.Policy) {
	r.tb.Helper()
	check(r.tb, r.repository.Collect(r.tb.Context(), policy))
}

// putWriter sends what is written to it as the data of a Put.
type putWriter struct {
	checkpointdv1.CheckpointService_PutClient
}

func (w putWriter) Write(b []byte) (int, error) {
	for frame := range slices.Chunk(b, 256<<10) {
		if err := w.Send(&checkpointdv1.PutRequest{Data: bytes.Clone(frame)}); err != nil {
			return 0, err
		}
	}
	return len(b), nil
}

func (r *replica) beginPut(ctx context.Context, header *checkpointdv1.PutHeader) putWriter {
	call, err := r.client.Put(ctx)
	check(r.tb, err)
	check(r.tb, call.Send(&checkpointdv1.PutRequest{Header: header}))
	return putWriter{call}
}

// end sends the rest. If the server has refused already, the reply says why.
func (w putWriter) end(rest []byte, root snapshot.Hash) (*checkpointdv1.PutResponse, error) {
	if _, err := w.Write(rest); err == nil {
		_ = w.Send(&checkpointdv1.PutRequest{Root: root.Bytes()})
	}
	return w.CloseAndRecv()
}

func (r *replica) getInto(w io.Writer, id string) error {
	call, err := r.client.Get(r.tb.Context(), &checkpointdv1.GetRequest{CheckpointId: id})
	for err == nil {
		var message *checkpointdv1.GetResponse
		if message, err = call.Recv(); err == nil {
			_, err = w.Write(message.GetData())
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// session plays a guest and a coordinator. Trees are built in its Store.
type session struct {
	*snapshottest.Store
	uid uuid.UUID
	// The recovery point, and how many of the Store's objects it covers.
	head string
	root snapshot.Hash
	sent int
}

func (r *replica) newSession() *session {
	s := &session{Store: snapshottest.NewStore(), uid: uuid.New()}
	_, err := r.db.Exec(r.tb.Context(), "INSERT INTO turnstead.sessions (uid, id, component_id, user_id, name) VALUES ($1, $2, 'coder', '', '')", s.uid, s.uid.String())
	check(r.tb, err)
	return s
}

func (s *session) header() *checkpointdv1.PutHeader {
	return &checkpointdv1.PutHeader{SessionUid: s.uid.String(), RunId: uuid.NewString(), ParentId: s.head}
}

func (s *session) increment() []byte { return snapshottest.Stream(s.root, s.Objects[s.sent:]...) }

func (r *replica) put(header *checkpointdv1.PutHeader, stream []byte, root snapshot.Hash) (*checkpointdv1.PutResponse, error) {
	return r.beginPut(r.tb.Context(), header).end(stream, root)
}

func (r *replica) publish(s *session, stored *checkpointdv1.PutResponse) bool {
	r.tb.Helper()
	parent, err := parseOptionalID("parent", s.head)
	check(r.tb, err)
	rows, err := sql.New(r.db).CheckpointPublish(r.tb.Context(), sql.CheckpointPublishParams{ID: uuid.MustParse(stored.GetCheckpointId()), SessionUID: s.uid, ParentID: parent})
	check(r.tb, err)
	if rows == 1 {
		s.head, s.root, s.sent = stored.GetCheckpointId(), snapshot.Hash(stored.GetRoot()), len(s.Objects)
	}
	return rows == 1
}

// commit puts and publishes what the session has built since its recovery point.
func (r *replica) commit(s *session, root snapshot.Hash) *checkpointdv1.PutResponse {
	r.tb.Helper()
	stored, err := r.put(s.header(), s.increment(), root)
	check(r.tb, err)
	if !r.publish(s, stored) {
		r.tb.Fatal("publish refused the checkpoint")
	}
	return stored
}

func (r *replica) wantRestorable(s *session) {
	r.tb.Helper()
	var stream bytes.Buffer
	check(r.tb, r.getInto(&stream, s.head))
	if !bytes.Equal(stream.Bytes(), s.Get(s.root)) {
		r.tb.Fatal("Get served another tree than was put")
	}
}
