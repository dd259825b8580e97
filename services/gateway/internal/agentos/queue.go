package agentos

import (
	"net/http"

	"github.com/turnstead/turnstead/internal/failure"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

var ticketStatuses = map[apiv1.RunStatus]string{
	apiv1.RunStatus_RUN_STATUS_PENDING:   "queued",
	apiv1.RunStatus_RUN_STATUS_RUNNING:   "running",
	apiv1.RunStatus_RUN_STATUS_PAUSED:    "paused",
	apiv1.RunStatus_RUN_STATUS_COMPLETED: "completed",
	apiv1.RunStatus_RUN_STATUS_CANCELLED: "cancelled",
	apiv1.RunStatus_RUN_STATUS_FAILED:    "failed",
}

var ticketOrders = map[string]string{"created_at": "create_time", "updated_at": "update_time"}

func jobObject(t *apiv1.Ticket) object {
	o := object{
		"id": t.GetRunId(), "component_type": t.GetComponentType(), "component_id": t.GetAgentId(), "session_id": t.GetSessionId(),
		"job_type": "run", "user_id": orNull(t.GetUserId()),
		"payload": object{"input": t.GetMessage(), "kwargs": object{}, "session_seq": t.GetSessionSeq()},
		"status":  ticketStatuses[t.GetStatus()], "attempt": t.GetAttempt(), "max_attempts": t.GetMaxAttempts(),
		"idempotency_key": orNull(t.GetIdempotencyKey()), "available_at": t.GetAvailableTime().GetSeconds(),
		"locked_by": orNull(t.GetHolder()), "locked_at": nil, "error": orNull(t.GetFailure().GetMessage()),
		"created_at": t.GetCreateTime().GetSeconds(), "updated_at": t.GetUpdateTime().GetSeconds(), "completed_at": orNull(t.GetEndTime().GetSeconds()),
	}
	if t.GetComponentVersion() > 0 {
		o["payload"].(object)["scope"] = object{"source": "db", "version": t.GetComponentVersion()}
	}
	if t.GetHolder() != "" {
		o["locked_at"] = t.GetClaimTime().GetSeconds()
	}
	return o
}

func (s *server) listJobs(w http.ResponseWriter, r *http.Request) error {
	p := query(r)
	paging := p.paging(ticketOrders)
	statuses := p.statuses(ticketStatuses)
	if p.err != nil {
		return p.err
	}
	req := &apiv1.ListTicketsRequest{Statuses: statuses, UserId: p.text("user_id"), OrderBy: paging.orderBy}
	if p.text("session_id") != "" {
		req.SessionIds = p.values["session_id"]
	}
	return replyPage(w, paging, jobObject, func(size, skip int32, token string) ([]*apiv1.Ticket, string, int32, error) {
		req.PageSize, req.Skip, req.PageToken = size, skip, token
		list, err := s.tickets.ListTickets(r.Context(), req)
		return list.GetTickets(), list.GetNextPageToken(), list.GetTotalSize(), err
	})
}

func (s *server) getJob(w http.ResponseWriter, r *http.Request) error {
	ticket, err := s.tickets.GetTicket(r.Context(), &apiv1.GetTicketRequest{RunId: r.PathValue("run")})
	if err != nil {
		return err
	}
	return reply(w, jobObject(ticket))
}

func (s *server) requeueJob(w http.ResponseWriter, r *http.Request) error {
	p := query(r)
	req := &apiv1.RequeueTicketRequest{RunId: r.PathValue("run"), ClearCancellation: p.boolean("clear_cancellation", false), Force: p.boolean("force", false)}
	if p.err != nil {
		return p.err
	}
	ticket, err := s.tickets.RequeueTicket(r.Context(), req)
	if failure.Is(err, failure.RunNotFound) {
		return badRequest("there is no such job: check the id")
	} else if err != nil {
		return err
	}
	return reply(w, jobObject(ticket))
}

func (s *server) getQueueStats(w http.ResponseWriter, r *http.Request) error {
	stats, err := s.tickets.GetQueueStats(r.Context(), &apiv1.GetQueueStatsRequest{})
	if err != nil {
		return err
	}
	counts := object{}
	for status, count := range map[string]int32{
		"queued": stats.GetPending(), "running": stats.GetRunning(), "paused": stats.GetPaused(),
		"completed": stats.GetCompleted(), "cancelled": stats.GetCancelled(), "failed": stats.GetFailed(),
	} {
		if count > 0 {
			counts[status] = count
		}
	}
	var oldest any
	if stats.OldestPendingAgeSeconds != nil {
		oldest = int64(stats.GetOldestPendingAgeSeconds())
	}
	return reply(w, object{"counts": counts, "oldest_queued_age_seconds": oldest})
}
