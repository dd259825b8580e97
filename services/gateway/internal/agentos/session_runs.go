package agentos

import (
	"cmp"
	"context"
	"net/http"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const lastEpochSecond = 253402300798

// sessionRuns completes req from the path and the query, and returns the pages of its runs.
func (s *server) sessionRuns(r *http.Request, req *apiv1.ListRunsRequest) (runPages, error) {
	p := query(r)
	req.SessionId = r.PathValue("session")
	req.Statuses = p.statuses(runStatuses)
	if after := p.integer("created_after", -1, 0, lastEpochSecond); after >= 0 {
		req.CreatedAfter = &timestamppb.Timestamp{Seconds: after}
	}
	// Both bounds include the second that they name.
	if before := p.integer("created_before", -1, 0, lastEpochSecond); before >= 0 {
		req.CreatedBefore = &timestamppb.Timestamp{Seconds: before + 1}
	}
	limit := p.integer("limit", 0, 1, maxPage)
	if err := cmp.Or(p.err, s.checkUser(r, req.GetSessionId())); err != nil {
		return nil, err
	}
	if limit > 0 {
		newest, err := s.newestRunIDs(r.Context(), req, int(limit))
		if err != nil {
			return nil, err
		}
		if len(newest) > 0 {
			req.RunIds = newest
		}
	}
	return s.runPages(r.Context(), req), nil
}

// newestRunIDs returns the ids of the last runs that req selects.
func (s *server) newestRunIDs(ctx context.Context, req *apiv1.ListRunsRequest, count int) (ids []string, _ error) {
	req = proto.CloneOf(req)
	req.Preview = true
	for {
		req.PageSize = int32(count - len(ids))
		page, err := s.runs.ListRuns(ctx, req)
		for _, run := range page.GetRuns() {
			ids = append(ids, run.GetId())
		}
		if len(ids) >= count || page.GetNextPageToken() == "" {
			return ids, err
		}
		req.PageToken = page.GetNextPageToken()
	}
}

func (s *server) listSessionRuns(w http.ResponseWriter, r *http.Request) error {
	pages, err := s.sessionRuns(r, &apiv1.ListRunsRequest{})
	if err != nil {
		return err
	}
	return replyList(w, rowsOf(pages, runRow))
}

func (s *server) listPreviews(w http.ResponseWriter, r *http.Request) error {
	pages, err := s.sessionRuns(r, &apiv1.ListRunsRequest{Preview: true})
	if err != nil {
		return err
	}
	return replyList(w, rowsOf(pages, previewRow))
}

func (s *server) getSessionRun(w http.ResponseWriter, r *http.Request) error {
	pages, err := s.sessionRuns(r, &apiv1.ListRunsRequest{RunIds: []string{r.PathValue("run")}})
	if err != nil {
		return err
	}
	runs, _, err := pages("")
	if err != nil {
		return err
	}
	if len(runs) == 0 {
		return errRunNotFound
	}
	return reply(w, runRow(runs[0]))
}
