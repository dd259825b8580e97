package client

import (
	"cmp"
	"context"
	"iter"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// WatchFeed yields each change to the runs and sessions that the caller may see, once and in order,
// until ctx ends. It reconnects by itself; an error is the last thing yielded. req may be nil.
func (c *Client) WatchFeed(ctx context.Context, req *apiv1.WatchFeedRequest) iter.Seq2[*apiv1.FeedItem, error] {
	return follow(ctx, c, (*apiv1.FeedItem).GetCursor, func(ctx context.Context, last *int64) (grpc.ServerStreamingClient[apiv1.FeedItem], error) {
		next := proto.CloneOf(cmp.Or(req, &apiv1.WatchFeedRequest{}))
		next.After = cmp.Or(last, next.After)
		return c.Feed.WatchFeed(ctx, next)
	})
}
