// Package schedules submits the runs of schedules.
//
// A gateway claims a due schedule, submits its run, and then records the next time. The run's id derives
// from the schedule and the time, and the queue knows a run by its id. So a time fires once,
// also if its gateway dies halfway, or is so slow that another takes the schedule over.
package schedules

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/postgres"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/store"
	"github.com/turnstead/turnstead/services/gateway/internal/submit"
)

// The values of a schedule's overlap.
const (
	Skip = "skip"
	Run  = "run"
)

const (
	pollInterval = time.Second
	// claimTime is also the wait before a time is tried again, when the queue was full or out of reach.
	claimTime = 15 * time.Second
)

// Request returns what a schedule asks for.
func Request(s *apiv1.Schedule) *apiv1.CreateRunRequest {
	return &apiv1.CreateRunRequest{
		AgentId: s.GetAgentId(), SessionId: s.GetSessionId(), UserId: s.GetUserId(), Message: s.GetMessage(), Metadata: s.GetMetadata(),
		OutputSchema: s.GetOutputSchema(), FactoryInput: s.GetFactoryInput(), Priority: s.GetPriority(), Source: proto.CloneOf(s.GetSource()),
	}
}

// Scheduler is one gateway's.
type Scheduler struct {
	DB        *postgres.DB
	Submitter *submit.Submitter
	Log       *slog.Logger
}

// Run fires schedules until ctx ends. Every replica may do so at once.
func (s Scheduler) Run(ctx context.Context) {
	background.Every(ctx, s.Log, "fire schedules", pollInterval, nil, s.fireDue)
}

// fireDue goes on after a schedule that cannot fire now, since the cause may be that user's alone.
// Its claim keeps such a schedule out of the way until it is to be tried again.
func (s Scheduler) fireDue(ctx context.Context) error {
	var firstErr error
	for {
		due, err := store.ClaimSchedule(ctx, s.DB, claimTime)
		if err != nil || due == nil {
			return cmp.Or(err, firstErr)
		}
		firstErr = cmp.Or(firstErr, s.fire(ctx, due))
	}
}

// fire leaves a schedule due if its run is refused for a cause that will pass.
func (s Scheduler) fire(ctx context.Context, due *store.DueSchedule) error {
	firing := store.Firing{ID: due.ID, DueAt: new(due.GetNextTime().AsTime())}
	times, err := ParseTimes(due.Schedule.Schedule)
	if err == nil {
		// Counting from now, all the times that were missed make this one run.
		firing.NextAt = new(times.After(due.Now))
		firing.RunID, err = s.submit(ctx, due)
	}
	outcome := "submitted"
	if cause, final := failure.From(err); final && !passes(cause) {
		firing.LastError = cause.Message
		outcome = "refused"
	} else if err != nil {
		return err
	}
	telemetry.ScheduleFirings.WithLabelValues(outcome).Inc()
	return store.AdvanceSchedule(ctx, s.DB, firing)
}

func passes(cause *failure.Error) bool {
	return cause.Reason == failure.QueueFull || cause.Reason == failure.Overloaded || cause.Reason == failure.SchemaMismatch
}

func (s Scheduler) submit(ctx context.Context, due *store.DueSchedule) (*uuid.UUID, error) {
	if due.LastRunIsOpen && due.GetOverlap() == Skip {
		return nil, failure.New(failure.SessionBusy, "skipped, since the run %s had not ended", due.GetLastRunId())
	}
	id := uuid.NewSHA1(due.ID, []byte(due.GetNextTime().AsTime().Format(time.RFC3339Nano)))
	_, err := s.Submitter.SubmitFor(ctx, auth.FromRights(due.Rights), Request(due.Schedule.Schedule), submit.Occasion{ScheduleID: due.GetId(), RunID: id})
	if err != nil {
		return nil, err
	}
	return &id, nil
}
