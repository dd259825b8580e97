package api

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/postgres"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/schedules"
	"github.com/turnstead/turnstead/services/gateway/internal/store"
	"github.com/turnstead/turnstead/services/gateway/internal/submit"
)

var scheduleUpdates = updateRules{
	editable: strings.Fields("name cron time_zone overlap paused agent_id session_id message metadata output_schema factory_input priority source"),
	fixed:    []string{"user_id"},
}

type scheduleService struct {
	apiv1.UnimplementedScheduleServiceServer
	*Backend
}

// find returns a schedule that the caller may see, and checks a scope against it.
func (s scheduleService) find(ctx context.Context, text string, scope auth.Scope) (store.Schedule, error) {
	caller, id := auth.From(ctx), parseID(text)
	if err := caller.Require(id.String(), scope); err != nil {
		return store.Schedule{}, err
	}
	found, err := store.GetSchedule(ctx, s.DB, id)
	// A token that names a session must not start or redirect the work of another.
	outOfReach := !caller.Sees(found.GetUserId()) || scope == auth.SchedulesWrite && !caller.WorksIn(found.GetSessionId())
	if failure.Is(err, failure.ScheduleNotFound) || err == nil && outOfReach {
		return store.Schedule{}, store.ScheduleNotFound(text)
	}
	return found, err
}

// actingFor returns the caller with its own rights, as the schedule's owner.
func actingFor(ctx context.Context, schedule store.Schedule) *auth.Principal {
	caller := *auth.From(ctx)
	caller.Subject = schedule.GetUserId()
	return &caller
}

// accept checks a schedule as if its run were submitted now, and gives it the caller's rights.
func (s scheduleService) accept(ctx context.Context, conn postgres.Conn, schedule *store.Schedule) (err error) {
	caller := actingFor(ctx, *schedule)
	schedule.SessionId = cmp.Or(caller.SessionID, schedule.GetSessionId())
	schedule.Overlap = cmp.Or(strings.ToLower(strings.TrimSpace(schedule.GetOverlap())), schedules.Skip)
	if schedule.GetOverlap() != schedules.Skip && schedule.GetOverlap() != schedules.Run {
		return failure.Invalid("overlap", "cannot be %.40q: write skip or run", schedule.GetOverlap())
	}
	request := schedules.Request(schedule.Schedule)
	checker := submit.Submitter{Config: s.Config, DB: conn}
	if err := checker.Check(ctx, caller, request); err != nil {
		return err
	}
	schedule.Source = request.GetSource()
	schedule.Rights, err = caller.Rights()
	return err
}

// plan gives a schedule its next time. One that it has already stays, unless its times are new, so that an edit loses no time that is due.
func plan(schedule *store.Schedule, timesAreNew bool) error {
	times, err := schedules.ParseTimes(schedule.Schedule)
	switch {
	case err != nil:
		return err
	case schedule.GetPaused():
		schedule.NextTime = nil
	case schedule.GetNextTime() == nil || timesAreNew:
		schedule.NextTime = timestamppb.New(times.After(time.Now()))
	}
	return nil
}

func (s scheduleService) CreateSchedule(ctx context.Context, req *apiv1.CreateScheduleRequest) (_ *apiv1.Schedule, err error) {
	schedule := store.Schedule{Schedule: cmp.Or(req.GetSchedule(), &apiv1.Schedule{})}
	schedule.UserId, err = ownerOf(ctx, auth.SchedulesWrite, "", schedule.GetUserId())
	if err != nil {
		return nil, err
	}
	schedule.ID = newID(schedule.GetUserId(), req.GetIdempotencyKey())
	if err := cmp.Or(plan(&schedule, true), s.accept(ctx, s.DB, &schedule)); err != nil {
		return nil, err
	}
	created, err := store.CreateSchedule(ctx, s.DB, schedule, s.Config.GetGateway().GetMaxSchedulesPerUser())
	if err == nil && !proto.Equal(created.Settings(), schedule.Settings()) {
		return nil, errKeyReused
	}
	return created.Schedule, err
}

func (s scheduleService) GetSchedule(ctx context.Context, req *apiv1.GetScheduleRequest) (*apiv1.Schedule, error) {
	found, err := s.find(ctx, req.GetScheduleId(), auth.SchedulesRead)
	return found.Schedule, err
}

func (s scheduleService) ListSchedules(ctx context.Context, req *apiv1.ListSchedulesRequest) (*apiv1.ListSchedulesResponse, error) {
	if err := auth.From(ctx).Require("", auth.SchedulesRead); err != nil {
		return nil, err
	}
	return store.ListSchedules(ctx, s.DB, req, visibleOwner(ctx))
}

func (s scheduleService) update(ctx context.Context, id string, edit func(postgres.Conn, *store.Schedule) error) (*apiv1.Schedule, error) {
	found, err := s.find(ctx, id, auth.SchedulesWrite)
	if err != nil {
		return nil, err
	}
	updated, err := store.UpdateSchedule(ctx, s.DB, found.ID, edit)
	return updated.Schedule, err
}

func (s scheduleService) UpdateSchedule(ctx context.Context, req *apiv1.UpdateScheduleRequest) (*apiv1.Schedule, error) {
	return s.update(ctx, req.GetScheduleId(), func(conn postgres.Conn, schedule *store.Schedule) error {
		before := schedule.Settings()
		if err := scheduleUpdates.apply(schedule.Schedule, req.GetSchedule(), req.GetUpdateMask()); err != nil {
			return err
		}
		timesAreNew := schedule.GetCron() != before.GetCron() || schedule.GetTimeZone() != before.GetTimeZone()
		return cmp.Or(plan(schedule, timesAreNew), s.accept(ctx, conn, schedule))
	})
}

// PauseSchedule checks nothing of the run, so that a schedule whose agent is gone can still be stopped.
func (s scheduleService) PauseSchedule(ctx context.Context, req *apiv1.PauseScheduleRequest) (*apiv1.Schedule, error) {
	return s.update(ctx, req.GetScheduleId(), func(_ postgres.Conn, schedule *store.Schedule) error {
		schedule.NextTime = nil
		return nil
	})
}

func (s scheduleService) ResumeSchedule(ctx context.Context, req *apiv1.ResumeScheduleRequest) (*apiv1.Schedule, error) {
	return s.update(ctx, req.GetScheduleId(), func(conn postgres.Conn, schedule *store.Schedule) error {
		schedule.Paused = false
		// The caller must be allowed what it starts again. The runs keep the rights that they had.
		checked := store.Schedule{Schedule: proto.CloneOf(schedule.Schedule)}
		return cmp.Or(plan(schedule, false), s.accept(ctx, conn, &checked))
	})
}

func (s scheduleService) DeleteSchedule(ctx context.Context, req *apiv1.DeleteScheduleRequest) (*emptypb.Empty, error) {
	found, err := s.find(ctx, req.GetScheduleId(), auth.SchedulesDelete)
	if err != nil {
		return nil, err
	}
	return &emptypb.Empty{}, store.DeleteSchedule(ctx, s.DB, found.ID)
}

func (s scheduleService) RunSchedule(ctx context.Context, req *apiv1.RunScheduleRequest) (*apiv1.Run, error) {
	// The schedule's message is read, stored again and returned.
	size := maxConfigBytes + 3*s.Config.GetGateway().GetMaxMessageBytes()
	return submitWithin(ctx, size, req.GetIdempotencyKey(), func() (*apiv1.Run, error) {
		found, err := s.find(ctx, req.GetScheduleId(), auth.SchedulesWrite)
		if err != nil {
			return nil, err
		}
		request := schedules.Request(found.Schedule)
		request.IdempotencyKey = req.GetIdempotencyKey()
		run, err := s.Submitter.SubmitFor(ctx, actingFor(ctx, found), request, submit.Occasion{ScheduleID: found.GetId()})
		if err != nil {
			return nil, err
		}
		return run, store.NoteScheduleRun(ctx, s.DB, found.ID, uuid.MustParse(run.GetId()))
	})
}
