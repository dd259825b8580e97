//go:build integration

package image_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"strings"
	"testing"

	dockerimage "github.com/docker/docker/api/types/image"

	"github.com/turnstead/turnstead/internal/cli/image"
	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/test/dockertest"
)

// smallPackage returns an npm package whose programs print a version.
func smallPackage(t *testing.T, version string, programs []string) []byte {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	w := tar.NewWriter(zipped)
	script := []byte("#!/bin/sh\necho " + version + "\n")
	for _, name := range programs {
		must(t, w.WriteHeader(&tar.Header{Name: "package/" + name, Mode: 0o755, Size: int64(len(script))}))
		_, err := w.Write(script)
		must(t, err)
	}
	must(t, w.Close())
	must(t, zipped.Close())
	return archive.Bytes()
}

// serveRegistry has versions 1.0.0 and 2.0.0 of each harness. Its 3.0.0 does not match its checksum, and its 4.0.0 is empty.
func serveRegistry(t *testing.T, arch string) {
	files := map[string][]byte{}
	for _, h := range harnesses.All {
		pinned := h.Packages[arch]
		versions := map[string]any{}
		for version, programs := range map[string][]string{"1.0.0": h.Programs, "2.0.0": h.Programs, "3.0.0": h.Programs, "4.0.0": nil} {
			archive := smallPackage(t, version, programs)
			sum := sha512.Sum512(archive)
			if version == "3.0.0" {
				archive = smallPackage(t, "altered", programs)
			}
			full := strings.Replace(pinned.Version, h.Version, version, 1)
			versions[full] = map[string]any{"dist": map[string]string{"integrity": "sha512-" + base64.StdEncoding.EncodeToString(sum[:])}}
			files["/"+pinned.Name+"/-/"+path.Base(pinned.Name)+"-"+full+".tgz"] = archive
		}
		listing, err := json.Marshal(map[string]any{"dist-tags": map[string]string{"latest": "2.0.0"}, "versions": versions})
		must(t, err)
		files["/"+pinned.Name] = listing
	}
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = w.Write(files[r.URL.Path]) }))
	t.Cleanup(registry.Close)
	t.Setenv("npm_config_registry", registry.URL)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
}

func TestBuildWithOtherVersions(t *testing.T) {
	docker := dockertest.Client(t)
	base, guest := variant(t, "true")
	found, err := docker.ImageInspect(t.Context(), base)
	must(t, err)
	serveRegistry(t, found.Architecture)
	build := func(tag, claude, codex string) (string, error) {
		var progress strings.Builder
		versions := map[string]string{"claude": claude, "codex": codex}
		err := image.Build(t.Context(), image.Options{Base: base, Tag: tag, Guest: guest, Versions: versions, Progress: &progress})
		return progress.String(), err
	}

	// Both images are built twice, so that each is also made from the cache while the other is in it.
	for round := range 2 {
		for claude, version := range map[string]string{"v1.0.0": "1.0.0", "latest": "2.0.0"} {
			tag := dockertest.Tag(t)
			progress, err := build(tag, claude, "1.0.0")
			must(t, err)
			reused := regexp.MustCompile(`Reusing .* from (\S+)`).FindStringSubmatch(progress)
			if reused != nil {
				t.Cleanup(func() { _, _ = docker.ImageRemove(context.Background(), reused[1], dockerimage.RemoveOptions{}) })
			}
			if (reused != nil) != (round == 1) || !strings.Contains(progress, "`turnstead image check "+tag+"`") {
				t.Errorf("round %d printed:\n%s", round, progress)
			}
			built, err := docker.ImageInspect(t.Context(), tag)
			must(t, err)
			printed := dockertest.Bash(t, tag, nil, "claude; codex")
			labelled := built.Config.Labels["turnstead.harness.claude"] + "\n" + built.Config.Labels["turnstead.harness.codex"] + "\n"
			if want := version + "\n1.0.0\n"; printed != want || labelled != want {
				t.Errorf("with %s, the programs print %q and the labels say %q", claude, printed, labelled)
			}
		}
	}

	for codex, want := range map[string]string{"3.0.0": "checksum", "4.0.0": "lacks a program", "5.0.0": "has no Codex 5.0.0"} {
		if _, err := build(dockertest.Tag(t), "1.0.0", codex); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want one with %q", err, want)
		}
	}
}
