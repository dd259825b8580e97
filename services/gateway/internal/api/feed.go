package api

import (
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
)

type feedService struct {
	apiv1.UnimplementedFeedServiceServer
	*Backend
}

func (s feedService) WatchFeed(req *apiv1.WatchFeedRequest, stream apiv1.FeedService_WatchFeedServer) error {
	caller := auth.From(stream.Context())
	matches := func(filter, value string) bool { return filter == "" || filter == value }
	wanted := func(item *apiv1.FeedItem) bool {
		return matches(req.GetUserId(), item.GetUserId()) && matches(req.GetSessionId(), item.GetSessionId()) && matches(req.GetAgentId(), item.GetAgentId()) &&
			caller.Sees(item.GetUserId()) && caller.Can(auth.SessionsRead, item.GetSessionId())
	}
	return s.Feed.Watch(stream.Context(), req.After, wanted, stream.Send)
}
