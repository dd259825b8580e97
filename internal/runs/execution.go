package runs

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs/internal/sql"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const (
	firstWait = 50 * time.Millisecond
	maxWait   = time.Second
	// quietWaits pass before a run says why it is waiting.
	quietWaits = 4
)

// Execution is what a lease's holder needs in order to drive it.
type Execution struct {
	ID                 uuid.UUID
	SessionID, AgentID string
	UserID             string
	Submission         *storedv1.Submission
	// Age is the time since the run was accepted.
	Age time.Duration

	// Turn is 0 until a turn has begun. After that, Agent is the one it began
	// with, and TurnSeq is the guest's number for its last stored event.
	Turn    int32
	Agent   *configv1.AgentSpec
	TurnSeq int64
	// Decisions may not have reached the guest yet.
	Decisions []*apiv1.Decision

	// The recovery point: nil and empty for a new session.
	Checkpoint    *uuid.UUID
	Root          []byte
	Conversations map[string]string

	// Computer is the session's current one, or nil.
	Computer *Computer
}

// GetExecution reads the execution that a lease is for.
func (h *Holder) GetExecution(ctx context.Context, lease Lease) (*Execution, error) {
	row, err := sql.New(h.db).BindingGetExecution(ctx, sql.BindingGetExecutionParams{SessionUID: lease.Session, Epoch: lease.Epoch})
	if postgres.NoRows(err) {
		return nil, ErrLeaseLost
	}
	if err != nil {
		return nil, fmt.Errorf("read execution: %w", err)
	}
	binding := row.TurnsteadBinding
	conversations := &storedv1.Conversations{}
	decisions := &storedv1.Decisions{}
	e := &Execution{
		ID: *binding.ExecutionID, SessionID: row.SessionID, AgentID: row.ComponentID, UserID: row.UserID,
		Submission: &storedv1.Submission{}, Age: time.Duration(row.AgeSeconds * float64(time.Second)),
		Turn: binding.Turn, Agent: &configv1.AgentSpec{}, TurnSeq: binding.TurnSeq,
		Checkpoint: binding.CheckpointID, Root: row.Root,
	}
	err = errors.Join(proto.Unmarshal(row.Submission, e.Submission), proto.Unmarshal(binding.Agent, e.Agent),
		proto.Unmarshal(binding.Conversations, conversations), proto.Unmarshal(binding.Decisions, decisions))
	if err != nil {
		return nil, fmt.Errorf("decode execution: %w", err)
	}
	e.Conversations = conversations.GetIds()
	e.Decisions = decisions.GetDecisions()
	if row.Computer != nil {
		e.Computer = &Computer{
			Name: *row.Computer, Provider: *row.Provider, Node: *row.NodeID,
			Settings: row.Settings, Secret: row.Secret, Incarnation: *row.Incarnation, Warm: row.Warm,
		}
	}
	return e, nil
}

// Attachments returns a run's attachments with their bytes.
func (h *Holder) Attachments(ctx context.Context, run uuid.UUID, submission *storedv1.Submission) ([]*apiv1.Attachment, error) {
	data, err := sql.New(h.db).AttachmentList(ctx, run)
	if err != nil {
		return nil, fmt.Errorf("read attachments: %w", err)
	}
	attachments := proto.CloneOf(submission).GetAttachments()
	// Attachments are deleted with their ticket, so if any is missing, the run has ended.
	if len(data) != len(attachments) {
		return nil, ErrLeaseLost
	}
	for i, attachment := range attachments {
		attachment.Data = data[i]
	}
	return attachments, nil
}

// Postpone gives back the slot and the attempt of a run that cannot start yet.
// If that goes on, the run's watchers are told why, once.
func (h *Holder) Postpone(ctx context.Context, lease Lease, why string) error {
	return h.fenced(ctx, "postpone", lease, func(run *lockedRun) error {
		run.tx.AfterCommit(telemetry.Postponed.Inc)
		waits := *run.Waits
		if waits == quietWaits {
			if err := run.emit(ctx, warning(why)); err != nil {
				return err
			}
		}
		delay := min(firstWait<<min(waits, 8), maxWait)
		err := run.tx.q.RunPostpone(ctx, sql.RunPostponeParams{
			ID: run.ID, Attempt: run.Attempt - 1, Waits: waits + 1, DelaySeconds: delay.Seconds(),
		})
		if err != nil {
			return err
		}
		return run.finishExecution(ctx, nil)
	})
}
