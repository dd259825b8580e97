package runs

import (
	"context"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs/internal/sql"
)

// ErrSessionGone is the answer for a session that was deleted while a call worked on it.
var ErrSessionGone = failure.New(failure.SessionNotFound, "the session has just been deleted")

// Sessions creates, locks and changes sessions as a part of its caller's transaction.
type Sessions struct {
	tx *postgres.Tx
	q  *sql.Queries
}

// NewSessions works inside tx.
func NewSessions(tx *postgres.Tx) Sessions { return Sessions{tx, sql.New(tx)} }

// NewSession describes a session that may have to be created.
type NewSession struct {
	// UID is zero unless the caller had to know it in advance.
	UID                       uuid.UUID
	ID, AgentID, UserID, Name string
	// ComponentType is what AgentID names. Empty means an agent.
	ComponentType string
	// Details is a marshalled storedv1.SessionDetails, and Preparation a storedv1.Preparation.
	Details, Preparation []byte
}

// Create returns the new session's uid. It fails with session_exists if the id is taken.
func (s Sessions) Create(ctx context.Context, session NewSession) (uuid.UUID, error) {
	if session.UID == uuid.Nil {
		session.UID = uuid.New()
	}
	created, err := s.q.SessionCreate(ctx, sql.SessionCreateParams{
		UID: session.UID, ID: session.ID, ComponentType: session.ComponentType, ComponentID: session.AgentID,
		UserID: session.UserID, Name: session.Name, Details: session.Details, Preparation: session.Preparation,
	})
	if err == nil && created == 0 {
		err = failure.New(failure.SessionExists, "session %q already exists: choose another id", session.ID)
	}
	return session.UID, err
}

// lockOrCreate locks a session by its id, creating it if need be. One that belongs
// to another agent or user is not found. One that was made with no agent takes this one.
func (s Sessions) lockOrCreate(ctx context.Context, wanted NewSession) (uuid.UUID, error) {
	for {
		row, err := s.q.SessionLockByID(ctx, wanted.ID)
		switch {
		case postgres.NoRows(err):
			uid, err := s.Create(ctx, wanted)
			if failure.Is(err, failure.SessionExists) {
				// Another transaction has just made it, so the next try can lock it.
				continue
			}
			return uid, err
		case err != nil:
			return uuid.Nil, err
		case row.UserID == wanted.UserID && row.ComponentID == wanted.AgentID && row.ComponentType == wanted.ComponentType:
			return row.UID, nil
		case row.UserID == wanted.UserID && (row.ComponentID == "" || row.ComponentID == wanted.AgentID):
			return row.UID, s.SetComponent(ctx, row.UID, wanted.ComponentType, wanted.AgentID)
		case row.UserID == wanted.UserID:
			return uuid.Nil, WrongAgent(wanted.ID, row.ComponentID)
		default:
			return uuid.Nil, SessionNotFound(wanted.ID)
		}
	}
}

// lockIfExists locks a session, and reports whether there is one. Unlike Lock, it sends no hint.
func (s Sessions) lockIfExists(ctx context.Context, session uuid.UUID) (found bool, err error) {
	_, err = s.q.SessionLock(ctx, session)
	if postgres.NoRows(err) {
		return false, nil
	}
	return err == nil, err
}

// Lock locks a session, or fails with ErrSessionGone.
func (s Sessions) Lock(ctx context.Context, session uuid.UUID) error {
	found, err := s.lockIfExists(ctx, session)
	if err == nil && !found {
		return ErrSessionGone
	}
	// A claim passes over a session while it is locked, and must be told to look again.
	s.tx.Hint(postgres.TicketReady)
	return err
}

// LockIdle locks a session and its binding, and returns its recovery point, which
// may be nil. It fails with session_busy if the session has a run that has not ended.
func (s Sessions) LockIdle(ctx context.Context, session uuid.UUID) (*uuid.UUID, error) {
	if err := s.Lock(ctx, session); err != nil {
		return nil, err
	}
	if err := NewReader(s.tx).CheckIdle(ctx, session); err != nil {
		return nil, err
	}
	binding, err := s.q.BindingLock(ctx, session)
	return binding.CheckpointID, err
}

// SetComponent says which agent, team or workflow a locked session belongs to.
func (s Sessions) SetComponent(ctx context.Context, session uuid.UUID, componentType, id string) error {
	return s.q.SessionSetComponent(ctx, sql.SessionSetComponentParams{UID: session, ComponentType: componentType, ComponentID: id})
}

// MarkPublished adds a recorded checkpoint to a locked session's history. It reports
// false if the checkpoint has another parent, or has been collected or found damaged.
func (s Sessions) MarkPublished(ctx context.Context, session, checkpoint uuid.UUID, parent *uuid.UUID) (bool, error) {
	s.tx.Hint(postgres.FilesChanged(session))
	rows, err := s.q.CheckpointPublish(ctx, sql.CheckpointPublishParams{ID: checkpoint, SessionUID: session, ParentID: parent})
	return rows > 0, err
}

// RetireComputer ends the use of a locked session's computer, and reports whether it had one.
func (s Sessions) RetireComputer(ctx context.Context, session uuid.UUID) (bool, error) {
	retired, err := s.q.ComputerRetire(ctx, session)
	if retired > 0 {
		s.tx.Hint(postgres.ComputerRetired)
	}
	return retired > 0, err
}

// remove deletes a locked session. Its computer's row stays until the computer is gone.
func (s Sessions) remove(ctx context.Context, session uuid.UUID) error {
	if _, err := s.RetireComputer(ctx, session); err != nil {
		return err
	}
	return s.q.SessionDelete(ctx, session)
}
