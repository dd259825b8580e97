//go:build !race

package checkpointd

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/internal/snapshot/snapshottest"
)

// restoreCost restores from a replica that reads the store's directory over HTTP, as a bucket, and counts that traffic.
func (r *replica) restoreCost(s *session) (requests, bytes int64) {
	var counted, sent atomic.Int64
	files := http.StripPrefix("/bucket", http.FileServer(http.Dir(r.dir())))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		var first, last int64
		_, _ = fmt.Sscanf(req.Header.Get("Range"), "bytes=%d-%d", &first, &last) // only the marker is read whole
		counted.Add(1)
		sent.Add(last - first + 1)
		files.ServeHTTP(w, req)
	}))
	defer server.Close()
	cfg := proto.CloneOf(r.cfg)
	cfg.Checkpoints.Url = "s3://bucket?endpoint=" + server.URL
	reader := (&replica{tb: r.tb, cfg: cfg, db: r.db}).another()
	requests = counted.Load()
	bytes = sent.Load()
	reader.wantRestorable(s)
	return counted.Load() - requests, sent.Load() - bytes
}

func TestBulkRestoreAfter500Turns(t *testing.T) {
	for name, tc := range map[string]struct{ dirs, collectEvery int }{
		"one collection":       {dirs: 20, collectEvery: 500},
		"frequent collections": {dirs: 20, collectEvery: 10},
		"a tiny workspace":     {dirs: 1, collectEvery: 25},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := start(t)
			random := rand.New(rand.NewPCG(1, 2))
			s := r.newSession()
			noise := rand.NewChaCha8([32]byte{})
			text := func(size int) []byte {
				b := make([]byte, size)
				_, _ = noise.Read(b) // never fails
				return b
			}
			files := make([][]snapshot.Entry, tc.dirs)
			dirs := make([]snapshot.Entry, tc.dirs)
			for d := range dirs {
				for f := range 5 * tc.dirs {
					files[d] = append(files[d], s.File(strconv.Itoa(100+f), text(4096)))
				}
				dirs[d] = s.Dir(strconv.Itoa(100+d), files[d]...)
			}
			var conversation []byte
			longest := 0
			for turn := 1; turn <= 500; turn++ {
				for range 3 {
					d := random.IntN(tc.dirs)
					f := random.IntN(5 * tc.dirs)
					files[d][f] = s.File(files[d][f].Name, text(4096))
					dirs[d] = s.Dir(dirs[d].Name, files[d]...)
				}
				conversation = append(conversation, text(50*tc.dirs)...)
				r.commit(s, s.Root(s.Dir("", dirs...), conversation))
				if turn%tc.collectEvery == 0 {
					r.collect(keep(50))
					longest = max(longest, r.listLength(s))
				}
			}
			r.wantNoGarbage()
			found, err := r.verify(nil)
			if err != nil || found.GetProgress().GetCheckpoints() != 50 || len(found.GetDamagedCheckpoints()) > 0 {
				t.Fatal(found, err)
			}

			fresh := r.newSession()
			fresh.Store = s.Only(s.root)
			objects := slices.DeleteFunc(slices.Clone(s.Objects), func(o snapshot.Object) bool {
				_, needed := fresh.Header(o.Hash)
				return !needed
			})
			stored, err := r.put(fresh.header(), snapshottest.Stream(snapshot.Hash{}, objects...), s.root)
			check(t, err)
			r.publish(fresh, stored)
			requests, bytes := r.restoreCost(s)
			freshRequests, freshBytes := r.restoreCost(fresh)
			t.Logf("%d bytes in %d requests; fresh, %d in %d; at most %d packs after a collection; %d bytes stored",
				bytes, requests, freshBytes, freshRequests, longest, found.GetProgress().GetBytes())
			if freshBytes == 0 || bytes > 2*freshBytes || requests > 2*freshRequests+8 || longest > 6 {
				t.Error("a restore costs too much")
			}
		})
	}
}
