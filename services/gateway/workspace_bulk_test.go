//go:build !race

package gateway_test

import (
	"archive/tar"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/test/files"
)

func (d document) adds(limit int) {
	d.t.Helper()
	added := must(strconv.Atoi(d.is(200).get("checkpoint.added_bytes")))
	d.t.Logf("stored %d bytes", added)
	if added >= limit {
		d.t.Errorf("stored %d bytes, want under %d", added, limit)
	}
}

func TestBulkOneChangedLineStoresLittle(t *testing.T) {
	for dirs, limit := range map[int]int{500: 64 << 10, 1: 1 << 20} {
		t.Run(fmt.Sprint(dirs, " directories"), func(t *testing.T) {
			g := start(t, "")
			entries := make([]string, 50_000)
			for i := range entries {
				entries[i] = fmt.Sprintf("d%d/f%d=line %[2]d\n", i%dirs, i)
			}
			g.put("", entries...).is(200)
			entries[25_000] += "one more\n"
			g.call("PUT "+workspace, string(files.Tar(entries...))).adds(limit)
		})
	}
}

// The file is also far over the limit on ordinary requests.
func TestBulkOneInsertedByteStoresLittle(t *testing.T) {
	g := start(t, "")
	put := func(inserted string) document {
		const half = 100_000_000
		from, to := io.Pipe()
		go func() {
			random := rand.NewChaCha8([32]byte{})
			w := tar.NewWriter(to)
			_ = w.WriteHeader(&tar.Header{Name: "big", Mode: 0o644, Size: 2*half + int64(len(inserted))})
			_, _ = io.Copy(w, io.MultiReader(io.LimitReader(random, half), strings.NewReader(inserted), io.LimitReader(random, half)))
			_ = to.CloseWithError(w.Close())
		}()
		response := must(http.DefaultClient.Do(must(http.NewRequestWithContext(g.ctx, http.MethodPut, "http://"+g.address+workspace, from))))
		defer response.Body.Close()
		d := g.parse("the import", must(io.ReadAll(response.Body)))
		d.code = response.StatusCode
		return d
	}
	put("").is(200)
	put("x").adds(2 << 20)
}
