//go:build integration

package docker_test

import (
	"runtime/pprof"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/container"

	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
	"github.com/turnstead/turnstead/test/dockertest"
)

// It is not parallel, since it looks at every goroutine of the process.
func TestAMeterThatDoesNotStartLeavesNothingWaiting(t *testing.T) {
	engine := dockertest.Client(t)
	name := dockertest.Namespace(t)
	p := open(t, engine, name, "test")
	onDisk := sandbox(dockertest.Image(t))
	onDisk.WorkspaceStorage = "disk"
	check(t, p.Create(t.Context(), provider.Spec{Name: name, Sandbox: onDisk, Disk: &provider.Disk{Name: name + "-disk"}}))

	// The engine removes a meter that it cannot start, which answers the wait for it. That answer races with the start's.
	broken := &container.Config{Image: dockertest.Image(t), Entrypoint: []string{"/absent"}, Labels: map[string]string{"turnstead.owner": name + "/test"}}
	for range 5 {
		_, err := engine.ContainerCreate(t.Context(), broken, &container.HostConfig{AutoRemove: true, NetworkMode: "none"}, nil, nil, name+"-meter")
		check(t, err)
		err = p.(provider.DiskKeeper).Meter(t.Context(), name)
		if err == nil || !strings.Contains(err.Error(), "start the meter") {
			t.Fatalf("got %v, want an error about the start", err)
		}
	}
	pgtest.Eventually(t, "no goroutine waits for a container", func() bool {
		var stacks strings.Builder
		check(t, pprof.Lookup("goroutine").WriteTo(&stacks, 1))
		return !strings.Contains(stacks.String(), "ContainerWait")
	})
}
