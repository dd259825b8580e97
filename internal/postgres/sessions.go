package postgres

import (
	"context"
	"strings"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/truncate"
	"github.com/turnstead/turnstead/internal/postgres/sql"
)

const maxDerivedName = 100

// NewSession describes a session that may have to be created.
type NewSession struct {
	ID, AgentID, UserID, Name string
	// ComponentType is what AgentID names. Empty means an agent.
	ComponentType string
	// Details is a marshalled storedv1.SessionDetails.
	Details []byte
}

// CreateSession fails with session_exists if the id is taken.
func (tx *Tx) CreateSession(ctx context.Context, s NewSession) (uuid.UUID, error) {
	uid := uuid.New()
	created, err := tx.q.SessionCreate(ctx, sql.SessionCreateParams{
		UID: uid, ID: s.ID, ComponentType: s.ComponentType, ComponentID: s.AgentID, UserID: s.UserID, Name: s.Name, Details: s.Details,
	})
	if err == nil && created == 0 {
		err = failure.New(failure.SessionExists, "session %q already exists: choose another id", s.ID)
	}
	return uid, err
}

// EnterSession locks a session, creating it if need be. One that belongs to
// another agent or user is not found; one made with no agent takes this one.
func (tx *Tx) EnterSession(ctx context.Context, s NewSession) (uuid.UUID, error) {
	for {
		row, err := tx.q.SessionLockByID(ctx, s.ID)
		switch {
		case NoRows(err):
		case err != nil:
			return uuid.Nil, err
		case row.UserID == s.UserID && row.ComponentID == s.AgentID && row.ComponentType == s.ComponentType:
			return row.UID, nil
		case row.UserID == s.UserID && (row.ComponentID == "" || row.ComponentID == s.AgentID):
			return row.UID, tx.q.SessionSetComponent(ctx, sql.SessionSetComponentParams{UID: row.UID, ComponentType: s.ComponentType, ComponentID: s.AgentID})
		default:
			return uuid.Nil, SessionNotFound(s.ID)
		}
		if uid, err := tx.CreateSession(ctx, s); !failure.Is(err, failure.SessionExists) {
			return uid, err
		}
	}
}

// DeleteSession stops a session's runs and removes it. One that is gone is no error.
func (db *DB) DeleteSession(ctx context.Context, uid uuid.UUID) error {
	return db.Tx(ctx, "delete session", func(tx *Tx) error {
		if _, err := tx.q.SessionLock(ctx, uid); NoRows(err) {
			return nil
		} else if err != nil {
			return err
		}
		// Only the head can be live. Cancelling it records what it used.
		if head, err := tx.q.TicketHead(ctx, uid); err == nil {
			if err := tx.cancel(ctx, head.RunID); err != nil {
				return err
			}
		} else if !NoRows(err) {
			return err
		}
		if err := tx.RetireComputer(ctx, uid); err != nil {
			return err
		}
		return tx.q.SessionDelete(ctx, uid)
	})
}

// nameFrom makes a one-line session name of a message.
func nameFrom(message string) string {
	name := strings.Join(strings.Fields(strings.ReplaceAll(truncate.Characters(message, 4*maxDerivedName), "\x00", " ")), " ")
	return truncate.Characters(name, maxDerivedName)
}
