package workspace

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/checkpointd/internal/catalog"
)

// ListCheckpoints implements the call of that name.
func (s *Server) ListCheckpoints(ctx context.Context, req *checkpointdv1.ListCheckpointsRequest) (*apiv1.ListCheckpointsResponse, error) {
	session, err := parseSession(req.GetSessionUid())
	size, sizeErr := pageSize(req.GetRequest().GetPageSize())
	if err := cmp.Or(err, sizeErr); err != nil {
		return nil, err
	}
	page := catalog.HistoryListParams{SessionUID: session, AtMost: int32(size) + 1}
	if token := req.GetRequest().GetPageToken(); token != "" {
		at, id, _ := strings.Cut(token, ".")
		micros, timeErr := strconv.ParseUint(at, 10, 56)
		page.BeforeID, err = uuid.Parse(id)
		if err != nil || timeErr != nil {
			return nil, errBadToken
		}
		page.BeforeTime = new(time.UnixMicro(int64(micros)))
	}
	rows, err := catalog.New(s.DB).HistoryList(ctx, page)
	if err != nil {
		return nil, fmt.Errorf("list checkpoints: %w", err)
	}
	response := &apiv1.ListCheckpointsResponse{}
	if len(rows) > size {
		rows = rows[:size]
		response.NextPageToken = fmt.Sprintf("%d.%s", rows[size-1].CreatedAt.UnixMicro(), rows[size-1].ID)
	}
	for _, row := range rows {
		response.Checkpoints = append(response.Checkpoints, (&catalog.Checkpoint{HistoryListRow: row}).Proto())
	}
	return response, nil
}

// ForkSession implements the call of that name.
func (s *Server) ForkSession(ctx context.Context, req *checkpointdv1.ForkSessionRequest) (*emptypb.Empty, error) {
	session, id, err := parseSelector(req.GetSessionUid(), req.GetRequest())
	if err == nil {
		err = catalog.Fork(ctx, s.DB, session, id, catalog.NewFork{
			ID: req.GetRequest().GetNewSessionId(), AgentID: req.GetRequest().GetAgentId(), ComponentType: req.GetComponentType(), KeepsConversation: req.GetKeepsConversation(),
		})
	}
	return &emptypb.Empty{}, err
}

// RewindSession implements the call of that name.
func (s *Server) RewindSession(ctx context.Context, req *checkpointdv1.RewindSessionRequest) (*apiv1.Checkpoint, error) {
	session, id, err := parseSelector(req.GetSessionUid(), req.GetRequest())
	if err != nil {
		return nil, err
	}
	if id == nil {
		return nil, failure.Invalid("checkpoint_id", "is missing: name the checkpoint or the run to go back to")
	}
	target, err := catalog.Rewind(ctx, s.DB, session, *id)
	if err != nil {
		return nil, err
	}
	return target.Proto(), nil
}
