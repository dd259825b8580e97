package client

import (
	"context"
	"iter"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const (
	previewPoll      = 200 * time.Millisecond
	maxTerminalWrite = 32 << 10
)

// StartPreview starts a preview or finds it, and returns it with a new URL. The URL can be opened at once.
func (c *Client) StartPreview(ctx context.Context, req *apiv1.StartPreviewRequest) (*apiv1.Preview, error) {
	return callPatiently(ctx, c, c.Previews.StartPreview, req)
}

// WaitPreview returns a preview that was just started once it is no longer starting or waiting. It keeps the URL.
// It keeps the preview awake meanwhile. onWaiting may be nil, and is told each new limit that the preview waits for.
func (c *Client) WaitPreview(ctx context.Context, preview *apiv1.Preview, onWaiting func(waitingFor string)) (*apiv1.Preview, error) {
	ctx, cancel := context.WithCancel(ctx)
	var awake sync.WaitGroup
	defer awake.Wait()
	defer cancel()
	awake.Go(func() { c.keepAwake(ctx, preview) })
	waitingFor := ""
	for {
		now, err := callPatiently(ctx, c, c.Previews.GetPreview, &apiv1.GetPreviewRequest{SessionId: preview.GetSessionId(), PreviewId: preview.GetId()})
		if err != nil {
			return nil, err
		}
		if status := now.GetStatus(); status != apiv1.PreviewStatus_PREVIEW_STATUS_STARTING && status != apiv1.PreviewStatus_PREVIEW_STATUS_WAITING {
			now.Url = preview.GetUrl()
			now.UrlExpireTime = preview.GetUrlExpireTime()
			return now, nil
		}
		if onWaiting != nil && now.GetWaitingFor() != "" && now.GetWaitingFor() != waitingFor {
			waitingFor = now.GetWaitingFor()
			onWaiting(waitingFor)
		}
		select {
		case <-time.After(previewPoll):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// keepAwake follows a preview's log until ctx ends. That counts as a use, and GetPreview does not.
func (c *Client) keepAwake(ctx context.Context, preview *apiv1.Preview) {
	for {
		log, err := c.Previews.WatchPreviewLog(ctx, &apiv1.WatchPreviewLogRequest{SessionId: preview.GetSessionId(), PreviewId: preview.GetId(), Follow: true})
		for err == nil {
			_, err = log.Recv()
		}
		select {
		case <-time.After(previewPoll):
		case <-ctx.Done():
			return
		}
	}
}

// Terminal is a shell on a copy of a session's files. It outlasts the restart of any service, and loses and repeats nothing.
type Terminal struct {
	*apiv1.Terminal
	client *Client

	writing sync.Mutex
	written int64
}

// OpenTerminal starts a shell. It ends by itself a minute after Output was last being read.
func (c *Client) OpenTerminal(ctx context.Context, req *apiv1.CreateTerminalRequest) (*Terminal, error) {
	terminal, err := c.Previews.CreateTerminal(ctx, req)
	if err != nil {
		return nil, err
	}
	return &Terminal{Terminal: terminal, client: c}, nil
}

// Output yields what the terminal shows, from its start. The last piece has the shell's exit code; an error is the last thing yielded.
func (t *Terminal) Output(ctx context.Context) iter.Seq2[*apiv1.TerminalOutput, error] {
	return follow(ctx, t.client, (*apiv1.TerminalOutput).GetNextOffset, func(ctx context.Context, last *int64) (grpc.ServerStreamingClient[apiv1.TerminalOutput], error) {
		req := &apiv1.WatchTerminalRequest{SessionId: t.GetSessionId(), TerminalId: t.GetId()}
		if last != nil {
			req.Offset = *last
		}
		return t.client.Previews.WatchTerminal(ctx, req)
	})
}

// Write types keys, of which "\r" is Enter and "\x03" Ctrl-C. It waits for the shell to start.
func (t *Terminal) Write(ctx context.Context, keys []byte) error {
	t.writing.Lock()
	defer t.writing.Unlock()
	for piece := range slices.Chunk(keys, maxTerminalWrite) {
		req := &apiv1.WriteTerminalRequest{SessionId: t.GetSessionId(), TerminalId: t.GetId(), Data: piece, Offset: new(t.written)}
		if _, err := callPatiently(ctx, t.client, t.client.Previews.WriteTerminal, req); err != nil {
			return err
		}
		t.written += int64(len(piece))
	}
	return nil
}

// Resize changes the terminal's size.
func (t *Terminal) Resize(ctx context.Context, columns, rows int) error {
	req := &apiv1.WriteTerminalRequest{SessionId: t.GetSessionId(), TerminalId: t.GetId(), Columns: int32(columns), Rows: int32(rows)}
	_, err := callPatiently(ctx, t.client, t.client.Previews.WriteTerminal, req)
	return err
}

// Close ends the shell, and removes its computer.
func (t *Terminal) Close(ctx context.Context) error {
	_, err := callPatiently(ctx, t.client, t.client.Previews.DeleteTerminal, &apiv1.DeleteTerminalRequest{SessionId: t.GetSessionId(), TerminalId: t.GetId()})
	if Reason(err) == "preview_not_found" {
		return nil
	}
	return err
}
