package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func newSessions() *cobra.Command {
	cmd := newSessionList("sessions")
	cmd.Short = "List, rename and delete sessions"
	cmd.AddCommand(
		newSessionList("list"),
		remoteCommand(&cobra.Command{Use: "show SESSION", Short: "Show a session", Args: argCount(1, 1)},
			func(ctx context.Context, r *remote, args []string) error {
				return r.printSession(r.Sessions.GetSession(ctx, &apiv1.GetSessionRequest{SessionId: args[0]}))
			}),
		remoteCommand(&cobra.Command{Use: "rename SESSION NAME", Short: "Name a session", Args: argCount(2, 2)},
			func(ctx context.Context, r *remote, args []string) error {
				return r.printSession(r.Sessions.UpdateSession(ctx, &apiv1.UpdateSessionRequest{
					Session: &apiv1.Session{Id: args[0], Name: args[1]}, UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{"name"}},
				}))
			}),
		newSessionDelete(),
	)
	return cmd
}

func newSessionList(use string) *cobra.Command {
	req := &apiv1.ListSessionsRequest{OrderBy: "update_time desc"}
	var limit int
	var lastRun, metadata []string
	var wide bool
	cmd := remoteCommand(&cobra.Command{Use: use, Short: "List sessions, last used first", Args: cobra.NoArgs},
		func(ctx context.Context, r *remote, _ []string) (err error) {
			req.LastRunStatuses, err = parseStatuses(lastRun)
			if err != nil {
				return err
			}
			req.Metadata, err = parsePairs(metadata)
			if err != nil {
				return err
			}
			sessions, err := r.listSessions(ctx, req, limit)
			if err != nil {
				return err
			}
			if wide {
				return r.printSessionsWide(sessions)
			}
			return r.printSessions(sessions)
		})
	cmd.Flags().StringVarP(&req.AgentId, "agent", "a", "", "only this agent's")
	cmd.Flags().StringVar(&req.UserId, "user", "", "only this user's")
	cmd.Flags().StringVar(&req.NameContains, "name", "", "only those whose name holds this")
	cmd.Flags().StringSliceVar(&req.Statuses, "status", nil, "only those that are idle, pending, running or paused")
	cmd.Flags().StringSliceVar(&lastRun, "last-run", nil, "only those whose last run has one of these statuses")
	cmd.Flags().Float64Var(&req.MinCostUsd, "min-cost", 0, "only those that have cost at least this many dollars")
	addMetadataFilter(cmd, &metadata)
	cmd.Flags().BoolVar(&wide, "wide", false, "also show each one's status, last run and cost")
	addLimit(cmd, &limit)
	return cmd
}

func newSessionDelete() *cobra.Command {
	var user string
	cmd := remoteCommand(&cobra.Command{
		Use: "delete (SESSION... | --user USER)", Short: "Stop sessions' runs, and delete the sessions",
		Args: func(cmd *cobra.Command, ids []string) error {
			if cmd.Flags().Changed("user") {
				return argCount(0, 0)(cmd, ids)
			}
			return argCount(1, -1)(cmd, ids)
		},
	},
		func(ctx context.Context, r *remote, ids []string) error {
			if len(ids) == 0 {
				response, err := r.Sessions.DeleteUserSessions(ctx, &apiv1.DeleteUserSessionsRequest{UserId: user})
				if err == nil {
					printf(r.err, "sessions of %s deleted: %d\n", printable(user), response.GetDeleted())
				}
				return err
			}
			for _, id := range ids {
				if _, err := r.Sessions.DeleteSession(ctx, &apiv1.DeleteSessionRequest{SessionId: id}); err != nil {
					return err
				}
				printf(r.err, "deleted %s\n", printable(id))
			}
			return nil
		})
	cmd.Flags().StringVar(&user, "user", "", "delete every session of this user")
	return cmd
}

func (r *remote) listSessions(ctx context.Context, req *apiv1.ListSessionsRequest, limit int) ([]*apiv1.Session, error) {
	return collect(limit, func(size int32, token string) ([]*apiv1.Session, string, error) {
		req.PageSize, req.PageToken = size, token
		page, err := r.Sessions.ListSessions(ctx, req)
		return page.GetSessions(), page.GetNextPageToken(), err
	})
}

func (r *remote) printSession(session *apiv1.Session, err error) error {
	if err != nil {
		return err
	}
	return r.printSessions([]*apiv1.Session{session})
}

func (r *remote) printSessions(sessions []*apiv1.Session) error {
	return printList(r, sessions, "SESSION\tAGENT\tUSER\tLAST USED\tNAME", func(s *apiv1.Session) []any {
		return []any{s.GetId(), s.GetAgentId(), s.GetUserId(), localTime(s.GetUpdateTime()), oneLine(s.GetName(), 60)}
	})
}

// printSessionsWide is apart, since scripts may cut the usual table by its columns.
func (r *remote) printSessionsWide(sessions []*apiv1.Session) error {
	return printList(r, sessions, "SESSION\tAGENT\tUSER\tSTATUS\tLAST RUN\tCOST\tLAST USED\tNAME", func(s *apiv1.Session) []any {
		lastRun := ""
		if s.GetLastRunId() != "" {
			lastRun = statusName(s.GetLastRunStatus())
		}
		cost := fmt.Sprintf("$%.4f", s.GetCostUsd())
		return []any{s.GetId(), s.GetAgentId(), s.GetUserId(), s.GetStatus(), lastRun, cost, localTime(s.GetUpdateTime()), oneLine(s.GetName(), 60)}
	})
}
