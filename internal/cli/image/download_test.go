package image

import (
	"crypto/sha512"
	"encoding/base64"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("error = %v, want one with %q", err, text)
	}
}

func TestFetchVerifiesAndCaches(t *testing.T) {
	var downloads atomic.Int32
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		downloads.Add(1)
		switch r.URL.Path {
		case "/mirror/@scope/tool/-/tool-1.tgz":
			_, _ = io.WriteString(w, "genuine")
		case "/mirror/@scope/tool/-/tool-2.tgz":
			_, _ = io.WriteString(w, "altered")
		default:
			http.NotFound(w, r)
		}
	}))
	defer registry.Close()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv("npm_config_registry", strings.Replace(registry.URL, "//", "//user:secret@", 1)+"/mirror/")
	cache, err := cacheDir()
	must(t, err)
	sum := sha512.Sum512([]byte("genuine"))
	h := harness{pkg: "@scope/tool", version: "1", integrity: "sha512-" + base64.StdEncoding.EncodeToString(sum[:])}
	b := &builder{progress: io.Discard}
	fetch := func(wantDownloads int32) {
		t.Helper()
		archive, err := b.fetch(t.Context(), h)
		must(t, err)
		defer archive.Close()
		if content, _ := io.ReadAll(archive); string(content) != "genuine" || downloads.Load() != wantDownloads {
			t.Fatalf("got %q after %d downloads, want %d", content, downloads.Load(), wantDownloads)
		}
	}
	fetch(1)
	fetch(1)
	must(t, os.WriteFile(filepath.Join(cache, "tool-1.tgz"), []byte("damaged"), 0o600))
	fetch(2)

	for version, want := range map[string]string{"2": "checksum", "3": "404"} {
		h.version = version
		_, err = b.fetch(t.Context(), h)
		wantError(t, err, want)
		if err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("the error shows the registry's password: %v", err)
		}
	}
	if left, _ := os.ReadDir(cache); len(left) != 1 {
		t.Errorf("the cache holds %v", left)
	}
}
