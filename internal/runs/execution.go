package runs

import (
	"cmp"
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
	// Attempt counts the run's executions, from 1.
	Attempt int32

	// Turn is 0 until a turn has begun. After that, Agent is the one it began
	// with, and TurnSeq is the guest's number for its last stored event.
	Turn    int32
	Agent   *configv1.AgentSpec
	TurnSeq int64
	// Decisions may not have reached the guest yet.
	Decisions []*apiv1.Decision
	// AllowedCalls are the likes that earlier decisions have allowed for the session.
	AllowedCalls []string

	// Steered says that the run has a message or an interrupt, which may not have reached the guest yet.
	Steered bool
	// Resumption is nil unless the execution goes on from a savepoint, or has lost a computer.
	Resumption *storedv1.Resumption
	// Deadline is when the execution times out, by this machine's clock. It is zero for never.
	Deadline time.Time

	// RecoveryPoint is nil for a new session.
	RecoveryPoint *uuid.UUID
	// These three describe what the execution builds on: its own savepoint, or else the recovery point.
	Checkpoint    *uuid.UUID
	Root          []byte
	Conversations map[string]string

	// Preparation has the session's sources. OnlyImported says that it has files, on which no run has worked.
	Preparation  *storedv1.Preparation
	OnlyImported bool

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
		Submission: &storedv1.Submission{}, Age: time.Duration(row.AgeSeconds * float64(time.Second)), Attempt: row.Attempt,
		Turn: binding.Turn, Agent: &configv1.AgentSpec{}, TurnSeq: binding.TurnSeq,
		Steered:       row.HasMessages || SameID(binding.Interrupted, binding.ExecutionID),
		RecoveryPoint: binding.CheckpointID, Checkpoint: cmp.Or(row.SavepointID, binding.CheckpointID), Root: row.Root,
		Preparation: &storedv1.Preparation{}, OnlyImported: row.OnlyImported, AllowedCalls: row.AllowedCalls,
	}
	if binding.Deadline != nil {
		e.Deadline = time.Now().Add(binding.Deadline.Sub(row.Now))
	}
	storedConversations := binding.Conversations
	if row.SavepointID != nil {
		storedConversations = row.BaseConversations
	}
	e.Resumption, err = decodeResumption(&binding)
	err = errors.Join(err, proto.Unmarshal(row.Submission, e.Submission), proto.Unmarshal(binding.Agent, e.Agent),
		proto.Unmarshal(storedConversations, conversations), proto.Unmarshal(binding.Decisions, decisions), proto.Unmarshal(row.Preparation, e.Preparation))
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
// If that goes on, the run's watchers are told why, once. An execution that has
// lost its computer has work to keep, so it only waits for its next holder.
func (h *Holder) Postpone(ctx context.Context, lease Lease, why *NoPlace) error {
	return h.fenced(ctx, "postpone", lease, func(run *lockedRun) error {
		run.tx.AfterCommit(telemetry.Postponed.Inc)
		waits := *run.Waits
		if waits == quietWaits {
			if err := run.emit(ctx, warning(why.Error())); err != nil {
				return err
			}
		}
		delay := min(firstWait<<min(waits, 8), maxWait)
		resumption, err := decodeResumption(run.binding)
		if err != nil {
			return err
		}
		if resumption.GetResumes() > 0 {
			if err := run.offerForAdoption(ctx, *run.Adoptions); err != nil {
				return err
			}
			return run.tx.q.TicketDelay(ctx, sql.TicketDelayParams{
				RunID: run.ID, Waits: waits + 1, AwaitedProvider: why.Provider, DelaySeconds: delay.Seconds(),
			})
		}
		err = run.tx.q.RunPostpone(ctx, sql.RunPostponeParams{
			ID: run.ID, Attempt: run.Attempt - 1, Waits: waits + 1, AwaitedProvider: why.Provider, DelaySeconds: delay.Seconds(),
		})
		if err != nil {
			return err
		}
		return run.finishExecution(ctx, nil)
	})
}
