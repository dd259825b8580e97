package runs

import (
	"cmp"
	"context"
	"strings"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/platform/truncate"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs/internal/sql"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const maxDerivedName = 100

// Submission is a request to run.
type Submission struct {
	// RunID is the caller's choice, so that it can repeat the call.
	RunID uuid.UUID
	// SessionID is empty for a new session.
	SessionID, AgentID, UserID, IdempotencyKey string
	Body                                       *storedv1.Submission
	// AttachmentData holds the bytes of Body's attachments, in their order.
	AttachmentData [][]byte
}

// sessionIDFor returns the session that s asks for, if its run has this id. A
// generated id derives from the run's, so that a repeat finds the same session.
func (s Submission) sessionIDFor(run uuid.UUID) string {
	return cmp.Or(s.SessionID, uuid.NewSHA1(run, []byte("session")).String())
}

// Enqueue commits a run at the back of its session, or returns the run that it
// repeats. The run goes on in ctx's trace.
func (q *Queue) Enqueue(ctx context.Context, s Submission) (*apiv1.Run, error) {
	if s.Body != nil {
		s.Body.TraceContext = telemetry.Save(ctx)
	}
	var run *apiv1.Run
	err := q.inKeyedTx(ctx, "enqueue", func(tx *txn) (err error) {
		run, err = tx.enqueue(ctx, s)
		return err
	})
	if err != nil {
		return nil, err
	}
	return run, nil
}

func (tx *txn) enqueue(ctx context.Context, s Submission) (*apiv1.Run, error) {
	if err := tx.CheckSchema(ctx); err != nil {
		return nil, err
	}
	if s.IdempotencyKey != "" {
		earlier, err := tx.runWithKey(ctx, s)
		if earlier != nil || err != nil {
			return earlier, err
		}
	}
	session, err := tx.sessions().lockOrCreate(ctx, NewSession{
		ID: s.sessionIDFor(s.RunID), AgentID: s.AgentID, ComponentType: ComponentType(s.Body), UserID: s.UserID,
	})
	if err != nil {
		return nil, err
	}
	repeated, err := tx.q.RunExists(ctx, s.RunID)
	if err != nil {
		return nil, err
	}
	if repeated {
		return tx.reader().GetRun(ctx, s.RunID)
	}
	if err := tx.admit(ctx, s.UserID); err != nil {
		return nil, err
	}
	if sources := s.Body.GetSources(); len(sources) > 0 {
		if err := tx.takeSources(ctx, session, sources); err != nil {
			return nil, err
		}
	}
	if s.Body.GetResume() == nil {
		return tx.createRun(ctx, s, session)
	}
	saved, err := tx.resumable(ctx, s.Body.GetResume(), session)
	if err != nil {
		return nil, err
	}
	if _, err := tx.createRun(ctx, s, session); err != nil {
		return nil, err
	}
	if err := tx.shareSavepoint(ctx, saved, s.RunID); err != nil {
		return nil, err
	}
	return tx.reader().GetRun(ctx, s.RunID)
}

// createRun puts a run at the back of its session, which is locked.
func (tx *txn) createRun(ctx context.Context, s Submission, session uuid.UUID) (*apiv1.Run, error) {
	body, err := proto.Marshal(s.Body)
	if err != nil {
		return nil, err
	}
	maxAttempts := tx.settings.GetMaxAttempts()
	if s.Body.GetCommand() != nil {
		// A command may have effects outside its sandbox, which it must not have twice.
		maxAttempts = 1
	}
	created, err := tx.q.RunCreate(ctx, sql.RunCreateParams{
		ID: s.RunID, SessionUID: session, Name: nameFrom(s.Body.GetMessage()),
		Submission: body, MaxAttempts: maxAttempts, IdempotencyKey: s.IdempotencyKey, RunPriority: s.Body.GetPriority(),
	})
	if err != nil {
		return nil, err
	}
	for i, data := range s.AttachmentData {
		if err := tx.q.AttachmentCreate(ctx, sql.AttachmentCreateParams{RunID: s.RunID, Position: int32(i), Data: data}); err != nil {
			return nil, err
		}
	}
	tx.AfterCommit(telemetry.RunsAccepted.Inc)
	// The hint is needed even behind another run: a claim may have passed over that one while its session was locked here.
	tx.Hint(postgres.TicketReady)

	row := Row{ID: s.RunID, Status: pending, Submission: body, SessionSeq: created.SessionSeq, CreatedAt: created.CreatedAt}
	run, err := DecodeRun(row, s.sessionIDFor(s.RunID), s.AgentID, s.UserID)
	switch {
	case err != nil:
		return nil, err
	case created.Head != s.RunID:
		run.WaitingFor = waitsForSession
		run.WaitingOn = created.Head.String()
	case tx.settings.GetMaxRunningPerUser() > 0:
		err = tx.reader().AddWaits(ctx, run)
	default:
		run.WaitingFor = waitsForSlot
	}
	return run, err
}

// runWithKey returns the run that has s's idempotency key, or nil. It holds the
// key until the transaction ends, so racing requests find the first one's run.
func (tx *txn) runWithKey(ctx context.Context, s Submission) (*apiv1.Run, error) {
	if err := tx.Lock(ctx, "key "+s.UserID+" "+s.IdempotencyKey); err != nil {
		return nil, err
	}
	id, err := tx.q.TicketByKey(ctx, sql.TicketByKeyParams{UserID: s.UserID, IdempotencyKey: s.IdempotencyKey})
	if postgres.NoRows(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	row, err := tx.q.RunGet(ctx, id)
	if err != nil {
		return nil, err
	}
	first := &storedv1.Submission{}
	if err := proto.Unmarshal(row.TurnsteadRun.Submission, first); err != nil {
		return nil, err
	}
	// The gateway sets these two, so they are no part of what the user asked for.
	first.TraceContext = s.Body.GetTraceContext()
	first.Scope = s.Body.GetScope()
	var differs string
	switch {
	case row.ComponentID != s.AgentID:
		differs = "agent"
	case row.SessionID != s.sessionIDFor(id):
		differs = "session"
	case !proto.Equal(first, s.Body):
		differs = "input, option or attachment"
	default:
		return tx.reader().GetRun(ctx, id)
	}
	return nil, failure.New(failure.IdempotencyConflict,
		"this idempotency key was used with a different %s: repeat that request exactly, or use a new key", differs)
}

// nameFrom makes a one-line session name of a message.
func nameFrom(message string) string {
	start := truncate.Characters(message, 4*maxDerivedName)
	words := strings.Fields(strings.ReplaceAll(start, "\x00", " "))
	return truncate.Characters(strings.Join(words, " "), maxDerivedName)
}
