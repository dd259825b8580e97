package checkpointd

import (
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/google/uuid"
	"gocloud.dev/blob"
	"gocloud.dev/blob/s3blob"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/runs/runstest"
	"github.com/turnstead/turnstead/services/checkpointd/internal/repository"
	"github.com/turnstead/turnstead/services/checkpointd/internal/store"
	"github.com/turnstead/turnstead/test/s3test"
)

// runSuite runs the tests that every kind of store must pass.
func runSuite(t *testing.T, m medium) {
	for name, test := range map[string]func(*testing.T, medium){
		"history across replicas":       testHistoryAcrossReplicas,
		"a large tree spans packs":      testLargeTreeSpansPacks,
		"damage is named and healed":    testDamageIsNamedAndHealedByAFullCapture,
		"only one store is accepted":    testOnlyOneStoreIsAccepted,
		"a store without its marker":    testAStoreWithoutItsMarkerIsAway,
		"retention":                     testRetention,
		"deletion spares forks":         testDeletionSparesWhatAForkNeeds,
		"a try leaves nothing":          testTryLeavesNothing,
		"a refused upload is deleted":   testARefusedUploadLeavesNothing,
		"verify":                        testVerify,
		"only a conversation is broken": testOnlyAConversationIsDamaged,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, m)
		})
	}
}

func TestDirectory(t *testing.T) {
	t.Parallel()
	runSuite(t, directory)

	t.Run("unmounted", func(t *testing.T) {
		t.Parallel()
		r := start(t)
		r.wantNothingLost(func() {
			check(t, os.Rename(r.dir(), r.dir()+".away"))
			check(t, os.Mkdir(r.dir(), 0o700))
		}, func() {
			check(t, os.Remove(r.dir())) // fails if anything was written to the mount point
			check(t, os.Rename(r.dir()+".away", r.dir()))
		})
	})
}

func TestS3(t *testing.T) {
	t.Parallel()
	server := s3test.Start(t)
	onS3 := func(tb testing.TB) (string, *blob.Bucket) {
		bucket, err := s3blob.OpenBucket(tb.Context(), server.Client, s3test.Bucket, nil)
		check(tb, err)
		prefix := uuid.NewString()
		return server.URL(prefix), blob.PrefixedBucket(bucket, prefix+"/")
	}
	runSuite(t, onS3)

	t.Run("out of service", func(t *testing.T) {
		t.Parallel()
		var down atomic.Bool
		startOn(t, behind(server, onS3, func(w http.ResponseWriter, _ *http.Request) bool {
			if !down.Load() {
				return false
			}
			w.WriteHeader(http.StatusServiceUnavailable)
			return true
		})).wantNothingLost(func() { down.Store(true) }, func() { down.Store(false) })
	})

	t.Run("writes are refused", func(t *testing.T) {
		t.Parallel()
		testABucketThatRefusesWrites(t, server, onS3)
	})

	t.Run("Accept-Encoding is rewritten", func(t *testing.T) {
		t.Parallel()
		rewritten := behind(server, onS3, rewriteEncoding)
		testLargeTreeSpansPacks(t, rewritten)
		testTryLeavesNothing(t, rewritten)
	})

	t.Run("the parts of a killed upload are removed", func(t *testing.T) {
		t.Parallel()
		r := startOn(t, onS3)
		u, err := url.Parse(r.cfg.GetCheckpoints().GetUrl())
		check(t, err)
		key := u.Path[1:] + "/packs/s/killed.pack"
		_, err = server.Client.CreateMultipartUpload(t.Context(), &s3.CreateMultipartUploadInput{Bucket: &u.Host, Key: &key})
		check(t, err)
		_, err = r.db.Exec(t.Context(), "INSERT INTO turnstead.packs (key, session_uid, checkpoint_id) VALUES ('packs/s/killed.pack', $1, $1)", uuid.New())
		check(t, err)
		unfinished := func() int {
			list, err := server.Client.ListMultipartUploads(t.Context(), &s3.ListMultipartUploadsInput{Bucket: &u.Host, Prefix: &key})
			check(t, err)
			return len(list.Uploads)
		}
		before := unfinished()
		r.collect(repository.Policy{Keep: 1})
		if after := unfinished(); before != 1 || after != 0 {
			t.Errorf("%d unfinished uploads became %d", before, after)
		}
	})
}

func wantRepeatable(tb testing.TB, what string, err error) {
	tb.Helper()
	if _, final := failure.From(err); err == nil || final {
		tb.Fatalf("%s must fail in a way that may be repeated: %v", what, err)
	}
}

// wantNothingLost checks that nothing is taken as damaged or deleted while the store is away.
func (r *replica) wantNothingLost(leave, comeBack func()) {
	s, deleted := r.newSession(), r.newSession()
	r.history(s, 0, 7)
	r.history(deleted, 0, 1)
	check(r.tb, r.db.DeleteSession(r.tb.Context(), deleted.uid))
	root := s.turn(7)

	leave()
	wantRepeatable(r.tb, "Get", r.getInto(io.Discard, s.head))
	_, err := r.put(s.header(), s.increment(), root)
	wantRepeatable(r.tb, "Put", err)
	_, err = r.verify(nil)
	wantRepeatable(r.tb, "Verify", err)
	wantRepeatable(r.tb, "Collect", r.repository.Collect(r.tb.Context(), keep(50)))
	comeBack()

	r.commit(s, root)
	r.collect(keep(50))
	r.wantRestorable(s)
	r.wantNoGarbage()
}

func testAStoreWithoutItsMarkerIsAway(t *testing.T, m medium) {
	r := startOn(t, m)
	saved := map[string][]byte{}
	r.wantNothingLost(func() {
		for _, key := range append(r.packs(), store.MarkerKey) {
			saved[key] = r.read(key)
			r.write(key, nil)
		}
	}, func() {
		for key, content := range saved {
			r.write(key, content)
		}
	})
}

func testOnlyOneStoreIsAccepted(t *testing.T, m medium) {
	cfg := pgtest.Config(t, "")
	// Test databases are copies of one, with its id.
	_, err := runstest.Open(t, cfg).Exec(t.Context(), "UPDATE turnstead.installation SET id = gen_random_uuid()")
	check(t, err)
	db := runstest.Open(t, cfg)
	open := func(location string) error {
		cfg := proto.CloneOf(cfg)
		cfg.Checkpoints.Url = location
		service, err := New(t.Context(), cfg, db.DB, pgtest.Log(t))
		if err != nil {
			return err
		}
		return service.Close()
	}
	refused := func(err error, cause string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), "checkpoints.url") {
			t.Errorf("got %v, want a refusal that says %q", err, cause)
		}
	}
	foreign := startOn(t, m).cfg.GetCheckpoints().GetUrl()
	refused(open(foreign), "another database")

	// Six replicas start together, three on each of two stores.
	var locations [2]string
	var buckets [2]*blob.Bucket
	for i := range locations {
		locations[i], buckets[i] = m(t)
	}
	var errs [6]error
	var replicas sync.WaitGroup
	for i := range errs {
		replicas.Go(func() { errs[i] = open(locations[i%2]) })
	}
	replicas.Wait()
	winner := 0
	if errs[0] != nil {
		winner = 1
	}
	for i, err := range errs {
		if i%2 == winner {
			check(t, err)
		} else {
			refused(err, "has no "+store.MarkerKey)
		}
	}
	refused(open(foreign), "another database")

	marker, err := buckets[winner].ReadAll(t.Context(), store.MarkerKey)
	check(t, err)
	check(t, buckets[winner].Delete(t.Context(), store.MarkerKey))
	refused(open(locations[winner]), "mount the store")
	// A store may move, and a lost one may be given up.
	check(t, buckets[1-winner].WriteAll(t.Context(), store.MarkerKey, marker, nil))
	check(t, open(locations[1-winner]))
	_, err = db.Exec(t.Context(), "DELETE FROM turnstead.store")
	check(t, err)
	fresh, _ := m(t)
	check(t, open(fresh))
	refused(open(locations[1-winner]), "checkpoints are in store")
}

func testTryLeavesNothing(t *testing.T, m medium) {
	location, bucket := m(t)
	marker, err := store.Try(t.Context(), location)
	check(t, err)
	left, _, err := bucket.ListPage(t.Context(), blob.FirstPageToken, 1, nil)
	check(t, err)
	if len(left) > 0 || marker != (store.Marker{}) {
		t.Errorf("found the marker %v, and left %v", marker, left)
	}
}
