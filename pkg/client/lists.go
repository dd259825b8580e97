package client

import (
	"cmp"
	"context"
	"iter"

	"google.golang.org/protobuf/proto"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// ListRuns yields the runs of every page. An error is the last that it yields. req may be nil.
func (c *Client) ListRuns(ctx context.Context, req *apiv1.ListRunsRequest) iter.Seq2[*apiv1.Run, error] {
	return allPages(func(token string) ([]*apiv1.Run, string, error) {
		next := proto.CloneOf(cmp.Or(req, &apiv1.ListRunsRequest{}))
		next.PageToken = cmp.Or(token, next.GetPageToken())
		page, err := callPatiently(ctx, c, c.Runs.ListRuns, next)
		return page.GetRuns(), page.GetNextPageToken(), err
	})
}

// ListSessions is ListRuns for sessions.
func (c *Client) ListSessions(ctx context.Context, req *apiv1.ListSessionsRequest) iter.Seq2[*apiv1.Session, error] {
	return allPages(func(token string) ([]*apiv1.Session, string, error) {
		next := proto.CloneOf(cmp.Or(req, &apiv1.ListSessionsRequest{}))
		next.PageToken = cmp.Or(token, next.GetPageToken())
		page, err := callPatiently(ctx, c, c.Sessions.ListSessions, next)
		return page.GetSessions(), page.GetNextPageToken(), err
	})
}

// allPages gives read an empty token for the first page.
func allPages[Item any](read func(token string) (items []*Item, next string, err error)) iter.Seq2[*Item, error] {
	return func(yield func(*Item, error) bool) {
		token := ""
		for {
			items, next, err := read(token)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
			if next == "" {
				return
			}
			token = next
		}
	}
}
