package runs

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/runs/internal/sql"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// The values of a run's waiting_for.
const (
	waitsForSession   = "session"
	waitsForUserLimit = "user_limit"
	waitsForComputer  = "computer"
	waitsForNode      = "node"
	waitsForRetry     = "retry"
	waitsForSlot      = "slot"
)

// AddWaits says of each pending run what it waits for.
func (r Reader) AddWaits(ctx context.Context, runs ...*apiv1.Run) error {
	params := sql.TicketListWaitsParams{MaxPerUser: r.settings.GetMaxRunningPerUser()}
	byID := map[uuid.UUID]*apiv1.Run{}
	for _, run := range runs {
		if run.GetStatus() == apiv1.RunStatus_RUN_STATUS_PENDING {
			id := uuid.MustParse(run.GetId())
			byID[id] = run
			params.RunIds = append(params.RunIds, id)
		}
	}
	if len(byID) == 0 {
		return nil
	}
	tickets, err := r.q.TicketListWaits(ctx, params)
	if err != nil {
		return fmt.Errorf("read what runs wait for: %w", err)
	}
	for _, ticket := range tickets {
		run := byID[ticket.RunID]
		run.WaitingFor = waitOf(ticket)
		if run.GetWaitingFor() == waitsForSession {
			run.WaitingOn = ticket.Head.String()
		}
	}
	return nil
}

// waitOf returns the first thing that must change before a ticket can start.
func waitOf(ticket sql.TicketListWaitsRow) string {
	switch {
	case ticket.Status != pending:
		// It has been claimed since its run was read.
		return waitsForSlot
	case ticket.Head != ticket.RunID:
		return waitsForSession
	case ticket.IsAtLimit:
		return waitsForUserLimit
	case ticket.HasNode:
		return waitsForComputer
	case ticket.AwaitedProvider != "":
		return waitsForNode
	case ticket.IsDelayed:
		return waitsForRetry
	}
	return waitsForSlot
}
