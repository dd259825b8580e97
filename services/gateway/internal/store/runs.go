package store

import (
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/platform/truncate"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const previewCharacters = 280

// RunState is what watchers and access checks need to know of a run.
type RunState struct {
	SessionID, AgentID, UserID string
	ComponentType              string
	FirstEvent                 int32
}

// GetRunState reads a run without its input and outcome.
func GetRunState(ctx context.Context, conn postgres.Conn, id uuid.UUID) (s RunState, err error) {
	err = conn.QueryRow(ctx, `
		SELECT s.id, s.component_type, s.component_id, s.user_id, r.first_event
		FROM turnstead.runs r JOIN turnstead.sessions s ON s.uid = r.session_uid WHERE r.id = $1`, id,
	).Scan(&s.SessionID, &s.ComponentType, &s.AgentID, &s.UserID, &s.FirstEvent)
	if postgres.NoRows(err) {
		err = runs.RunNotFound(id)
	}
	return s, err
}

// EventCounts returns the number of events of each run that exists.
func EventCounts(ctx context.Context, conn postgres.Conn, ids []uuid.UUID) (map[uuid.UUID]int32, error) {
	rows, err := conn.Query(ctx, "SELECT id, event_count FROM turnstead.runs WHERE id = ANY($1)", ids)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	counts := map[uuid.UUID]int32{}
	for rows.Next() {
		var id uuid.UUID
		var count int32
		if err := rows.Scan(&id, &count); err != nil {
			return nil, err
		}
		counts[id] = count
	}
	return counts, rows.Err()
}

// ListRuns applies the request's filters. session is the uid of the one it
// names, if any, and owner, if set, is the only user whose runs are listed.
func ListRuns(ctx context.Context, conn postgres.Conn, req *apiv1.ListRunsRequest, session *uuid.UUID, owner string) (*apiv1.ListRunsResponse, error) {
	l := listing{
		columns: `r.id, r.session_seq, r.status, r.attempt, r.submission, r.outcome, r.event_count, r.created_at, r.started_at, r.ended_at,
			s.id, s.component_id, s.user_id, CASE WHEN r.status = 'pending' THEN nullif((
				SELECT t.run_id FROM turnstead.tickets t WHERE t.session_uid = r.session_uid AND t.ended_at IS NULL ORDER BY t.session_seq LIMIT 1
			), r.id) END`,
		from: "turnstead.runs r JOIN turnstead.sessions s ON s.uid = r.session_uid",
		key:  column{"r.created_at", "timestamptz"}, id: column{"r.id", "uuid"}, descending: !req.GetOldestFirst(),
	}
	if session != nil {
		l.key = column{"r.session_seq", "integer"}
		l.where("r.session_uid = ?", *session)
	}
	l.whereOwner(req.GetAgentId(), req.GetUserId(), owner)
	l.whereType("s.component_type", req.GetComponentType())
	if len(req.GetStatuses()) > 0 {
		l.where("r.status = ANY(?)", statusNames(req.GetStatuses()))
	}
	if len(req.GetRunIds()) > 0 {
		ids := []uuid.UUID{}
		for _, text := range req.GetRunIds() {
			if id, err := uuid.Parse(text); err == nil {
				ids = append(ids, id)
			}
		}
		l.where("r.id = ANY(?)", ids)
	}
	if req.GetCreatedAfter() != nil {
		l.where("r.created_at >= ?", req.GetCreatedAfter().AsTime())
	}
	if req.GetCreatedBefore() != nil {
		l.where("r.created_at < ?", req.GetCreatedBefore().AsTime())
	}

	var r runs.Row
	var sessionID, agentID, userID string
	var head *uuid.UUID
	response := &apiv1.ListRunsResponse{}
	next, err := l.page(ctx, conn, Page{Size: req.GetPageSize(), Token: req.GetPageToken()}, []any{
		&r.ID, &r.SessionSeq, &r.Status, &r.Attempt, &r.Submission, &r.Outcome, &r.EventCount, &r.CreatedAt, &r.StartedAt, &r.EndedAt,
		&sessionID, &agentID, &userID, &head,
	}, func() (int, error) {
		run, err := runs.DecodeRun(r, sessionID, agentID, userID)
		if err != nil {
			return 0, err
		}
		if head != nil {
			run.WaitingOn = head.String()
		}
		if req.GetPreview() {
			run.Message, run.Content, run.LastMessage, run.ToolCalls = preview(run.GetMessage()), preview(run.GetContent()), preview(run.GetLastMessage()), nil
			run.StructuredOutput, run.ChangedFiles, run.Steps = "", nil, nil
		}
		response.Runs = append(response.Runs, run)
		return proto.Size(run), nil
	})
	response.NextPageToken = next
	return response, err
}

// whereOwner filters the sessions `s` by agent, and by every user given.
func (l *listing) whereOwner(agent string, users ...string) {
	if agent != "" {
		l.where("s.component_id = ?", agent)
	}
	for _, user := range users {
		if user != "" {
			l.where("s.user_id = ?", user)
		}
	}
}

func (l *listing) whereType(column, componentType string) {
	if componentType != "" {
		l.where(column+" = ?", componentType)
	}
}

func statusNames(statuses []apiv1.RunStatus) []string {
	names := []string{}
	for name, status := range runs.Statuses {
		if slices.Contains(statuses, status) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// preview copies, so that the whole text can be freed.
func preview(text string) string { return strings.Clone(truncate.Characters(text, previewCharacters)) }
