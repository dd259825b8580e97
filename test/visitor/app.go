package visitor

import (
	"archive/tar"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/turnstead/turnstead/test/dockertest"
)

// BuildApp builds test/previewapp for the engine's platform, as the file `app` of a new directory, which it returns.
func BuildApp(tb testing.TB) string {
	tb.Helper()
	engine, err := dockertest.Client(tb).ServerVersion(tb.Context())
	if err != nil {
		tb.Fatal(err)
	}
	dir := tb.TempDir()
	build := exec.CommandContext(tb.Context(), "go", "build", "-ldflags=-s", "-o", filepath.Join(dir, "app"), "github.com/turnstead/turnstead/test/previewapp")
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH="+engine.Arch)
	if output, err := build.CombinedOutput(); err != nil {
		tb.Fatalf("build the preview's app: %v\n%s", err, output)
	}
	return dir
}

// Archive returns a directory as a tar.
func Archive(tb testing.TB, dir string) *bytes.Reader {
	tb.Helper()
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	if err := w.AddFS(os.DirFS(dir)); err != nil {
		tb.Fatal(err)
	}
	if err := w.Close(); err != nil {
		tb.Fatal(err)
	}
	return bytes.NewReader(archive.Bytes())
}
