package checkpointd

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"
	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/internal/runs/runstest"
	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/internal/snapshot/snapshottest"
	"github.com/turnstead/turnstead/services/checkpointd/internal/catalog"
	"github.com/turnstead/turnstead/services/checkpointd/internal/repository"
	"github.com/turnstead/turnstead/test/s3test"
)

func TestMain(m *testing.M) {
	s3test.Setenv()
	// The SDK's pauses between its tries would only slow the tests of a failing server.
	_ = os.Setenv("AWS_MAX_ATTEMPTS", "1")
	pgtest.Main(m)
}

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
	db     *runstest.DB
	conn   *grpc.ClientConn
	client checkpointdv1.CheckpointServiceClient
	// bucket reaches the store behind the service's back.
	bucket *blob.Bucket
}

// medium makes an empty store.
type medium func(tb testing.TB) (location string, bucket *blob.Bucket)

func directory(tb testing.TB) (string, *blob.Bucket) {
	dir := tb.TempDir()
	bucket, err := fileblob.OpenBucket(dir, &fileblob.Options{NoTempDir: true, Metadata: fileblob.MetadataDontWrite})
	check(tb, err)
	return (&url.URL{Scheme: "file", Path: dir}).String(), bucket
}

func start(tb testing.TB) *replica { return startOn(tb, directory) }

func startOn(tb testing.TB, m medium) *replica {
	r := &replica{tb: tb, cfg: pgtest.Config(tb, "")}
	r.cfg.Checkpoints.Url, r.bucket = m(tb)
	r.db = runstest.Open(tb, r.cfg)
	return r.another()
}

// dir is the directory of a store that is one.
func (r *replica) dir() string {
	u, err := url.Parse(r.cfg.GetCheckpoints().GetUrl())
	check(r.tb, err)
	return u.Path
}

// another starts a replica with an empty cache on the same database and store.
func (r *replica) another() *replica {
	service, err := New(r.tb.Context(), r.cfg, r.db.DB, pgtest.Log(r.tb))
	check(r.tb, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(r.tb, err)
	server := rpc.NewServer(service.ServerOptions()...)
	service.Register(server)
	served := make(chan error, 1)
	go func() { served <- rpc.Serve(r.tb.Context(), server, listener) }()
	conn, err := rpc.Dial(listener.Addr().String())
	check(r.tb, err)
	r.tb.Cleanup(func() { check(r.tb, errors.Join(conn.Close(), <-served, service.Close())) })
	return &replica{service, r.tb, r.cfg, r.db, conn, checkpointdv1.NewCheckpointServiceClient(conn), r.bucket}
}

// packs lists every key in the store but its marker's.
func (r *replica) packs() (keys []string) {
	objects, _, err := r.bucket.ListPage(r.tb.Context(), blob.FirstPageToken, 1000, &blob.ListOptions{Prefix: "packs/"})
	check(r.tb, err)
	for _, o := range objects {
		keys = append(keys, o.Key)
	}
	return keys
}

func (r *replica) read(key string) []byte {
	content, err := r.bucket.ReadAll(r.tb.Context(), key)
	check(r.tb, err)
	return content
}

// write replaces what the store has under a key, or with nil removes it.
func (r *replica) write(key string, content []byte) {
	if content == nil {
		check(r.tb, r.bucket.Delete(r.tb.Context(), key))
	} else {
		check(r.tb, r.bucket.WriteAll(r.tb.Context(), key, content, nil))
	}
}

// holding returns the keys of the packs in which content is found.
func (r *replica) holding(content []byte) []string {
	return slices.DeleteFunc(r.packs(), func(key string) bool { return !bytes.Contains(r.read(key), content) })
}

// wantNoGarbage checks that the store, the packs' rows and the checkpoints' lists agree.
func (r *replica) wantNoGarbage() {
	r.tb.Helper()
	var named []string
	check(r.tb, r.db.QueryRow(r.tb.Context(), `SELECT ARRAY(SELECT key FROM turnstead.packs
		WHERE id IN (SELECT unnest(pack_ids) FROM turnstead.checkpoints))`).Scan(&named))
	stored := r.packs()
	slices.Sort(named)
	slices.Sort(stored)
	if rows := r.count("packs"); !slices.Equal(named, stored) || rows != len(named) {
		r.tb.Fatalf("checkpoints name %d packs, the store has %d, and Postgres %d", len(named), len(stored), rows)
	}
	if n := r.count("packs WHERE damaged_at IS NOT NULL OR condemned_at IS NOT NULL"); n > 0 {
		r.tb.Fatalf("%d packs in use are marked as damaged or condemned", n)
	}
}

// listLength is the number of packs that the recovery point names.
func (r *replica) listLength(s *session) int {
	return r.count("checkpoints, unnest(pack_ids) WHERE id = '" + s.head + "'")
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
		message, err = call.Recv()
		if err == nil {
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
	check(r.tb, r.db.Tx(r.tb.Context(), "create session", func(tx *postgres.Tx) error {
		_, err := runs.NewSessions(tx).Create(r.tb.Context(), runs.NewSession{UID: s.uid, ID: s.uid.String(), AgentID: "coder"})
		return err
	}))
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
	var published bool
	err = r.db.Tx(r.tb.Context(), "publish", func(tx *postgres.Tx) (err error) {
		sessions := runs.NewSessions(tx)
		id := uuid.MustParse(stored.GetCheckpointId())
		if err := sessions.Lock(r.tb.Context(), s.uid); err != nil {
			return err
		}
		published, err = sessions.MarkPublished(r.tb.Context(), s.uid, id, parent)
		if !published {
			return err
		}
		return catalog.New(tx).HistorySetRecoveryPoint(r.tb.Context(), catalog.HistorySetRecoveryPointParams{SessionUID: s.uid, CheckpointID: id})
	})
	check(r.tb, err)
	if published {
		s.head = stored.GetCheckpointId()
		s.root = snapshot.Hash(stored.GetRoot())
		s.sent = len(s.Objects)
	}
	return published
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

// fork returns a new session whose recovery point is a copy of this one's.
func (r *replica) fork(s *session) *session {
	r.tb.Helper()
	id := uuid.NewString()
	fork := &session{Store: s.Only(s.root), root: s.root}
	fork.sent = len(fork.Objects)
	check(r.tb, catalog.Fork(r.tb.Context(), r.db.DB, s.uid, new(uuid.MustParse(s.head)), catalog.NewFork{ID: id}))
	check(r.tb, r.db.QueryRow(r.tb.Context(), `SELECT s.uid, b.checkpoint_id::text FROM turnstead.sessions s
		JOIN turnstead.bindings b ON b.session_uid = s.uid WHERE s.id = $1`, id).Scan(&fork.uid, &fork.head))
	return fork
}

// history commits turns from..to-1, and returns the session as it was after each.
func (r *replica) history(s *session, from, to int) (points []*session) {
	r.tb.Helper()
	for n := from; n < to; n++ {
		r.commit(s, s.turn(n))
		points = append(points, new(*s))
	}
	return points
}
