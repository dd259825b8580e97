package api

import (
	"context"

	"github.com/turnstead/turnstead/internal/gen/queuev1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/store"
)

// The policy admits only admins to the methods in this file. Those in usage.go check their callers themselves.
type tickets struct {
	apiv1.UnimplementedTicketServiceServer
	*Backend
}

func (s tickets) ListTickets(ctx context.Context, req *apiv1.ListTicketsRequest) (*apiv1.ListTicketsResponse, error) {
	return store.ListTickets(ctx, s.DB, req)
}

func (s tickets) GetTicket(ctx context.Context, req *apiv1.GetTicketRequest) (*apiv1.Ticket, error) {
	id, err := parseRunID(req.GetRunId())
	if err != nil {
		return nil, err
	}
	return store.GetTicket(ctx, s.DB, id)
}

func (s tickets) RequeueTicket(ctx context.Context, req *apiv1.RequeueTicketRequest) (*apiv1.Ticket, error) {
	id, err := parseRunID(req.GetRunId())
	if err != nil {
		return nil, err
	}
	// This call is not repeated: a second one could grant a further attempt.
	_, err = s.Queue.Requeue(ctx, &queuev1.RequeueRequest{RunId: id.String(), ClearCancellation: req.GetClearCancellation(), Force: req.GetForce()})
	if err != nil {
		return nil, err
	}
	return readBack(ctx, func() (*apiv1.Ticket, error) { return store.GetTicket(ctx, s.DB, id) })
}

func (s tickets) GetQueueStats(ctx context.Context, _ *apiv1.GetQueueStatsRequest) (*apiv1.QueueStats, error) {
	return store.QueueStats(ctx, s.DB)
}
