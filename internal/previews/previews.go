// Package previews holds the rows of previews and terminals. A gateway says which are wanted,
// and a coordinator that holds one's lease gives it a computer and reports on it (lease.go).
// A terminal is a preview with no name, which runs a shell and never gets a second computer.
package previews

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/previews/internal/sql"
	"github.com/turnstead/turnstead/internal/runs"
)

const (
	// terminalIdle lets a terminal outlast a gateway's restart, or a short loss of the network.
	terminalIdle = time.Minute
	// keepAsleep is how long a preview's row outlasts its last use.
	keepAsleep = 7 * 24 * time.Hour
)

// ErrNotFound is the answer for a preview or a terminal that does not exist.
var ErrNotFound = failure.New(failure.PreviewNotFound, "there is no such preview or terminal: it has ended or was deleted, so start another")

// Store reads and changes the rows.
type Store struct {
	DB     *postgres.DB
	Config *configv1.Config
}

// Spec says what is to be run.
type Spec struct {
	Session uuid.UUID
	// Name is empty for a terminal, which has a Size.
	Name string
	Size *guestv1.TerminalSize
	// Pin is the checkpoint or run at which it stays, or nil.
	Pin *uuid.UUID
	// Submission has the scope from which the sandbox is resolved.
	Submission *storedv1.Submission
}

// IsTerminal reports whether it runs a shell.
func (s Spec) IsTerminal() bool { return s.Name == "" }

// Preview is a row, as it was at one moment.
type Preview struct {
	Spec
	UID                            uuid.UUID
	SessionID, ComponentID, UserID string
	Created                        time.Time
	// Starts counts the calls that have asked for it.
	Starts int32
	// IsWanted says that it has been used lately, and Fits that its user's limits leave room for it.
	IsWanted, Fits bool
	// Target is the checkpoint that it should hold, and Shown the one that it does. Either may be nil.
	Target, Shown *uuid.UUID

	// Computer is nil while it has none. Its Incarnation is empty until it holds Shown.
	Computer    *runs.Computer
	HadComputer bool
	IsDraining  bool
	// Agent has the sandbox and the secrets of its latest computer.
	Agent  *configv1.AgentSpec
	Report *storedv1.PreviewReport
}

// Server returns the settings with which a preview's computer was made, and nil for a terminal.
func (p *Preview) Server() *configv1.Preview { return p.Agent.GetSandbox().GetPreviews()[p.Name] }

// Fence is for a gateway's calls to the computer, which it must have.
func (p *Preview) Fence() *guestv1.Fence {
	return &guestv1.Fence{Computer: p.Computer.Name, Secret: p.Computer.Secret, Incarnation: p.Computer.Incarnation}
}

// Idle is how long one stays wanted after a use.
func (s Store) Idle(spec Spec) time.Duration {
	if spec.IsTerminal() {
		return terminalIdle
	}
	return config.Seconds(s.Config.GetPreviews().GetIdleSeconds())
}

// Start adds a terminal, or adds or wakes a preview.
func (s Store) Start(ctx context.Context, spec Spec) (*Preview, error) {
	submission, err := proto.Marshal(spec.Submission)
	if err != nil {
		return nil, err
	}
	uid, err := sql.New(s.DB).PreviewStart(ctx, sql.PreviewStartParams{
		UID: uuid.New(), SessionUID: spec.Session, Name: spec.Name, Pin: spec.Pin, Submission: submission,
		Columns: spec.Size.GetColumns(), Rows: spec.Size.GetRows(), IdleSeconds: s.Idle(spec).Seconds(),
	})
	if postgres.NoRows(err) {
		return nil, runs.ErrSessionGone
	} else if err != nil {
		return nil, fmt.Errorf("start preview: %w", err)
	}
	s.DB.Hints.Send(postgres.PreviewWanted)
	s.DB.Hints.Send(postgres.PreviewChanged(uid))
	return s.Get(ctx, uid)
}

// Use keeps one wanted for another idle time, and wakes it if it was asleep.
func (s Store) Use(ctx context.Context, p *Preview) error {
	if err := sql.New(s.DB).PreviewUse(ctx, sql.PreviewUseParams{UID: p.UID, IdleSeconds: s.Idle(p.Spec).Seconds()}); err != nil {
		return fmt.Errorf("use preview: %w", err)
	}
	if p.Computer == nil {
		s.DB.Hints.Send(postgres.PreviewWanted)
	}
	return nil
}

// Delete removes one, and retires its computer.
func (s Store) Delete(ctx context.Context, uid uuid.UUID) error {
	if err := sql.New(s.DB).PreviewDelete(ctx, uid); err != nil {
		return fmt.Errorf("delete preview: %w", err)
	}
	s.DB.Hints.Send(postgres.PreviewChanged(uid))
	s.DB.Hints.Send(postgres.ComputerRetired)
	return nil
}

// StopAll puts every preview to sleep, ends every terminal, and retires their computers.
func (s Store) StopAll(ctx context.Context) error { return sql.New(s.DB).PreviewStopAll(ctx) }

// Expire deletes the terminals that are no longer wanted, and the previews that have slept for long.
func (s Store) Expire(ctx context.Context) error {
	return sql.New(s.DB).PreviewExpire(ctx, keepAsleep.Seconds())
}

// FindTarget returns the checkpoint that a pin names in a session, or with no pin the session's newest. It may be nil.
func (s Store) FindTarget(ctx context.Context, session uuid.UUID, pin *uuid.UUID) (*uuid.UUID, error) {
	id, err := sql.New(s.DB).PreviewFindTarget(ctx, sql.PreviewFindTargetParams{SessionUID: session, Pin: pin})
	return orNil(id), err
}

func orNil(id uuid.UUID) *uuid.UUID {
	if id == uuid.Nil {
		return nil
	}
	return &id
}

// Get fails with ErrNotFound if there is none.
func (s Store) Get(ctx context.Context, uid uuid.UUID) (*Preview, error) {
	found, err := s.getAll(ctx, []uuid.UUID{uid})
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, ErrNotFound
	}
	return found[0], nil
}

// List returns a session's previews, oldest first, and none of its terminals.
func (s Store) List(ctx context.Context, session uuid.UUID) ([]*Preview, error) {
	uids, err := sql.New(s.DB).PreviewListOfSession(ctx, session)
	if err != nil {
		return nil, fmt.Errorf("list previews: %w", err)
	}
	return s.getAll(ctx, uids)
}

func (s Store) getAll(ctx context.Context, uids []uuid.UUID) ([]*Preview, error) {
	rows, err := sql.New(s.DB).PreviewGet(ctx, sql.PreviewGetParams{
		Uids: uids, MaxPreviews: s.Config.GetPreviews().GetMaxPerUser(), MaxRunning: s.Config.GetQueue().GetMaxRunningPerUser(),
	})
	if err != nil {
		return nil, fmt.Errorf("read preview: %w", err)
	}
	found := make([]*Preview, len(rows))
	for i, row := range rows {
		found[i], err = previewOf(row)
		if err != nil {
			return nil, fmt.Errorf("decode preview %s: %w", row.TurnsteadPreview.UID, err)
		}
	}
	return found, nil
}

func previewOf(row sql.PreviewGetRow) (*Preview, error) {
	own := row.TurnsteadPreview
	p := &Preview{
		Spec: Spec{
			Session: own.SessionUID, Name: own.Name, Pin: own.Pin,
			Size: &guestv1.TerminalSize{Columns: own.Columns, Rows: own.Rows}, Submission: &storedv1.Submission{},
		},
		UID: own.UID, SessionID: row.SessionID, ComponentID: row.ComponentID, UserID: own.UserID, Created: own.CreatedAt,
		Starts: own.Starts, IsWanted: row.IsWanted, Fits: row.Fits, Target: orNil(row.Target), Shown: own.ShownID,
		HadComputer: own.Generation > 0, Agent: &configv1.AgentSpec{}, Report: &storedv1.PreviewReport{},
	}
	if row.Computer != nil {
		p.Computer = &runs.Computer{Name: *row.Computer, Node: *row.NodeID, Secret: row.Secret, Incarnation: *row.Incarnation}
		p.IsDraining = row.Draining != nil && *row.Draining
	}
	return p, errors.Join(proto.Unmarshal(own.Submission, p.Submission), proto.Unmarshal(own.Agent, p.Agent), proto.Unmarshal(own.Report, p.Report))
}
