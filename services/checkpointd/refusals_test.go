package checkpointd

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"gocloud.dev/blob"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/snapshot/snapshottest"
	"github.com/turnstead/turnstead/test/files"
	"github.com/turnstead/turnstead/test/s3test"
)

func (r *replica) ready() error { return r.Dependencies()[0].Ping(r.tb.Context()) }

func testARefusedUploadLeavesNothing(t *testing.T, m medium) {
	r := startOn(t, m)
	// One pack is finished, and another is open, when the last name is refused.
	archive := files.Tar("large=."+string(snapshottest.Random(5, 34<<20)), "../late=1")
	wantReason(t, r.importArchive("alice", archive), failure.InvalidArgument, "late")
	if rows, stored := r.count("packs"), r.packs(); rows > 0 || len(stored) > 0 {
		t.Errorf("%d rows and the packs %v are left", rows, stored)
	}
}

func TestADirectoryThatTakesNoPackIsNotReadyAndNotNamed(t *testing.T) {
	t.Parallel()
	r := start(t)
	check(t, r.ready())
	// Unlike a mode, a file in the place of the directory stops root too.
	check(t, os.WriteFile(r.dir()+"/packs", nil, 0o600))
	if err := r.ready(); err == nil || !strings.Contains(err.Error(), "cannot be written to") {
		t.Errorf("readiness gave %v", err)
	}
	if err := r.importArchive("alice", files.Tar("a=1")); err == nil || strings.Contains(err.Error(), r.dir()) {
		t.Errorf("the import gave %v", err)
	}
	check(t, os.Remove(r.dir()+"/packs"))
	check(t, r.ready())
	check(t, r.importArchive("alice", files.Tar("a=1")))
}

// behind returns a medium whose requests pass through a proxy. handle may change a request, or answer it and return true.
func behind(server *s3test.Server, m medium, handle func(http.ResponseWriter, *http.Request) (answered bool)) medium {
	return func(tb testing.TB) (string, *blob.Bucket) {
		forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: server.Address})
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			if !handle(w, req) {
				forward.ServeHTTP(w, req)
			}
		}))
		tb.Cleanup(proxy.Close)
		location, bucket := m(tb)
		return strings.Replace(location, "http://"+server.Address, proxy.URL, 1), bucket
	}
}

func testABucketThatRefusesWrites(t *testing.T, server *s3test.Server, m medium) {
	for code, cause := range map[string]string{"AccessDenied": "may not be written to", "QuotaExceeded": "is full"} {
		var refusing atomic.Bool
		r := startOn(t, behind(server, m, func(w http.ResponseWriter, req *http.Request) bool {
			if req.Method != http.MethodPut || !refusing.Load() {
				return false
			}
			w.WriteHeader(http.StatusForbidden)
			_, _ = io.WriteString(w, "<Error><Code>"+code+"</Code><Message>"+req.URL.Path+"</Message></Error>")
			return true
		}))
		check(t, r.ready())
		refusing.Store(true)
		err := r.importArchive("alice", files.Tar("a=1"))
		wantReason(t, err, failure.CheckpointFailed, cause)
		if strings.Contains(err.Error(), s3test.Bucket+"/") || strings.Contains(err.Error(), "127.0.0.1") {
			t.Errorf("the error says where the store is: %v", err)
		}
		if err := r.ready(); err == nil || !strings.Contains(err.Error(), code) {
			t.Errorf("readiness gave %v", err)
		}
		refusing.Store(false)
		check(t, r.ready())
	}
}

// rewriteEncoding does to a request what Google Cloud Storage does before it checks the signature.
func rewriteEncoding(_ http.ResponseWriter, req *http.Request) (answered bool) {
	req.Header.Set("Accept-Encoding", req.Header.Get("Accept-Encoding")+",gzip(gfe)")
	return false
}
