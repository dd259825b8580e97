package runs

// A session's first execution prepares it: it clones the sources, runs the setup, and
// publishes the result as an import. All that comes before its first turn, and may be
// repeated. So the binding's phase stays `claimed`, and an adopter simply begins again.

import (
	"cmp"
	"context"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/repositories"
	"github.com/turnstead/turnstead/internal/runs/internal/sql"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// takeSources gives a locked session the sources of a run that is being submitted. They can
// change only while it has no files and no open run, as after a clone that has failed.
func (tx *txn) takeSources(ctx context.Context, session uuid.UUID, sources []*apiv1.Source) error {
	preparation, recoveryPoint, err := tx.preparationOf(ctx, session)
	if err != nil {
		return err
	}
	refusal := tx.reader().CheckIdle(ctx, session)
	if _, isBusy := failure.From(refusal); refusal != nil && !isBusy {
		return refusal
	}
	if recoveryPoint != nil {
		refusal = failure.New(failure.InvalidState, "a source starts a session, and this one has other files already: leave the source out, or use a new session")
	}
	if refusal == nil {
		return tx.setPreparation(ctx, session, &storedv1.Preparation{Sources: sources})
	}
	hasOtherFiles := recoveryPoint != nil && !preparation.GetDone()
	if hasOtherFiles || !repositories.Same(preparation.GetSources(), sources) {
		return refusal
	}
	// A repeat may name another secret. If it names none, the session keeps its own.
	for i, source := range preparation.GetSources() {
		source.Secret = cmp.Or(sources[i].GetSecret(), source.GetSecret())
		source.Username = cmp.Or(sources[i].GetUsername(), source.GetUsername())
	}
	return tx.setPreparation(ctx, session, preparation)
}

func (tx *txn) preparationOf(ctx context.Context, session uuid.UUID) (_ *storedv1.Preparation, recoveryPoint *uuid.UUID, _ error) {
	row, err := tx.q.SessionGetPreparation(ctx, session)
	if err != nil {
		return nil, nil, err
	}
	preparation := &storedv1.Preparation{}
	return preparation, row.CheckpointID, proto.Unmarshal(row.Preparation, preparation)
}

func (tx *txn) setPreparation(ctx context.Context, session uuid.UUID, preparation *storedv1.Preparation) error {
	stored, err := proto.Marshal(preparation)
	if err != nil {
		return err
	}
	return tx.q.SessionSetPreparation(ctx, sql.SessionSetPreparationParams{UID: session, Preparation: stored})
}

// BeginStage announces a clone or a setup, whose events the guest numbers from 1.
// The agent decides what may leave the computer meanwhile.
func (h *Holder) BeginStage(ctx context.Context, lease Lease, agent *configv1.AgentSpec) error {
	spec, err := proto.Marshal(agent)
	if err != nil {
		return err
	}
	return h.fenced(ctx, "begin stage", lease, func(run *lockedRun) error {
		if err := run.tx.q.BindingBeginStage(ctx, sql.BindingBeginStageParams{SessionUID: lease.Session, RunID: run.ID, Agent: spec}); err != nil {
			return err
		}
		return run.announceStart(ctx, false)
	})
}

// PublishPreparation makes a verified checkpoint the session's recovery point, as an import.
// cloned has the commit and the branch of each source that was cloned. A repeat changes nothing.
func (h *Holder) PublishPreparation(ctx context.Context, lease Lease, checkpoint uuid.UUID, cloned []*apiv1.Source) error {
	return h.fenced(ctx, "publish preparation", lease, func(run *lockedRun) error {
		preparation, recoveryPoint, err := run.tx.preparationOf(ctx, lease.Session)
		if err != nil || preparation.GetDone() {
			return err
		}
		published, err := run.tx.sessions().MarkPublished(ctx, lease.Session, checkpoint, recoveryPoint)
		if err != nil {
			return err
		}
		if !published {
			return errNotPublishable
		}
		if err := run.tx.q.BindingAdoptImport(ctx, sql.BindingAdoptImportParams{SessionUID: lease.Session, CheckpointID: checkpoint}); err != nil {
			return err
		}
		// A session that was given other files after a failed clone has cloned nothing, and forgets its sources.
		preparation.Sources = preparation.GetSources()[:min(len(cloned), len(preparation.GetSources()))]
		for i, source := range preparation.GetSources() {
			source.Commit = cloned[i].GetCommit()
			source.Branch = cloned[i].GetBranch()
		}
		preparation.Done = true
		return run.tx.setPreparation(ctx, lease.Session, preparation)
	})
}
