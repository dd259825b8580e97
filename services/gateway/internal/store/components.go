package store

import (
	"cmp"
	"context"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/store/internal/sql"
)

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

// componentRow is what every query for whole components returns.
type componentRow = sql.ComponentListRow

func decodeComponent(row componentRow) (Component, error) {
	stored := row.TurnsteadComponent
	c := Component{UID: stored.UID, Component: &apiv1.Component{
		Id: stored.ID, ComponentType: stored.Type, Name: stored.Name, Description: stored.Description, UserId: stored.UserID,
		CurrentVersion: stored.CurrentVersion, LatestVersion: row.LatestVersion,
		CreateTime: timestamppb.New(stored.CreatedAt), UpdateTime: timestamppb.New(stored.UpdatedAt), DeleteTime: runs.Timestamp(stored.DeletedAt),
	}}
	if len(stored.Metadata) == 0 {
		return c, nil
	}
	c.Metadata = &structpb.Struct{}
	return c, proto.Unmarshal(stored.Metadata, c.Metadata)
}

// ComponentNotFound is the one answer for a component that is absent and for another user's.
func ComponentNotFound(id string) error {
	return failure.New(failure.ComponentNotFound, "there is no stored component %q: check the id and the user, which `turnstead components` lists", id)
}

// FindComponent returns the user's own, or else the shared one. It looks among those that are deleted, or those that are not.
func FindComponent(ctx context.Context, conn postgres.Conn, id, user string, deleted bool) (Component, error) {
	row, err := sql.New(conn).ComponentFind(ctx, sql.ComponentFindParams{ID: id, UserID: user, Deleted: deleted})
	if postgres.NoRows(err) {
		return Component{}, ComponentNotFound(id)
	} else if err != nil {
		return Component{}, err
	}
	return decodeComponent(componentRow(row))
}

func readComponent(ctx context.Context, conn postgres.Conn, uid uuid.UUID) (Component, error) {
	row, err := sql.New(conn).ComponentGet(ctx, uid)
	if err != nil {
		return Component{}, err
	}
	return decodeComponent(componentRow(row))
}

// Edit is a change to one component, which its transaction has locked. The component's own fields are saved at its end.
type Edit struct {
	Component
	Tx *postgres.Tx
}

// CreateComponent fails with component_exists if the owner has one with this id.
func CreateComponent(ctx context.Context, db *postgres.DB, quota *configv1.ComponentQuota, c *apiv1.Component, fill func(Edit) error) (created Component, err error) {
	err = db.Tx(ctx, "create component", func(tx *postgres.Tx) error {
		return withinQuota(ctx, tx, quota, c.GetUserId(), func() error {
			uid, err := sql.New(tx).ComponentCreate(ctx, sql.ComponentCreateParams{UserID: c.GetUserId(), ID: c.GetId(), Type: c.GetComponentType()})
			if postgres.NoRows(err) {
				return failure.New(failure.ComponentExists, "the component %q already exists: add a version to it, restore or purge it if it was deleted, or choose another id", c.GetId())
			} else if err != nil {
				return err
			}
			edit := Edit{Component: Component{Component: proto.CloneOf(c), UID: uid}, Tx: tx}
			created, err = edit.apply(ctx, fill)
			return err
		})
	})
	return created, err
}

// EditComponent changes a component that was found earlier, if the guard holds.
func EditComponent(ctx context.Context, db *postgres.DB, quota *configv1.ComponentQuota, found Component, guard *apiv1.Guard, change func(Edit) error) (edited Component, err error) {
	err = db.Tx(ctx, "edit component", func(tx *postgres.Tx) error {
		return withinQuota(ctx, tx, quota, found.GetUserId(), func() error {
			c, err := lockComponent(ctx, tx, found, guard)
			if err != nil {
				return err
			}
			edited, err = Edit{c, tx}.apply(ctx, change)
			return err
		})
	})
	return edited, err
}

// PurgeComponent removes a component that was found earlier, with all its versions, if the guard holds.
func PurgeComponent(ctx context.Context, db *postgres.DB, found Component, guard *apiv1.Guard) error {
	return db.Tx(ctx, "purge component", func(tx *postgres.Tx) error {
		// Without this lock, a change that is being measured could count the room that the purge frees as its own.
		if err := lockOwner(ctx, tx, found.GetUserId()); err != nil {
			return err
		}
		if _, err := lockComponent(ctx, tx, found, guard); err != nil {
			return err
		}
		return sql.New(tx).ComponentPurge(ctx, found.UID)
	})
}

// lockComponent returns a component as it is now. It fails if that has been deleted, restored or purged since it was found.
func lockComponent(ctx context.Context, tx *postgres.Tx, found Component, guard *apiv1.Guard) (Component, error) {
	// The read is a statement of its own, so that it sees the versions of a transaction that this one waited for.
	if err := sql.New(tx).ComponentLock(ctx, found.UID); err != nil {
		return Component{}, err
	}
	c, err := readComponent(ctx, tx, found.UID)
	switch {
	case postgres.NoRows(err):
		return Component{}, ComponentNotFound(found.GetId())
	case err != nil:
		return Component{}, err
	case (c.DeleteTime == nil) != (found.DeleteTime == nil):
		return Component{}, ComponentNotFound(c.GetId())
	case !guardHolds(guard, c):
		return Component{}, failure.New(failure.VersionConflict, "%q has changed: its latest version is %d, and its current one %d; read it again, and repeat the change",
			c.GetId(), c.GetLatestVersion(), c.GetCurrentVersion())
	}
	return c, nil
}

// guardHolds reports whether a component has the versions that a guard names. No guard always holds.
func guardHolds(guard *apiv1.Guard, c Component) bool {
	if guard == nil {
		return true
	}
	sameLatest := guard.LatestVersion == nil || guard.GetLatestVersion() == c.GetLatestVersion()
	sameCurrent := guard.CurrentVersion == nil || guard.GetCurrentVersion() == c.GetCurrentVersion()
	return sameLatest && sameCurrent
}

func (e Edit) apply(ctx context.Context, change func(Edit) error) (Component, error) {
	if err := change(e); err != nil {
		return Component{}, err
	}
	metadata, err := proto.Marshal(e.GetMetadata())
	if err != nil {
		return Component{}, err
	}
	err = sql.New(e.Tx).ComponentUpdate(ctx, sql.ComponentUpdateParams{
		UID: e.UID, Name: e.GetName(), Description: e.GetDescription(), Metadata: metadata,
		CurrentVersion: e.GetCurrentVersion(), Deleted: e.DeleteTime != nil,
	})
	if err != nil {
		return Component{}, err
	}
	return readComponent(ctx, e.Tx, e.UID)
}

// componentFilter says which components a list has.
type componentFilter struct {
	Viewer         Viewer
	ComponentType  string
	IncludeDeleted bool
}

// ListComponents applies the request's filters to what the viewer can see.
func ListComponents(ctx context.Context, conn postgres.Conn, req *apiv1.ListComponentsRequest, viewer Viewer) (*apiv1.ListComponentsResponse, error) {
	filter := componentFilter{Viewer: viewer, ComponentType: req.GetComponentType(), IncludeDeleted: req.GetIncludeDeleted()}
	response := &apiv1.ListComponentsResponse{}
	next, err := listing[componentRow]{
		identity: []any{"components", filter},
		query:    func(q *sql.Queries, w window) ([]componentRow, error) { return filter.query(ctx, q, w) },
		cursor: func(row componentRow) cursor {
			return cursor{Time: row.TurnsteadComponent.CreatedAt, ID: row.TurnsteadComponent.UID}
		},
		add: func(row componentRow) (int, error) {
			c, err := decodeComponent(row)
			response.Components = append(response.Components, c.Component)
			return sizeInPage(c.Component), err
		},
	}.readPage(conn, Page{Size: req.GetPageSize(), Token: req.GetPageToken(), Skip: req.GetSkip()})
	if err != nil {
		return nil, err
	}
	response.NextPageToken = next
	response.TotalSize, err = filter.count(ctx, sql.New(conn))
	return response, err
}

func (f componentFilter) query(ctx context.Context, q *sql.Queries, w window) ([]componentRow, error) {
	if f.Viewer.All {
		return q.ComponentList(ctx, sql.ComponentListParams{
			ComponentType: f.ComponentType, IncludeDeleted: f.IncludeDeleted,
			FirstPage: w.first, AfterTime: w.after.Time, AfterID: w.after.ID, Skip: w.skip, MaxRows: w.maxRows,
		})
	}
	rows, err := q.ComponentListOfUser(ctx, sql.ComponentListOfUserParams{
		UserID: f.Viewer.User, ComponentType: f.ComponentType, IncludeDeleted: f.IncludeDeleted,
		FirstPage: w.first, AfterTime: w.after.Time, AfterID: w.after.ID, Skip: w.skip, MaxRows: w.maxRows,
	})
	return convertRows(rows, func(row sql.ComponentListOfUserRow) componentRow { return componentRow(row) }), err
}

func (f componentFilter) count(ctx context.Context, q *sql.Queries) (int32, error) {
	if f.Viewer.All {
		return q.ComponentCount(ctx, sql.ComponentCountParams{ComponentType: f.ComponentType, IncludeDeleted: f.IncludeDeleted})
	}
	return q.ComponentCountOfUser(ctx, sql.ComponentCountOfUserParams{UserID: f.Viewer.User, ComponentType: f.ComponentType, IncludeDeleted: f.IncludeDeleted})
}

type publishedRow = sql.ComponentListPublishedRow

// ListPublished describes the current versions that the viewer can run, oldest component first. It leaves out the ids in hidden.
func ListPublished(ctx context.Context, conn postgres.Conn, componentType string, viewer Viewer, hidden []string, page Page) (agents []*apiv1.Agent, next string, err error) {
	if hidden == nil {
		// The driver would send NULL, and no id is known to differ from that.
		hidden = []string{}
	}
	next, err = listing[publishedRow]{
		identity: []any{"published", componentType, viewer, hidden},
		query: func(q *sql.Queries, w window) ([]publishedRow, error) {
			params := sql.ComponentListPublishedParams{
				UserID: viewer.User, ComponentType: componentType, HiddenIds: hidden,
				FirstPage: w.first, AfterTime: w.after.Time, AfterID: w.after.ID, MaxRows: w.maxRows,
			}
			if viewer.All {
				return q.ComponentListPublished(ctx, params)
			}
			rows, err := q.ComponentListPublishedOfUser(ctx, sql.ComponentListPublishedOfUserParams(params))
			return convertRows(rows, func(row sql.ComponentListPublishedOfUserRow) publishedRow { return publishedRow(row) }), err
		},
		cursor: func(row publishedRow) cursor { return cursor{Time: row.CreatedAt, ID: row.UID} },
		add: func(row publishedRow) (int, error) {
			agent, err := describe(&apiv1.Component{UserId: row.UserID, Name: row.Name, Description: row.Description, CurrentVersion: row.Version}, row.Summary)
			agents = append(agents, agent)
			return proto.Size(agent), err
		},
	}.readPage(conn, page)
	return agents, next, err
}

// DescribeCurrent describes a component that has a current version.
func DescribeCurrent(ctx context.Context, conn postgres.Conn, c Component) (*apiv1.Agent, error) {
	summary, err := sql.New(conn).VersionGetSummary(ctx, sql.VersionGetSummaryParams{ComponentUID: c.UID, Version: c.GetCurrentVersion()})
	if postgres.NoRows(err) {
		// It has been purged since it was found.
		return nil, ComponentNotFound(c.GetId())
	} else if err != nil {
		return nil, err
	}
	return describe(c.Component, summary)
}

// describe completes the summary that is stored with a version, from the fields that a component can change later.
func describe(c *apiv1.Component, summary []byte) (*apiv1.Agent, error) {
	agent := &apiv1.Agent{}
	if err := proto.Unmarshal(summary, agent); err != nil {
		return nil, err
	}
	agent.UserId = c.GetUserId()
	agent.Name = c.GetName()
	agent.Version = c.GetCurrentVersion()
	agent.Description = cmp.Or(c.GetDescription(), agent.GetDescription())
	return agent, nil
}
