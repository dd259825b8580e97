package agentos

import (
	"cmp"
	"math"
	"net/http"
	"net/url"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/turnstead/turnstead/internal/failure"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/edge"
)

// componentBody is the JSON of every write to a component or to one of its versions.
type componentBody struct {
	ID             string           `json:"component_id"`
	Type           string           `json:"component_type"`
	UserID         string           `json:"user_id"`
	Name           *string          `json:"name"`
	Description    *string          `json:"description"`
	Metadata       *structpb.Struct `json:"metadata"`
	CurrentVersion *int32           `json:"current_version"`
	Config         *structpb.Struct `json:"config"`
	Label          *string          `json:"label"`
	Notes          *string          `json:"notes"`
	Stage          string           `json:"stage"`
	SetCurrent     *bool            `json:"set_current"`
	Guard          *apiv1.Guard     `json:"guard"`

	// version is the path's, and 0 for `current`.
	version int32
}

// readComponent reads a request's body, if it has one, and adds what its path and query say.
func readComponent(r *http.Request) (b componentBody, err error) {
	err = readJSON(r, componentMethod(r), &b)
	b.ID = cmp.Or(r.PathValue("component"), b.ID)
	b.UserID = cmp.Or(query(r).text("user_id"), b.UserID)
	path := &params{values: url.Values{"version": {r.PathValue("version")}}, place: "path"}
	if !strings.EqualFold(r.PathValue("version"), "current") {
		b.version = int32(path.integer("version", 0, 1, math.MaxInt32))
	}
	return b, cmp.Or(err, path.err)
}

// componentMethod returns a method of the API that needs the same scope as the request.
func componentMethod(r *http.Request) string {
	switch r.Method {
	case http.MethodGet:
		return apiv1.ComponentService_GetComponent_FullMethodName
	case http.MethodDelete:
		return apiv1.ComponentService_DeleteComponent_FullMethodName
	}
	return apiv1.ComponentService_UpdateComponent_FullMethodName
}

// componentCall answers with what call makes of a request. A nil answer has no body.
func componentCall(w http.ResponseWriter, r *http.Request, code int, call func(componentBody) (any, error)) error {
	b, err := readComponent(r)
	if err != nil {
		return err
	}
	answer, err := call(b)
	switch cause, _ := failure.From(err); {
	case failure.Is(err, failure.ComponentExists):
		return badRequest("%s", cause.Message)
	case err != nil:
		return err
	case answer == nil:
		w.WriteHeader(code)
	default:
		edge.WriteJSON(w, code, answer)
	}
	return nil
}

func text(optional *string) string { return *cmp.Or(optional, new("")) }

func componentObject(c *apiv1.Component) object {
	o := object{
		"component_id": c.GetId(), "component_type": c.GetComponentType(), "name": c.GetName(), "latest_version": c.GetLatestVersion(),
		"created_at": c.GetCreateTime().GetSeconds(), "updated_at": c.GetUpdateTime().GetSeconds(),
	}
	setText(o, "description", c.GetDescription())
	setText(o, "user_id", c.GetUserId())
	setStruct(o, "metadata", c.GetMetadata())
	if c.GetCurrentVersion() > 0 {
		o["current_version"] = c.GetCurrentVersion()
	}
	if c.GetDeleteTime() != nil {
		o["deleted_at"] = c.GetDeleteTime().GetSeconds()
	}
	return o
}

func versionObject(v *apiv1.ComponentVersion) object {
	o := object{
		"component_id": v.GetComponentId(), "version": v.GetVersion(), "stage": v.GetStage(), "config": v.GetConfig().AsMap(),
		"created_at": v.GetCreateTime().GetSeconds(), "updated_at": v.GetUpdateTime().GetSeconds(),
	}
	setText(o, "label", v.GetLabel())
	setText(o, "notes", v.GetNotes())
	return o
}

func (s *server) listComponents(w http.ResponseWriter, r *http.Request) error {
	p := query(r)
	paging := p.paging(map[string]string{"created_at": "create_time"})
	req := &apiv1.ListComponentsRequest{ComponentType: p.text("component_type"), UserId: p.text("user_id"), IncludeDeleted: p.boolean("include_deleted", false)}
	if p.err != nil {
		return p.err
	}
	return replyPage(w, paging, componentObject, func(size, skip int32, token string) ([]*apiv1.Component, string, int32, error) {
		req.PageSize, req.Skip, req.PageToken = size, skip, token
		list, err := s.components.ListComponents(r.Context(), req)
		return list.GetComponents(), list.GetNextPageToken(), list.GetTotalSize(), err
	})
}

func (s *server) createComponent(w http.ResponseWriter, r *http.Request) error {
	return componentCall(w, r, http.StatusCreated, func(b componentBody) (any, error) {
		c, err := s.components.CreateComponent(r.Context(), &apiv1.CreateComponentRequest{
			ComponentId: b.ID, UserId: b.UserID, ComponentType: b.Type, Name: text(b.Name), Description: text(b.Description), Metadata: b.Metadata,
			Config: b.Config, Stage: b.Stage, Label: text(b.Label), Notes: text(b.Notes), SetCurrent: b.SetCurrent,
		})
		return componentObject(c), err
	})
}

func (s *server) getComponent(w http.ResponseWriter, r *http.Request) error {
	return componentCall(w, r, http.StatusOK, func(b componentBody) (any, error) {
		c, err := s.components.GetComponent(r.Context(), &apiv1.GetComponentRequest{ComponentId: b.ID, UserId: b.UserID})
		return componentObject(c), err
	})
}

func (s *server) updateComponent(w http.ResponseWriter, r *http.Request) error {
	return componentCall(w, r, http.StatusOK, func(b componentBody) (any, error) {
		c, err := s.components.UpdateComponent(r.Context(), &apiv1.UpdateComponentRequest{
			ComponentId: b.ID, UserId: b.UserID, Guard: b.Guard, Name: b.Name, Description: b.Description, Metadata: b.Metadata, CurrentVersion: b.CurrentVersion,
		})
		return componentObject(c), err
	})
}

func (s *server) deleteComponent(w http.ResponseWriter, r *http.Request) error {
	return componentCall(w, r, http.StatusNoContent, func(b componentBody) (any, error) {
		_, err := s.components.DeleteComponent(r.Context(), &apiv1.DeleteComponentRequest{ComponentId: b.ID, UserId: b.UserID, Guard: b.Guard})
		return nil, err
	})
}

func (s *server) restoreComponent(w http.ResponseWriter, r *http.Request) error {
	return componentCall(w, r, http.StatusOK, func(b componentBody) (any, error) {
		c, err := s.components.RestoreComponent(r.Context(), &apiv1.RestoreComponentRequest{ComponentId: b.ID, UserId: b.UserID, Guard: b.Guard})
		return componentObject(c), err
	})
}

func (s *server) listVersions(w http.ResponseWriter, r *http.Request) error {
	b, err := readComponent(r)
	if err != nil {
		return err
	}
	return replyList(w, rowsOf(func(token string) ([]*apiv1.ComponentVersion, string, error) {
		page, err := s.components.ListComponentVersions(r.Context(), &apiv1.ListComponentVersionsRequest{ComponentId: b.ID, UserId: b.UserID, PageSize: maxPage, PageToken: token})
		return page.GetVersions(), page.GetNextPageToken(), err
	}, versionObject))
}

func (s *server) createVersion(w http.ResponseWriter, r *http.Request) error {
	return componentCall(w, r, http.StatusCreated, func(b componentBody) (any, error) {
		v, err := s.components.CreateComponentVersion(r.Context(), &apiv1.CreateComponentVersionRequest{
			ComponentId: b.ID, UserId: b.UserID, Guard: b.Guard, Config: b.Config, Stage: b.Stage, Label: text(b.Label), Notes: text(b.Notes), SetCurrent: b.SetCurrent,
		})
		return versionObject(v), err
	})
}

func (s *server) getVersion(w http.ResponseWriter, r *http.Request) error {
	return componentCall(w, r, http.StatusOK, func(b componentBody) (any, error) {
		v, err := s.components.GetComponentVersion(r.Context(), &apiv1.GetComponentVersionRequest{ComponentId: b.ID, UserId: b.UserID, Version: b.version})
		return versionObject(v), err
	})
}

func (s *server) updateVersion(w http.ResponseWriter, r *http.Request) error {
	return componentCall(w, r, http.StatusOK, func(b componentBody) (any, error) {
		v, err := s.components.UpdateComponentVersion(r.Context(), &apiv1.UpdateComponentVersionRequest{
			ComponentId: b.ID, UserId: b.UserID, Guard: b.Guard, Version: b.version,
			Config: b.Config, Stage: b.Stage, Label: b.Label, Notes: b.Notes, SetCurrent: b.SetCurrent,
		})
		return versionObject(v), err
	})
}

func (s *server) deleteVersion(w http.ResponseWriter, r *http.Request) error {
	return componentCall(w, r, http.StatusNoContent, func(b componentBody) (any, error) {
		_, err := s.components.DeleteComponentVersion(r.Context(), &apiv1.DeleteComponentVersionRequest{ComponentId: b.ID, UserId: b.UserID, Guard: b.Guard, Version: b.version})
		return nil, err
	})
}

func (s *server) setCurrentVersion(w http.ResponseWriter, r *http.Request) error {
	return componentCall(w, r, http.StatusOK, func(b componentBody) (any, error) {
		c, err := s.components.SetCurrentVersion(r.Context(), &apiv1.SetCurrentVersionRequest{ComponentId: b.ID, UserId: b.UserID, Guard: b.Guard, Version: b.version})
		return componentObject(c), err
	})
}
