package checkpointd

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/internal/snapshot/snapshottest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/files"
)

// beginImport sends an archive, or the start of one, for a new session of a user.
func (r *replica) beginImport(ctx context.Context, user string, archive []byte) (checkpointdv1.WorkspaceService_ImportWorkspaceClient, error) {
	call, err := checkpointdv1.NewWorkspaceServiceClient(r.conn).ImportWorkspace(ctx)
	if err != nil {
		return nil, err
	}
	request := &apiv1.ImportWorkspaceRequest{SessionId: uuid.NewString(), UserId: user}
	for piece := range slices.Chunk(archive, 256<<10) {
		request.Data = piece
		// If the server has refused already, the reply says why.
		if call.Send(&checkpointdv1.ImportWorkspaceRequest{Request: request}) != nil {
			break
		}
		request = &apiv1.ImportWorkspaceRequest{}
	}
	return call, nil
}

func (r *replica) importArchive(user string, archive []byte) error {
	call, err := r.beginImport(r.tb.Context(), user, archive)
	if err == nil {
		_, err = call.CloseAndRecv()
	}
	return err
}

// sessionOf returns a user's session whose workspace has a file of this size.
func (r *replica) sessionOf(user string, size int) *session {
	s := r.newSession()
	_, err := r.db.Exec(r.tb.Context(), "UPDATE turnstead.sessions SET user_id = $1 WHERE uid = $2", user, s.uid)
	check(r.tb, err)
	r.commit(s, s.Root(s.Dir("", s.File("large", snapshottest.Random(7, size))), transcript))
	return s
}

// flood makes more calls than may run or wait. It returns the first error, while the other calls go on.
func flood(call func() error) error {
	const calls = 160
	errs := make(chan error, calls)
	for range calls {
		go func() {
			if err := call(); err != nil {
				errs <- err
			}
		}()
	}
	return <-errs
}

func TestOneUsersStalledCallsDelayNoOtherUser(t *testing.T) {
	t.Parallel()
	r := start(t)
	r.cfg.Memory = &configv1.Memory{CheckpointdBytes: 256 << 20}
	r = r.another()
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	workspaces := checkpointdv1.NewWorkspaceServiceClient(r.conn)
	// It is more than gRPC takes for a reader that has stalled.
	alice := r.sessionOf("alice", 8<<20)

	wantReason(t, flood(func() error {
		call, err := r.beginImport(ctx, "alice", files.Tar("a=1", "b=2")[:1024])
		if err != nil {
			return err
		}
		return call.RecvMsg(new(apiv1.ImportWorkspaceResponse))
	}), failure.Overloaded, "memory.checkpointd_bytes")
	wantReason(t, flood(func() error {
		call, err := workspaces.ExportWorkspace(ctx, &checkpointdv1.ExportWorkspaceRequest{SessionUid: alice.uid.String()})
		if err == nil {
			_, err = call.Recv()
		}
		return err
	}), failure.Overloaded, "memory.checkpointd_bytes")
	wantRepeatable(t, "a restore beyond those that may wait", flood(func() error {
		call, err := r.client.Get(ctx, &checkpointdv1.GetRequest{CheckpointId: alice.head})
		if err == nil {
			_, err = call.Recv()
		}
		return err
	}))
	wantRepeatable(t, "a capture beyond those that may wait", flood(func() error {
		call, err := r.client.Put(ctx)
		if err != nil {
			return err
		}
		_ = call.Send(&checkpointdv1.PutRequest{Header: alice.header()}) // The reply says why it failed.
		return call.RecvMsg(new(checkpointdv1.PutResponse))
	}))

	bob := r.sessionOf("bob", 3<<20)
	r.wantRestorable(bob)
	check(t, r.importArchive("bob", files.Tar("a=1")))
	listing, err := workspaces.ListFiles(t.Context(), &checkpointdv1.ListFilesRequest{SessionUid: bob.uid.String()})
	if err != nil || len(listing.GetFiles()) != 1 {
		t.Errorf("bob's listing is %v, %v", listing, err)
	}
}

func TestCallsThatDoNotFitTakeTurns(t *testing.T) {
	t.Parallel()
	r := start(t)
	r.cfg.Memory = &configv1.Memory{CheckpointdBytes: 64 << 20}
	r = r.another()
	const runs = 6
	sessions := make([]*session, runs)
	roots := make([]snapshot.Hash, runs)
	for i := range sessions {
		s := r.newSession()
		sessions[i] = s
		roots[i] = s.Root(s.Dir("", s.File("large", snapshottest.Random(byte(i), 2<<20))), transcript)
	}
	errs := make(chan error, runs)
	for i, s := range sessions {
		go func() {
			stored, err := r.put(s.header(), s.increment(), roots[i])
			var stream bytes.Buffer
			if err == nil {
				err = r.getInto(&stream, stored.GetCheckpointId())
			}
			if err == nil && !bytes.Equal(stream.Bytes(), s.Get(roots[i])) {
				err = fmt.Errorf("session %d got another tree than it put", i)
			}
			errs <- err
		}()
	}
	for range runs {
		check(t, <-errs)
	}
}
