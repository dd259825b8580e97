package store

import (
	"cmp"
	"context"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/postgres"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// The stages of a version.
const (
	Draft     = "draft"
	Published = "published"
)

const versionColumns = "v.version, CASE WHEN v.published THEN 'published' ELSE 'draft' END, v.config, v.label, v.notes, v.created_at, v.updated_at"

type versionRow struct {
	version             int32
	stage, label, notes string
	config              []byte
	created, updated    time.Time
}

func (r *versionRow) fields() []any {
	return []any{&r.version, &r.stage, &r.config, &r.label, &r.notes, &r.created, &r.updated}
}

func (r *versionRow) decode(c Component) (*apiv1.ComponentVersion, error) {
	v := &apiv1.ComponentVersion{
		ComponentId: c.GetId(), Version: r.version, Stage: r.stage, Config: &structpb.Struct{}, Label: r.label, Notes: r.notes,
		CreateTime: timestamppb.New(r.created), UpdateTime: timestamppb.New(r.updated),
	}
	return v, proto.Unmarshal(r.config, v.Config)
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
	var row versionRow
	err := conn.QueryRow(ctx, "SELECT "+versionColumns+" FROM turnstead.component_versions v WHERE v.component_uid = $1 AND v.version = $2",
		c.UID, cmp.Or(version, c.GetCurrentVersion())).Scan(row.fields()...)
	if postgres.NoRows(err) {
		return nil, VersionNotFound(c.GetId(), version)
	} else if err != nil {
		return nil, err
	}
	return row.decode(c)
}

// ListVersions lists a component's versions, newest first.
func ListVersions(ctx context.Context, conn postgres.Conn, c Component, page Page) (response *apiv1.ListComponentVersionsResponse, err error) {
	number := column{"v.version", "integer"}
	l := listing{columns: versionColumns, from: "turnstead.component_versions v", key: number, id: number, descending: true}
	l.where("v.component_uid = ?", c.UID)
	var row versionRow
	response = &apiv1.ListComponentVersionsResponse{}
	response.NextPageToken, err = l.page(ctx, conn, page, row.fields(), func() (int, error) {
		v, err := row.decode(c)
		response.Versions = append(response.Versions, v)
		return proto.Size(v), err
	})
	return response, err
}

// SaveVersion replaces a draft, or if v has no number, adds a version.
func (e Edit) SaveVersion(ctx context.Context, v *apiv1.ComponentVersion, summary *apiv1.Agent) (*apiv1.ComponentVersion, error) {
	number := v.GetVersion()
	if number == 0 {
		err := e.Tx.QueryRow(ctx, "UPDATE turnstead.components SET last_version = last_version + 1 WHERE uid = $1 RETURNING last_version", e.UID).Scan(&number)
		if err != nil {
			return nil, err
		}
	}
	config, err := proto.MarshalOptions{}.MarshalAppend([]byte{}, v.GetConfig())
	if err != nil {
		return nil, err
	}
	described, err := proto.MarshalOptions{}.MarshalAppend([]byte{}, summary)
	if err != nil {
		return nil, err
	}
	_, err = e.Tx.Exec(ctx, `INSERT INTO turnstead.component_versions AS v (component_uid, version, published, config, summary, label, notes)
		VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (component_uid, version) DO UPDATE
		SET published = $3, config = $4, summary = $5, label = $6, notes = $7, updated_at = clock_timestamp() WHERE NOT v.published`,
		e.UID, number, v.GetStage() == Published, config, described, v.GetLabel(), v.GetNotes())
	if err != nil {
		return nil, err
	}
	return GetVersion(ctx, e.Tx, e.Component, number)
}

// DeleteDraft removes a version, unless it is published.
func (e Edit) DeleteDraft(ctx context.Context, version int32) error {
	_, err := e.Tx.Exec(ctx, "DELETE FROM turnstead.component_versions WHERE component_uid = $1 AND version = $2 AND NOT published", e.UID, version)
	return err
}
