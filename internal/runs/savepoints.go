package runs

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs/internal/sql"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// errEventsBehind is not final: the holder is storing those events meanwhile.
var errEventsBehind = errors.New("the savepoint's events are not stored yet")

var errSavepointUnusable = failure.New(failure.CheckpointFailed, "its checkpoint was collected or found damaged before it could be kept")

// Savepoint is a verified checkpoint that a run has taken on its way.
type Savepoint struct {
	ID       uuid.UUID
	Position *storedv1.Position
	// Seq is the guest's number for the last event of the live turn whose work it holds.
	Seq int64
}

// savepoint is a run's row of `savepoints`.
type savepoint struct {
	sql.TurnsteadSavepoint
	position *storedv1.Position
	// parent is the recovery point that it was built on.
	parent *uuid.UUID
}

// SavepointWarning is what a run is told when a savepoint has failed.
func SavepointWarning(cause string) string {
	return "a savepoint failed, so the work since the last one is not safe yet: " + cause
}

// KeepSavepoint makes a checkpoint the run's savepoint, in place of any earlier one.
func (h *Holder) KeepSavepoint(ctx context.Context, lease Lease, s Savepoint) error {
	return h.fenced(ctx, "keep savepoint", lease, func(run *lockedRun) error {
		eventCount, err := run.eventCountAt(ctx, s.Seq)
		if err != nil {
			return err
		}
		return run.keepSavepoint(ctx, s, eventCount)
	})
}

// eventCountAt returns how many events the run had once the guest's event seq was stored.
// All that have come since are the guest's too, except those of sent messages. If the
// events are "started, guest 1, message, guest 2" and seq is 1, it takes one guest's
// event from the 4, then the message that is among the last two, and returns 2.
func (r *lockedRun) eventCountAt(ctx context.Context, seq int64) (int32, error) {
	if r.binding.TurnSeq < seq {
		return 0, errEventsBehind
	}
	count := int64(r.EventCount) - (r.binding.TurnSeq - seq)
	newestFirst, err := r.tx.q.MessageListEventIndexes(ctx, r.ID)
	for _, index := range newestFirst {
		if int64(index) >= count {
			count--
		}
	}
	// Events that were dropped make the count too low, but the first turn's announcement is always covered.
	return int32(max(count, int64(r.binding.FirstEvent)+1)), err
}

func (r *lockedRun) keepSavepoint(ctx context.Context, s Savepoint, eventCount int32) error {
	session := r.binding.SessionUID
	marked, err := r.tx.q.CheckpointMarkSavepoint(ctx, sql.CheckpointMarkSavepointParams{ID: s.ID, SessionUID: session, ParentID: r.binding.CheckpointID})
	if err != nil {
		return err
	}
	if marked == 0 {
		return errSavepointUnusable
	}
	previous, err := r.ownSavepoint(ctx)
	if err != nil {
		return err
	}
	position, err := proto.Marshal(s.Position)
	if err != nil {
		return err
	}
	r.tx.Hint(postgres.FilesChanged(r.binding.SessionUID))
	err = r.tx.q.SavepointPut(ctx, sql.SavepointPutParams{
		RunID: r.ID, CheckpointID: s.ID, ExecutionID: r.binding.ExecutionID, EventCount: eventCount, Position: position,
	})
	if err != nil {
		return err
	}
	r.HasSavepoint = true
	if err := r.saveTurns(ctx, previous, s.Position.GetTurn()); err != nil {
		return err
	}
	if err := r.setUnsavedCommand(ctx, len(s.Position.GetStartedCommands()) > 0); err != nil {
		return err
	}
	return r.tx.q.SessionMarkUntidy(ctx, session)
}

// saveTurns keeps the results of a workflow's turns below this one, which would go with
// their execution. Those that the previous savepoint of the execution has kept stay.
func (r *lockedRun) saveTurns(ctx context.Context, previous *savepoint, beyond int32) error {
	first := int32(1)
	if previous != nil {
		first = previous.position.GetTurn()
	}
	if previous != nil && first == beyond {
		return nil
	}
	if err := r.tx.q.SavedTurnDeleteFrom(ctx, sql.SavedTurnDeleteFromParams{RunID: r.ID, First: first}); err != nil {
		return err
	}
	return r.tx.q.SavedTurnCopy(ctx, sql.SavedTurnCopyParams{RunID: r.ID, SessionUID: r.binding.SessionUID, First: first, Beyond: beyond})
}

// GetSavedTurn returns the result of a turn that a workflow had finished at its savepoint.
func (h *Holder) GetSavedTurn(ctx context.Context, lease Lease, number int32) (*storedv1.Turn, error) {
	record, err := sql.New(h.db).SavedTurnGet(ctx, sql.SavedTurnGetParams{RunID: lease.Run, Turn: number})
	return decodeTurn(number, record, err)
}

// noteStartedCommand records that a command has started since the savepoint, so that no resume runs it again.
func (r *lockedRun) noteStartedCommand(ctx context.Context, command *storedv1.StartedCommand) error {
	if err := r.setUnsavedCommand(ctx, true); err != nil {
		return err
	}
	// The savepoints of an earlier attempt, and of the runs that this one resumes, can still be resumed too.
	related, err := r.tx.q.SavepointListRelated(ctx, r.ID)
	if err != nil {
		return err
	}
	for _, saved := range related {
		position := &storedv1.Position{}
		if err := proto.Unmarshal(saved.Position, position); err != nil {
			return err
		}
		position.StartedCommands = append(position.StartedCommands, command)
		stored, err := proto.Marshal(position)
		if err != nil {
			return err
		}
		if err := r.tx.q.SavepointSetPosition(ctx, sql.SavepointSetPositionParams{RunID: saved.RunID, Position: stored}); err != nil {
			return err
		}
	}
	return nil
}

func (r *lockedRun) setUnsavedCommand(ctx context.Context, unsaved bool) error {
	if unsaved == r.isLiveExecution(r.binding.UnsavedCommand) {
		return nil
	}
	r.binding.UnsavedCommand = nil
	if unsaved {
		r.binding.UnsavedCommand = r.binding.ExecutionID
	}
	return r.tx.q.BindingSetUnsavedCommand(ctx, sql.BindingSetUnsavedCommandParams{SessionUID: r.binding.SessionUID, ExecutionID: r.binding.UnsavedCommand})
}

// savepoint returns nil if the run has none.
func (r *lockedRun) savepoint(ctx context.Context) (*savepoint, error) {
	if !r.HasSavepoint {
		return nil, nil
	}
	row, err := r.tx.q.SavepointGet(ctx, r.ID)
	if postgres.NoRows(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	s := &savepoint{TurnsteadSavepoint: row.TurnsteadSavepoint, position: &storedv1.Position{}, parent: row.ParentID}
	return s, proto.Unmarshal(s.Position, s.position)
}

// ownSavepoint returns the run's savepoint if the live execution took it or has started from it.
func (r *lockedRun) ownSavepoint(ctx context.Context) (*savepoint, error) {
	s, err := r.savepoint(ctx)
	if err != nil || s == nil || !r.isLiveExecution(s.ExecutionID) {
		return nil, err
	}
	return s, nil
}

// proto returns the API's form, which is nil for nil.
func (s *savepoint) proto() *apiv1.Savepoint {
	if s == nil {
		return nil
	}
	return savepointProto(s.CheckpointID, s.CreatedAt, s.EventCount)
}

func savepointProto(id uuid.UUID, created time.Time, eventCount int32) *apiv1.Savepoint {
	return &apiv1.Savepoint{Id: id.String(), CreateTime: timestamppb.New(created), EventCount: eventCount}
}

// AddSavepoints gives each of these runs its savepoint, if it has one.
func (r Reader) AddSavepoints(ctx context.Context, runs ...*apiv1.Run) error {
	var ids []uuid.UUID
	byID := map[uuid.UUID]*apiv1.Run{}
	for _, run := range runs {
		if run.GetStatus() != apiv1.RunStatus_RUN_STATUS_COMPLETED {
			id := uuid.MustParse(run.GetId())
			ids = append(ids, id)
			byID[id] = run
		}
	}
	if len(ids) == 0 {
		return nil
	}
	rows, err := r.q.SavepointList(ctx, ids)
	if err != nil {
		return fmt.Errorf("read savepoints: %w", err)
	}
	for _, row := range rows {
		byID[row.RunID].Savepoint = savepointProto(row.CheckpointID, row.CreatedAt, row.EventCount)
	}
	return nil
}

// savepointAdvice ends the message of a failed run that has a savepoint.
func (r *lockedRun) savepointAdvice(ctx context.Context) (string, error) {
	submission, err := r.submission(ctx)
	if submission.GetCommand() != nil {
		return fmt.Sprintf(". Its files so far are saved: `turnstead diff` and `turnstead fork` take `--run %s`", r.ID), err
	}
	return fmt.Sprintf(". The run's work so far is saved, but a new message would start without it: to keep it, go on with `turnstead resume %s`", r.ID), err
}
