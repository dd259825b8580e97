package workspace

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"io"
	"path"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
	"github.com/turnstead/turnstead/internal/snapshot"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/checkpointd/internal/admission"
	"github.com/turnstead/turnstead/services/checkpointd/internal/archive"
	"github.com/turnstead/turnstead/services/checkpointd/internal/catalog"
	"github.com/turnstead/turnstead/services/checkpointd/internal/repository"
)

const (
	maxPageBytes = 1 << 20
	// maxPathBytes is above any path of the deepest tree with the longest names.
	maxPathBytes = 256 << 10
)

var fileTypes = map[snapshot.Type]apiv1.FileType{
	snapshot.TypeFile:    apiv1.FileType_FILE_TYPE_REGULAR,
	snapshot.TypeDir:     apiv1.FileType_FILE_TYPE_DIRECTORY,
	snapshot.TypeSymlink: apiv1.FileType_FILE_TYPE_SYMLINK,
}

// splitPath returns the components of a path that is relative to the workspace, or starts with /workspace.
func splitPath(text string) ([]string, error) {
	if len(text) > maxPathBytes {
		return nil, failure.Invalid("path", "has %d bytes, which is more than any path in a workspace", len(text))
	}
	if rest, ok := strings.CutPrefix(text+"/", "/workspace/"); ok {
		text = rest
	}
	parts, err := archive.SplitPath(strings.TrimRight(text, "/"))
	if err != nil {
		return nil, failure.Invalid("path", "%v", err)
	}
	return parts, nil
}

// found is an entry of an open checkpoint.
type found struct {
	*repository.View
	memory *admission.Call
	entry  *snapshot.Entry
	path   string
	// checkpoint is empty for a session that has none.
	checkpoint string
}

// Close gives back the view and the call's memory.
func (f *found) Close() {
	f.View.Close()
	f.memory.End()
}

// find opens the selected checkpoint at a path. The caller must Close the result.
func (s *Server) find(ctx context.Context, sessionUID string, which selector, at string) (f *found, err error) {
	session, id, err := parseSelector(sessionUID, which)
	parts, pathErr := splitPath(at)
	if err := cmp.Or(err, pathErr); err != nil {
		return nil, err
	}
	checkpoint, err := catalog.FindCheckpoint(ctx, s.DB, session, id)
	if err != nil {
		return nil, err
	}
	memory, err := s.admitRead(ctx, sessionUID)
	if err != nil {
		return nil, err
	}
	defer func() {
		if f == nil {
			memory.End()
		}
	}()
	view, err := s.open(ctx, memory, idOf(checkpoint))
	if err != nil {
		return nil, err
	}
	result := &found{View: view, memory: memory, entry: &view.Root.Workspace, path: strings.Join(parts, "/")}
	if checkpoint != nil {
		result.checkpoint = checkpoint.ID.String()
	}
	for _, name := range parts {
		result.entry, err = view.Tree.Find(result.entry.Dir(), name)
		if result.entry == nil {
			view.Close()
			return nil, cmp.Or(err, error(failure.New(failure.FileNotFound,
				"this checkpoint has no %.200q, and links are not followed: `turnstead ls` lists what it has", result.path)))
		}
	}
	return result, nil
}

func describe(path string, e *snapshot.Entry) *apiv1.File {
	file := &apiv1.File{Type: fileTypes[e.Type], Mode: uint32(e.Mode), SizeBytes: e.Size}
	file.Path, file.RawPath = asText(path)
	file.Target, file.RawTarget = asText(e.Target)
	// A file's time can lie beyond the years that JSON has.
	if t := timestamppb.New(time.Unix(e.MTime.Sec, int64(e.MTime.Nsec))); t.IsValid() {
		file.ModifyTime = t
	}
	return file
}

func asText(s string) (text string, raw []byte) {
	if utf8.ValidString(s) {
		return s, nil
	}
	return strings.ToValidUTF8(s, "\uFFFD"), []byte(s)
}

var errPageFull = errors.New("the page is full")

// ListFiles implements the call of that name.
func (s *Server) ListFiles(ctx context.Context, call *checkpointdv1.ListFilesRequest) (*apiv1.ListFilesResponse, error) {
	req := call.GetRequest()
	last := ""
	size, err := pageSize(req.GetPageSize())
	if err != nil {
		return nil, err
	}
	if token := req.GetPageToken(); token != "" {
		text, err := base64.RawURLEncoding.DecodeString(token)
		req.RunId = ""
		req.CheckpointId, last, _ = strings.Cut(string(text), "/")
		if err != nil || uuid.Validate(req.GetCheckpointId()) != nil {
			return nil, errBadToken
		}
	}
	f, err := s.find(ctx, call.GetSessionUid(), req, cmp.Or(string(req.GetRawPath()), req.GetPath()))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	page := &apiv1.ListFilesResponse{CheckpointId: f.checkpoint}
	bytes := 0
	if f.entry.Type != snapshot.TypeDir {
		page.Files = []*apiv1.File{describe(f.path, f.entry)}
		return page, nil
	}
	err = f.Tree.Entries(f.entry.Ref, last, func(e snapshot.Entry) error {
		if len(page.Files) == size || bytes >= maxPageBytes {
			return errPageFull
		}
		file := describe(path.Join(f.path, e.Name), &e)
		page.Files = append(page.Files, file)
		last = e.Name
		bytes += proto.Size(file)
		return nil
	})
	if errors.Is(err, errPageFull) {
		page.NextPageToken = base64.RawURLEncoding.EncodeToString([]byte(f.checkpoint + "/" + last))
		err = nil
	}
	return page, err
}

// ReadFile implements the call of that name.
func (s *Server) ReadFile(call *checkpointdv1.ReadFileRequest, stream checkpointdv1.WorkspaceService_ReadFileServer) error {
	req := cmp.Or(call.GetRequest(), &apiv1.ReadFileRequest{})
	f, err := s.find(stream.Context(), call.GetSessionUid(), req, cmp.Or(string(req.GetRawPath()), req.GetPath()))
	if err != nil {
		return err
	}
	defer f.Close()
	switch {
	case f.entry.Type == snapshot.TypeDir:
		return failure.Invalid("path", "names a directory: list it, or download it as a tar")
	case f.entry.Type == snapshot.TypeSymlink:
		return failure.Invalid("path", "names a link to %.200q, which is not followed: read that instead", f.entry.Target)
	case req.GetOffset() < 0 || req.GetOffset() > f.entry.Size:
		return failure.Invalid("offset", "must lie between 0 and the file's size, %d", f.entry.Size)
	case req.GetLength() < 0:
		return failure.Invalid("length", "must not be negative")
	}
	length := f.entry.Size - req.GetOffset()
	if req.Length != nil {
		length = min(length, req.GetLength())
	}
	if err := stream.Send(&apiv1.ReadFileResponse{File: describe(f.path, f.entry), CheckpointId: f.checkpoint}); err != nil {
		return err
	}
	return streamTo(func(data []byte) error { return stream.Send(&apiv1.ReadFileResponse{Data: data}) },
		func(w io.Writer) error { return f.Tree.Copy(w, f.entry, req.GetOffset(), length) })
}

// ExportWorkspace implements the call of that name.
func (s *Server) ExportWorkspace(call *checkpointdv1.ExportWorkspaceRequest, stream checkpointdv1.WorkspaceService_ExportWorkspaceServer) error {
	f, err := s.find(stream.Context(), call.GetSessionUid(), call.GetRequest(), call.GetRequest().GetPath())
	if err != nil {
		return err
	}
	defer f.Close()
	if f.entry.Type != snapshot.TypeDir {
		return failure.Invalid("path", "does not name a directory: read it as a file")
	}
	return streamTo(func(data []byte) error { return stream.Send(&apiv1.ExportWorkspaceResponse{Data: data}) },
		func(w io.Writer) error { return archive.Export(w, f.memory, f.Tree, f.entry.Ref) })
}
