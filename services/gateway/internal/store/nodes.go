package store

import (
	"context"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// ListNodes lists all nodes, or only the one with this id.
func ListNodes(ctx context.Context, conn postgres.Conn, page Page, id string) (*apiv1.ListNodesResponse, error) {
	l := listing{
		columns: `n.id, n.name, n.provider, n.capacity, n.draining, held.computers, held.busy,
			ARRAY(SELECT v.address FROM turnstead.node_servers v WHERE v.node_id = n.id AND v.expires_at > now() ORDER BY 1),
			(SELECT max(v.expires_at) FROM turnstead.node_servers v WHERE v.node_id = n.id)`,
		from: `turnstead.nodes n, LATERAL (
			SELECT count(*) AS computers, count(b.run_id) AS busy
			FROM turnstead.computers c JOIN turnstead.bindings b ON b.session_uid = c.session_uid
			WHERE c.node_id = n.id AND c.retired_at IS NULL) AS held`,
		key: column{"n.name", "text"}, id: column{"n.id", "text"},
	}
	if id != "" {
		l.where("n.id = ?", id)
	}
	var expires *time.Time
	row, response := &apiv1.Node{}, &apiv1.ListNodesResponse{}
	next, err := l.page(ctx, conn, page, []any{
		&row.Id, &row.Name, &row.Provider, &row.Capacity, &row.Draining, &row.Computers, &row.BusyComputers, &row.Servers, &expires,
	}, func() (int, error) {
		row.ExpireTime = runs.Timestamp(expires)
		response.Nodes = append(response.Nodes, proto.CloneOf(row))
		return proto.Size(row), nil
	})
	response.NextPageToken = next
	return response, err
}
