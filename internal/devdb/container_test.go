//go:build integration

package devdb

import (
	"archive/tar"
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/container"

	"github.com/turnstead/turnstead/internal/engine"
	"github.com/turnstead/turnstead/test/dockertest"
)

// imageFromDebianPackages stands in for the official image where no registry is in reach.
func imageFromDebianPackages(t *testing.T) string {
	versions, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(versions) == 0 {
		t.Fatalf("run `docker pull %s`, or install Debian's postgresql", containerImage)
	}
	bin := filepath.Dir(versions[0])
	programs := []string{bin + "/initdb", bin + "/postgres", "/bin/sh", "/bin/bash", "/bin/cat", "/bin/rm", "/bin/mv", "/bin/sleep"}
	libraries, err := exec.Command("ldd", programs...).Output()
	must(t, err)
	paths := append(programs, filepath.Join(bin, "../lib/plpgsql.so"), filepath.Join(bin, "../lib/dict_snowball.so"), "/usr/share/postgresql", "/usr/share/zoneinfo/UTC")
	for _, match := range regexp.MustCompile(`(/\S+) \(0x`).FindAllStringSubmatch(string(libraries), -1) {
		paths = append(paths, match[1])
	}
	return dockertest.Import(t, func(w *tar.Writer) {
		added := map[string]bool{}
		add := func(path string, content []byte) {
			added[path] = true
			must(t, w.WriteHeader(&tar.Header{Name: path[1:], Mode: 0o755, Size: int64(len(content))}))
			_, err := w.Write(content)
			must(t, err)
		}
		for _, root := range paths {
			must(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
				if content, err := os.ReadFile(path); err == nil && !added[path] {
					add(path, content)
				}
				return err
			}))
		}
		add("/etc/passwd", []byte("postgres:x:999:999::/:/bin/sh\n"))
		must(t, w.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: volumePath[1:], Mode: 0o700, Uid: 999, Gid: 999}))
	}, "ENV PATH=/bin:"+bin)
}

func TestContainerWhenThereAreNoBinaries(t *testing.T) {
	docker, dir := dockertest.Client(t), t.TempDir()
	officialImage, dirs, path := containerImage, installDirs, os.Getenv("PATH")
	t.Cleanup(func() { containerImage, installDirs = officialImage, dirs })
	if _, err := engine.EnsureImage(t.Context(), docker, containerImage, func() {}); err != nil {
		containerImage = imageFromDebianPackages(t)
	}
	installDirs = nil
	t.Setenv("PATH", "")

	c := start(t, dir)
	running := c.server.(*inContainer)
	t.Cleanup(func() { _ = docker.VolumeRemove(context.Background(), running.name, true) })
	wantPrivateAndDurable(t, c)
	if got := query(t, c.URL(), "select '"+strings.Repeat("x", 1<<20)+"'"); len(got) != 1<<20 {
		t.Errorf("a large value came back with %d bytes", len(got))
	}

	t.Log("the container goes when the owner's connection does")
	removed, failed := docker.ContainerWait(t.Context(), running.name, container.WaitConditionRemoved)
	running.attached.Close()
	select {
	case <-removed:
	case err := <-failed:
		t.Fatal(err)
	}
	must(t, c.Stop())
	wantError(t, Options{Dir: dir, Settings: map[string]string{"no_such_setting": "1"}}, "no_such_setting")

	t.Log("binaries that are installed later do not hide the data")
	installDirs = dirs
	t.Setenv("PATH", path)
	c = start(t, dir)
	wantNote(t, c)
	must(t, c.Stop())

	must(t, docker.VolumeRemove(t.Context(), running.name, false))
	wantError(t, Options{Dir: dir}, "use the engine that has it")
}
