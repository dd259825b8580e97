package store

import (
	"cmp"
	"context"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/postgres"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/store/internal/sql"
)

// The stages of a version.
const (
	Draft     = "draft"
	Published = "published"
)

func decodeVersion(c Component, row sql.VersionListRow) (*apiv1.ComponentVersion, error) {
	v := &apiv1.ComponentVersion{
		ComponentId: c.GetId(), Version: row.Version, Stage: Draft, Config: &structpb.Struct{}, Label: row.Label, Notes: row.Notes,
		CreateTime: timestamppb.New(row.CreatedAt), UpdateTime: timestamppb.New(row.UpdatedAt),
	}
	if row.Published {
		v.Stage = Published
	}
	return v, proto.Unmarshal(row.Config, v.Config)
}

// VersionNotFound is the answer for a version that a component lacks. 0 stands for the current one.
func VersionNotFound(id string, version int32) error {
	if version == 0 {
		return failure.New(failure.ComponentNotFound, "%q has no current version: publish one", id)
	}
	return failure.New(failure.ComponentNotFound, "%q has no version %d: `turnstead components versions` lists those that it has", id, version)
}

// GetVersion returns a version, or for 0 the current one.
func GetVersion(ctx context.Context, conn postgres.Conn, c Component, version int32) (*apiv1.ComponentVersion, error) {
	row, err := sql.New(conn).VersionGet(ctx, sql.VersionGetParams{ComponentUID: c.UID, Version: cmp.Or(version, c.GetCurrentVersion())})
	if postgres.NoRows(err) {
		return nil, VersionNotFound(c.GetId(), version)
	} else if err != nil {
		return nil, err
	}
	return decodeVersion(c, sql.VersionListRow(row))
}

// ListVersions lists a component's versions, newest first.
func ListVersions(ctx context.Context, conn postgres.Conn, c Component, page Page) (*apiv1.ListComponentVersionsResponse, error) {
	response := &apiv1.ListComponentVersionsResponse{}
	next, err := listing[sql.VersionListRow]{
		identity: []any{"versions", c.UID},
		query: func(q *sql.Queries, w window) ([]sql.VersionListRow, error) {
			return q.VersionList(ctx, sql.VersionListParams{ComponentUID: c.UID, FirstPage: w.first, AfterVersion: w.after.Number, MaxRows: w.maxRows})
		},
		cursor: func(row sql.VersionListRow) cursor { return cursor{Number: row.Version} },
		add: func(row sql.VersionListRow) (int, error) {
			v, err := decodeVersion(c, row)
			response.Versions = append(response.Versions, v)
			return sizeInPage(v), err
		},
	}.readPage(conn, page)
	response.NextPageToken = next
	return response, err
}

// SaveVersion replaces a draft, or if v has no number, adds a version.
func (e Edit) SaveVersion(ctx context.Context, v *apiv1.ComponentVersion, summary *apiv1.Agent) (_ *apiv1.ComponentVersion, err error) {
	q := sql.New(e.Tx)
	params := sql.VersionSaveParams{ComponentUID: e.UID, Version: v.GetVersion(), Published: v.GetStage() == Published, Label: v.GetLabel(), Notes: v.GetNotes()}
	if params.Version == 0 {
		params.Version, err = q.ComponentTakeVersionNumber(ctx, e.UID)
		if err != nil {
			return nil, err
		}
	}
	params.Config, err = marshalNotNull(v.GetConfig())
	if err != nil {
		return nil, err
	}
	params.Summary, err = marshalNotNull(summary)
	if err != nil {
		return nil, err
	}
	if err := q.VersionSave(ctx, params); err != nil {
		return nil, err
	}
	return GetVersion(ctx, e.Tx, e.Component, params.Version)
}

// marshalNotNull never returns a nil slice, which the driver would store as NULL.
func marshalNotNull(message proto.Message) ([]byte, error) {
	return proto.MarshalOptions{}.MarshalAppend([]byte{}, message)
}

// DeleteVersion removes a version for good. Its number is never given out again.
func (e Edit) DeleteVersion(ctx context.Context, version int32) error {
	return sql.New(e.Tx).VersionDelete(ctx, sql.VersionDeleteParams{ComponentUID: e.UID, Version: version})
}
