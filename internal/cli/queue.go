package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func newQueue() *cobra.Command {
	cmd := newQueueStats("queue")
	cmd.Short = "See and steer the queue, as an admin"
	cmd.AddCommand(newQueueStats("stats"), newQueueList(), newRequeue(), newUsage())
	return cmd
}

func newQueueStats(use string) *cobra.Command {
	return remoteCommand(&cobra.Command{Use: use, Short: "Count tickets by status", Args: cobra.NoArgs},
		func(ctx context.Context, r *remote, _ []string) error {
			stats, err := r.Tickets.GetQueueStats(ctx, &apiv1.GetQueueStatsRequest{})
			if err != nil {
				return err
			}
			return printList(r, []*apiv1.QueueStats{stats}, "PENDING\tRUNNING\tPAUSED\tCOMPLETED\tCANCELLED\tFAILED\tLONGEST WAIT", func(s *apiv1.QueueStats) []any {
				return []any{
					s.GetPending(), s.GetRunning(), s.GetPaused(), s.GetCompleted(), s.GetCancelled(), s.GetFailed(),
					time.Duration(s.GetOldestPendingAgeSeconds()) * time.Second,
				}
			})
		})
}

func newQueueList() *cobra.Command {
	req := &apiv1.ListTicketsRequest{}
	var statuses []string
	var limit int
	cmd := remoteCommand(&cobra.Command{Use: "list", Short: "List tickets, newest first", Args: argCount(0, 0)},
		func(ctx context.Context, r *remote, _ []string) (err error) {
			req.Statuses, err = parseStatuses(statuses)
			if err != nil {
				return err
			}
			tickets, err := collect(limit, func(size int32, token string) ([]*apiv1.Ticket, string, error) {
				req.PageSize, req.PageToken = size, token
				page, err := r.Tickets.ListTickets(ctx, req)
				return page.GetTickets(), page.GetNextPageToken(), err
			})
			if err != nil {
				return err
			}
			return r.printTickets(tickets...)
		})
	cmd.Flags().StringArrayVarP(&req.SessionIds, "session", "s", nil, "only this session's")
	cmd.Flags().StringVar(&req.UserId, "user", "", "only this user's")
	cmd.Flags().StringSliceVar(&statuses, "status", nil, "only those with one of these statuses")
	addLimit(cmd, &limit)
	return cmd
}

func newRequeue() *cobra.Command {
	req := &apiv1.RequeueTicketRequest{ClearCancellation: true}
	cmd := remoteCommand(&cobra.Command{Use: "requeue RUN", Short: "Submit a failed or cancelled run again", Args: argCount(1, 1)},
		func(ctx context.Context, r *remote, args []string) error {
			req.RunId = args[0]
			ticket, err := r.Tickets.RequeueTicket(ctx, req)
			if err != nil {
				return err
			}
			return r.printTickets(ticket)
		})
	cmd.Flags().BoolVar(&req.Force, "force", false, "also if it failed less than a lease ago")
	return cmd
}

func (r *remote) printTickets(tickets ...*apiv1.Ticket) error {
	return printList(r, tickets, "RUN\tSESSION\tSEQ\tUSER\tSTATUS\tATTEMPT\tHOLDER\tCREATED", func(t *apiv1.Ticket) []any {
		return []any{
			t.GetRunId(), t.GetSessionId(), t.GetSessionSeq(), t.GetUserId(), statusCell(t.GetStatus(), t.GetFailure()),
			fmt.Sprintf("%d/%d", t.GetAttempt(), t.GetMaxAttempts()), t.GetHolder(), localTime(t.GetCreateTime()),
		}
	})
}
