package store

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const componentColumns = `c.uid, c.id, c.type, c.name, c.description, c.user_id, c.metadata, c.current_version,
	(SELECT coalesce(max(v.version), 0) FROM turnstead.component_versions v WHERE v.component_uid = c.uid),
	c.created_at, c.updated_at, c.deleted_at`

// Component is a component with the uid that its versions know it by.
type Component struct {
	*apiv1.Component
	UID uuid.UUID
}

// Viewer says whose components a list has: User's own, and those with no owner.
type Viewer struct {
	User string
	// All adds everyone else's.
	All bool
}

func (v Viewer) filter(l *listing) {
	if !v.All {
		l.where("c.user_id IN (?, '')", v.User)
	}
}

type componentRow struct {
	uid                               uuid.UUID
	id, kind, name, description, user string
	metadata                          []byte
	current, latest                   int32
	created, updated                  time.Time
	deleted                           *time.Time
}

func (r *componentRow) fields() []any {
	return []any{&r.uid, &r.id, &r.kind, &r.name, &r.description, &r.user, &r.metadata, &r.current, &r.latest, &r.created, &r.updated, &r.deleted}
}

func (r *componentRow) decode() (Component, error) {
	c := &apiv1.Component{
		Id: r.id, ComponentType: r.kind, Name: r.name, Description: r.description, UserId: r.user, CurrentVersion: r.current, LatestVersion: r.latest,
		CreateTime: timestamppb.New(r.created), UpdateTime: timestamppb.New(r.updated), DeleteTime: runs.Timestamp(r.deleted),
	}
	if len(r.metadata) == 0 {
		return Component{c, r.uid}, nil
	}
	c.Metadata = &structpb.Struct{}
	return Component{c, r.uid}, proto.Unmarshal(r.metadata, c.Metadata)
}

// ComponentNotFound is the one answer for a component that is absent and for another user's.
func ComponentNotFound(id string) error {
	return failure.New(failure.ComponentNotFound, "there is no stored component %q: check the id and the user, which `turnstead components` lists", id)
}

// FindComponent returns the user's own, or else the shared one. It looks among those that are deleted, or those that are not.
func FindComponent(ctx context.Context, conn postgres.Conn, id, user string, deleted bool) (Component, error) {
	var row componentRow
	err := conn.QueryRow(ctx, "SELECT "+componentColumns+` FROM turnstead.components c
		WHERE c.id = $1 AND c.user_id IN ($2, '') AND (c.deleted_at IS NOT NULL) = $3 ORDER BY c.user_id DESC LIMIT 1`, id, user, deleted).Scan(row.fields()...)
	if postgres.NoRows(err) {
		return Component{}, ComponentNotFound(id)
	} else if err != nil {
		return Component{}, err
	}
	return row.decode()
}

func readComponent(ctx context.Context, conn postgres.Conn, uid uuid.UUID) (Component, error) {
	var row componentRow
	if err := conn.QueryRow(ctx, "SELECT "+componentColumns+" FROM turnstead.components c WHERE c.uid = $1", uid).Scan(row.fields()...); err != nil {
		return Component{}, err
	}
	return row.decode()
}

// Edit is a change to one component, which its transaction has locked. The component's own fields are saved at its end.
type Edit struct {
	Component
	Tx *postgres.Tx
}

// CreateComponent fails with component_exists if the owner has one with this id.
func CreateComponent(ctx context.Context, db *postgres.DB, c *apiv1.Component, fill func(Edit) error) (created Component, err error) {
	err = db.Tx(ctx, "create component", func(tx *postgres.Tx) error {
		edit := Edit{Component{Component: proto.CloneOf(c)}, tx}
		err := tx.QueryRow(ctx, `INSERT INTO turnstead.components (user_id, id, type, name, description) VALUES ($1, $2, $3, '', '')
			ON CONFLICT DO NOTHING RETURNING uid`, c.GetUserId(), c.GetId(), c.GetComponentType()).Scan(&edit.UID)
		if postgres.NoRows(err) {
			return failure.New(failure.ComponentExists, "the component %q already exists: add a version to it, restore it if it was deleted, or choose another id", c.GetId())
		} else if err != nil {
			return err
		}
		created, err = edit.apply(ctx, fill)
		return err
	})
	return created, err
}

// EditComponent changes a component that was found earlier, if the guard holds.
func EditComponent(ctx context.Context, db *postgres.DB, found Component, guard *apiv1.Guard, change func(Edit) error) (edited Component, err error) {
	err = db.Tx(ctx, "edit component", func(tx *postgres.Tx) error {
		// The read is a statement of its own, so that it sees the versions of a transaction that this one waited for.
		if _, err := tx.Exec(ctx, "SELECT FROM turnstead.components WHERE uid = $1 FOR NO KEY UPDATE", found.UID); err != nil {
			return err
		}
		c, err := readComponent(ctx, tx, found.UID)
		switch {
		case err != nil:
			return err
		case (c.DeleteTime == nil) != (found.DeleteTime == nil):
			return ComponentNotFound(c.GetId())
		case guard != nil && (guard.LatestVersion != nil && guard.GetLatestVersion() != c.GetLatestVersion() ||
			guard.CurrentVersion != nil && guard.GetCurrentVersion() != c.GetCurrentVersion()):
			return failure.New(failure.VersionConflict, "%q has changed: its latest version is %d, and its current one %d; read it again, and repeat the change",
				c.GetId(), c.GetLatestVersion(), c.GetCurrentVersion())
		}
		edited, err = Edit{c, tx}.apply(ctx, change)
		return err
	})
	return edited, err
}

func (e Edit) apply(ctx context.Context, change func(Edit) error) (Component, error) {
	if err := change(e); err != nil {
		return Component{}, err
	}
	metadata, err := proto.Marshal(e.GetMetadata())
	if err == nil {
		_, err = e.Tx.Exec(ctx, `UPDATE turnstead.components SET name = $2, description = $3, metadata = $4, current_version = $5,
			deleted_at = CASE WHEN $6 THEN clock_timestamp() END, updated_at = clock_timestamp() WHERE uid = $1`,
			e.UID, e.GetName(), e.GetDescription(), metadata, e.GetCurrentVersion(), e.DeleteTime != nil)
	}
	if err != nil {
		return Component{}, err
	}
	return readComponent(ctx, e.Tx, e.UID)
}

// ListComponents applies the request's filters to what the viewer can see.
func ListComponents(ctx context.Context, conn postgres.Conn, req *apiv1.ListComponentsRequest, viewer Viewer) (*apiv1.ListComponentsResponse, error) {
	l := listing{
		columns: componentColumns, from: "turnstead.components c",
		key: column{"c.created_at", "timestamptz"}, id: column{"c.uid", "uuid"}, descending: true,
	}
	viewer.filter(&l)
	l.whereType("c.type", req.GetComponentType())
	if !req.GetIncludeDeleted() {
		l.where("c.deleted_at IS NULL")
	}
	var row componentRow
	response := &apiv1.ListComponentsResponse{}
	next, err := l.page(ctx, conn, Page{Size: req.GetPageSize(), Token: req.GetPageToken(), Skip: req.GetSkip()}, row.fields(), func() (int, error) {
		c, err := row.decode()
		response.Components = append(response.Components, c.Component)
		return proto.Size(c.Component), err
	})
	if response.NextPageToken = next; err == nil {
		response.TotalSize, err = l.count(ctx, conn)
	}
	return response, err
}

// ListPublished describes the current versions that the viewer can run, oldest component first. It leaves out the ids in hidden.
func ListPublished(ctx context.Context, conn postgres.Conn, kind string, viewer Viewer, hidden []string, page Page) (agents []*apiv1.Agent, next string, err error) {
	l := listing{
		columns: "c.user_id, c.name, c.description, v.version, v.summary",
		from:    "turnstead.components c JOIN turnstead.component_versions v ON v.component_uid = c.uid AND v.version = c.current_version",
		key:     column{"c.created_at", "timestamptz"}, id: column{"c.uid", "uuid"},
	}
	viewer.filter(&l)
	l.whereType("c.type", kind)
	l.where("c.deleted_at IS NULL AND c.id <> ALL(?)", append([]string{""}, hidden...))
	l.where(`NOT EXISTS (SELECT FROM turnstead.components own
		WHERE own.id = c.id AND own.user_id = ? AND own.user_id <> '' AND c.user_id = '' AND own.deleted_at IS NULL)`, viewer.User)
	c, summary := &apiv1.Component{}, []byte(nil)
	next, err = l.page(ctx, conn, page, []any{&c.UserId, &c.Name, &c.Description, &c.CurrentVersion, &summary}, func() (int, error) {
		agent, err := describe(c, summary)
		agents = append(agents, agent)
		return proto.Size(agent), err
	})
	return agents, next, err
}

// DescribeCurrent describes a component that has a current version.
func DescribeCurrent(ctx context.Context, conn postgres.Conn, c Component) (*apiv1.Agent, error) {
	var summary []byte
	err := conn.QueryRow(ctx, "SELECT summary FROM turnstead.component_versions WHERE component_uid = $1 AND version = $2", c.UID, c.GetCurrentVersion()).Scan(&summary)
	agent, undecoded := describe(c.Component, summary)
	return agent, errors.Join(err, undecoded)
}

func describe(c *apiv1.Component, summary []byte) (*apiv1.Agent, error) {
	agent := &apiv1.Agent{}
	err := proto.Unmarshal(summary, agent)
	agent.UserId, agent.Name, agent.Version = c.GetUserId(), c.GetName(), c.GetCurrentVersion()
	if c.GetDescription() != "" {
		agent.Description = c.GetDescription()
	}
	return agent, err
}
