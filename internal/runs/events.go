package runs

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs/internal/sql"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// eventOverhead is about what a row and its index entry add to a payload.
const eventOverhead = 96

// ErrSessionLocked says that a batch was passed over, and may be tried again.
var ErrSessionLocked = errors.New("the session is locked by another transaction")

// Batch holds consecutive events of one turn.
type Batch struct {
	Lease   Lease
	Turn    int32
	AgentID string
	StepID  string
	// FirstSeq is the guest's number for Events[0]. A nil event is counted and not stored.
	FirstSeq int64
	Events   []*apiv1.RunEvent
}

// Append numbers and stores the events of many runs in one transaction, less
// those that are stored already. It takes one batch for each lease, and returns
// one result each: nil, ErrLeaseLost or ErrSessionLocked.
func (h *Holder) Append(ctx context.Context, batches []Batch) ([]error, error) {
	results := make([]error, len(batches))
	return results, h.inKeyedTx(ctx, "append", func(tx *txn) error {
		sessions := make([]uuid.UUID, len(batches))
		for i, batch := range batches {
			sessions[i] = batch.Lease.Session
		}
		// One stalled session must not hold up the others.
		logs, err := tx.q.EventLockLogs(ctx, sessions)
		if err != nil {
			return err
		}
		// A lease that still stands, and whose session was passed over, has not been lost.
		var standing []sql.BindingListEpochsRow
		if len(logs) < len(sessions) {
			standing, err = tx.q.BindingListEpochs(ctx, sessions)
			if err != nil {
				return err
			}
		}
		var rows sql.EventAppendParams
		for i, batch := range batches {
			at := slices.IndexFunc(logs, func(log sql.EventLockLogsRow) bool { return log.ID == batch.Lease.Run })
			switch {
			case at < 0 && slices.Contains(standing, sql.BindingListEpochsRow{SessionUID: batch.Lease.Session, Epoch: batch.Lease.Epoch}):
				results[i] = ErrSessionLocked
			case at < 0 || logs[at].Epoch != batch.Lease.Epoch || logs[at].Turn != batch.Turn:
				results[i] = ErrLeaseLost
			default:
				if err := addBatch(&rows, batch, logs[at], tx.settings.GetMaxEventBytes()); err != nil {
					return err
				}
				tx.Hint(postgres.RunChanged(batch.Lease.Run))
			}
		}
		return tx.q.EventAppend(ctx, rows)
	})
}

// addBatch adds to rows the events that log does not have yet. The guest numbers
// a turn's events, and the log remembers the last number, so a batch that is sent
// twice, or again by an adopter, is stored once.
func addBatch(rows *sql.EventAppendParams, batch Batch, log sql.EventLockLogsRow, maxBytes int64) error {
	for i, event := range batch.Events {
		seq := batch.FirstSeq + int64(i)
		if seq <= log.TurnSeq {
			continue
		}
		log.TurnSeq = seq
		if event == nil || log.EventBytes >= maxBytes {
			continue
		}
		log.EventBytes += int64(proto.Size(event)) + eventOverhead
		if log.EventBytes >= maxBytes {
			event = warning("this run's events have reached queue.max_event_bytes: it goes on, but only its end will be reported")
		}
		// The guest is not trusted, so it sets only the kind, and for a team which member spoke.
		stored := &apiv1.RunEvent{AgentId: batch.AgentID, Turn: batch.Turn, StepId: batch.StepID, CreateTime: timestamppb.Now(), Kind: event.GetKind()}
		if event.GetDepth() > 0 {
			stored.AgentId = event.GetAgentId()
			stored.Depth = event.GetDepth()
		}
		payload, err := proto.Marshal(stored)
		if err != nil {
			return err
		}
		rows.RunIds = append(rows.RunIds, log.ID)
		rows.Indexes = append(rows.Indexes, log.EventCount)
		rows.Payloads = append(rows.Payloads, payload)
		log.EventCount++
	}
	rows.LogRuns = append(rows.LogRuns, log.ID)
	rows.LogSessions = append(rows.LogSessions, batch.Lease.Session)
	rows.Counts = append(rows.Counts, log.EventCount)
	rows.Sizes = append(rows.Sizes, log.EventBytes)
	rows.Seqs = append(rows.Seqs, log.TurnSeq)
	return nil
}

func warning(text string) *apiv1.RunEvent {
	return &apiv1.RunEvent{Kind: &apiv1.RunEvent_Warning{Warning: &apiv1.Text{Text: text}}}
}

// Warn tells a run's watchers of something that ends nothing.
func (h *Holder) Warn(ctx context.Context, lease Lease, text string) error {
	return h.fenced(ctx, "warn", lease, func(run *lockedRun) error { return run.emit(ctx, warning(text)) })
}

// emit appends one of the service's own events, which no cap holds back.
func (r *lockedRun) emit(ctx context.Context, event *apiv1.RunEvent) error {
	payload, err := r.announce(event)
	if err != nil {
		return err
	}
	r.EventCount++
	return r.tx.q.EventAppendOne(ctx, sql.EventAppendOneParams{RunID: r.ID, Payload: payload})
}

// announce returns the stored form of an event that the transaction appends.
func (r *lockedRun) announce(event *apiv1.RunEvent) ([]byte, error) {
	event = proto.CloneOf(event)
	event.AgentId = cmp.Or(event.GetAgentId(), r.ComponentID)
	event.CreateTime = timestamppb.Now()
	if r.live() {
		event.Turn = cmp.Or(event.GetTurn(), r.binding.Turn)
	}
	r.tx.Hint(postgres.RunChanged(r.ID))
	return proto.Marshal(event)
}
