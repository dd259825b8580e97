package previewing

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/component/resolver"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/previews"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/services/coordinator/internal/computers"
)

const (
	// A preview that loses maxLosses computers, each within calmTime of the last, counts as failed.
	maxLosses = 3
	calmTime  = 30 * time.Second
	// retryPause is how long a preview that could get no working computer stays failed, unless it is started again or its files change.
	retryPause = 30 * time.Second
)

// holder looks after one preview. In each round it reads the row, and does what is still to be done.
type holder struct {
	*Keeper
	lease previews.Lease
	log   *slog.Logger

	// computer is nil until this holder has made or adopted one.
	computer *computer
	// resolvedFor is the value of the row's Starts for which the sandbox was last resolved.
	resolvedFor int32
	losses      int
	lastLoss    time.Time
	// No computer is tried for the same failedKey before retryAt.
	failedKey string
	retryAt   time.Time
}

// run returns once the preview should have no computer and has none, or ctx ends.
func (h *holder) run(ctx context.Context) {
	defer h.drop()
	filesChanged, unsubscribe := h.Store.DB.Hints.Subscribe(postgres.FilesChanged(h.lease.Session))
	defer unsubscribe()
	rowChanged, unsubscribe := h.Store.DB.Hints.Subscribe(postgres.PreviewChanged(h.lease.UID))
	defer unsubscribe()
	for {
		isDone, err := h.round(ctx)
		if isDone || ctx.Err() != nil || failure.Is(err, failure.LeaseLost) || failure.Is(err, failure.PreviewNotFound) {
			return
		}
		if err != nil {
			h.log.Debug("a preview's round will be repeated", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-filesChanged:
		case <-rowChanged:
		case <-h.computer.news():
		case <-time.After(pollInterval):
		}
	}
}

func (h *holder) round(ctx context.Context) (isDone bool, err error) {
	p, err := h.Store.Get(ctx, h.lease.UID)
	if err != nil {
		return false, err
	}
	if !p.IsWanted || !p.Fits {
		err := h.lease.Retire(ctx, &storedv1.PreviewReport{})
		return err == nil, err
	}
	if p.IsOver() || p.Computer == nil && keyOf(p) == h.failedKey && time.Now().Before(h.retryAt) {
		return false, nil
	}
	err = panics.Catch(func() error { return h.advance(ctx, p) })
	switch {
	case err == nil || ctx.Err() != nil || failure.Is(err, failure.LeaseLost):
		return false, err
	case runs.IsNoPlace(err):
		h.drop()
		waiting := &storedv1.PreviewReport{WaitingFor: err.Error()}
		if p.Computer == nil && proto.Equal(p.Report, waiting) {
			return false, nil
		}
		return false, h.lease.Retire(ctx, waiting)
	}
	return false, h.giveUpComputer(ctx, p, err)
}

// keyOf changes whenever something that has failed deserves another try.
func keyOf(p *previews.Preview) string { return fmt.Sprint(p.Starts, "/", previews.Text(p.Target)) }

// advance gives the preview a computer, the right files, and its program. After an error the computer cannot be relied on.
func (h *holder) advance(ctx context.Context, p *previews.Preview) error {
	agent := p.Agent
	// A session whose first run has failed has no checkpoint to which an update could lead back.
	isEmptyAgain := p.Pin == nil && p.Target == nil && p.Shown != nil && !p.IsTerminal()
	needsComputer := !p.HasProgram() || p.IsDraining || isEmptyAgain
	if p.IsTerminal() && p.HadComputer && needsComputer {
		return failure.New(failure.ComputerLost, "the terminal's computer was given up: open another terminal")
	}
	if needsComputer || !p.IsTerminal() && h.resolvedFor != p.Starts {
		var err error
		agent, err = h.resolve(ctx, p)
		if err != nil {
			return err
		}
		h.resolvedFor = p.Starts
	}
	if needsComputer || !proto.Equal(agent, p.Agent) {
		// The next round starts its program.
		return h.replaceComputer(ctx, p, agent)
	}
	if h.computer == nil || h.computer.fence.GetComputer() != p.Computer.Name {
		h.drop()
		h.computer = h.connect(*p.Computer)
	}
	shown, err := h.follow(ctx, p)
	if err != nil {
		return err
	}
	report, err := h.computer.run(ctx, p, shown)
	if err != nil || proto.Equal(report, p.Report) {
		return err
	}
	return persist(ctx, func() error { return h.lease.Report(ctx, report) })
}

// resolve returns what stands for an agent in the preview's computer: the sandbox, and only the preview's own secrets.
func (h *holder) resolve(ctx context.Context, p *previews.Preview) (agent *configv1.AgentSpec, err error) {
	err = persist(ctx, func() error {
		resolved, err := h.Resolver.Resolve(ctx, resolver.Run{ComponentID: p.ComponentID, UserID: p.UserID, Submission: p.Submission})
		if err != nil {
			return err
		}
		sandbox := resolved.GetSandbox()
		agent = &configv1.AgentSpec{Sandbox: sandbox, Secrets: sandbox.GetPreviews()[p.Name].GetSecrets()}
		return previews.Check(sandbox, p.Name)
	})
	return agent, err
}

func (h *holder) replaceComputer(ctx context.Context, p *previews.Preview, agent *configv1.AgentSpec) error {
	h.drop()
	if p.Pin != nil && p.Target == nil {
		return failure.New(failure.CheckpointNotFound, "the checkpoint of %s is no longer kept: choose one that `turnstead log` lists", p.Pin)
	}
	row, err := computers.Place(ctx, func() (*runs.Computer, error) { return h.lease.Place(ctx, p, agent) })
	if err != nil {
		return err
	}
	h.computer, err = h.create(ctx, row, agent)
	if err != nil {
		return err
	}
	if p.Target != nil {
		if err := h.restore(ctx, *p.Target); err != nil {
			return err
		}
	}
	return persist(ctx, func() error { return h.lease.Show(ctx, h.computer.fence.GetIncarnation(), p.Target) })
}

// follow brings a preview's files up to date in place, and returns the checkpoint that they then equal.
func (h *holder) follow(ctx context.Context, p *previews.Preview) (shown string, err error) {
	if p.IsTerminal() || p.Target == nil || runs.SameID(p.Target, p.Shown) {
		return previews.Text(p.Shown), nil
	}
	err = h.update(ctx, p.Shown, *p.Target)
	if errors.Is(err, errNotBegun) {
		// The older files serve until checkpointd answers.
		return previews.Text(p.Shown), nil
	} else if err != nil {
		// It is no final error, since a new computer needs no update.
		return "", fmt.Errorf("its files could not be updated in place: %s", rpc.Describe(err))
	}
	return p.Target.String(), persist(ctx, func() error { return h.lease.Show(ctx, p.Computer.Incarnation, p.Target) })
}

// giveUpComputer has the next round try another, unless that is unlikely to help. Then it reports the failure.
func (h *holder) giveUpComputer(ctx context.Context, p *previews.Preview, err error) error {
	h.drop()
	if time.Since(h.lastLoss) > calmTime {
		h.losses = 0
	}
	h.losses++
	h.lastLoss = time.Now()
	cause, isFinal := failure.From(err)
	h.log.Warn("a preview or a terminal has lost its computer, or could get none", "session", p.SessionID, "error", rpc.Describe(err))
	// A savepoint may be replaced and collected while it is being restored, and the next round then has another target.
	mayPass := !isFinal || cause.Retryable
	if mayPass && h.losses < maxLosses && !p.IsTerminal() {
		return h.lease.Retire(ctx, &storedv1.PreviewReport{})
	}
	if !isFinal {
		cause = failure.New(failure.ProviderUnavailable, "no computer could be kept running (%s): check the engine, and the logs of sandboxd and checkpointd", rpc.Describe(err))
	} else if cause.Reason == failure.ComputerLost {
		// The usual advice is about runs.
		cause = failure.New(failure.ComputerLost, "its computer was lost, or has given way to a run: start it again")
	}
	h.failedKey = keyOf(p)
	h.retryAt = time.Now().Add(retryPause)
	return h.lease.Retire(ctx, &storedv1.PreviewReport{Failure: cause.Proto(), Starts: p.Starts})
}

func (h *holder) drop() {
	if h.computer != nil {
		h.computer.stopWatching()
		h.computer = nil
	}
}

// persist repeats a call to Postgres for as long as the lease is held.
func persist(ctx context.Context, fn func() error) error { return rpc.Retry(ctx, rpc.Forever, fn) }
