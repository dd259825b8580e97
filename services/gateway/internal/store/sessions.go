package store

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const sessionColumns = "s.uid, s.id, s.component_type, s.component_id, s.user_id, s.name, s.details, s.created_at, s.updated_at"

var sessionOrders = map[string]column{
	"create_time": {"s.created_at", "timestamptz"},
	"update_time": {"s.updated_at", "timestamptz"},
	"name":        {"s.name", "text"},
	"id":          {"s.id", "text"},
}

// Session is a session with the uid that other tables know it by.
type Session struct {
	*apiv1.Session
	UID uuid.UUID
}

type sessionRow struct {
	uid                         uuid.UUID
	id, kind, agent, user, name string
	details                     []byte
	created, updated            time.Time
}

func (r *sessionRow) fields() []any {
	return []any{&r.uid, &r.id, &r.kind, &r.agent, &r.user, &r.name, &r.details, &r.created, &r.updated}
}

func (r *sessionRow) decode() (Session, error) {
	details := &storedv1.SessionDetails{}
	if err := proto.Unmarshal(r.details, details); err != nil {
		return Session{}, fmt.Errorf("decode session %s: %w", r.uid, err)
	}
	return Session{UID: r.uid, Session: &apiv1.Session{
		Id: r.id, ComponentType: r.kind, AgentId: r.agent, UserId: r.user, Name: r.name,
		Metadata: details.GetMetadata(), State: details.GetState(), Summary: details.GetSummary(),
		CreateTime: timestamppb.New(r.created), UpdateTime: timestamppb.New(r.updated),
	}}, nil
}

func encodeDetails(s *apiv1.Session) ([]byte, error) {
	return proto.Marshal(&storedv1.SessionDetails{Metadata: s.GetMetadata(), State: s.GetState(), Summary: s.GetSummary()})
}

func readSession(ctx context.Context, conn postgres.Conn, id, lock string) (Session, error) {
	var row sessionRow
	err := conn.QueryRow(ctx, "SELECT "+sessionColumns+" FROM turnstead.sessions s WHERE s.id = $1 "+lock, id).Scan(row.fields()...)
	if postgres.NoRows(err) {
		return Session{}, runs.SessionNotFound(id)
	} else if err != nil {
		return Session{}, err
	}
	return row.decode()
}

// GetSession fails with session_not_found if there is none.
func GetSession(ctx context.Context, conn postgres.Conn, id string) (Session, error) {
	return readSession(ctx, conn, id, "")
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
		s, err := readSession(ctx, tx, id, "FOR NO KEY UPDATE")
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
		_, err = tx.Exec(ctx, "UPDATE turnstead.sessions SET name = $2, details = $3, updated_at = clock_timestamp() WHERE uid = $1", s.UID, s.GetName(), details)
		if err == nil {
			updated, err = GetSession(ctx, tx, id)
		}
		// A claim may have passed over this session while it was locked.
		tx.Hint(postgres.TicketReady)
		return err
	})
	return updated, err
}

// ListSessions applies the request's filters. owner, if set, is the only user whose sessions are listed.
func ListSessions(ctx context.Context, conn postgres.Conn, req *apiv1.ListSessionsRequest, owner string) (*apiv1.ListSessionsResponse, error) {
	l := listing{columns: sessionColumns, from: "turnstead.sessions s", id: column{"s.uid", "uuid"}}
	if err := l.orderBy(req.GetOrderBy(), sessionOrders); err != nil {
		return nil, err
	}
	l.whereOwner(req.GetAgentId(), req.GetUserId(), owner)
	l.whereType("s.component_type", req.GetComponentType())
	if req.GetNameContains() != "" {
		l.where("strpos(lower(s.name), lower(?)) > 0", req.GetNameContains())
	}
	var row sessionRow
	response := &apiv1.ListSessionsResponse{}
	next, err := l.page(ctx, conn, Page{Size: req.GetPageSize(), Token: req.GetPageToken(), Skip: req.GetSkip()}, row.fields(), func() (int, error) {
		session, err := row.decode()
		response.Sessions = append(response.Sessions, session.Session)
		return proto.Size(session.Session), err
	})
	if response.NextPageToken = next; err == nil {
		response.TotalSize, err = l.count(ctx, conn)
	}
	return response, err
}
