package dockertest

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/rand"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/image"

	"github.com/turnstead/turnstead/internal/platform/engine"
)

// Tag returns a new image name. Its image is removed when the test ends.
func Tag(t testing.TB) string {
	t.Helper()
	docker, tag := Client(t), "turnstead-test:"+strings.ToLower(rand.Text()[:10])
	t.Cleanup(func() {
		_, _ = docker.ImageRemove(context.Background(), tag, image.RemoveOptions{Force: true, PruneChildren: true})
	})
	return tag
}

// Import makes an image, for the length of the test, of the files that fill writes.
// Changes are Dockerfile instructions, such as ENV.
func Import(t testing.TB, fill func(*tar.Writer), changes ...string) string {
	t.Helper()
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	fill(w)
	if err := w.Close(); err != nil {
		t.Fatalf("pack an image: %v", err)
	}
	tag := Tag(t)
	messages, err := Client(t).ImageImport(t.Context(), image.ImportSource{Source: &archive, SourceName: "-"}, tag, image.ImportOptions{Changes: changes})
	if err == nil {
		_, err = engine.Await(messages)
	}
	if err != nil {
		t.Fatalf("import an image: %v", err)
	}
	return tag
}
