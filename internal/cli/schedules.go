package cli

import (
	"context"

	"github.com/spf13/cobra"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func newSchedules() *cobra.Command {
	cmd := newScheduleList("schedules")
	cmd.Short = "Submit runs at set times"
	forOne := func(name, short string, act func(ctx context.Context, r *remote, id string) error) *cobra.Command {
		return remoteCommand(&cobra.Command{Use: name + " SCHEDULE", Short: short, Args: argCount(1, 1)},
			func(ctx context.Context, r *remote, args []string) error { return act(ctx, r, args[0]) })
	}
	cmd.AddCommand(
		newScheduleList("list"), newScheduleAdd(),
		forOne("pause", "Stop a schedule from firing", func(ctx context.Context, r *remote, id string) error {
			return r.printSchedule(r.Schedules.PauseSchedule(ctx, &apiv1.PauseScheduleRequest{ScheduleId: id}))
		}),
		forOne("resume", "Let a schedule fire again, from its next time on", func(ctx context.Context, r *remote, id string) error {
			return r.printSchedule(r.Schedules.ResumeSchedule(ctx, &apiv1.ResumeScheduleRequest{ScheduleId: id}))
		}),
		forOne("run", "Submit a schedule's run now", func(ctx context.Context, r *remote, id string) error {
			run, err := r.Schedules.RunSchedule(ctx, &apiv1.RunScheduleRequest{ScheduleId: id})
			if err != nil {
				return err
			}
			return r.printRuns([]*apiv1.Run{run})
		}),
		forOne("delete", "Remove a schedule; its runs stay", func(ctx context.Context, r *remote, id string) error {
			_, err := r.Schedules.DeleteSchedule(ctx, &apiv1.DeleteScheduleRequest{ScheduleId: id})
			return err
		}),
	)
	return cmd
}

func newScheduleList(use string) *cobra.Command {
	req := &apiv1.ListSchedulesRequest{}
	var limit int
	cmd := remoteCommand(&cobra.Command{Use: use, Short: "List schedules, newest first", Args: cobra.NoArgs},
		func(ctx context.Context, r *remote, _ []string) error {
			schedules, err := collect(limit, func(size int32, token string) ([]*apiv1.Schedule, string, error) {
				req.PageSize, req.PageToken = size, token
				page, err := r.Schedules.ListSchedules(ctx, req)
				return page.GetSchedules(), page.GetNextPageToken(), err
			})
			if err != nil {
				return err
			}
			return r.printSchedules(schedules...)
		})
	cmd.Flags().StringVar(&req.UserId, "user", "", "only this user's")
	addLimit(cmd, &limit)
	return cmd
}

func newScheduleAdd() *cobra.Command {
	schedule := &apiv1.Schedule{}
	var source sourceFlags
	var metadata []string
	cmd := remoteCommand(&cobra.Command{
		Use:     "add --cron TIMES MESSAGE",
		Short:   "Add a schedule",
		Long:    `Add a schedule. A MESSAGE of "-" is read from stdin.`,
		Example: `  turnstead schedules add --cron '30 6 * * mon-fri' --time-zone Europe/Berlin "Update the dependencies"`,
		Args:    argCount(1, -1),
	}, func(ctx context.Context, r *remote, args []string) (err error) {
		schedule.Message, err = r.readMessage(args)
		if err != nil {
			return err
		}
		schedule.Metadata, err = parseMetadata(metadata)
		if err != nil {
			return err
		}
		sources, err := source.sources()
		if err != nil {
			return err
		} else if len(sources) > 1 {
			return exitError{exitUsage, "a schedule clones one repository: give --repo once"}
		} else if len(sources) == 1 {
			schedule.Source = sources[0]
		}
		schedule.AgentId, err = r.chooseAgent(ctx, schedule.GetAgentId(), schedule.GetSessionId())
		if err != nil {
			return err
		}
		return r.printSchedule(r.Schedules.CreateSchedule(ctx, &apiv1.CreateScheduleRequest{Schedule: schedule}))
	})
	cmd.Flags().StringVar(&schedule.Cron, "cron", "", "five fields in quotes, such as '30 6 * * mon-fri', or @daily and the like")
	cmd.Flags().StringVar(&schedule.TimeZone, "time-zone", "", "such as Europe/Berlin (default UTC)")
	cmd.Flags().StringVar(&schedule.Name, "name", "", "a name for people")
	cmd.Flags().StringVar(&schedule.Overlap, "overlap", "", "what a time does while the last run is open: skip (the default) or run")
	cmd.Flags().StringVarP(&schedule.AgentId, "agent", "a", "", "the agent, team or workflow (default the session's, or the server's only one)")
	cmd.Flags().StringVarP(&schedule.SessionId, "session", "s", "", "the session of every run (default a new one for each)")
	cmd.Flags().StringVar(&schedule.UserId, "user", "", "the user who owns it and its sessions")
	cmd.Flags().StringArrayVar(&metadata, "metadata", nil, "KEY=VALUE to keep with each run; may be repeated")
	source.add(cmd)
	return cmd
}

func (r *remote) printSchedule(schedule *apiv1.Schedule, err error) error {
	if err != nil {
		return err
	}
	return r.printSchedules(schedule)
}

func (r *remote) printSchedules(schedules ...*apiv1.Schedule) error {
	return printList(r, schedules, "SCHEDULE\tNAME\tAGENT\tCRON\tTIME ZONE\tNEXT\tLAST", func(s *apiv1.Schedule) []any {
		next, last := localTime(s.GetNextTime()), s.GetLastRunId()
		if s.GetPaused() {
			next = "paused"
		}
		if s.GetLastError() != "" {
			last = oneLine(s.GetLastError(), lineWidth)
		}
		return []any{s.GetId(), oneLine(s.GetName(), 40), s.GetAgentId(), s.GetCron(), s.GetTimeZone(), next, last}
	})
}
