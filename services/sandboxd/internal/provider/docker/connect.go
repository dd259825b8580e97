package docker

import (
	"context"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/docker/docker/api/types"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/pkg/stdcopy"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
)

// Connect speaks gRPC over one exec stream, so the container needs neither a
// network nor a mount.
func (p *Provider) Connect(ctx context.Context, name string) (provider.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	if err := p.Thaw(ctx, name); err != nil {
		return nil, err
	}
	exec, err := p.engine.ContainerExecCreate(ctx, name, container.ExecOptions{
		User: user(layout.LinkUID), Cmd: []string{layout.Guest, "connect"}, AttachStdin: true, AttachStdout: true,
	})
	if err != nil {
		return nil, fmt.Errorf("exec the link: %w", err)
	}
	attached, err := p.attach(ctx, exec.ID)
	if err != nil {
		return nil, fmt.Errorf("attach to the link: %w", err)
	}
	return provider.OverStream(newExecStream(attached), grpc.WithTransportCredentials(insecure.NewCredentials()))
}

// attach returns when ctx ends. The client's own call ignores ctx once it has dialled, so it runs in a goroutine.
func (p *Provider) attach(ctx context.Context, exec string) (types.HijackedResponse, error) {
	type outcome struct {
		stream types.HijackedResponse
		err    error
	}
	done := make(chan outcome)
	go func() {
		var stream types.HijackedResponse
		err := panics.Catch(func() (err error) {
			stream, err = p.engine.ContainerExecAttach(ctx, exec, container.ExecAttachOptions{})
			return err
		})
		select {
		case done <- outcome{stream, err}:
		case <-ctx.Done():
			if err == nil {
				stream.Close()
			}
		}
	}()
	select {
	case o := <-done:
		return o.stream, o.err
	case <-ctx.Done():
		return types.HijackedResponse{}, ctx.Err()
	}
}

// execStream is an exec's standard input and output, less the engine's framing.
type execStream struct {
	net.Conn
	stdout *io.PipeReader
}

func newExecStream(attached types.HijackedResponse) *execStream {
	from, to := io.Pipe()
	go func() {
		err := panics.Catch(func() error {
			_, err := stdcopy.StdCopy(to, io.Discard, attached.Reader)
			return err
		})
		_ = to.CloseWithError(err)
	}()
	return &execStream{attached.Conn, from}
}

func (s *execStream) Read(p []byte) (int, error) { return s.stdout.Read(p) }

func (s *execStream) Close() error {
	_ = s.stdout.Close()
	_ = s.SetDeadline(time.Now())
	return s.Conn.Close()
}
