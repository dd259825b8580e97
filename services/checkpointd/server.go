package checkpointd

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/services/checkpointd/internal/admission"
	"github.com/turnstead/turnstead/services/checkpointd/internal/catalog"
	"github.com/turnstead/turnstead/services/checkpointd/internal/repository"
)

// server turns gRPC streams into the byte streams of the repository.
type server struct {
	checkpointdv1.UnimplementedCheckpointServiceServer
	repository *repository.Repository
	catalog    *catalog.Queries
	gates      admission.Gates
	limits     snapshot.Limits
}

func (s *server) Put(stream checkpointdv1.CheckpointService_PutServer) error {
	first, err := stream.Recv()
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	header := first.GetHeader()
	if header == nil {
		return failure.Invalid("header", "must be set on the first message")
	}
	body := &putReader{stream: stream, data: first.GetData(), root: first.GetRoot()}
	req := repository.PutRequest{
		WorkspaceBytes: header.GetWorkspaceBytes(), RuntimeBytes: header.GetRuntimeBytes(), Full: header.GetFull(), Savepoint: header.GetSavepoint(),
		Limits: s.limits, Stream: body, ClaimedRoot: func() []byte { return body.root },
	}
	req.Session, err = parseID("session_uid", header.GetSessionUid())
	if err != nil {
		return err
	}
	req.Run, err = parseOptionalID("run_id", header.GetRunId())
	if err != nil {
		return err
	}
	req.Parent, err = parseOptionalID("parent_id", header.GetParentId())
	if err != nil {
		return err
	}
	req.Base, err = parseOptionalID("base_id", header.GetBaseId())
	if err != nil {
		return err
	}
	owner, err := s.catalog.SessionOwner(stream.Context(), req.Session)
	if err != nil {
		return fmt.Errorf("look up session: %w", err)
	}
	req.Memory, err = s.gates.Captures.Enter(stream.Context(), owner)
	if err != nil {
		return err
	}
	defer req.Memory.End()
	stored, err := s.repository.Put(stream.Context(), req)
	if err != nil {
		return err
	}
	return stream.SendAndClose(&checkpointdv1.PutResponse{
		CheckpointId: stored.ID.String(), Root: stored.Root.Bytes(), SizeBytes: stored.SizeBytes, ConversationIds: stored.ConversationIDs,
		ChangedFiles: stored.ChangedFiles,
	})
}

func (s *server) Get(req *checkpointdv1.GetRequest, stream checkpointdv1.CheckpointService_GetServer) error {
	id, err := parseID("checkpoint_id", req.GetCheckpointId())
	if err != nil {
		return err
	}
	held, err := parseOptionalID("held_id", req.GetHeldId())
	if err != nil {
		return err
	}
	owner, err := s.catalog.CheckpointOwner(stream.Context(), id)
	if err != nil {
		return fmt.Errorf("look up checkpoint: %w", err)
	}
	memory, err := s.gates.Restores.Enter(stream.Context(), owner)
	if err != nil {
		return err
	}
	defer memory.End()
	w := &getWriter{stream: stream}
	announce := func(root snapshot.Hash) { w.root = root.Bytes() }
	if held != nil {
		request := repository.HeldRequest{ID: id, Held: *held, WithoutConversations: req.GetWithoutConversations(), Limits: s.limits, Memory: memory}
		return s.repository.GetHeld(stream.Context(), request, announce, w)
	}
	return s.repository.Get(stream.Context(), id, req.GetWithoutConversations(), announce, w)
}

func (s *server) GetUpdate(req *checkpointdv1.GetUpdateRequest, stream checkpointdv1.CheckpointService_GetUpdateServer) error {
	from, err := parseOptionalID("from_id", req.GetFromId())
	if err != nil {
		return err
	}
	to, err := parseID("to_id", req.GetToId())
	if err != nil {
		return err
	}
	owner, err := s.catalog.CheckpointOwner(stream.Context(), to)
	if err != nil {
		return fmt.Errorf("look up checkpoint: %w", err)
	}
	// No run waits for an update, so it takes nothing that a restore needs.
	memory, err := s.gates.Reads.Enter(stream.Context(), owner)
	if err != nil {
		return err
	}
	defer memory.End()
	w := &getWriter{stream: stream}
	return s.repository.GetUpdate(stream.Context(), memory, from, to, s.limits, func(root snapshot.Hash) { w.root = root.Bytes() }, w)
}

type storeServer struct {
	checkpointdv1.UnimplementedStoreServiceServer
	repository *repository.Repository
	gates      admission.Gates
}

func (s storeServer) VerifyCheckpoints(req *checkpointdv1.VerifyCheckpointsRequest, stream checkpointdv1.StoreService_VerifyCheckpointsServer) error {
	session, err := parseOptionalID("session_uid", req.GetSessionUid())
	if err != nil {
		return err
	}
	// Only admins verify, and they take turns with users as one owner.
	memory, err := s.gates.Reads.Enter(stream.Context(), "\x00verify")
	if err != nil {
		return err
	}
	defer memory.End()
	return s.repository.Verify(stream.Context(), session, stream.Send)
}

func parseID(field, text string) (uuid.UUID, error) {
	id, err := uuid.Parse(text)
	if err != nil {
		return id, failure.Invalid(field, "must be a UUID")
	}
	return id, nil
}

func parseOptionalID(field, text string) (*uuid.UUID, error) {
	if text == "" {
		return nil, nil
	}
	id, err := parseID(field, text)
	return &id, err
}

// putReader reads the data of a Put, and notes the root that comes with it.
type putReader struct {
	stream     checkpointdv1.CheckpointService_PutServer
	data, root []byte
}

func (r *putReader) Read(b []byte) (int, error) {
	for len(r.data) == 0 {
		message, err := r.stream.Recv()
		if err != nil {
			return 0, err
		}
		r.data = message.GetData()
		if len(message.GetRoot()) > 0 {
			r.root = message.GetRoot()
		}
	}
	n := copy(b, r.data)
	r.data = r.data[n:]
	return n, nil
}

// getWriter sends each write as a message. A stream's writes are at most 1 MiB.
type getWriter struct {
	stream checkpointdv1.CheckpointService_GetServer
	// root goes with the first message.
	root []byte
}

func (w *getWriter) Write(b []byte) (int, error) {
	// gRPC may look at a message after Send has returned.
	if err := w.stream.Send(&checkpointdv1.GetResponse{Data: bytes.Clone(b), Root: w.root}); err != nil {
		return 0, err
	}
	w.root = nil
	return len(b), nil
}
