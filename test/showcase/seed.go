package showcase

import (
	"archive/tar"
	"bytes"
	"context"
	"embed"
	"fmt"

	"google.golang.org/protobuf/types/known/fieldmaskpb"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/pkg/client"
)

//go:embed site
var site embed.FS

// turn is one run, and the status at which it must come to rest.
type turn struct {
	session, agent, message string
	status                  apiv1.RunStatus
}

const (
	completed = apiv1.RunStatus_RUN_STATUS_COMPLETED
	paused    = apiv1.RunStatus_RUN_STATUS_PAUSED
	failed    = apiv1.RunStatus_RUN_STATUS_FAILED
)

// Seed makes the sessions, and a schedule. Two runs are left paused, for a person to answer.
func Seed(ctx context.Context, api *client.Client) error {
	for _, first := range []turn{
		{"proofreading", "crew", "Have the site proofread", completed},
		{"release", "release", "Write the release notes", completed},
		{"photos", "coder", "Compress the photos", failed},
		{"sales", "coder", "Which loaves sold best this autumn?", completed},
		{"translation", "coder", "Translate the site", paused},
		{"cleaning", "careful", "Remove the old build files", paused},
		{"prices", "coder", "The basket shows 3.3000000000000003. Please fix that.", completed},
	} {
		if err := importSite(ctx, api, first); err != nil {
			return err
		}
		if err := first.run(ctx, api); err != nil {
			return err
		}
	}
	if err := fork(ctx, api, "prices", turn{"dark", "coder", "Try a dark look", completed}); err != nil {
		return err
	}
	if err := (turn{"prices", "coder", "Add our opening hours: Monday to Saturday, 7 to 2.", completed}).run(ctx, api); err != nil {
		return err
	}
	_, err := api.Schedules.CreateSchedule(ctx, &apiv1.CreateScheduleRequest{Schedule: &apiv1.Schedule{
		AgentId: "coder", Cron: "0 6 * * mon", TimeZone: "Europe/Amsterdam", Message: "Which loaves sold best last week?",
	}})
	return err
}

func importSite(ctx context.Context, api *client.Client, first turn) error {
	entries, err := site.ReadDir("site")
	if err != nil {
		return err
	}
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	// Embedded files are read-only, and the agent must be able to change these.
	for _, entry := range entries {
		content, err := site.ReadFile("site/" + entry.Name())
		if err != nil {
			return err
		}
		if err := w.WriteHeader(&tar.Header{Name: entry.Name(), Mode: 0o644, Size: int64(len(content))}); err != nil {
			return err
		}
		if _, err := w.Write(content); err != nil {
			return err
		}
	}
	if err := w.Close(); err != nil {
		return err
	}
	_, err = api.Import(ctx, &apiv1.ImportWorkspaceRequest{SessionId: first.session, AgentId: first.agent}, &archive)
	return err
}

func fork(ctx context.Context, api *client.Client, origin string, first turn) error {
	if _, err := api.Workspaces.ForkSession(ctx, &apiv1.ForkSessionRequest{SessionId: origin, NewSessionId: first.session}); err != nil {
		return err
	}
	named := &apiv1.Session{Id: first.session, Name: first.message}
	if _, err := api.Sessions.UpdateSession(ctx, &apiv1.UpdateSessionRequest{Session: named, UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{"name"}}}); err != nil {
		return err
	}
	return first.run(ctx, api)
}

func (t turn) run(ctx context.Context, api *client.Client) error {
	run, err := api.Run(ctx, &apiv1.CreateRunRequest{SessionId: t.session, AgentId: t.agent, Message: t.message})
	if err == nil && run.GetStatus() != t.status {
		return fmt.Errorf("%q is %v, and should be %v: %v", t.message, run.GetStatus(), t.status, run.GetFailure())
	}
	return err
}
