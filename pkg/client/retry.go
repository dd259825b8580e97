package client

import (
	"context"
	"errors"
	"io"
	"iter"
	mathrand "math/rand/v2"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const (
	firstPause = 50 * time.Millisecond
	maxPause   = 2 * time.Second
	// longPoll is shorter than the idle limits of common proxies.
	longPoll = 25 * time.Second
)

// callPatiently makes a call that is safe to repeat, until it is answered or the client's patience ends.
func callPatiently[Request, Answer any](ctx context.Context, c *Client, call func(context.Context, Request, ...grpc.CallOption) (Answer, error), req Request) (Answer, error) {
	retry := c.retrier()
	for {
		answer, err := call(ctx, req)
		if !retry.waitToRepeat(ctx, err) {
			return answer, err
		}
	}
}

// follow yields a stream's messages until it ends. When the stream is cut, open is given
// the position of the last message, or nil if there was none, and must go on from there.
func follow[Message, Position any](
	ctx context.Context, c *Client, positionOf func(*Message) Position,
	open func(ctx context.Context, last *Position) (grpc.ServerStreamingClient[Message], error),
) iter.Seq2[*Message, error] {
	return func(yield func(*Message, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		var last *Position
		retry := c.retrier()
		for {
			opened := time.Now()
			stream, err := open(ctx, last)
			connected := err == nil
			for err == nil {
				var message *Message
				message, err = stream.Recv()
				if err != nil {
					break
				}
				last = new(positionOf(message))
				retry = c.retrier()
				if !yield(message, nil) {
					return
				}
			}
			if errors.Is(err, io.EOF) {
				return
			}
			// A stream that stayed open for long was healthy even if it had no events, so its end starts a new series of retries.
			if connected && time.Since(opened) > longPoll {
				retry = c.retrier()
			}
			if !retry.waitToRepeat(ctx, err) {
				yield(nil, err)
				return
			}
		}
	}
}

// retrier paces one series of failed calls.
type retrier struct {
	patience, pause time.Duration
	since           time.Time
}

func (c *Client) retrier() *retrier { return &retrier{patience: c.patience, pause: firstPause} }

// waitToRepeat reports whether a call that ended in err should be made again, and if so waits first.
func (r *retrier) waitToRepeat(ctx context.Context, err error) bool {
	if !isTransient(err) {
		return false
	}
	if r.since.IsZero() {
		r.since = time.Now()
	}
	if time.Since(r.since) >= r.patience {
		return false
	}
	timer := time.NewTimer(r.pause/2 + mathrand.N(r.pause/2))
	defer timer.Stop()
	r.pause = min(2*r.pause, maxPause)
	select {
	case <-timer.C:
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

func isTransient(err error) bool {
	switch s := status.Convert(err); s.Code() {
	case codes.Unavailable:
		return Reason(err) == "" || Reason(err) == "overloaded"
	case codes.Canceled, codes.Internal, codes.Unknown:
		// A call that a proxy or a stopping gateway cut can end in these. So can one on
		// a closed client, or with a request that cannot be encoded, which gRPC marks as its own.
		return Reason(err) == "" && !strings.HasPrefix(s.Message(), "grpc: ")
	}
	return false
}
