package store

import (
	"context"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/setupcache"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/store/internal/sql"
)

// ListSetupCaches applies the request's filter. owner, if set, is the only user whose entries are listed.
func ListSetupCaches(ctx context.Context, cache setupcache.Cache, req *apiv1.ListSetupCachesRequest, owner string) (_ *apiv1.ListSetupCachesResponse, err error) {
	user, canMatch := userFilter(req.GetUserId(), owner)
	response := &apiv1.ListSetupCachesResponse{}
	response.NextPageToken, err = listing[*apiv1.SetupCache]{
		identity: []any{"setup caches", user},
		query: func(_ *sql.Queries, w window) ([]*apiv1.SetupCache, error) {
			if !canMatch {
				return nil, nil
			}
			return cache.List(ctx, setupcache.Page{Owner: user, AfterTime: w.after.Time, AfterID: w.after.ID, Size: w.maxRows})
		},
		cursor: func(entry *apiv1.SetupCache) cursor {
			return cursor{Time: entry.GetCreateTime().AsTime(), ID: uuid.MustParse(entry.GetId())}
		},
		add: func(entry *apiv1.SetupCache) (int, error) {
			response.SetupCaches = append(response.SetupCaches, entry)
			return sizeInPage(entry), nil
		},
	}.readPage(cache.DB, Page{Size: req.GetPageSize(), Token: req.GetPageToken()})
	return response, err
}
