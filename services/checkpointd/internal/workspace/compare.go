package workspace

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"strings"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
	"github.com/turnstead/turnstead/internal/snapshot"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/checkpointd/internal/admission"
	"github.com/turnstead/turnstead/services/checkpointd/internal/catalog"
	"github.com/turnstead/turnstead/services/checkpointd/internal/patch"
)

// sides returns the two checkpoints of a comparison. nil is an empty workspace.
func (s *Server) sides(ctx context.Context, sessionUID, fromSessionUID string, c *apiv1.Comparison) (from, to *uuid.UUID, err error) {
	session, sessionErr := parseSession(sessionUID)
	fromSession, fromSessionErr := parseSession(cmp.Or(fromSessionUID, sessionUID))
	hasFrom := c.GetFromId() != "" || fromSessionUID != ""
	run, runErr := parseID("run_id", c.GetRunId())
	from, fromErr := parseID("from_id", c.GetFromId())
	to, toErr := parseID("to_id", c.GetToId())
	switch err := cmp.Or(sessionErr, fromSessionErr, runErr, fromErr, toErr); {
	case err != nil:
		return nil, nil, err
	case run != nil && (hasFrom || to != nil || c.GetFromEmpty()):
		return nil, nil, failure.Invalid("run_id", "names both sides already: leave out the others")
	case hasFrom && c.GetFromEmpty():
		return nil, nil, failure.Invalid("from_empty", "cannot go with from_id or from_session_id: set one of the two")
	}
	after, err := catalog.FindCheckpoint(ctx, s.DB, session, cmp.Or(run, to))
	switch {
	case err != nil:
		return nil, nil, err
	case hasFrom:
		before, err := catalog.FindCheckpoint(ctx, s.DB, fromSession, from)
		return idOf(before), idOf(after), err
	case after == nil || c.GetFromEmpty():
		return nil, idOf(after), nil
	case run != nil:
		return after.ParentID, &after.ID, nil
	}
	return after.BaseID, &after.ID, nil
}

func (s *Server) compare(ctx context.Context, sessionUID string, from, to *uuid.UUID, use func(memory *admission.Call, before, after patch.Dir) error) error {
	memory, err := s.admitRead(ctx, sessionUID)
	if err != nil {
		return err
	}
	defer memory.End()
	// The later one is opened first and closed last, since it is the one worth caching.
	after, err := s.open(ctx, memory, to)
	if err != nil {
		return err
	}
	defer after.Close()
	before, err := s.open(ctx, memory, from)
	if err != nil {
		return err
	}
	defer before.Close()
	return use(memory, patch.Dir{Tree: before.Tree, Ref: before.Root.Workspace.Ref}, patch.Dir{Tree: after.Tree, Ref: after.Root.Workspace.Ref})
}

// DiffWorkspace implements the call of that name.
func (s *Server) DiffWorkspace(call *checkpointdv1.DiffWorkspaceRequest, stream checkpointdv1.WorkspaceService_DiffWorkspaceServer) error {
	only, err := pathOf(call.GetRequest().GetComparison())
	if err != nil {
		return err
	}
	from, to, err := s.sides(stream.Context(), call.GetSessionUid(), call.GetFromSessionUid(), call.GetRequest().GetComparison())
	if err != nil {
		return err
	}
	return s.compare(stream.Context(), call.GetSessionUid(), from, to, func(memory *admission.Call, before, after patch.Dir) error {
		return streamTo(func(data []byte) error { return stream.Send(&apiv1.DiffWorkspaceResponse{Data: data}) },
			func(w io.Writer) error { return patch.Write(w, memory, before, after, only) })
	})
}

// ListChanges implements the call of that name.
func (s *Server) ListChanges(call *checkpointdv1.ListChangesRequest, stream checkpointdv1.WorkspaceService_ListChangesServer) error {
	only, err := pathOf(call.GetRequest().GetComparison())
	if err != nil {
		return err
	}
	from, to, err := s.sides(stream.Context(), call.GetSessionUid(), call.GetFromSessionUid(), call.GetRequest().GetComparison())
	if err != nil {
		return err
	}
	return s.compare(stream.Context(), call.GetSessionUid(), from, to, func(memory *admission.Call, before, after patch.Dir) error {
		return patch.ChangesAt(memory, before, after, only, func(c patch.Change) (err error) {
			change := &apiv1.ListChangesResponse{FromId: textOf(from), ToId: textOf(to)}
			change.Before, err = describeWithHash(c.Path, c.Before)
			if err != nil {
				return err
			}
			change.After, err = describeWithHash(c.Path, c.After)
			if err != nil {
				return err
			}
			if call.GetRequest().GetCountLines() {
				var isText bool
				change.AddedLines, change.DeletedLines, isText, err = c.CountLines(memory)
				if err != nil {
					return err
				}
				change.Binary = !isText
			}
			return stream.Send(change)
		})
	})
}

// pathOf gives a comparison's path as a change has it.
func pathOf(c *apiv1.Comparison) (string, error) {
	parts, err := splitPath(c.GetPath())
	return strings.Join(parts, "/"), err
}

func textOf(id *uuid.UUID) string {
	if id == nil {
		return ""
	}
	return id.String()
}

func describeWithHash(path string, f *patch.File) (*apiv1.File, error) {
	if f == nil {
		return nil, nil
	}
	file := describe(path, f.Entry)
	if f.Type != snapshot.TypeFile {
		return file, nil
	}
	sum, err := f.Sum(sha256.New())
	file.Sha256 = hex.EncodeToString(sum)
	return file, err
}
