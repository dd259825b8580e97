package previews

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/previews/internal/sql"
	"github.com/turnstead/turnstead/internal/runs"
)

// ErrLeaseLost means that the preview has another holder, or has been deleted.
var ErrLeaseLost = failure.New(failure.LeaseLost, "the preview has another holder, or is gone")

// Lease is a coordinator's right to look after one preview. As with a session's, every write checks the epoch.
type Lease struct {
	store        Store
	UID, Session uuid.UUID
	Epoch        int64
}

// Claim takes the leases of previews that need a holder.
func (s Store) Claim(ctx context.Context, atMost int) ([]Lease, error) {
	rows, err := sql.New(s.DB).PreviewClaim(ctx, sql.PreviewClaimParams{
		LeaseSeconds: s.Config.GetQueue().GetLeaseSeconds(), AtMost: int32(atMost),
		MaxPreviews: s.Config.GetPreviews().GetMaxPerUser(), MaxRunning: s.Config.GetQueue().GetMaxRunningPerUser(),
	})
	leases := make([]Lease, len(rows))
	for i, row := range rows {
		leases[i] = Lease{store: s, UID: row.UID, Session: row.SessionUID, Epoch: row.Epoch}
	}
	return leases, err
}

// Renew extends the lease.
func (l Lease) Renew(ctx context.Context) error {
	return l.extend(ctx, l.store.Config.GetQueue().GetLeaseSeconds())
}

// Release ends the lease, and leaves the computer to the next holder.
func (l Lease) Release(ctx context.Context) error {
	defer l.store.DB.Hints.Send(postgres.PreviewWanted)
	return l.extend(ctx, 0)
}

func (l Lease) extend(ctx context.Context, seconds float64) error {
	rows, err := sql.New(l.store.DB).PreviewRenew(ctx, sql.PreviewRenewParams{UID: l.UID, Epoch: l.Epoch, LeaseSeconds: seconds})
	if err == nil && rows == 0 {
		return ErrLeaseLost
	}
	return err
}

// write changes a preview's row, which is locked.
type write func(tx *postgres.Tx, q *sql.Queries, generation int32) error

// fenced runs fn with the row locked, if the lease still holds.
func (l Lease) fenced(ctx context.Context, name string, fn write) error {
	return l.store.DB.Tx(ctx, name, func(tx *postgres.Tx) error { return l.lockAndWrite(ctx, tx, fn) })
}

// fencedInSession is fenced for a write that tells the collector about the session. It locks
// the session before the preview, as the session's deletion does, or the two could deadlock.
func (l Lease) fencedInSession(ctx context.Context, name string, fn write) error {
	return l.store.DB.Tx(ctx, name, func(tx *postgres.Tx) error {
		if err := runs.NewSessions(tx).Lock(ctx, l.Session); errors.Is(err, runs.ErrSessionGone) {
			return ErrLeaseLost
		} else if err != nil {
			return err
		}
		return l.lockAndWrite(ctx, tx, fn)
	})
}

func (l Lease) lockAndWrite(ctx context.Context, tx *postgres.Tx, fn write) error {
	q := sql.New(tx)
	generation, err := q.PreviewLock(ctx, sql.PreviewLockParams{UID: l.UID, Epoch: l.Epoch})
	if postgres.NoRows(err) {
		return ErrLeaseLost
	} else if err != nil {
		return err
	}
	tx.Hint(postgres.PreviewChanged(l.UID))
	return fn(tx, q, generation)
}

// Place records a new computer in place of any other, before it is made. It may fail with a *runs.NoPlace.
func (l Lease) Place(ctx context.Context, p *Preview, agent *configv1.AgentSpec) (computer *runs.Computer, err error) {
	stored, err := proto.Marshal(agent)
	if err != nil {
		return nil, err
	}
	wanted, err := runs.WantedFor(l.store.Config.GetNamespace(), p.SessionID, agent.GetSandbox())
	if err != nil {
		return nil, err
	}
	err = l.fenced(ctx, "place preview", func(tx *postgres.Tx, q *sql.Queries, generation int32) (err error) {
		computer, err = runs.PlacePreview(ctx, tx, runs.PreviewPlace{UID: l.UID, Generation: generation + 1, UserID: p.UserID, Wanted: wanted})
		if err != nil {
			return err
		}
		return q.PreviewSetComputer(ctx, sql.PreviewSetComputerParams{UID: l.UID, Agent: stored})
	})
	return computer, err
}

// Show records that the computer, in this incarnation, holds a checkpoint, which is then kept from the collector.
func (l Lease) Show(ctx context.Context, incarnation string, checkpoint *uuid.UUID) error {
	return l.fencedInSession(ctx, "show checkpoint", func(_ *postgres.Tx, q *sql.Queries, _ int32) error {
		if err := q.PreviewSetIncarnation(ctx, sql.PreviewSetIncarnationParams{UID: l.UID, Incarnation: incarnation}); err != nil {
			return err
		}
		return q.PreviewSetShown(ctx, sql.PreviewSetShownParams{UID: l.UID, ShownID: checkpoint})
	})
}

// Retire gives up the computer, if there is one, and leaves a report.
func (l Lease) Retire(ctx context.Context, report *storedv1.PreviewReport) error {
	return l.fencedInSession(ctx, "retire preview", func(tx *postgres.Tx, q *sql.Queries, _ int32) error {
		if _, err := runs.NewSessions(tx).RetireComputer(ctx, l.UID); err != nil {
			return err
		}
		if err := q.PreviewSetShown(ctx, sql.PreviewSetShownParams{UID: l.UID}); err != nil {
			return err
		}
		return l.setReport(ctx, q, report)
	})
}

// Report says how the preview is doing.
func (l Lease) Report(ctx context.Context, report *storedv1.PreviewReport) error {
	return l.fenced(ctx, "report on preview", func(_ *postgres.Tx, q *sql.Queries, _ int32) error { return l.setReport(ctx, q, report) })
}

func (l Lease) setReport(ctx context.Context, q *sql.Queries, report *storedv1.PreviewReport) error {
	stored, err := proto.Marshal(report)
	if err != nil {
		return fmt.Errorf("encode the report: %w", err)
	}
	return q.PreviewSetReport(ctx, sql.PreviewSetReportParams{UID: l.UID, Report: stored})
}
