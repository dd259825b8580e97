package store

import (
	"context"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/postgres"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/store/internal/sql"
)

// ListNodes lists all nodes, or only the one with this id.
func ListNodes(ctx context.Context, conn postgres.Conn, page Page, id string) (*apiv1.ListNodesResponse, error) {
	response := &apiv1.ListNodesResponse{}
	next, err := listing[sql.NodeListRow]{
		identity: []any{"nodes", id},
		query: func(q *sql.Queries, w window) ([]sql.NodeListRow, error) {
			return q.NodeList(ctx, sql.NodeListParams{ID: id, FirstPage: w.first, AfterName: w.after.Name, AfterID: w.after.TextID, MaxRows: w.maxRows})
		},
		cursor: func(row sql.NodeListRow) cursor { return cursor{Name: row.Name, TextID: row.ID} },
		add: func(row sql.NodeListRow) (int, error) {
			node := &apiv1.Node{
				Id: row.ID, Name: row.Name, Provider: row.Provider, Capacity: row.Capacity, Draining: row.Draining,
				Computers: row.Computers, BusyComputers: row.Busy, Servers: row.Servers, ParkedDisks: row.Disks, ParkedBytes: row.Bytes,
			}
			if len(row.Expiries) > 0 {
				node.ExpireTime = timestamppb.New(row.Expiries[0])
			}
			response.Nodes = append(response.Nodes, node)
			return proto.Size(node), nil
		},
	}.readPage(conn, page)
	response.NextPageToken = next
	return response, err
}

// ListComputers lists the computers that are not retired.
func ListComputers(ctx context.Context, conn postgres.Conn, page Page) (*apiv1.ListComputersResponse, error) {
	response := &apiv1.ListComputersResponse{}
	next, err := listing[sql.ComputerListRow]{
		identity: []any{"computers"},
		query: func(q *sql.Queries, w window) ([]sql.ComputerListRow, error) {
			return q.ComputerList(ctx, sql.ComputerListParams{AfterName: w.after.Name, MaxRows: w.maxRows})
		},
		cursor: func(row sql.ComputerListRow) cursor { return cursor{Name: row.Name} },
		add: func(row sql.ComputerListRow) (int, error) {
			computer := &apiv1.Computer{
				Name: row.Name, NodeId: row.NodeID, SessionId: row.SessionID, UserId: row.UserID, Use: row.Use, CreateTime: timestamppb.New(row.CreatedAt),
			}
			response.Computers = append(response.Computers, computer)
			return proto.Size(computer), nil
		},
	}.readPage(conn, page)
	response.NextPageToken = next
	return response, err
}
