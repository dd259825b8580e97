//go:build integration

package devdb

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/container"

	"github.com/turnstead/turnstead/test/dockertest"
)

func TestContainerWhenThereAreNoBinaries(t *testing.T) {
	docker := dockertest.Client(t)
	dir := t.TempDir()
	officialImage := containerImage
	dirs := installDirs
	path := os.Getenv("PATH")
	t.Cleanup(func() {
		containerImage = officialImage
		installDirs = dirs
	})
	containerImage = dockertest.PostgresImage(t, officialImage)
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
