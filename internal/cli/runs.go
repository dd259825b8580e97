package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func newRuns() *cobra.Command {
	req := &apiv1.ListRunsRequest{}
	var statuses, metadata []string
	var limit int
	cmd := remoteCommand(&cobra.Command{
		Use:   "runs [RUN...]",
		Short: "List runs, newest first",
	}, func(ctx context.Context, r *remote, ids []string) (err error) {
		req.Statuses, err = parseStatuses(statuses)
		if err != nil {
			return err
		}
		req.Metadata, err = parsePairs(metadata)
		if err != nil {
			return err
		}
		req.Preview = !r.json
		var runs []*apiv1.Run
		if len(ids) == 0 {
			runs, err = r.listRuns(ctx, req, limit)
			if err != nil {
				return err
			}
		}
		for _, id := range ids {
			run, err := r.Runs.GetRun(ctx, &apiv1.GetRunRequest{RunId: id})
			if err != nil {
				return err
			}
			runs = append(runs, run)
		}
		return r.printRuns(runs)
	})
	cmd.Flags().StringVarP(&req.SessionId, "session", "s", "", "only this session's")
	cmd.Flags().StringVarP(&req.AgentId, "agent", "a", "", "only this agent's")
	cmd.Flags().StringVar(&req.UserId, "user", "", "only this user's")
	cmd.Flags().StringSliceVar(&statuses, "status", nil, "only those with one of these statuses")
	addMetadataFilter(cmd, &metadata)
	addLimit(cmd, &limit)
	return cmd
}

func (r *remote) listRuns(ctx context.Context, req *apiv1.ListRunsRequest, limit int) ([]*apiv1.Run, error) {
	return collect(limit, func(size int32, token string) ([]*apiv1.Run, string, error) {
		req.PageSize, req.PageToken = size, token
		page, err := r.Runs.ListRuns(ctx, req)
		return page.GetRuns(), page.GetNextPageToken(), err
	})
}

// printRuns has a column for savepoints only if one of the runs has one.
func (r *remote) printRuns(runs []*apiv1.Run) error {
	withSavepoints := slices.ContainsFunc(runs, func(run *apiv1.Run) bool { return run.GetSavepoint() != nil })
	header := "RUN\tSESSION\tAGENT\tSTATUS\tCREATED\tMESSAGE"
	if withSavepoints {
		header = "RUN\tSESSION\tAGENT\tSTATUS\tCREATED\tSAVEPOINT\tMESSAGE"
	}
	return printList(r, runs, header, func(run *apiv1.Run) []any {
		row := []any{run.GetId(), run.GetSessionId(), run.GetAgentId(), runStatusCell(run), localTime(run.GetCreateTime())}
		if withSavepoints {
			row = append(row, localTime(run.GetSavepoint().GetCreateTime()))
		}
		return append(row, oneLine(run.GetMessage(), 50))
	})
}

func runStatusCell(run *apiv1.Run) string {
	if run.GetStopReason() == stopInterrupted {
		return statusName(run.GetStatus()) + " (" + stopInterrupted + ")"
	}
	if run.GetWaitingFor() != "" {
		return statusName(run.GetStatus()) + " (" + run.GetWaitingFor() + ")"
	}
	return statusCell(run.GetStatus(), run.GetFailure())
}

func statusCell(status apiv1.RunStatus, cause *apiv1.Failure) string {
	if cause == nil {
		return statusName(status)
	}
	return statusName(status) + " (" + cause.GetReason() + ")"
}
