package store

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/store/internal/sql"
)

// Schedule is one with the rights that its runs have. It is paused exactly when it has no next time.
type Schedule struct {
	*apiv1.Schedule
	ID     uuid.UUID
	Rights *storedv1.Rights
}

// ScheduleNotFound is the one answer for a schedule that is absent and for another user's.
func ScheduleNotFound(id any) error {
	return failure.New(failure.ScheduleNotFound, "there is no schedule %q: `turnstead schedules` lists them", id)
}

func decodeSchedule(row sql.TurnsteadSchedule) (Schedule, error) {
	stored := &storedv1.Schedule{}
	if err := proto.Unmarshal(row.Definition, stored); err != nil {
		return Schedule{}, fmt.Errorf("decode schedule %s: %w", row.ID, err)
	}
	s := &apiv1.Schedule{
		Id: row.ID.String(), UserId: row.UserID, Paused: row.NextAt == nil, NextTime: runs.Timestamp(row.NextAt), LastTime: runs.Timestamp(row.LastAt),
		LastError: row.LastError, LastRunId: optionalID(row.LastRunID), CreateTime: timestamppb.New(row.CreatedAt),
	}
	proto.Merge(s, stored.GetSettings())
	return Schedule{Schedule: s, ID: row.ID, Rights: stored.GetRights()}, nil
}

// Settings returns those of a schedule's fields that have no column of their own.
func (s Schedule) Settings() *apiv1.Schedule {
	return &apiv1.Schedule{
		Name: s.GetName(), Cron: s.GetCron(), TimeZone: s.GetTimeZone(), Overlap: s.GetOverlap(),
		AgentId: s.GetAgentId(), SessionId: s.GetSessionId(), Message: s.GetMessage(), Metadata: s.GetMetadata(),
		OutputSchema: s.GetOutputSchema(), FactoryInput: s.GetFactoryInput(), Priority: s.GetPriority(), Source: s.GetSource(),
	}
}

func (s Schedule) encode() ([]byte, error) {
	return proto.Marshal(&storedv1.Schedule{Settings: s.Settings(), Rights: s.Rights})
}

func readSchedule(ctx context.Context, id uuid.UUID, query func(context.Context, uuid.UUID) (sql.TurnsteadSchedule, error)) (Schedule, error) {
	row, err := query(ctx, id)
	if postgres.NoRows(err) {
		return Schedule{}, ScheduleNotFound(id)
	} else if err != nil {
		return Schedule{}, err
	}
	return decodeSchedule(row)
}

// GetSchedule fails with schedule_not_found if there is none.
func GetSchedule(ctx context.Context, conn postgres.Conn, id uuid.UUID) (Schedule, error) {
	return readSchedule(ctx, id, sql.New(conn).ScheduleGet)
}

// CreateSchedule returns the earlier schedule if the id exists.
func CreateSchedule(ctx context.Context, db *postgres.DB, s Schedule, maxPerUser int32) (Schedule, error) {
	definition, err := s.encode()
	if err != nil {
		return s, err
	}
	var row sql.TurnsteadSchedule
	err = db.Tx(ctx, "create schedule", func(tx *postgres.Tx) error {
		q := sql.New(tx)
		if err := tx.Lock(ctx, "schedules "+s.GetUserId()); err != nil {
			return err
		}
		row, err = q.ScheduleGet(ctx, s.ID)
		if !postgres.NoRows(err) {
			return err
		}
		count, err := q.ScheduleCount(ctx, s.GetUserId())
		if err != nil {
			return err
		}
		if count >= maxPerUser {
			return failure.New(failure.QuotaExceeded, "the user has %d schedules already: delete one, or raise gateway.max_schedules_per_user", count)
		}
		row, err = q.ScheduleCreate(ctx, sql.ScheduleCreateParams{ID: s.ID, UserID: s.GetUserId(), Definition: definition, NextAt: optionalTime(s.GetNextTime())})
		return err
	})
	if err != nil {
		return s, err
	}
	return decodeSchedule(row)
}

// UpdateSchedule lets edit change a locked schedule's settings, rights and next time. It may read through the transaction that it is given.
func UpdateSchedule(ctx context.Context, db *postgres.DB, id uuid.UUID, edit func(postgres.Conn, *Schedule) error) (updated Schedule, err error) {
	err = db.Tx(ctx, "update schedule", func(tx *postgres.Tx) error {
		q := sql.New(tx)
		s, err := readSchedule(ctx, id, q.ScheduleLock)
		if err != nil {
			return err
		}
		if err := edit(tx, &s); err != nil {
			return err
		}
		definition, err := s.encode()
		if err != nil {
			return err
		}
		row, err := q.ScheduleUpdate(ctx, sql.ScheduleUpdateParams{ID: id, Definition: definition, NextAt: optionalTime(s.GetNextTime())})
		if err != nil {
			return err
		}
		updated, err = decodeSchedule(row)
		return err
	})
	return updated, err
}

// DeleteSchedule leaves its runs.
func DeleteSchedule(ctx context.Context, conn postgres.Conn, id uuid.UUID) error {
	return sql.New(conn).ScheduleDelete(ctx, id)
}

// ListSchedules applies the request's filter. owner, if set, is the only user whose schedules are listed.
func ListSchedules(ctx context.Context, conn postgres.Conn, req *apiv1.ListSchedulesRequest, owner string) (_ *apiv1.ListSchedulesResponse, err error) {
	user, canMatch := userFilter(req.GetUserId(), owner)
	response := &apiv1.ListSchedulesResponse{}
	if !canMatch {
		return response, nil
	}
	response.NextPageToken, err = listing[sql.TurnsteadSchedule]{
		identity: []any{"schedules", user},
		query: func(q *sql.Queries, w window) ([]sql.TurnsteadSchedule, error) {
			return q.ScheduleList(ctx, sql.ScheduleListParams{UserID: user, FirstPage: w.first, AfterTime: w.after.Time, AfterID: w.after.ID, MaxRows: w.maxRows})
		},
		cursor: func(row sql.TurnsteadSchedule) cursor { return cursor{Time: row.CreatedAt, ID: row.ID} },
		add: func(row sql.TurnsteadSchedule) (int, error) {
			s, err := decodeSchedule(row)
			response.Schedules = append(response.Schedules, s.Schedule)
			return sizeInPage(s.Schedule), err
		},
	}.readPage(conn, Page{Size: req.GetPageSize(), Token: req.GetPageToken()})
	return response, err
}

// DueSchedule is one whose next time has come.
type DueSchedule struct {
	Schedule
	// Now is by the database's clock.
	Now           time.Time
	LastRunIsOpen bool
}

// ClaimSchedule keeps other gateways from the schedule that has been due longest, for a while. It returns nil if none is due.
func ClaimSchedule(ctx context.Context, conn postgres.Conn, claim time.Duration) (*DueSchedule, error) {
	row, err := sql.New(conn).ScheduleClaim(ctx, claim.Seconds())
	if postgres.NoRows(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	s, err := decodeSchedule(row.TurnsteadSchedule)
	return &DueSchedule{Schedule: s, Now: row.Now, LastRunIsOpen: row.LastRunIsOpen}, err
}

// Firing is what has become of a time that was due.
type Firing = sql.ScheduleAdvanceParams

// AdvanceSchedule records a firing. A repeat changes nothing.
func AdvanceSchedule(ctx context.Context, conn postgres.Conn, firing Firing) error {
	return sql.New(conn).ScheduleAdvance(ctx, firing)
}

// NoteScheduleRun makes a run the one that the schedule's next time must not overlap.
func NoteScheduleRun(ctx context.Context, conn postgres.Conn, id, run uuid.UUID) error {
	return sql.New(conn).ScheduleNoteRun(ctx, sql.ScheduleNoteRunParams{ID: id, RunID: run})
}
