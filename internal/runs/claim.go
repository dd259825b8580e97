package runs

import (
	"context"
	"fmt"
	"time"

	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs/internal/sql"
)

// Claim takes up to n ready tickets and their sessions' leases for holder.
// TicketLockNext gives the order. If the reply is lost, the leases expire.
func (q *Queue) Claim(ctx context.Context, holder string, n int32) ([]Lease, error) {
	var leases []Lease
	err := q.inKeyedTx(ctx, "claim", func(tx *txn) error {
		tickets, err := tx.lockNext(ctx, n)
		if err != nil || len(tickets) == 0 {
			return err
		}
		claim := sql.TicketClaimParams{Holder: holder, LeaseSeconds: tx.settings.GetLeaseSeconds(), TimeoutSeconds: tx.settings.GetTimeoutSeconds()}
		for _, ticket := range tickets {
			claim.RunIds = append(claim.RunIds, ticket.RunID)
			claim.SessionUids = append(claim.SessionUids, ticket.SessionUID)
		}
		rows, err := tx.q.TicketClaim(ctx, claim)
		for _, row := range rows {
			leases = append(leases, Lease{Run: row.ID, Session: row.SessionUID, Epoch: row.Epoch})
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return leases, nil
}

// Unclaim takes back a lease that could not be delivered to its holder.
func (q *Queue) Unclaim(ctx context.Context, lease Lease) error { return q.release(ctx, lease) }

// NextReady says how soon the first ready ticket is due, if there is one. A
// wait of 0 after a claim means that the claim passed over it.
func (q *Queue) NextReady(ctx context.Context) (wait time.Duration, found bool, err error) {
	seconds, err := sql.New(q.db).TicketNextReady(ctx)
	if postgres.NoRows(err) {
		return 0, false, nil
	}
	if err != nil {
		return 0, false, fmt.Errorf("find the next ready ticket: %w", err)
	}
	return time.Duration(max(seconds, 0) * float64(time.Second)), true, nil
}

// lockNext locks the sessions of up to n ready tickets, within each user's limit.
func (tx *txn) lockNext(ctx context.Context, n int32) ([]sql.TicketLockNextRow, error) {
	limit := tx.settings.GetMaxRunningPerUser()
	if limit > 0 {
		// Replicas take turns, so that each counts the others' claims.
		if err := tx.Lock(ctx, "claim"); err != nil {
			return nil, err
		}
	}
	return tx.q.TicketLockNext(ctx, sql.TicketLockNextParams{AtMost: n, MaxPerUser: limit})
}

// promoteHead makes the session's first open ticket ready, unless it is held.
func (r *lockedRun) promoteHead(ctx context.Context) error {
	claimable, err := r.tx.q.TicketPromoteHead(ctx, r.binding.SessionUID)
	if claimable {
		r.tx.Hint(postgres.TicketReady)
	}
	return err
}

// userMayRunMore wakes claimers that a user's limit may have held back.
func (tx *txn) userMayRunMore() {
	if tx.settings.GetMaxRunningPerUser() > 0 {
		tx.Hint(postgres.TicketReady)
	}
}
