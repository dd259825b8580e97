package dockertest

import (
	"archive/tar"
	"bytes"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/pkg/stdcopy"
)

// Bash runs a script in a new container of the image, with no network, and
// returns all that it printed. The programs are put into /usr/local/bin first.
// A script that fails fails the test.
func Bash(t testing.TB, image string, programs map[string][]byte, script string) string {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("run a script in %s: %v", image, err)
		}
	}
	docker, ctx := Client(t), t.Context()
	created, err := docker.ContainerCreate(ctx,
		&container.Config{Image: image, Entrypoint: []string{"/bin/bash", "-euc", script}, Labels: map[string]string{NamespaceLabel: Namespace(t)}},
		&container.HostConfig{NetworkMode: "none"}, nil, nil, "")
	must(err)
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for name, content := range programs {
		must(w.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(content))}))
		_, err := w.Write(content)
		must(err)
	}
	must(w.Close())
	must(docker.CopyToContainer(ctx, created.ID, "/usr/local/bin", &archive, container.CopyToContainerOptions{}))
	attached, err := docker.ContainerAttach(ctx, created.ID, container.AttachOptions{Stream: true, Stdout: true, Stderr: true})
	must(err)
	defer attached.Close()
	exited, failed := docker.ContainerWait(ctx, created.ID, container.WaitConditionNextExit)
	must(docker.ContainerStart(ctx, created.ID, container.StartOptions{}))
	var out strings.Builder
	_, err = stdcopy.StdCopy(&out, &out, attached.Reader)
	must(err)
	select {
	case err := <-failed:
		must(err)
	case exit := <-exited:
		if exit.StatusCode != 0 {
			t.Fatalf("the script exited with %d after printing:\n%s", exit.StatusCode, &out)
		}
	}
	return out.String()
}
