package store

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/store/internal/sql"
)

// Session is a session with the uid that other tables know it by.
type Session struct {
	*apiv1.Session
	UID uuid.UUID
}

func decodeSession(row sql.TurnsteadSession) (Session, error) {
	details, preparation := &storedv1.SessionDetails{}, &storedv1.Preparation{}
	if err := errors.Join(proto.Unmarshal(row.Details, details), proto.Unmarshal(row.Preparation, preparation)); err != nil {
		return Session{}, fmt.Errorf("decode session %s: %w", row.UID, err)
	}
	return Session{UID: row.UID, Session: &apiv1.Session{
		Id: row.ID, ComponentType: row.ComponentType, AgentId: row.ComponentID, UserId: row.UserID, Name: row.Name,
		Metadata: details.GetMetadata(), State: details.GetState(), Summary: details.GetSummary(), Sources: preparation.GetSources(),
		Status: row.Status, LastRunId: optionalID(row.LastRunID), LastRunStatus: runs.Statuses[row.LastRunStatus], CostUsd: row.CostUSD, AllowedCalls: row.AllowedCalls,
		CreateTime: timestamppb.New(row.CreatedAt), UpdateTime: timestamppb.New(row.UpdatedAt),
	}}, nil
}

func encodeDetails(s *apiv1.Session) ([]byte, error) {
	return proto.Marshal(&storedv1.SessionDetails{Metadata: s.GetMetadata(), State: s.GetState(), Summary: s.GetSummary()})
}

// readSession reads a session with a query that may also lock it.
func readSession(ctx context.Context, id string, query func(context.Context, string) (sql.TurnsteadSession, error)) (Session, error) {
	row, err := query(ctx, id)
	if postgres.NoRows(err) {
		return Session{}, runs.SessionNotFound(id)
	} else if err != nil {
		return Session{}, err
	}
	return decodeSession(row)
}

// GetSession fails with session_not_found if there is none.
func GetSession(ctx context.Context, conn postgres.Conn, id string) (Session, error) {
	return readSession(ctx, id, sql.New(conn).SessionGet)
}

// CreateSession fails with session_exists if the id is taken.
func CreateSession(ctx context.Context, db *postgres.DB, s *apiv1.Session) (created Session, err error) {
	details, err := encodeDetails(s)
	if err != nil {
		return created, err
	}
	err = db.Tx(ctx, "create session", func(tx *postgres.Tx) error {
		_, err := runs.NewSessions(tx).Create(ctx, runs.NewSession{
			ID: s.GetId(), AgentID: s.GetAgentId(), ComponentType: s.GetComponentType(), UserID: s.GetUserId(), Name: s.GetName(), Details: details,
		})
		if err == nil {
			created, err = GetSession(ctx, tx, s.GetId())
		}
		return err
	})
	return created, err
}

// UpdateSession lets edit change the name and details of a locked session.
func UpdateSession(ctx context.Context, db *postgres.DB, id string, edit func(*apiv1.Session) error) (updated Session, err error) {
	err = db.Tx(ctx, "update session", func(tx *postgres.Tx) error {
		q := sql.New(tx)
		s, err := readSession(ctx, id, q.SessionLock)
		if err != nil {
			return err
		}
		if err := edit(s.Session); err != nil {
			return err
		}
		details, err := encodeDetails(s.Session)
		if err != nil {
			return err
		}
		row, err := q.SessionUpdate(ctx, sql.SessionUpdateParams{UID: s.UID, Name: s.GetName(), Details: details, AllowedCalls: append([]string{}, s.GetAllowedCalls()...)})
		if err != nil {
			return err
		}
		updated, err = decodeSession(row)
		// A claim may have passed over this session while it was locked.
		tx.Hint(postgres.TicketReady)
		return err
	})
	return updated, err
}

// sessionStatuses are the values of sessions.status.
var sessionStatuses = []string{"idle", "pending", "running", "paused"}

// sessionFilter says which sessions a list has, and in what order. A field that is empty does not filter.
// Its JSON identifies a page token, so the fields that earlier releases lack are left out of that while they are empty.
type sessionFilter struct {
	UserID, AgentID, ComponentType, NameContains string
	SortBy                                       string
	Descending                                   bool
	Statuses, LastRunStatuses                    []string       `json:",omitzero"`
	MinCost                                      float64        `json:",omitzero"`
	Metadata                                     metadataFilter `json:",omitzero"`
}

// addTotals adds the filters on what a session's runs have made of it, and that on its metadata.
func (f *sessionFilter) addTotals(req *apiv1.ListSessionsRequest) (err error) {
	for _, status := range req.GetStatuses() {
		status = strings.ToLower(strings.TrimSpace(status))
		if !slices.Contains(sessionStatuses, status) {
			return failure.Invalid("statuses", "cannot have %.40q: write any of %s, or use last_run_statuses", status, strings.Join(sessionStatuses, ", "))
		}
		f.Statuses = append(f.Statuses, status)
	}
	f.LastRunStatuses = statusFilter(req.GetLastRunStatuses())
	f.MinCost = req.GetMinCostUsd()
	if !(f.MinCost >= 0 && f.MinCost <= math.MaxFloat32) {
		return failure.Invalid("min_cost_usd", "must be a number of dollars, from 0 up")
	}
	f.Metadata, err = newMetadataFilter(req.GetMetadata())
	return err
}

// ListSessions applies the request's filters. owner, if set, is the only user whose sessions are listed.
func ListSessions(ctx context.Context, conn postgres.Conn, req *apiv1.ListSessionsRequest, owner string) (*apiv1.ListSessionsResponse, error) {
	sortBy, descending, err := parseOrder(req.GetOrderBy(), "create_time", "update_time", "name", "id")
	if err != nil {
		return nil, err
	}
	user, canMatch := userFilter(req.GetUserId(), owner)
	filter := sessionFilter{
		UserID: user, AgentID: req.GetAgentId(), ComponentType: req.GetComponentType(), NameContains: req.GetNameContains(),
		SortBy: sortBy, Descending: descending,
	}
	if err := filter.addTotals(req); err != nil {
		return nil, err
	}
	response := &apiv1.ListSessionsResponse{}
	response.NextPageToken, err = listing[sql.TurnsteadSession]{
		identity: []any{"sessions", filter},
		query: func(q *sql.Queries, w window) ([]sql.TurnsteadSession, error) {
			if !canMatch {
				return nil, nil
			}
			return filter.query(ctx, q, w)
		},
		cursor: filter.cursor,
		add: func(row sql.TurnsteadSession) (int, error) {
			session, err := decodeSession(row)
			response.Sessions = append(response.Sessions, session.Session)
			return sizeInPage(session.Session), err
		},
	}.readPage(conn, Page{Size: req.GetPageSize(), Token: req.GetPageToken(), Skip: req.GetSkip()})
	if err != nil || !canMatch {
		return response, err
	}
	response.TotalSize, err = filter.count(ctx, sql.New(conn))
	return response, err
}

func (f sessionFilter) cursor(row sql.TurnsteadSession) cursor {
	switch f.SortBy {
	case "create_time":
		return cursor{Time: row.CreatedAt, ID: row.UID}
	case "update_time":
		return cursor{Time: row.UpdatedAt, ID: row.UID}
	case "name":
		return cursor{Name: row.Name, ID: row.UID}
	}
	return cursor{Name: row.ID, ID: row.UID}
}

// query reads one user's sessions through their index, and everyone's through the index that has the order.
func (f sessionFilter) query(ctx context.Context, q *sql.Queries, w window) ([]sql.TurnsteadSession, error) {
	if f.UserID != "" {
		return q.SessionListOfUser(ctx, sql.SessionListOfUserParams{
			UserID: f.UserID, AgentID: f.AgentID, ComponentType: f.ComponentType, NameContains: f.NameContains,
			Statuses: f.Statuses, LastRunStatuses: f.LastRunStatuses, MinCostUSD: f.MinCost, MetadataKeys: f.Metadata.Keys, MetadataEntries: f.Metadata.Entries,
			SortBy: f.SortBy, Descending: f.Descending,
			FirstPage: w.first, AfterTime: w.after.Time, AfterText: w.after.Name, AfterID: w.after.ID, Skip: w.skip, MaxRows: w.maxRows,
		})
	}
	byTime := sql.SessionListByCreateTimeParams{
		AgentID: f.AgentID, ComponentType: f.ComponentType, NameContains: f.NameContains,
		Statuses: f.Statuses, LastRunStatuses: f.LastRunStatuses, MinCostUSD: f.MinCost, MetadataKeys: f.Metadata.Keys, MetadataEntries: f.Metadata.Entries,
		FirstPage: w.first, AfterTime: w.after.Time, AfterID: w.after.ID, Skip: w.skip, MaxRows: w.maxRows,
	}
	byID := sql.SessionListByIDParams{
		AgentID: f.AgentID, ComponentType: f.ComponentType, NameContains: f.NameContains,
		Statuses: f.Statuses, LastRunStatuses: f.LastRunStatuses, MinCostUSD: f.MinCost, MetadataKeys: f.Metadata.Keys, MetadataEntries: f.Metadata.Entries,
		FirstPage: w.first, AfterText: w.after.Name, Skip: w.skip, MaxRows: w.maxRows,
	}
	switch {
	case f.SortBy == "create_time" && f.Descending:
		return q.SessionListByCreateTimeDesc(ctx, sql.SessionListByCreateTimeDescParams(byTime))
	case f.SortBy == "create_time":
		return q.SessionListByCreateTime(ctx, byTime)
	case f.SortBy == "update_time" && f.Descending:
		return q.SessionListByUpdateTimeDesc(ctx, sql.SessionListByUpdateTimeDescParams(byTime))
	case f.SortBy == "update_time":
		return q.SessionListByUpdateTime(ctx, sql.SessionListByUpdateTimeParams(byTime))
	case f.SortBy == "id" && f.Descending:
		return q.SessionListByIDDesc(ctx, sql.SessionListByIDDescParams(byID))
	case f.SortBy == "id":
		return q.SessionListByID(ctx, byID)
	}
	return q.SessionListByName(ctx, sql.SessionListByNameParams{
		AgentID: f.AgentID, ComponentType: f.ComponentType, NameContains: f.NameContains, Descending: f.Descending,
		Statuses: f.Statuses, LastRunStatuses: f.LastRunStatuses, MinCostUSD: f.MinCost, MetadataKeys: f.Metadata.Keys, MetadataEntries: f.Metadata.Entries,
		FirstPage: w.first, AfterText: w.after.Name, AfterID: w.after.ID, Skip: w.skip, MaxRows: w.maxRows,
	})
}

func (f sessionFilter) count(ctx context.Context, q *sql.Queries) (int32, error) {
	if f.UserID != "" {
		return q.SessionCountOfUser(ctx, sql.SessionCountOfUserParams{
			UserID: f.UserID, AgentID: f.AgentID, ComponentType: f.ComponentType, NameContains: f.NameContains,
			Statuses: f.Statuses, LastRunStatuses: f.LastRunStatuses, MinCostUSD: f.MinCost, MetadataKeys: f.Metadata.Keys, MetadataEntries: f.Metadata.Entries,
		})
	}
	return q.SessionCount(ctx, sql.SessionCountParams{
		AgentID: f.AgentID, ComponentType: f.ComponentType, NameContains: f.NameContains,
		Statuses: f.Statuses, LastRunStatuses: f.LastRunStatuses, MinCostUSD: f.MinCost, MetadataKeys: f.Metadata.Keys, MetadataEntries: f.Metadata.Entries,
	})
}
