package client

import (
	"context"
	"errors"
	"fmt"
	"io"

	"google.golang.org/grpc"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const uploadPiece = 256 << 10

// Import sends a tar, tar.gz or zip archive. If reading it fails, nothing is changed.
func (c *Client) Import(ctx context.Context, req *apiv1.ImportWorkspaceRequest, archive io.Reader) (*apiv1.ImportWorkspaceResponse, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := c.Workspaces.ImportWorkspace(ctx)
	if err != nil {
		return nil, err
	}
	// A failed Send tells its cause through CloseAndRecv.
	for ended := false; stream.Send(req) == nil && !ended; {
		data, err := io.ReadAll(io.LimitReader(archive, uploadPiece))
		if err != nil {
			return nil, fmt.Errorf("read archive: %w", err)
		}
		req = &apiv1.ImportWorkspaceRequest{Data: data}
		ended = len(data) < uploadPiece
	}
	return stream.CloseAndRecv()
}

// Export writes a workspace to w as a tar. As for ReadFile and Diff, an error may follow a part of it.
func (c *Client) Export(ctx context.Context, req *apiv1.ExportWorkspaceRequest, w io.Writer) error {
	return download(ctx, c.Workspaces.ExportWorkspace, req, w)
}

// ReadFile writes a file of a checkpoint to w.
func (c *Client) ReadFile(ctx context.Context, req *apiv1.ReadFileRequest, w io.Writer) error {
	return download(ctx, c.Workspaces.ReadFile, req, w)
}

// Diff writes a patch to w.
func (c *Client) Diff(ctx context.Context, req *apiv1.DiffWorkspaceRequest, w io.Writer) error {
	return download(ctx, c.Workspaces.DiffWorkspace, req, w)
}

func download[Request, Response any, P interface {
	*Response
	GetData() []byte
}](ctx context.Context, call func(context.Context, Request, ...grpc.CallOption) (grpc.ServerStreamingClient[Response], error), req Request, w io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := call(ctx, req)
	if err != nil {
		return err
	}
	for {
		message, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if _, err := w.Write(P(message).GetData()); err != nil {
			return err
		}
	}
}
