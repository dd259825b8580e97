//go:build integration

package live

import (
	"archive/tar"
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/volume"
	"github.com/docker/docker/client"
	"github.com/docker/docker/pkg/stdcopy"

	"github.com/turnstead/turnstead/test/dockertest"
)

// TestOnDisks runs this package's other tests as the workload's user, on the kinds of volume that
// a workspace can be: one on the engine's own file system, and an overlay of such volumes.
func TestOnDisks(t *testing.T) {
	d := &diskRig{docker: dockertest.Client(t), image: dockertest.Image(t)}
	d.program = buildTests(t, d)
	const tests = "/tests -dir=/workspace/files -test.v -test.skip=TestWithoutPrivileges -rapid.shrinktime=0"

	t.Run("volume", func(t *testing.T) {
		t.Parallel()
		disk := d.newVolume(t, nil)
		d.wantToPass(t, disk, "mkdir /workspace/files && "+tests+" -rapid.seed=3")
	})
	t.Run("overlay", func(t *testing.T) {
		t.Parallel()
		lower, upper, work := d.newVolume(t, nil), d.newVolume(t, nil), d.newVolume(t, nil)
		d.run(t, lower, "mkdir /workspace/files && /tests -dir=/workspace/files -plant=60")
		layers := "lowerdir=" + lower.Mountpoint + ",upperdir=" + upper.Mountpoint + ",workdir=" + work.Mountpoint
		overlay := d.newVolume(t, map[string]string{"type": "overlay", "device": "overlay", "o": layers + ",redirect_dir=on,index=on"})
		d.wantToPass(t, overlay, tests+" -rapid.seed=4 -planted")
	})
}

type diskRig struct {
	docker *client.Client
	image  string
	// program is a tar archive of the tests.
	program []byte
}

func must[T any](value T, err error) func(t *testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// buildTests compiles the tests for the engine, without this one.
func buildTests(t *testing.T, d *diskRig) []byte {
	binary := filepath.Join(t.TempDir(), "tests")
	build := exec.CommandContext(t.Context(), "go", "test", "-c", "-o", binary, ".")
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH="+must(d.docker.ImageInspect(t.Context(), d.image))(t).Architecture)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	content := must(os.ReadFile(binary))(t)
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	must(0, w.WriteHeader(&tar.Header{Name: "tests", Mode: 0o755, Size: int64(len(content))}))(t)
	must(w.Write(content))(t)
	must(0, w.Close())(t)
	return archive.Bytes()
}

func (d *diskRig) newVolume(t *testing.T, options map[string]string) volume.Volume {
	v := must(d.docker.VolumeCreate(t.Context(), volume.CreateOptions{DriverOpts: options}))(t)
	t.Cleanup(func() { must(0, d.docker.VolumeRemove(context.Background(), v.Name, true))(t) })
	return v
}

func (d *diskRig) wantToPass(t *testing.T, workspace volume.Volume, script string) {
	if output := d.run(t, workspace, script); !strings.Contains(output, "--- PASS: TestTrackedCapturesEqualWholeOnes") {
		t.Errorf("the tests did not run:\n%s", output)
	}
}

// run returns the output of a script, which must succeed.
func (d *diskRig) run(t *testing.T, workspace volume.Volume, script string) string {
	ctx := t.Context()
	config := &container.Config{Image: d.image, User: "1000:1000", Entrypoint: []string{"bash", "-c", script}}
	host := &container.HostConfig{NetworkMode: "none", CapDrop: []string{"ALL"}, Binds: []string{workspace.Name + ":/workspace"}}
	id := must(d.docker.ContainerCreate(ctx, config, host, nil, nil, ""))(t).ID
	defer func() {
		must(0, d.docker.ContainerRemove(context.Background(), id, container.RemoveOptions{Force: true}))(t)
	}()
	must(0, d.docker.CopyToContainer(ctx, id, "/", bytes.NewReader(d.program), container.CopyToContainerOptions{}))(t)
	must(0, d.docker.ContainerStart(ctx, id, container.StartOptions{}))(t)
	var status int64
	exited, failed := d.docker.ContainerWait(ctx, id, container.WaitConditionNotRunning)
	select {
	case result := <-exited:
		status = result.StatusCode
	case err := <-failed:
		t.Fatal(err)
	}
	logs := must(d.docker.ContainerLogs(ctx, id, container.LogsOptions{ShowStdout: true, ShowStderr: true}))(t)
	defer logs.Close()
	var output strings.Builder
	must(stdcopy.StdCopy(&output, &output, logs))(t)
	if status != 0 {
		t.Fatalf("exit status %d:\n%s", status, &output)
	}
	return output.String()
}
