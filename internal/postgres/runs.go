package postgres

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/postgres/sql"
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

// GetRun returns a run as the API shows it.
func GetRun(ctx context.Context, conn Conn, id uuid.UUID) (*apiv1.Run, error) {
	q := sql.New(conn)
	row, err := q.RunGet(ctx, id)
	if NoRows(err) {
		return nil, RunNotFound(id)
	} else if err != nil {
		return nil, fmt.Errorf("read run: %w", err)
	}
	run, err := DecodeRun(row.TurnsteadRun, row.SessionID, row.ComponentID, row.UserID)
	if err != nil || row.TurnsteadRun.Status != pending {
		return run, err
	}
	head, err := q.TicketHead(ctx, row.TurnsteadRun.SessionUID)
	if err != nil && !NoRows(err) {
		return nil, fmt.Errorf("read session's head: %w", err)
	}
	if err == nil && head.RunID != id {
		run.WaitingOn = head.RunID.String()
	}
	return run, nil
}

// DecodeRun turns a row into the API's form, less waiting_on.
func DecodeRun(row sql.TurnsteadRun, sessionID, agentID, userID string) (*apiv1.Run, error) {
	submission, outcome := &storedv1.Submission{}, &storedv1.Outcome{}
	err := proto.Unmarshal(row.Submission, submission)
	// A run that awaits a retry keeps its last outcome, which is not yet the run's.
	if err == nil && (row.EndedAt != nil || row.Status == paused) {
		err = proto.Unmarshal(row.Outcome, outcome)
	}
	if err != nil {
		return nil, fmt.Errorf("decode run %s: %w", row.ID, err)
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
		AwaitingApproval:  outcome.GetAwaitingApproval(),
		StopReason:        outcome.GetStopReason(),
		StructuredOutput:  outcome.GetStructuredOutput(),
		ExitCode:          outcome.ExitCode,
		ChangedFiles:      outcome.GetChangedFiles(),
		Steps:             outcome.GetSteps(),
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
	return cmp.Or(submission.GetScope().GetComponentType(), config.AgentType)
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

// lockedRun is a run whose session, run and binding rows the transaction holds.
type lockedRun struct {
	sql.RunLockRow
	tx      *Tx
	binding *sql.TurnsteadBinding
}

func (tx *Tx) lockRun(ctx context.Context, id uuid.UUID) (*lockedRun, error) {
	run := &lockedRun{tx: tx}
	run.binding = &run.TurnsteadBinding
	tx.ask(func(q *sql.Queries) error {
		_, err := q.SessionLockByRun(ctx, id)
		return err
	})
	var err error
	run.RunLockRow, err = tx.q.RunLock(ctx, id)
	if NoRows(err) {
		return nil, RunNotFound(id)
	}
	return run, err
}

// live reports whether the binding's execution is this run's.
func (r *lockedRun) live() bool { return r.binding.RunID != nil && *r.binding.RunID == r.ID }
