//go:build integration

package upgrade

import (
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const scheduledAnswer = "Scheduled before the upgrade."

// leaveWebhookAndSchedule returns the schedule's id. Both are turned off, so that the deliveries
// of later runs stay pending, and nothing fires whenever the fixture is opened.
func (in *installation) leaveWebhookAndSchedule() string {
	ctx := in.t.Context()
	hook, err := in.Webhooks.CreateWebhook(ctx, &apiv1.CreateWebhookRequest{UserId: "user-1", Url: "http://127.0.0.1:9/hook", Events: []string{"run.failed"}})
	must(in.t, err)
	_, err = in.Webhooks.UpdateWebhook(ctx, &apiv1.UpdateWebhookRequest{WebhookId: hook.GetId(), Disabled: new(true)})
	must(in.t, err)
	schedule, err := in.Schedules.CreateSchedule(ctx, &apiv1.CreateScheduleRequest{Schedule: &apiv1.Schedule{
		UserId: "user-1", AgentId: "claude", Cron: "30 9 * * mon-fri", TimeZone: "Europe/Berlin", Message: "@say " + scheduledAnswer, Paused: true,
	}})
	must(in.t, err)
	return schedule.GetId()
}

func (in *installation) pathsOfWebhooksAndSchedules() []string {
	paths := []string{"/v1/schedules", "/v1/webhooks"}
	hooks, err := in.Webhooks.ListWebhooks(in.t.Context(), &apiv1.ListWebhooksRequest{})
	must(in.t, err)
	for _, hook := range hooks.GetWebhooks() {
		paths = append(paths, "/v1/webhooks/"+hook.GetId()+"/deliveries")
	}
	return paths
}

func (in *installation) wantScheduleToRun(id string) {
	run, err := in.Schedules.RunSchedule(in.t.Context(), &apiv1.RunScheduleRequest{ScheduleId: id})
	must(in.t, err)
	if got := in.await(run.GetId(), apiv1.RunStatus_RUN_STATUS_COMPLETED).GetContent(); got != scheduledAnswer {
		in.t.Errorf("the schedule's run answered %q", got)
	}
}
