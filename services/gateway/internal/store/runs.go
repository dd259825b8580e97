package store

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/store/internal/sql"
)

// RunState is what watchers and access checks need to know of a run.
type RunState = sql.RunGetStateRow

// GetRunState reads a run without its input and outcome.
func GetRunState(ctx context.Context, conn postgres.Conn, id uuid.UUID) (RunState, error) {
	state, err := sql.New(conn).RunGetState(ctx, id)
	if postgres.NoRows(err) {
		return RunState{}, runs.RunNotFound(id)
	}
	return state, err
}

// EventCounts returns the number of events of each run that exists.
func EventCounts(ctx context.Context, conn postgres.Conn, ids []uuid.UUID) (map[uuid.UUID]int32, error) {
	rows, err := sql.New(conn).RunEventCounts(ctx, ids)
	if err != nil {
		return nil, err
	}
	counts := make(map[uuid.UUID]int32, len(rows))
	for _, row := range rows {
		counts[row.ID] = row.EventCount
	}
	return counts, nil
}

// runRow is what every query that lists runs returns.
type runRow = sql.RunListNewestRow

// runFilter says which runs a list has. A field that is empty or nil does not filter.
type runFilter struct {
	Session                        *uuid.UUID
	IDs                            []uuid.UUID
	UserID, AgentID, ComponentType string
	Statuses                       []string
	CreatedAfter, CreatedBefore    *time.Time
	Descending                     bool
	// While this is empty, page tokens of earlier releases still match.
	Metadata metadataFilter `json:",omitzero"`
}

// ListRuns applies the request's filters. session is the uid of the one it
// names, if any, and owner, if set, is the only user whose runs are listed.
func ListRuns(ctx context.Context, conn postgres.Conn, req *apiv1.ListRunsRequest, session *uuid.UUID, owner string) (*apiv1.ListRunsResponse, error) {
	metadata, err := newMetadataFilter(req.GetMetadata())
	if err != nil {
		return nil, err
	}
	user, canMatch := userFilter(req.GetUserId(), owner)
	filter := runFilter{
		Session: session, IDs: idFilter(req.GetRunIds()), UserID: user, AgentID: req.GetAgentId(), ComponentType: req.GetComponentType(),
		Statuses: statusFilter(req.GetStatuses()), Descending: !req.GetOldestFirst(), Metadata: metadata,
		CreatedAfter: optionalTime(req.GetCreatedAfter()), CreatedBefore: optionalTime(req.GetCreatedBefore()),
	}
	response := &apiv1.ListRunsResponse{}
	next, err := listing[runRow]{
		identity: []any{"runs", filter},
		query: func(q *sql.Queries, w window) ([]runRow, error) {
			if !canMatch {
				return nil, nil
			}
			return filter.query(ctx, q, w)
		},
		cursor: func(row runRow) cursor {
			if session != nil {
				return cursor{Number: row.TurnsteadRun.SessionSeq}
			}
			return cursor{Time: row.TurnsteadRun.CreatedAt, ID: row.TurnsteadRun.ID}
		},
		add: func(row runRow) (int, error) {
			run, err := runs.DecodeRun(runs.Row(row.TurnsteadRun), row.SessionID, row.ComponentID, row.UserID)
			if err != nil {
				return 0, err
			}
			if req.GetPreview() {
				shorten(run)
			}
			response.Runs = append(response.Runs, run)
			return sizeInPage(run), nil
		},
	}.readPage(conn, Page{Size: req.GetPageSize(), Token: req.GetPageToken()})
	if err != nil {
		return nil, err
	}
	response.NextPageToken = next
	return response, runs.NewReader(conn).AddSavepoints(ctx, response.GetRuns()...)
}

// query picks the query whose index leaves the fewest rows.
func (f runFilter) query(ctx context.Context, q *sql.Queries, w window) ([]runRow, error) {
	switch {
	case f.Session != nil:
		rows, err := q.RunListOfSession(ctx, sql.RunListOfSessionParams{
			SessionUID: *f.Session, Ids: f.IDs, UserID: f.UserID,
			AgentID: f.AgentID, ComponentType: f.ComponentType, Statuses: f.Statuses, CreatedAfter: f.CreatedAfter, CreatedBefore: f.CreatedBefore,
			MetadataKeys: f.Metadata.Keys, MetadataEntries: f.Metadata.Entries,
			Descending: f.Descending, FirstPage: w.first, AfterSeq: w.after.Number, MaxRows: w.maxRows,
		})
		return convertRows(rows, func(row sql.RunListOfSessionRow) runRow { return runRow(row) }), err
	case f.IDs != nil:
		rows, err := q.RunListByID(ctx, sql.RunListByIDParams{
			Ids: f.IDs, UserID: f.UserID,
			AgentID: f.AgentID, ComponentType: f.ComponentType, Statuses: f.Statuses, CreatedAfter: f.CreatedAfter, CreatedBefore: f.CreatedBefore,
			MetadataKeys: f.Metadata.Keys, MetadataEntries: f.Metadata.Entries,
			Descending: f.Descending, FirstPage: w.first, AfterTime: w.after.Time, AfterID: w.after.ID, MaxRows: w.maxRows,
		})
		return convertRows(rows, func(row sql.RunListByIDRow) runRow { return runRow(row) }), err
	case f.UserID != "":
		rows, err := q.RunListOfUser(ctx, sql.RunListOfUserParams{
			UserID:  f.UserID,
			AgentID: f.AgentID, ComponentType: f.ComponentType, Statuses: f.Statuses, CreatedAfter: f.CreatedAfter, CreatedBefore: f.CreatedBefore,
			MetadataKeys: f.Metadata.Keys, MetadataEntries: f.Metadata.Entries,
			Descending: f.Descending, FirstPage: w.first, AfterTime: w.after.Time, AfterID: w.after.ID, MaxRows: w.maxRows,
		})
		return convertRows(rows, func(row sql.RunListOfUserRow) runRow { return runRow(row) }), err
	}
	params := sql.RunListNewestParams{
		AgentID: f.AgentID, ComponentType: f.ComponentType, Statuses: f.Statuses, CreatedAfter: f.CreatedAfter, CreatedBefore: f.CreatedBefore,
		MetadataKeys: f.Metadata.Keys, MetadataEntries: f.Metadata.Entries,
		FirstPage: w.first, AfterTime: w.after.Time, AfterID: w.after.ID, MaxRows: w.maxRows,
	}
	if f.Descending {
		return q.RunListNewest(ctx, params)
	}
	rows, err := q.RunListOldest(ctx, sql.RunListOldestParams(params))
	return convertRows(rows, func(row sql.RunListOldestRow) runRow { return runRow(row) }), err
}

// idFilter returns nil only if no id is given. Text that is no UUID matches no run.
func idFilter(texts []string) []uuid.UUID {
	if len(texts) == 0 {
		return nil
	}
	ids := []uuid.UUID{}
	for _, text := range texts {
		if id, err := uuid.Parse(text); err == nil {
			ids = append(ids, id)
		}
	}
	return ids
}

// shorten makes a run into its preview.
func shorten(run *apiv1.Run) {
	run.Message = preview(run.GetMessage())
	run.Content = preview(run.GetContent())
	run.LastMessage = preview(run.GetLastMessage())
	run.StructuredOutput = ""
	run.ToolCalls = nil
	run.ChangedFiles = nil
	run.Steps = nil
}
