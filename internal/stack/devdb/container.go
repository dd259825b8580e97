package devdb

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/docker/docker/api/types"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/mount"
	"github.com/docker/docker/api/types/volume"
	"github.com/docker/docker/client"
	"github.com/docker/docker/pkg/stdcopy"

	"github.com/turnstead/turnstead/internal/platform/engine"
	"github.com/turnstead/turnstead/internal/platform/panics"
)

const (
	// volumeFile, in the cluster's directory, names the volume that holds the data, and its container.
	volumeFile = "volume"
	volumePath = "/var/lib/postgresql/data"
	// sharedMemory replaces Docker's 64 MB, which parallel queries outgrow.
	sharedMemory = 256 << 20
)

// containerImage must keep its major version, or existing volumes would not open.
var containerImage = "postgres:17"

// containerScript runs the server until standard input ends, as it does when the owner dies.
var containerScript = `set -e; cd ` + volumePath + `
if [ ! -d cluster ]; then
	rm -rf new
	initdb --pgdata new --pwfile <(echo "$PASSWORD") ` + strings.Join(initdbArgs, " ") + `
	mv new cluster
fi
rm -f cluster/postmaster.pid
postgres -D cluster "$@" & server=$!
{ cat; while kill -INT $server; do sleep 1; done; } <&0 &
wait $server`

// relayScript joins its standard streams to the port $0 until either side closes.
const relayScript = `exec 3<>"/dev/tcp/127.0.0.1/$0" || exit; cat <&0 >&3 & up=$!; cat <&3 & wait -n; kill $up $!`

// inContainer runs Postgres in a container with no network. Connections to the
// local port go through exec streams, which work wherever the engine is; a
// published port would be on the engine's machine or in its namespace.
type inContainer struct {
	Options
	password string
	docker   *client.Client
	name     string

	listener net.Listener // nil unless running
	relays   sync.WaitGroup
	attached types.HijackedResponse
	exited   chan struct{}
}

func newContainer(ctx context.Context, opts Options, password string) (*inContainer, error) {
	docker, err := engine.Connect(ctx)
	if err != nil {
		return nil, err
	}
	defer docker.Close() // Close ends only idle connections, so the client stays usable.
	c := &inContainer{Options: opts, password: password, docker: docker}
	if _, err := engine.EnsureImage(ctx, docker, containerImage, func() { opts.Log.Info("pulling Postgres", "image", containerImage) }); err != nil {
		return nil, err
	}
	return c, c.ensureVolume(ctx)
}

func (c *inContainer) ensureVolume(ctx context.Context) error {
	path := filepath.Join(c.Dir, volumeFile)
	saved, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		c.name = "turnstead-postgres-" + strings.ToLower(rand.Text()[:12])
		c.Log.Info("creating the embedded Postgres in a Docker volume", "volume", c.name)
		if _, err := c.docker.VolumeCreate(ctx, volume.CreateOptions{Name: c.name, Labels: map[string]string{"turnstead.postgres": c.Dir}}); err != nil {
			return fmt.Errorf("create a volume for Postgres: %w", err)
		}
		return os.WriteFile(path, []byte(c.name+"\n"), 0o600)
	} else if err != nil {
		return err
	}
	c.name = strings.TrimSpace(string(saved))
	if _, err := c.docker.VolumeInspect(ctx, c.name); err != nil {
		return fmt.Errorf("open the Docker volume that holds the database: %w; use the engine that has it, or remove %s to start empty", err, path)
	}
	return nil
}

func (c *inContainer) start(ctx context.Context, port int) error {
	listener, err := net.Listen("tcp", loopback(port))
	if err != nil {
		return fmt.Errorf("%w: %w", errPortTaken, err)
	}
	if err := c.launch(ctx, port); err != nil {
		return errors.Join(err, listener.Close(), c.remove())
	}
	c.listener = listener
	c.exited = make(chan struct{})
	output := &tail{}
	go func() {
		defer close(c.exited)
		defer panics.Log()
		_, _ = stdcopy.StdCopy(output, output, c.attached.Reader)
	}()
	c.relays.Go(func() { c.serve(listener, port) })
	err = awaitReady(ctx, c.password, port, c.exited)
	if err == nil {
		return nil
	}
	_ = c.stop()
	if errors.Is(err, errExited) {
		return fmt.Errorf("%w: %s", err, lastLines(string(output.bytes)))
	}
	return err
}

func (c *inContainer) launch(ctx context.Context, port int) error {
	if err := c.remove(); err != nil {
		return err
	}
	_, err := c.docker.ContainerCreate(ctx, &container.Config{
		Image: containerImage, User: "postgres", Env: []string{"PASSWORD=" + c.password},
		Entrypoint: append([]string{"bash", "-c", containerScript, "postgres"}, serverArgs(c.Settings, port)...),
		OpenStdin:  true, StdinOnce: true, AttachStdin: true,
	}, &container.HostConfig{
		NetworkMode: "none", AutoRemove: true, ShmSize: sharedMemory,
		Mounts: []mount.Mount{{Type: mount.TypeVolume, Source: c.name, Target: volumePath}},
	}, nil, nil, c.name)
	if err != nil {
		return fmt.Errorf("create the container: %w", err)
	}
	c.attached, err = c.docker.ContainerAttach(ctx, c.name, container.AttachOptions{Stream: true, Stdin: true, Stdout: true, Stderr: true})
	if err != nil {
		return fmt.Errorf("attach to the container: %w", err)
	}
	if err := c.docker.ContainerStart(ctx, c.name, container.StartOptions{}); err != nil {
		c.attached.Close()
		return fmt.Errorf("start the container: %w", err)
	}
	return nil
}

// remove returns once the container is gone, even if the engine was removing it already.
func (c *inContainer) remove() error {
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	for {
		err := c.docker.ContainerRemove(ctx, c.name, container.RemoveOptions{Force: true})
		if cerrdefs.IsNotFound(err) {
			return nil
		} else if err != nil && !cerrdefs.IsConflict(err) {
			return fmt.Errorf("remove the container %s: %w", c.name, err)
		}
		time.Sleep(pollInterval)
	}
}

func (c *inContainer) serve(listener net.Listener, port int) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			time.Sleep(pollInterval)
			continue
		}
		c.relays.Go(func() {
			defer panics.Log()
			if err := c.relay(ctx, conn, port); err != nil {
				c.Log.Debug("could not reach the Postgres container", "error", err)
			}
		})
	}
}

func (c *inContainer) relay(ctx context.Context, conn net.Conn, port int) error {
	defer conn.Close()
	exec, err := c.docker.ContainerExecCreate(ctx, c.name, container.ExecOptions{
		Cmd: []string{"bash", "-c", relayScript, strconv.Itoa(port)}, AttachStdin: true, AttachStdout: true,
	})
	if err != nil {
		return err
	}
	stream, err := c.docker.ContainerExecAttach(ctx, exec.ID, container.ExecAttachOptions{})
	if err != nil {
		return err
	}
	defer stream.Close()
	defer context.AfterFunc(ctx, func() { stream.Close(); _ = conn.Close() })()
	c.relays.Go(func() {
		defer panics.Log()
		defer func() { _ = stream.CloseWrite() }()
		_, _ = io.Copy(stream.Conn, conn)
	})
	_, err = stdcopy.StdCopy(conn, io.Discard, stream.Reader)
	return err
}

func (c *inContainer) stop() error {
	if c.listener == nil {
		return nil
	}
	_ = c.listener.Close()
	c.listener = nil
	_ = c.attached.CloseWrite()
	select {
	case <-c.exited:
	case <-time.After(stopTimeout):
	}
	c.attached.Close()
	<-c.exited
	c.relays.Wait()
	return errors.Join(c.remove(), c.docker.Close())
}

// tail keeps the end of what is written to it.
type tail struct{ bytes []byte }

func (t *tail) Write(p []byte) (int, error) {
	const kept = 4 << 10
	t.bytes = append(t.bytes[max(0, len(t.bytes)-kept):], p...)
	return len(p), nil
}
