package runs

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs/internal/sql"
)

// maxSpareAge bounds how long a spare can lag behind its image where nobody can tell that this has changed, as on Kubernetes.
const maxSpareAge = time.Hour

// takeSpare makes a spare with the wanted settings the session's computer.
func (p placement) takeSpare(ctx context.Context) (*Computer, error) {
	params := sql.SpareTakeParams{SessionUID: p.session, SessionID: p.wanted.SessionID, Generation: p.generation, Settings: p.wanted.Settings}
	for _, node := range p.nodes {
		// A node whose capacity has been lowered must first give up computers.
		if node.Spares > 0 && node.Room >= 0 {
			params.NodeIds = append(params.NodeIds, node.ID)
		}
	}
	if len(params.NodeIds) == 0 {
		return nil, nil
	}
	if p.wanted.Disk != nil {
		params.ParkedSeconds = p.wanted.Disk.ParkedSeconds
	}
	row, err := p.tx.q.SpareTake(ctx, params)
	if postgres.NoRows(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	computer := &Computer{Name: row.Name, Provider: p.wanted.Provider, Node: row.NodeID, Settings: p.wanted.Settings, Secret: row.Secret, WasSpare: true}
	if row.Disk != nil {
		computer.Disk = &Disk{Name: *row.Disk, Node: row.NodeID}
	}
	return computer, nil
}

// KeepSpares keeps count spares of these settings for another while, and returns them. It records those that are
// missing where a node has a free place that no run waits for. One with no Incarnation has yet to be made.
func (f *Fleet) KeepSpares(ctx context.Context, wanted Wanted, count int32, while time.Duration) ([]Computer, error) {
	rows, err := sql.New(f.db).SpareRenew(ctx, sql.SpareRenewParams{Settings: wanted.Settings, AtMost: count, Seconds: while.Seconds()})
	if err != nil {
		return nil, err
	}
	var spares []Computer
	for _, row := range rows {
		spares = append(spares, Computer{Name: row.Name, Node: row.NodeID, Incarnation: row.Incarnation})
	}
	for len(spares) < int(count) {
		added, err := f.addSpare(ctx, wanted, count, while)
		if err != nil || added == nil {
			return spares, err
		}
		spares = append(spares, *added)
	}
	return spares, nil
}

// addSpare returns nil if there are enough by now, or if there is no place for one.
func (f *Fleet) addSpare(ctx context.Context, wanted Wanted, count int32, while time.Duration) (spare *Computer, err error) {
	err = f.inTx(ctx, "add spare", func(tx *txn) error {
		spare = nil
		nodes, err := tx.lockOpenNodes(ctx, wanted.Provider)
		if IsNoPlace(err) {
			return nil
		} else if err != nil || nodes[0].Room <= 0 || nodes[0].IsContested {
			return err
		}
		have, err := tx.q.SpareCount(ctx, wanted.Settings)
		if err != nil || have >= count {
			return err
		}
		spare, err = tx.placeEmpty(ctx, wanted, uuid.New(), 0, nodes[0].ID)
		if err != nil {
			return err
		}
		return tx.q.SpareMark(ctx, sql.SpareMarkParams{Name: spare.Name, Seconds: while.Seconds()})
	})
	return spare, err
}

// MarkSpareReady records that a spare's guest has answered. One that a session has taken meanwhile is left alone.
func (f *Fleet) MarkSpareReady(ctx context.Context, name, incarnation string) error {
	return sql.New(f.db).SpareSetReady(ctx, sql.SpareSetReadyParams{Name: name, Incarnation: incarnation})
}

// RetireSpare gives up a spare. It reports false if that has been taken by a session, or retired, meanwhile.
func (f *Fleet) RetireSpare(ctx context.Context, name string) (bool, error) {
	retired, err := sql.New(f.db).SpareRetire(ctx, name)
	return retired > 0, err
}

// SweepSpares retires the spares that no coordinator has kept, that are old, or whose node is draining, or all of them.
func (f *Fleet) SweepSpares(ctx context.Context, all bool) (int64, error) {
	return sql.New(f.db).SpareRetireDue(ctx, sql.SpareRetireDueParams{MaxAgeSeconds: maxSpareAge.Seconds(), EveryOne: all})
}
