// Package dockertest gives integration suites the shared engine and sandbox image.
// A missing one fails the test, with the remedy.
package dockertest

import (
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"strings"
	"testing"
	"time"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/volume"
	"github.com/docker/docker/client"

	"github.com/turnstead/turnstead/internal/cli/image"
	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/engine"
)

// NamespaceLabel marks the containers of one installation.
const NamespaceLabel = "turnstead.namespace"

// Client connects to the engine, until the test ends.
func Client(t testing.TB) *client.Client {
	t.Helper()
	docker, err := engine.Connect(t.Context())
	if err != nil {
		t.Fatalf("%v\nrun `make test`, or first: eval \"$(scripts/engine.sh env)\"", err)
	}
	t.Cleanup(func() { _ = docker.Close() })
	return docker
}

// Image returns the tag of the sandbox image, which TURNSTEAD_TEST_IMAGE overrides.
func Image(t testing.TB) string {
	t.Helper()
	tag := cmp.Or(os.Getenv("TURNSTEAD_TEST_IMAGE"), image.DefaultTag)
	if _, err := Client(t).ImageInspect(t.Context(), tag); err != nil {
		t.Fatalf("the sandbox image %s is missing (%v); run: make image", tag, err)
	}
	return tag
}

// Namespace returns a new namespace, whose containers and volumes are removed when the test ends.
// Call it before starting what makes them, so that it cleans up last.
func Namespace(t testing.TB) string {
	t.Helper()
	docker := Client(t)
	namespace := "test-" + strings.ToLower(rand.Text()[:10])
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		ours := filters.NewArgs(filters.Arg("label", NamespaceLabel+"="+namespace))
		left, err := docker.ContainerList(ctx, container.ListOptions{All: true, Filters: ours})
		if err != nil {
			t.Errorf("list the containers of %s: %v", namespace, err)
		}
		for _, c := range left {
			err := docker.ContainerRemove(ctx, c.ID, container.RemoveOptions{Force: true, RemoveVolumes: true})
			// A conflict means that its removal is under way.
			if err != nil && !cerrdefs.IsNotFound(err) && !cerrdefs.IsConflict(err) {
				t.Errorf("remove the container %v: %v", c.Names, err)
			}
		}
		volumes, err := docker.VolumeList(ctx, volume.ListOptions{Filters: ours})
		if err != nil {
			t.Errorf("list the volumes of %s: %v", namespace, err)
		}
		for _, v := range volumes.Volumes {
			err := docker.VolumeRemove(ctx, v.Name, false)
			for cerrdefs.IsConflict(err) && background.Sleep(ctx, 50*time.Millisecond) {
				// The removal of its container is still under way.
				err = docker.VolumeRemove(ctx, v.Name, false)
			}
			if err != nil && !cerrdefs.IsNotFound(err) {
				t.Errorf("remove the volume %s: %v", v.Name, err)
			}
		}
	})
	return namespace
}
