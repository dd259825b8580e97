package store

import (
	"context"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/postgres"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/store/internal/sql"
)

// ListForks returns where a session was forked from, and its own forks, as far as mayRead allows the other session.
func ListForks(ctx context.Context, conn postgres.Conn, session uuid.UUID, mayRead func(id string) bool) (*apiv1.ListForksResponse, error) {
	rows, err := sql.New(conn).ForkList(ctx, session)
	list := &apiv1.ListForksResponse{}
	for _, row := range rows {
		fork := &apiv1.Fork{
			SessionId: row.SessionID, Name: row.Name, OriginId: row.OriginID, CheckpointId: row.CheckpointID.String(), CreateTime: timestamppb.New(row.CreatedAt),
		}
		switch {
		case !mayRead(row.SessionID) || !mayRead(row.OriginID):
		case row.IsOwn:
			list.Origin = fork
		default:
			list.Forks = append(list.Forks, fork)
		}
	}
	return list, err
}
