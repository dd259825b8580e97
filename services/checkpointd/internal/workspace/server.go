// Package workspace serves what users do with checkpoints: import, read, compare, fork and rewind.
package workspace

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/services/checkpointd/internal/admission"
	"github.com/turnstead/turnstead/services/checkpointd/internal/catalog"
	"github.com/turnstead/turnstead/services/checkpointd/internal/repository"
)

const (
	messageBytes    = 256 << 10
	defaultPageSize = 20
	maxPageSize     = 1000
)

var errBadToken = failure.Invalid("page_token", "does not belong to this request: send it as it came, or leave it out")

// Server is the checkpointdv1.WorkspaceService.
type Server struct {
	checkpointdv1.UnimplementedWorkspaceServiceServer
	Config     *configv1.Config
	DB         *postgres.DB
	Repository *repository.Repository
	Gates      admission.Gates
}

// selector is a request that may name a checkpoint.
type selector interface {
	GetCheckpointId() string
	GetRunId() string
}

func parseID(field, text string) (*uuid.UUID, error) {
	if text == "" {
		return nil, nil
	}
	id, err := uuid.Parse(strings.TrimSpace(text))
	if err != nil {
		return nil, failure.Invalid(field, "must be a whole UUID, as `turnstead log` lists them")
	}
	return &id, nil
}

func parseSession(text string) (uuid.UUID, error) {
	uid, err := uuid.Parse(text)
	if err != nil {
		return uid, failure.Invalid("session_uid", "must be a UUID")
	}
	return uid, nil
}

// parseSelector returns the session, and the checkpoint or run if one is named.
func parseSelector(sessionUID string, which selector) (uuid.UUID, *uuid.UUID, error) {
	session, sessionErr := parseSession(sessionUID)
	checkpoint, checkpointErr := parseID("checkpoint_id", which.GetCheckpointId())
	run, runErr := parseID("run_id", which.GetRunId())
	if checkpoint != nil && run != nil {
		runErr = failure.Invalid("run_id", "cannot go with checkpoint_id: set one of the two")
	}
	return session, cmp.Or(checkpoint, run), cmp.Or(sessionErr, checkpointErr, runErr)
}

// admitRead waits until there is memory for a call that reads a session. The session's owner takes turns with other users.
func (s *Server) admitRead(ctx context.Context, sessionUID string) (*admission.Call, error) {
	session, err := parseSession(sessionUID)
	if err != nil {
		return nil, err
	}
	owner, err := catalog.New(s.DB).SessionOwner(ctx, session)
	if err != nil {
		return nil, fmt.Errorf("look up session: %w", err)
	}
	return s.Gates.Reads.Enter(ctx, owner)
}

// open returns a view of a checkpoint, or of an empty workspace for nil.
func (s *Server) open(ctx context.Context, memory *admission.Call, id *uuid.UUID) (*repository.View, error) {
	if id == nil {
		workspace := snapshot.Entry{Type: snapshot.TypeDir, Mode: 0o755, Ref: snapshot.EmptyDir}
		return &repository.View{Root: snapshot.Root{Workspace: workspace, Conversations: snapshot.EmptyDir}, Close: func() {}}, nil
	}
	objects, err := catalog.New(s.DB).CheckpointObjects(ctx, *id)
	if err != nil {
		return nil, fmt.Errorf("look up checkpoint: %w", err)
	}
	if err := memory.AddTables(objects * repository.IndexBytesPerObject); err != nil {
		return nil, err
	}
	return s.Repository.Open(ctx, *id)
}

func idOf(c *catalog.Checkpoint) *uuid.UUID {
	if c == nil {
		return nil
	}
	return &c.ID
}

func pageSize(asked int32) (int, error) {
	if asked < 0 {
		return 0, failure.Invalid("page_size", "must not be negative")
	}
	return int(min(cmp.Or(asked, defaultPageSize), maxPageSize)), nil
}

// sender cuts what is written to it into messages.
type sender func(data []byte) error

func (send sender) Write(b []byte) (int, error) {
	for piece := range slices.Chunk(b, messageBytes) {
		// gRPC may look at a message after Send has returned.
		if err := send(bytes.Clone(piece)); err != nil {
			return 0, err
		}
	}
	return len(b), nil
}

func streamTo(send sender, write func(io.Writer) error) error {
	w := bufio.NewWriterSize(send, messageBytes)
	if err := write(w); err != nil {
		return err
	}
	return w.Flush()
}
