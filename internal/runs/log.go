package runs

import (
	"context"
	"fmt"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/runs/internal/sql"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const (
	pageEvents  = 512
	pageBytes   = 256 << 10
	updateBytes = 16 << 10
)

// ReadEvents returns a bounded page of a run's events from index first, less their session id.
func (r Reader) ReadEvents(ctx context.Context, run uuid.UUID, first int32) ([]*apiv1.RunEvent, error) {
	rows, err := r.q.EventList(ctx, sql.EventListParams{RunID: run, First: first, Beyond: first + pageEvents, MaxBytes: pageBytes})
	if err != nil {
		return nil, fmt.Errorf("read events: %w", err)
	}
	events := make([]*apiv1.RunEvent, len(rows))
	for i, row := range rows {
		events[i], err = decodeEvent(run, row.Index, row.Payload)
		if err != nil {
			return nil, err
		}
	}
	return events, nil
}

func decodeEvent(run uuid.UUID, index int32, payload []byte) (*apiv1.RunEvent, error) {
	event := &apiv1.RunEvent{}
	if err := proto.Unmarshal(payload, event); err != nil {
		return nil, fmt.Errorf("decode event %d of run %s: %w", index, run, err)
	}
	event.RunId = run.String()
	event.Index = index
	return event, nil
}

// Position is a place in a run's log.
type Position struct {
	Run   uuid.UUID
	Index int32
}

// Update is a run's state, and the first few of its events from some position on.
type Update struct {
	EventCount    int32
	Ended, Paused bool
	from          Position
	payloads      [][]byte
}

// Events returns a new copy of the events, less their session id. It may hold
// none though some exist: ReadEvents has those that are large, or further on.
func (u *Update) Events() (events []*apiv1.RunEvent, err error) {
	events = make([]*apiv1.RunEvent, len(u.payloads))
	for i, payload := range u.payloads {
		events[i], err = decodeEvent(u.from.Run, u.from.Index+int32(i), payload)
		if err != nil {
			return nil, err
		}
	}
	return events, nil
}

// ReadUpdates reads many positions in one query, each only once. It answers nil for one whose run does not exist.
func (r Reader) ReadUpdates(ctx context.Context, positions []Position) ([]*Update, error) {
	params := sql.EventListUpdatesParams{MaxBytes: updateBytes}
	found := map[Position]*Update{}
	for _, position := range positions {
		if _, asked := found[position]; !asked {
			found[position] = nil
			params.RunIds = append(params.RunIds, position.Run)
			params.Firsts = append(params.Firsts, position.Index)
		}
	}
	rows, err := r.q.EventListUpdates(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("read new events: %w", err)
	}
	for _, row := range rows {
		from := Position{params.RunIds[row.Position-1], params.Firsts[row.Position-1]}
		found[from] = &Update{EventCount: row.EventCount, Ended: row.Ended, Paused: row.Paused, from: from, payloads: row.Payloads}
	}
	updates := make([]*Update, len(positions))
	for i, position := range positions {
		updates[i] = found[position]
	}
	return updates, nil
}
