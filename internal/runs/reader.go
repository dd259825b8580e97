package runs

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs/internal/sql"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// The values of runs.status and tickets.status.
const (
	pending   = "pending"
	running   = "running"
	paused    = "paused"
	completed = "completed"
	cancelled = "cancelled"
	failed    = "failed"
)

// Statuses maps the status of a run or ticket row to the API's.
var Statuses = map[string]apiv1.RunStatus{
	pending:   apiv1.RunStatus_RUN_STATUS_PENDING,
	running:   apiv1.RunStatus_RUN_STATUS_RUNNING,
	paused:    apiv1.RunStatus_RUN_STATUS_PAUSED,
	completed: apiv1.RunStatus_RUN_STATUS_COMPLETED,
	cancelled: apiv1.RunStatus_RUN_STATUS_CANCELLED,
	failed:    apiv1.RunStatus_RUN_STATUS_FAILED,
}

// RunNotFound is the one answer for a run that is absent and for another user's.
func RunNotFound(id any) error {
	return failure.New(failure.RunNotFound, "there is no run %q: check the id", id)
}

// SessionNotFound is the one answer for a session that is absent and for another user's.
func SessionNotFound(id string) error {
	return failure.New(failure.SessionNotFound, "there is no session %q for this user and agent: check all three, or choose another session id", id)
}

// WrongAgent tells a session's owner whose it is. It has the reason of a session that is absent, since callers go by that.
func WrongAgent(session, itsAgent string) error {
	return failure.New(failure.SessionNotFound, "the session %q belongs to %q, and a session keeps its agent: name that one, use another session, or fork this one with agent_id", session, itsAgent)
}

// Reader shows runs and their events. It takes no lock, and checks nobody's right to see them.
type Reader struct {
	q        *sql.Queries
	settings *configv1.Queue
}

// NewReader reads through a database or a transaction.
func NewReader(conn postgres.Conn) Reader { return Reader{q: sql.New(conn)} }

// Under returns a reader that knows the queue's limits. Only such a one can say that a run waits for its user's limit.
func (r Reader) Under(settings *configv1.Queue) Reader { return Reader{r.q, settings} }

// GetRun returns a run as the API shows it.
func (r Reader) GetRun(ctx context.Context, id uuid.UUID) (*apiv1.Run, error) {
	row, err := r.q.RunGet(ctx, id)
	if postgres.NoRows(err) {
		return nil, RunNotFound(id)
	}
	if err != nil {
		return nil, fmt.Errorf("read run: %w", err)
	}
	run, err := DecodeRun(row.TurnsteadRun, row.SessionID, row.ComponentID, row.UserID)
	if err == nil {
		err = r.AddSavepoints(ctx, run)
	}
	if err == nil {
		err = r.AddWaits(ctx, run)
	}
	return run, err
}

// CheckIdle fails with session_busy while a session has a run that has not ended.
func (r Reader) CheckIdle(ctx context.Context, session uuid.UUID) error {
	head, err := r.q.TicketHead(ctx, session)
	if postgres.NoRows(err) {
		return nil
	}
	if err != nil {
		return err
	}
	return failure.New(failure.SessionBusy, "run %s of this session has not ended: wait for it, or cancel it", head.RunID)
}

// Backlog counts the open tickets, and reads no ended one.
func (r Reader) Backlog(ctx context.Context) (telemetry.Backlog, error) {
	row, err := r.q.TicketBacklog(ctx)
	if err != nil {
		return telemetry.Backlog{}, fmt.Errorf("count the open tickets: %w", err)
	}
	return telemetry.Backlog(row), nil
}

// SessionsOfUser returns the uids of a user's oldest sessions, a page at a time.
func (r Reader) SessionsOfUser(ctx context.Context, user string) ([]uuid.UUID, error) {
	return r.q.SessionListOfUser(ctx, user)
}

// Row is a row of `runs`. Another package's generated row converts to it.
type Row = sql.TurnsteadRun

// DecodeRun turns a row into the API's form, less what it waits for and its savepoint.
func DecodeRun(row Row, sessionID, agentID, userID string) (*apiv1.Run, error) {
	submission, outcome := &storedv1.Submission{}, &storedv1.Outcome{}
	err := proto.Unmarshal(row.Submission, submission)
	// A run that awaits a retry keeps its last outcome, which is not yet the run's.
	if err == nil && (row.EndedAt != nil || row.Status == paused) {
		err = proto.Unmarshal(row.Outcome, outcome)
	}
	if err != nil {
		return nil, fmt.Errorf("decode run %s: %w", row.ID, err)
	}
	if submission.GetPush() != nil {
		// Its command only makes it follow the rules of commands.
		submission.Command = nil
	}
	if command := submission.GetCommand(); command != nil {
		command.Script = submission.GetMessage()
	}
	return &apiv1.Run{
		Id:                row.ID.String(),
		SessionId:         sessionID,
		AgentId:           agentID,
		UserId:            userID,
		Status:            Statuses[row.Status],
		Message:           submission.GetMessage(),
		Content:           outcome.GetContent(),
		LastMessage:       outcome.GetLastMessage(),
		ToolCalls:         outcome.GetToolCalls(),
		Usage:             outcome.GetUsage(),
		Failure:           outcome.GetFailure(),
		CancellationStage: outcome.GetCancellationStage(),
		Attachments:       submission.GetAttachments(),
		Command:           submission.GetCommand(),
		Sources:           submission.GetSources(),
		Push:              submission.GetPush(),
		Pushed:            outcome.GetPushed(),
		Model:             submission.GetModel(),
		PermissionMode:    submission.GetPermissionMode(),
		ScheduleId:        submission.GetScheduleId(),
		Compact:           submission.GetCompact(),
		Priority:          submission.GetPriority(),
		AwaitingApproval:  outcome.GetAwaitingApproval(),
		StopReason:        outcome.GetStopReason(),
		StructuredOutput:  outcome.GetStructuredOutput(),
		ExitCode:          outcome.ExitCode,
		ChangedFiles:      outcome.GetChangedFiles(),
		Steps:             outcome.GetSteps(),
		ResumedRunId:      submission.GetResume().GetRunId(),
		ComponentType:     ComponentType(submission),
		ComponentVersion:  submission.GetScope().GetStored().GetVersion(),
		ComponentName:     cmp.Or(submission.GetScope().GetName(), agentID),
		SessionSeq:        row.SessionSeq,
		Attempt:           row.Attempt,
		EventCount:        row.EventCount,
		Metadata:          metadataOf(submission, outcome),
		CreateTime:        timestamppb.New(row.CreatedAt),
		StartTime:         Timestamp(row.StartedAt),
		EndTime:           Timestamp(row.EndedAt),
	}, nil
}

// ComponentType says whether a run is an agent's, a team's or a workflow's.
func ComponentType(submission *storedv1.Submission) string {
	return cmp.Or(submission.GetScope().GetComponentType(), component.AgentType)
}

func metadataOf(submission *storedv1.Submission, outcome *storedv1.Outcome) *apiv1.RunMetadata {
	return &apiv1.RunMetadata{
		Custom:   submission.GetMetadata(),
		Sandbox:  outcome.GetSandbox(),
		Timing:   outcome.GetTiming(),
		Warnings: outcome.GetWarnings(),
	}
}

// Timestamp converts a column that may be NULL.
func Timestamp(t *time.Time) *timestamppb.Timestamp {
	if t == nil {
		return nil
	}
	return timestamppb.New(*t)
}
