package checkpointd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/google/uuid"
	"gocloud.dev/blob"
	"gocloud.dev/blob/s3blob"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/internal/snapshot/snapshottest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/checkpointd/internal/admission"
	"github.com/turnstead/turnstead/test/s3test"
)

const megabyte = 1 << 20

// farReplica reaches a real S3 server through a proxy.
type farReplica struct {
	*replica
	server *s3test.Server
	proxy  *s3test.Proxy
	prefix string
}

// startFar adds parameters to the store's URL.
func startFar(t *testing.T, server *s3test.Server, parameters string) farReplica {
	r := farReplica{server: server, proxy: server.Proxy(t), prefix: uuid.NewString()}
	r.replica = startOn(t, func(tb testing.TB) (string, *blob.Bucket) {
		bucket, err := s3blob.OpenBucket(tb.Context(), server.Client, s3test.Bucket, nil)
		check(tb, err)
		return r.proxy.URL(r.prefix) + parameters, blob.PrefixedBucket(bucket, r.prefix+"/")
	})
	return r
}

// The cases share one server, and go one at a time, since each holds tens of megabytes several times over.
func TestFarStore(t *testing.T) {
	t.Parallel()
	server := s3test.Start(t)
	for name, test := range map[string]func(*testing.T, farReplica){
		"large reads overlap":                    testLargeReadsOverlap,
		"interleaved files are read ahead":       testInterleavedFiles,
		"small packs are read together":          testSmallPacksAreReadTogether,
		"only a needed block can fail a restore": testOnlyANeededBlockFails,
		"a restore outlives a repack":            testReadingAheadFollowsARepack,
		"parts and packs overlap":                testUploadsOverlap,
		"a failed upload leaves nothing":         testAFailedParallelUploadLeavesNothing,
		"cancelled calls leave nothing":          testCancelledCallsLeaveNothing,
		"sessions share their setup's index":     testSessionsShareASetupsIndex,
		"without spare memory":                   testWithoutSpareMemory,
	} {
		t.Run(name, func(t *testing.T) { test(t, startFar(t, server, "")) })
	}
	t.Run("the URL's settings reach each write", func(t *testing.T) { testWriteSettings(t, server) })
}

// largeTree fills two packs: with one file of 24 MiB, and with 20 MiB of small ones.
func (s *session) largeTree() snapshot.Hash {
	noise := snapshottest.Random(8, 20*megabyte)
	var dirs []snapshot.Entry
	for d := range 20 {
		var files []snapshot.Entry
		for f := range 128 {
			files = append(files, s.File(fmt.Sprint(1000+f), noise[(d*128+f)<<13:][:1<<13]))
		}
		dirs = append(dirs, s.Dir(fmt.Sprint(100+d), files...))
	}
	return s.Root(s.Dir("", s.Dir("many", dirs...), s.File("one", snapshottest.Random(9, 24*megabyte))), transcript)
}

// packKeys returns the keys of the packs' rows, oldest first.
func (r farReplica) packKeys() (keys []string) {
	check(r.tb, r.db.QueryRow(r.tb.Context(), "SELECT ARRAY(SELECT key FROM turnstead.packs ORDER BY id)").Scan(&keys))
	return keys
}

// readsBlock reports whether a request is for a block of a pack, from the given one on.
func readsBlock(req *http.Request, from int64) bool {
	first, size := s3test.Range(req)
	return size > 0 && first%megabyte == 0 && first/megabyte >= from
}

// readsMiddle matches the blocks of a full pack that a reader comes to with a long streak, and that hold only chunks.
func readsMiddle(req *http.Request) bool { return readsBlock(req, 14) && !readsBlock(req, 30) }

func sendsPart(req *http.Request) bool { return req.URL.Query().Has("partNumber") }

func completesPack(req *http.Request) bool {
	return req.Method == http.MethodPost && req.URL.Query().Has("uploadId")
}

// wantTogether holds the requests that match until n of them wait, and fails unless work brings that about.
func (r farReplica) wantTogether(what string, n int64, match func(*http.Request) bool, work func()) {
	r.tb.Helper()
	// Work that goes in series would wait for ever.
	held, release := context.WithTimeout(r.tb.Context(), time.Minute)
	defer release()
	var waited atomic.Int64
	r.proxy.SetHook(func(_ http.ResponseWriter, req *http.Request) bool {
		if held.Err() == nil && match(req) {
			if waited.Add(1) == n {
				release()
			}
			<-held.Done()
		}
		return false
	})
	defer r.proxy.SetHook(nil)
	work()
	if !errors.Is(held.Err(), context.Canceled) {
		r.tb.Errorf("%s never had %d requests under way together, but only %d", what, n, waited.Load())
	}
}

// wantReadAtMost checks the bytes that work asks the store for.
func (r farReplica) wantReadAtMost(what string, bytes int64, work func()) {
	r.tb.Helper()
	r.proxy.TakeTraffic()
	work()
	if traffic := r.proxy.TakeTraffic(); traffic.RangeBytes > bytes || traffic.RangeBytes == 0 {
		r.tb.Errorf("%s made %+v, want at most %d bytes", what, traffic, bytes)
	}
}

// drain reads a stream to its end.
func drain[T any](stream interface{ Recv() (T, error) }, err error) error {
	for err == nil {
		_, err = stream.Recv()
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func testLargeReadsOverlap(t *testing.T, r farReplica) {
	s := r.newSession()
	r.commit(s, s.largeTree())
	ctx := t.Context()
	session := s.uid.String()
	workspaces := checkpointdv1.NewWorkspaceServiceClient(r.conn)
	for what, read := range map[string]func(){
		"a restore": func() { r.wantRestorable(s) },
		"a download": func() {
			check(t, drain(workspaces.ExportWorkspace(ctx, &checkpointdv1.ExportWorkspaceRequest{SessionUid: session})))
		},
		"an update": func() { check(t, drain(r.client.GetUpdate(ctx, &checkpointdv1.GetUpdateRequest{ToId: s.head}))) },
		"a verification": func() {
			verifier := checkpointdv1.NewStoreServiceClient(r.conn)
			check(t, drain(verifier.VerifyCheckpoints(ctx, &checkpointdv1.VerifyCheckpointsRequest{SessionUid: session})))
		},
	} {
		r.wantReadAtMost(what, 48*megabyte, func() { r.wantTogether(what, 10, readsMiddle, read) })
	}

	for length, most := range map[int64]int64{1000: megabyte / 2, 6 * megabyte: 13 * megabyte} {
		r.wantReadAtMost(fmt.Sprint("a read of ", length, " bytes"), most, func() {
			request := &apiv1.ReadFileRequest{Path: "one", Length: &length}
			check(t, drain(workspaces.ReadFile(ctx, &checkpointdv1.ReadFileRequest{SessionUid: session, Request: request})))
		})
	}

	// Of each pack, this tree needs only some blocks.
	r.commit(s, s.Root(s.Dir("", s.File("start", snapshottest.Random(9, 3*megabyte))), transcript))
	r.wantReadAtMost("a small restore from large packs", 9*megabyte, func() { r.wantRestorable(s) })
}

// A guest saves files side by side, so a restore passes over their blocks once for each.
func testInterleavedFiles(t *testing.T, r farReplica) {
	s := r.newSession()
	first := s.File("first", snapshottest.Random(8, 15*megabyte))
	half := len(s.Objects)
	second := s.File("second", snapshottest.Random(9, 15*megabyte))
	sides := [][]snapshot.Object{slices.Clone(s.Objects[:half]), slices.Clone(s.Objects[half:])}
	s.Objects = s.Objects[:0]
	for i := range max(len(sides[0]), len(sides[1])) {
		for _, side := range sides {
			if i < len(side) {
				s.Objects = append(s.Objects, side[i])
			}
		}
	}
	r.commit(s, s.Root(s.Dir("", first, second), transcript))

	var seen sync.Map
	readsAgain := func(req *http.Request) bool {
		_, again := seen.LoadOrStore(req.Header.Get("Range"), true)
		return again && readsBlock(req, 8) && !readsBlock(req, 28)
	}
	r.proxy.TakeTraffic()
	r.wantTogether("the second pass", 5, readsAgain, func() { r.wantRestorable(s) })
	if traffic := r.proxy.TakeTraffic(); traffic.Requests > 80 || traffic.RangeBytes > 64*megabyte {
		t.Errorf("a restore made %+v, want each block about twice", traffic)
	}
}

func testSmallPacksAreReadTogether(t *testing.T, r farReplica) {
	const turns = 24
	s := r.newSession()
	var dirs []snapshot.Entry
	for n := range turns {
		dirs = append(dirs, s.Dir(fmt.Sprint(100+n), s.File("file", snapshottest.Random(byte(10+n), 10_000))))
		r.commit(s, s.Root(s.Dir("", dirs...), transcript))
	}
	keys := r.packKeys()
	readsIndex := func(req *http.Request) bool {
		first, _ := s3test.Range(req)
		return first > 0
	}
	// The first pack has the conversation, and the last has the root.
	readsInnerPack := func(req *http.Request) bool {
		return readsBlock(req, 0) && !strings.HasSuffix(req.URL.Path, keys[0]) && !strings.HasSuffix(req.URL.Path, keys[len(keys)-1])
	}
	r.wantTogether("a restore's reading of indexes", turns, readsIndex, func() { r.wantRestorable(s) })
	r.proxy.TakeTraffic()
	r.wantTogether("a restore", turns-2, readsInnerPack, func() { r.wantRestorable(s) })
	if traffic := r.proxy.TakeTraffic(); traffic.Requests != 2*turns {
		t.Errorf("a restore made %+v, want two requests a pack", traffic)
	}

	looksAtSize := func(req *http.Request) bool { return req.Method == http.MethodHead }
	root := s.Root(s.Dir("", append(dirs, s.File("new", code))...), transcript)
	r.wantTogether("a capture's look at its parent", turns, looksAtSize, func() { r.commit(s, root) })
	keys = r.packKeys()
	r.wantTogether("a repack", turns-2, readsInnerPack, func() { r.collect(keep(1)) })
	r.wantRestorable(s)
	r.wantNoGarbage()
}

func testOnlyANeededBlockFails(t *testing.T, r farReplica) {
	s := r.newSession()
	r.commit(s, s.largeTree())
	var seen sync.Map
	refuse := func(always bool) {
		r.proxy.SetHook(func(w http.ResponseWriter, req *http.Request) bool {
			_, repeated := seen.LoadOrStore(req.URL.Path+req.Header.Get("Range"), true)
			if !readsMiddle(req) || repeated && !always {
				return false
			}
			w.WriteHeader(http.StatusBadRequest) // The SDK does not repeat such a request by itself.
			return true
		})
	}
	refuse(false)
	r.wantRestorable(s)
	refuse(true)
	wantRepeatable(t, "a restore", r.getInto(io.Discard, s.head))
	r.proxy.SetHook(nil)
	r.wantNoGarbage()

	// The first pack loses its blocks after its index has been read.
	first := r.packKeys()[0]
	lose := sync.OnceFunc(func() { r.write(first, nil) })
	r.proxy.SetHook(func(_ http.ResponseWriter, req *http.Request) bool {
		if readsMiddle(req) {
			lose()
		}
		return false
	})
	wantReason(t, r.getInto(io.Discard, s.head), failure.CheckpointDamaged, first)
	if n := r.count("packs WHERE damaged_at IS NOT NULL"); n != 1 {
		t.Errorf("%d packs are marked as damaged", n)
	}
}

func testReadingAheadFollowsARepack(t *testing.T, r farReplica) {
	s := r.newSession()
	kept := s.File("kept", snapshottest.Random(8, 18*megabyte))
	r.commit(s, s.Root(s.Dir("", kept, s.File("removed", snapshottest.Random(9, 12*megabyte))), transcript))
	r.commit(s, s.Root(s.Dir("", kept), transcript))
	old := r.packKeys()[0]

	// The restore's later blocks are held until their pack has been replaced and deleted.
	collect := sync.OnceFunc(func() {
		r.proxy.SetHook(nil)
		if err := r.repository.Collect(t.Context(), keep(1)); err != nil {
			t.Error(err)
		}
	})
	r.proxy.SetHook(func(_ http.ResponseWriter, req *http.Request) bool {
		if readsMiddle(req) {
			collect()
		}
		return false
	})
	r.wantRestorable(s)
	if r.count("packs WHERE key = '"+old+"'") > 0 {
		t.Error("the pack was not replaced")
	}
	r.wantNoGarbage()
}

func testUploadsOverlap(t *testing.T, r farReplica) {
	s := r.newSession()
	root := s.largeTree()
	r.wantTogether("a capture's parts", 6, sendsPart, func() {
		_, err := r.put(s.header(), s.increment(), root)
		check(t, err)
	})
	r.wantTogether("a capture's packs", 2, completesPack, func() { r.commit(s, root) })
	r.wantRestorable(s)
}

// wantNoUpload checks that there is no checkpoint, no pack, no row of one and no unfinished part.
func (r farReplica) wantNoUpload(after string) {
	r.tb.Helper()
	unfinished, err := r.server.Client.ListMultipartUploads(r.tb.Context(), &s3.ListMultipartUploadsInput{Bucket: new(s3test.Bucket), Prefix: &r.prefix})
	check(r.tb, err)
	if rows := r.count("checkpoints") + r.count("packs"); rows+len(r.packs())+len(unfinished.Uploads) > 0 {
		r.tb.Errorf("%s left %d rows, the packs %v and %d unfinished uploads", after, rows, r.packs(), len(unfinished.Uploads))
	}
}

func testAFailedParallelUploadLeavesNothing(t *testing.T, r farReplica) {
	s := r.newSession()
	root := s.largeTree()
	isOfFirstPack := func(req *http.Request) bool { return strings.HasSuffix(req.URL.Path, r.packKeys()[0]) }
	for what, fails := range map[string]func(*http.Request) bool{
		"a part of the first pack": func(req *http.Request) bool { return req.URL.Query().Get("partNumber") == "3" },
		"a part of the last pack":  func(req *http.Request) bool { return sendsPart(req) && !isOfFirstPack(req) },
		"the first pack, once the last is in the store": func(req *http.Request) bool {
			if !completesPack(req) || !isOfFirstPack(req) {
				return false
			}
			for len(r.packs()) == 0 {
				time.Sleep(10 * time.Millisecond) // The server tells nobody of a new object.
			}
			return true
		},
	} {
		r.proxy.SetHook(func(w http.ResponseWriter, req *http.Request) bool {
			_, name, isPack := strings.Cut(req.URL.Path, "/packs/")
			if isPack && req.Method == http.MethodPost && r.count("packs WHERE key = 'packs/"+name+"'") != 1 {
				t.Errorf("%s came before the pack's row", req.URL)
			}
			if !fails(req) {
				return false
			}
			_, _ = io.Copy(io.Discard, req.Body) // A client that is still sending might miss the answer.
			w.WriteHeader(http.StatusForbidden)
			_, _ = io.WriteString(w, "<Error><Code>QuotaExceeded</Code></Error>")
			return true
		})
		_, err := r.put(s.header(), s.increment(), root)
		wantReason(t, err, failure.CheckpointFailed, "is full")
		r.wantNoUpload("a failure of " + what)
	}
	r.proxy.SetHook(nil)
	r.commit(s, root)
	r.wantRestorable(s)
}

// cancelAt never answers the requests that match, and cancels a call once n of them wait. It returns when checkpointd has hung up on them all.
func (r farReplica) cancelAt(n int, match func(*http.Request) bool, call func(context.Context) error) {
	r.tb.Helper()
	ctx, cancel := context.WithCancel(r.tb.Context())
	defer cancel()
	var arrived atomic.Int64
	hungUp := make(chan struct{}, 100)
	r.proxy.SetHook(func(_ http.ResponseWriter, req *http.Request) bool {
		if !match(req) {
			return false
		}
		_, _ = io.Copy(io.Discard, req.Body) // Only then does the proxy notice that a client has gone.
		if arrived.Add(1) == int64(n) {
			cancel()
		}
		<-req.Context().Done()
		hungUp <- struct{}{}
		return true
	})
	defer r.proxy.SetHook(nil)
	if call(ctx) == nil {
		r.tb.Fatal("the call was not cancelled")
	}
	for i := int64(0); i < arrived.Load(); i++ {
		<-hungUp
	}
}

func testCancelledCallsLeaveNothing(t *testing.T, r farReplica) {
	s := r.newSession()
	root := s.largeTree()
	r.cancelAt(4, sendsPart, func(ctx context.Context) error {
		_, err := r.beginPut(ctx, s.header()).end(s.increment(), root)
		return err
	})
	// The caller has gone, so nothing tells when the upload has been deleted.
	for r.count("packs") > 0 {
		time.Sleep(10 * time.Millisecond)
	}
	r.wantNoUpload("a cancelled capture")

	r.commit(s, root)
	r.cancelAt(10, readsMiddle, func(ctx context.Context) error {
		return drain(r.client.Get(ctx, &checkpointdv1.GetRequest{CheckpointId: s.head}))
	})
	r.wantNoGarbage()
	r.wantTogether("the next restore", 10, readsMiddle, func() { r.wantRestorable(s) })
}

// borrowAll has stalled calls of several users take all the spare memory behind a gate.
func borrowAll(t *testing.T, gate *admission.Gate) {
	for user := range 3 {
		ctx, end := admission.WithSpare(t.Context(), 0)
		t.Cleanup(end)
		call, err := gate.Enter(ctx, fmt.Sprint("user ", user))
		check(t, err)
		t.Cleanup(call.End)
		for admission.SpareOf(ctx).Borrow(admission.LeastLoan) != nil {
			continue
		}
	}
}

func testWithoutSpareMemory(t *testing.T, r farReplica) {
	s := r.newSession()
	root := s.largeTree()
	borrowAll(t, r.gates.Reads)
	r.wantTogether("a capture beside users' calls", 6, sendsPart, func() {
		_, err := r.put(s.header(), s.increment(), root)
		check(t, err)
	})

	borrowAll(t, r.gates.Restores)
	r.proxy.TakeTraffic()
	r.commit(s, root)
	if traffic := r.proxy.TakeTraffic(); traffic.MostAtOnce != 1 {
		t.Errorf("a capture made %+v, want one request at a time", traffic)
	}
	r.wantRestorable(s)
	// A call may always read a few indexes together.
	if traffic := r.proxy.TakeTraffic(); traffic.MostAtOnce > 2 {
		t.Errorf("a restore made %+v, want one block at a time", traffic)
	}
}

func testWriteSettings(t *testing.T, server *s3test.Server) {
	for parameters, checksums := range map[string]bool{"": true, "&request_checksum_calculation=when_required": false} {
		r := startFar(t, server, parameters)
		r.proxy.SetHook(func(_ http.ResponseWriter, req *http.Request) bool {
			if req.Method == http.MethodPut && (req.Header.Get("X-Amz-Checksum-Crc32") != "") != checksums {
				t.Errorf("with %q, %s has the headers %v", parameters, req.URL, req.Header)
			}
			return false
		})
		s := r.newSession()
		// One pack goes in a single request, and the other in parts.
		r.commit(s, s.turn(0))
		r.commit(s, s.with(snapshottest.Random(8, 6*megabyte)))
		r.wantRestorable(s)
	}

	// The server has no keys, so the proxy looks at the requests that would start an object, and refuses them.
	r := startFar(t, server, "")
	r.cfg.Checkpoints.Url += "&ssetype=aws:kms&kmskeyid=dummy"
	r.replica = r.another()
	var encrypted atomic.Int64
	r.proxy.SetHook(func(w http.ResponseWriter, req *http.Request) bool {
		if req.Header.Get("X-Amz-Server-Side-Encryption") != "aws:kms" || req.Header.Get("X-Amz-Server-Side-Encryption-Aws-Kms-Key-Id") != "dummy" {
			return false
		}
		encrypted.Add(1)
		w.WriteHeader(http.StatusBadRequest) // The SDK does not repeat such a request by itself.
		return true
	})
	for _, size := range []int{100, 6 * megabyte} {
		s := r.newSession()
		root := s.with(snapshottest.Random(8, size))
		_, err := r.put(s.header(), s.increment(), root)
		wantRepeatable(t, "a capture", err)
	}
	if encrypted.Load() != 2 {
		t.Errorf("%d of 2 packs were to be encrypted", encrypted.Load())
	}
}
