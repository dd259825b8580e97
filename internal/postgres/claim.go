package postgres

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/postgres/sql"
)

// Claim takes up to n ready tickets and their sessions' leases for holder.
// Executions that await adoption come first. If the reply is lost, the leases expire.
func (db *DB) Claim(ctx context.Context, holder string, n int32) (leases []Lease, err error) {
	err = db.txWith(ctx, "claim", db.keyedSettings, func(tx *Tx) error {
		ids, sessions, err := tx.lockReady(ctx, n)
		if err != nil || len(ids) == 0 {
			return err
		}
		tx.ask(func(q *sql.Queries) error {
			rows, err := q.TicketClaim(ctx, sql.TicketClaimParams{
				RunIds: ids, SessionUids: sessions, Holder: holder,
				LeaseSeconds: tx.queue.GetLeaseSeconds(), TimeoutSeconds: tx.queue.GetTimeoutSeconds(),
			})
			for _, row := range rows {
				leases = append(leases, Lease{Run: row.ID, Session: row.SessionUID, Epoch: row.Epoch})
			}
			return err
		})
		return nil
	})
	if err != nil {
		return nil, err
	}
	return leases, nil
}

// NextReady says how soon the first ready ticket is due, if there is one. A
// wait of 0 after a claim means that it was passed over.
func (db *DB) NextReady(ctx context.Context) (wait time.Duration, found bool, err error) {
	seconds, err := sql.New(db).TicketNextReady(ctx)
	if NoRows(err) {
		return 0, false, nil
	} else if err != nil {
		return 0, false, fmt.Errorf("find the next ready ticket: %w", err)
	}
	return time.Duration(max(seconds, 0) * float64(time.Second)), true, nil
}

// lockReady locks the sessions of up to n ready tickets, within each user's limit.
func (tx *Tx) lockReady(ctx context.Context, n int32) (ids, sessions []uuid.UUID, err error) {
	limit := int64(tx.queue.GetMaxRunningPerUser())
	counts, busy := map[string]int64{}, []string{}
	if limit > 0 {
		// Replicas take turns, so that each counts the others' claims.
		if err := tx.later.InstallationLock(ctx, "claim"); err != nil {
			return nil, nil, err
		}
		rows, err := tx.q.TicketCountRunning(ctx)
		if err != nil {
			return nil, nil, err
		}
		for _, row := range rows {
			if counts[row.UserID] = row.Count; row.Count >= limit {
				busy = append(busy, row.UserID)
			}
		}
	}
	tickets, err := tx.q.TicketLockReady(ctx, sql.TicketLockReadyParams{BusyUsers: busy, AtMost: n})
	for _, ticket := range tickets {
		if limit > 0 && ticket.UserID != "" && ticket.Status == pending {
			if counts[ticket.UserID]++; counts[ticket.UserID] > limit {
				// Other users' tickets may lie beyond those that were read.
				tx.Hint(TicketReady)
				continue
			}
		}
		ids, sessions = append(ids, ticket.RunID), append(sessions, ticket.SessionUID)
	}
	return ids, sessions, err
}

// promoteHead makes the session's first open ticket ready, unless it is held.
func (r *lockedRun) promoteHead(ctx context.Context) {
	r.tx.ask(func(q *sql.Queries) error {
		claimable, err := q.TicketPromoteHead(ctx, r.binding.SessionUID)
		if claimable {
			r.tx.Hint(TicketReady)
		}
		return err
	})
}

// userMayRunMore wakes claimers that a user's limit may have held back.
func (tx *Tx) userMayRunMore() {
	if tx.queue.GetMaxRunningPerUser() > 0 {
		tx.Hint(TicketReady)
	}
}
