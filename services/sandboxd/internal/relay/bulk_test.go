//go:build !race

package relay_test

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// post sends the parts as one request, without joining them in memory.
func (r *rig) post(parts []string) (size int64, status int, answer string) {
	r.t.Helper()
	var readers []io.Reader
	for _, part := range parts {
		readers = append(readers, strings.NewReader(part))
		size += int64(len(part))
	}
	req, _ := http.NewRequestWithContext(r.t.Context(), http.MethodPost, "http://"+r.address+"/v1/responses", io.MultiReader(readers...))
	req.ContentLength = size
	response, err := http.DefaultClient.Do(req)
	if err != nil {
		r.t.Fatal(err)
	}
	defer response.Body.Close()
	return size, response.StatusCode, text(response)
}

func TestBulkLargeRequestIsCheckedAndNotKeptInMemory(t *testing.T) {
	spool := t.TempDir()
	t.Setenv("TMPDIR", spool)
	mebibyte := strings.Repeat("A", 1<<20)
	screenshots := func(count int, last string) []string {
		parts := []string{`{"input":[`}
		for range count {
			parts = append(parts, `{"role":"user","content":[{"type":"input_image","image_url":"data:`, mebibyte, `"}]},`)
		}
		return append(parts, last, `]}`)
	}
	var received int64
	var memory runtime.MemStats
	r := newRig(t, as(responses, &configv1.AgentSpec{MaxTokensPerRun: 1 << 30}), func(_ http.ResponseWriter, req *http.Request) {
		runtime.GC()
		runtime.ReadMemStats(&memory)
		received, _ = io.Copy(io.Discard, req.Body)
	})
	size, status, answer := r.post(screenshots(80, `{"role":"user"}`))
	if status != 200 || received != size || memory.HeapAlloc > 32<<20 {
		t.Errorf("got %d %s; the model got %d of %d bytes, while %d MiB were in use", status, answer, received, size, memory.HeapAlloc>>20)
	}
	if got := r.ledger.tokens.Load(); got < 80*1600 || got > 80*1700 {
		t.Errorf("80 images counted as %d tokens", got)
	}
	if _, status, answer := r.post(screenshots(33, `{"type":"item_reference"}`)); status != 400 || !strings.Contains(answer, "past the sandbox") {
		t.Errorf("a reference at the end got %d %s", status, answer)
	}
	for name, parts := range map[string][]string{
		"one text":    {`{"a":"`, strings.Repeat(mebibyte, 33), `"}`},
		"white space": {`{`, strings.Repeat(" ", 33<<20), `}`},
	} {
		if _, status, answer := r.post(parts); status != 413 || !strings.Contains(answer, "at most 32 MiB") {
			t.Errorf("%s got %d %s", name, status, answer)
		}
	}
	if left, _ := os.ReadDir(spool); len(left) > 0 || r.reached.Load() != 1 {
		t.Errorf("%v is left, and the model got %d calls", left, r.reached.Load())
	}

	t.Setenv("TMPDIR", filepath.Join(spool, "absent"))
	if _, status, answer := r.post(screenshots(33, `{"role":"user"}`)); status != 503 || !strings.Contains(answer, "temporary directory") {
		t.Errorf("with no temporary directory: got %d %s", status, answer)
	}
}
