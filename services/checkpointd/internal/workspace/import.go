package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/internal/snapshot"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/checkpointd/internal/admission"
	"github.com/turnstead/turnstead/services/checkpointd/internal/archive"
	"github.com/turnstead/turnstead/services/checkpointd/internal/catalog"
	"github.com/turnstead/turnstead/services/checkpointd/internal/repository"
)

// ImportWorkspace turns an archive into a capture stream, and has that verified
// and stored like a guest's. One transaction then makes it the recovery point.
func (s *Server) ImportWorkspace(stream checkpointdv1.WorkspaceService_ImportWorkspaceServer) error {
	ctx := stream.Context()
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	req := first.GetRequest()
	options := archive.Options{
		StripComponents: int(req.GetStripComponents()), Merge: req.GetMerge(),
		Limits: config.Limits(s.Config), Now: snapshot.Time{Sec: time.Now().Unix()},
	}
	options.Path, err = splitPath(req.GetPath())
	if err != nil {
		return err
	}
	if options.StripComponents < 0 {
		return failure.Invalid("strip_components", "must not be negative")
	}
	// The gateway has put the caller's subject there, if the caller has one.
	options.Memory, err = s.Gates.Imports.Enter(ctx, req.GetUserId())
	if err != nil {
		return err
	}
	defer options.Memory.End()
	im, base, err := s.beginImport(ctx, first)
	if err != nil {
		return err
	}
	parent, err := s.open(ctx, options.Memory, im.Parent)
	if err != nil {
		return err
	}

	var root snapshot.Hash
	var warnings []string
	var unpackErr error
	from, to := io.Pipe()
	defer from.Close()
	unpacked := make(chan struct{})
	go func() {
		unpackErr = panics.Catch(func() (err error) {
			root, warnings, err = capture(to, &importReader{stream, req.GetData()}, base, parent, options)
			return err
		})
		close(unpacked)
		_ = to.CloseWithError(unpackErr)
	}()
	_, err = s.Repository.Put(ctx, repository.PutRequest{
		Session: im.Session, Parent: im.Parent, Limits: options.Limits, Memory: options.Memory,
		WorkspaceBytes: first.GetWorkspaceBytes(), RuntimeBytes: first.GetRuntimeBytes(), WorkspaceEntries: first.GetWorkspaceEntries(),
		Stream: from, ClaimedRoot: func() []byte { return root.Bytes() },
		Import: func(tx *postgres.Tx, id uuid.UUID, record func() error) error {
			im.Checkpoint = id
			im.Record = record
			return im.Publish(ctx, tx)
		},
	})
	// The unpacker's error is the better explanation. If it has not ended, it may be
	// waiting for the client to send more, and ends when this call does.
	select {
	case <-unpacked:
		err = cmp.Or(unpackErr, err)
	default:
	}
	if err != nil {
		return explainImport(err)
	}
	checkpoint, err := catalog.FindCheckpoint(ctx, s.DB, im.Session, &im.Checkpoint)
	if err != nil {
		return err
	}
	return stream.SendAndClose(&apiv1.ImportWorkspaceResponse{Checkpoint: checkpoint.Proto(), Warnings: warnings})
}

// beginImport finds what an import builds on. A busy session is refused now, to spare the upload, and again at the end.
func (s *Server) beginImport(ctx context.Context, first *checkpointdv1.ImportWorkspaceRequest) (im catalog.Import, base snapshot.Hash, err error) {
	req := first.GetRequest()
	im.AgentID = req.GetAgentId()
	im.ComponentType = first.GetComponentType()
	if first.GetSessionUid() == "" {
		im.Session = uuid.New()
		im.Create = &runs.NewSession{ID: req.GetSessionId(), UserID: req.GetUserId()}
		return im, base, nil
	}
	im.Session, err = parseSession(first.GetSessionUid())
	if err != nil {
		return im, base, err
	}
	if err := runs.NewReader(s.DB).CheckIdle(ctx, im.Session); err != nil {
		return im, base, err
	}
	recovery, err := catalog.FindCheckpoint(ctx, s.DB, im.Session, nil)
	if recovery != nil {
		im.Parent = &recovery.ID
		base, err = snapshot.HashFromBytes(recovery.Root)
	}
	return im, base, err
}

// capture writes the stream of a checkpoint that has the parent's conversations and the archive's files.
func capture(w io.Writer, source io.Reader, base snapshot.Hash, parent *repository.View, options archive.Options) (snapshot.Hash, []string, error) {
	stream := snapshot.NewStreamWriter(w, base)
	var sealed snapshot.Object
	sink := func(kind snapshot.Kind, content []byte) (snapshot.Ref, error) {
		if ref := snapshot.RefOf(kind, content); ref != sealed.Ref {
			sealed = snapshot.Seal(ref, content, sealed.Stored)
			return ref, stream.Write(sealed)
		}
		return sealed.Ref, nil
	}
	root := parent.Root
	// A session's first checkpoint has no conversations, and so needs the empty listing.
	if _, err := sink(snapshot.KindListing, nil); err != nil {
		return snapshot.Hash{}, nil, err
	}
	workspace, warnings, err := archive.Import(source, parent.Tree, root.Workspace, sink, options)
	if err != nil {
		return snapshot.Hash{}, nil, err
	}
	root.Workspace = workspace
	ref, err := sink(snapshot.KindRoot, root.Encode())
	return ref.Hash, warnings, cmp.Or(err, stream.Flush())
}

func explainImport(err error) error {
	switch cause, _ := failure.From(err); {
	case errors.Is(err, snapshot.ErrLimit), failure.Is(err, failure.CheckpointTooLarge):
		detail := strings.TrimPrefix(err.Error(), fmt.Sprintf("%v: ", snapshot.ErrLimit))
		return failure.New(failure.TooLarge, "the workspace would be over a limit, so nothing was changed: %s (the limits are under `checkpoints`)", detail)
	case failure.Is(err, failure.CheckpointDamaged):
		return failure.New(cause.Reason, "nothing was imported: %s; rewind to a sound checkpoint, or import into a new session", cause.Message)
	}
	return err
}

// importReader reads the data of an import.
type importReader struct {
	stream checkpointdv1.WorkspaceService_ImportWorkspaceServer
	data   []byte
}

func (r *importReader) Read(b []byte) (int, error) {
	for len(r.data) == 0 {
		message := new(checkpointdv1.ImportWorkspaceRequest)
		err := admission.UnlessStalled(func() error { return r.stream.RecvMsg(message) })
		if err != nil {
			return 0, err
		}
		r.data = message.GetRequest().GetData()
	}
	n := copy(b, r.data)
	r.data = r.data[n:]
	return n, nil
}
