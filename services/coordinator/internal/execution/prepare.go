package execution

// A session that has a source or a setup is prepared by its first run, before that
// run's own turns. The stages are commands in the run's computer, and their result is
// published as an import. So diffs start from it, and it stays if the run then fails.

import (
	"bytes"
	"context"
	"errors"
	"strings"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/gitrules"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/internal/setupcache"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/coordinator/internal/computers"
)

const (
	cloneStage = "clone"
	setupStage = "setup"
	// quotedLines of a failed setup's output, and quotedBytes at most, go into the run's failure.
	quotedLines = 8
	quotedBytes = 1000
)

// preparation is what an execution must do before its first turn.
type preparation struct {
	// sources are those to clone.
	sources []*apiv1.Source
	setup   *configv1.Setup
	// cacheKey is nil if the result is not to be cached, and cached if no earlier one is.
	cacheKey []byte
	cached   *setupcache.Entry
}

// planPreparation returns nil if there is nothing to prepare.
func (x *execution) planPreparation(ctx context.Context, p plan) (*preparation, error) {
	todo := &preparation{sources: x.claimed.Preparation.GetSources(), setup: p.agent.GetSetup()}
	switch {
	case x.begun() || x.claimed.Preparation.GetDone():
		return nil, nil
	case x.claimed.OnlyImported && todo.setup != nil:
		// An import can hold anything, so what a setup makes of it serves no other session.
		return &preparation{setup: todo.setup}, nil
	case x.claimed.Checkpoint != nil || len(todo.sources) == 0 && todo.setup == nil:
		return nil, nil
	case todo.setup == nil:
		return todo, nil
	}
	var err error
	todo.cacheKey, err = setupcache.Key(x.claimed.UserID, p.agent.GetSandbox(), todo.setup, todo.sources)
	if err != nil {
		return nil, err
	}
	return todo, persist(ctx, func() (err error) {
		todo.cached, err = x.SetupCache.Find(ctx, todo.cacheKey)
		return err
	})
}

// prepare readies a computer and prepares the session on it. It returns the execution as it stands afterwards.
func (x *execution) prepare(ctx context.Context, p plan, todo preparation) (*execution, *computers.Computer, error) {
	computer, err := x.computerWithCache(ctx, p, &todo)
	if err != nil {
		return nil, nil, err
	}
	cloned, err := x.clone(ctx, p, computer, todo)
	if err == nil && todo.setup != nil && !cloned.GetKeptCache() {
		err = x.setUp(ctx, p, computer, todo)
	}
	var saved captured
	if err == nil {
		saved, err = x.publishPreparation(ctx, p, computer, todo, cloned)
	}
	if err != nil {
		return nil, nil, p.offerResume(err)
	}
	added := x.cachePreparation(ctx, p, computer, todo, cloned, saved)
	prepared := *x
	err = persist(ctx, func() (err error) {
		prepared.claimed, err = x.Holder.GetExecution(ctx, x.lease)
		return err
	})
	if err == nil && added != nil && len(saved.checkpoint.Stamp) > 0 {
		computer, err = prepared.leaveDiskToSetup(ctx, p, computer, added, saved.checkpoint.Stamp)
	}
	return &prepared, computer, err
}

// leaveDiskToSetup lets the node keep the disk on which a setup has just run, for the owner's next sessions.
// It returns the computer on which this session goes on, which is then a new one whose disk lies over that.
func (x *execution) leaveDiskToSetup(ctx context.Context, p plan, computer *computers.Computer, setup *setupcache.Entry, stamp []byte) (*computers.Computer, error) {
	left, err := x.Holder.LeaveDiskToSetup(ctx, x.lease, setup.ID, setup.Checkpoint, stamp)
	if err == nil && !left {
		return computer, nil
	}
	// After an error the computer may be retired all the same, and a new one is right either way.
	request := x.computerRequest(p, x.claimed)
	request.Setup = &setup.ID
	return x.Computers.Prepare(ctx, request)
}

// computerWithCache restores the cached setup into the new computer. If that cannot be read, it is dropped from todo.
func (x *execution) computerWithCache(ctx context.Context, p plan, todo *preparation) (*computers.Computer, error) {
	if todo.cached == nil {
		return x.newComputer(ctx, p, x.claimed, nil)
	}
	fromCache := *x.claimed
	fromCache.Checkpoint = &todo.cached.Checkpoint
	fromCache.Root = todo.cached.Root
	computer, err := x.newComputer(ctx, p, &fromCache, todo.cached)
	if !failure.Is(err, failure.CheckpointDamaged) && !failure.Is(err, failure.NativeStateMissing) && !failure.Is(err, failure.CheckpointNotFound) {
		return computer, err
	}
	x.log.Warn("a cached setup cannot be restored, so the setup runs again", "error", rpc.Describe(err))
	todo.cached = nil
	return x.newComputer(ctx, p, x.claimed, nil)
}

// clone also decides whether a cached setup holds, so it runs for one that has no sources too.
func (x *execution) clone(ctx context.Context, p plan, computer *computers.Computer, todo preparation) (*guestv1.Cloned, error) {
	if len(todo.sources) == 0 && todo.cacheKey == nil {
		return nil, nil
	}
	task := &guestv1.Clone{Sources: todo.sources, CacheFiles: todo.setup.GetCacheFiles(), FromCache: todo.cached != nil}
	// An image that has been rebuilt under its name may not run what was installed in the old one.
	if todo.cached != nil && todo.cached.GetImageId() == computer.ImageID() {
		task.CachedHash = todo.cached.GetFilesHash()
	}
	result, err := x.runStage(ctx, computer, turn{stage: cloneStage, agent: withRemotes(standIn(p.agent), todo.sources), command: gitCommand(), clone: task})
	cloned := result.GetCloned()
	keptWrongly := cloned.GetKeptCache() && (task.CachedHash == nil || !bytes.Equal(cloned.GetFilesHash(), task.CachedHash))
	if err == nil && (cloned == nil || len(cloned.GetSources()) != len(todo.sources) || keptWrongly) {
		return nil, errUnfitResult
	}
	return cloned, err
}

func (x *execution) setUp(ctx context.Context, p plan, computer *computers.Computer, todo preparation) error {
	agent := withRemotes(standIn(p.agent), todo.sources)
	agent.Secrets = p.secrets
	command := &apiv1.Command{Script: setupScript, Args: []string{todo.setup.GetScript()}, TimeoutSeconds: todo.setup.GetTimeoutSeconds()}
	for _, source := range todo.sources {
		command.Args = append(command.Args, "./"+source.GetPath())
	}
	result, err := x.runStage(ctx, computer, turn{stage: setupStage, agent: agent, command: command})
	if cause, ok := failure.From(err); ok && !errors.Is(err, runs.ErrLeaseLost) {
		return cause.Within("setup")
	}
	if err != nil || result.GetExitCode() == 0 {
		return err
	}
	return failure.New(failure.SetupFailed, "the setup ended with exit code %d, and nothing of it is kept: correct setup.script or the repository, and submit the run again%s",
		result.GetExitCode(), quoteEnd(result.GetContent()))
}

// setupScript runs its first argument, and then notes what that has left uncommitted in each of the repositories that follow.
const setupScript = `bash -e -o pipefail -c "$1"
shift
for repository; do
	git -C "$repository" ls-files -z --others --modified --exclude-standard >"$repository/.git/` + gitrules.SetupList + `" || true
done`

// quoteEnd gives the last lines of an output as the end of a message.
func quoteEnd(output string) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	end := strings.Join(lines[max(len(lines)-quotedLines, 0):], "\n")
	end = strings.ToValidUTF8(end[max(len(end)-quotedBytes, 0):], "")
	if end == "" {
		return ""
	}
	return ". Its output ended with:\n" + end
}

// runStage announces a stage and follows it to its result. It takes no savepoint, message or interrupt.
func (x *execution) runStage(ctx context.Context, computer *computers.Computer, t turn) (*guestv1.TurnResult, error) {
	defer x.tracker.Clock(&x.tracker.Timing.PrepareMs)()
	if err := persist(ctx, func() error { return x.Holder.BeginStage(ctx, x.lease, t.agent) }); err != nil {
		return nil, err
	}
	// Its key is not that of any numbered turn.
	key := &guestv1.TurnKey{ExecutionId: x.claimed.ID.String() + "-" + t.stage, Turn: 1}
	f := &follower{x: x, computer: computer, turn: t, key: key, events: &eventWriter{x: x, agent: t.agent}, tools: newToolCalls(0)}
	traced, endSpan := startTurnSpan(ctx, x.claimed.SessionID, t)
	err := f.start(traced)
	var result *guestv1.TurnResult
	if err == nil {
		result, err = f.watchToResult(traced)
	}
	endSpan(result, err)
	if err != nil {
		return nil, err
	}
	return result, errors.Join(f.events.flush(ctx), t.checkResult(result))
}

// publishPreparation captures the computer as the session's import.
func (x *execution) publishPreparation(ctx context.Context, p plan, computer *computers.Computer, todo preparation, cloned *guestv1.Cloned) (captured, error) {
	c := capturer{x: x, computer: computer, agent: p.agent, base: base{root: x.claimed.Root}, isImport: true}
	if cloned.GetKeptCache() {
		c.base = base{savepoint: &todo.cached.Checkpoint, root: todo.cached.Root}
	}
	// A cached setup that no longer holds must not live on in the packs of its successor.
	replacesCache := todo.cached != nil && !cloned.GetKeptCache()
	saved, err := c.capture(ctx, replacesCache)
	if err != nil {
		return saved, err
	}
	for _, warning := range saved.warnings {
		x.warn(ctx, warning)
	}
	if saved.partial && todo.setup.GetScript() != "" {
		// The setup would count as done, and every later computer would lack its files.
		return saved, failure.New(failure.SetupFailed, "the setup's files do not fit a checkpoint (%s): install less, put it in the image, or raise that limit", strings.Join(saved.warnings, "; "))
	}
	return saved, persist(ctx, func() error {
		return x.Holder.PublishPreparation(ctx, x.lease, saved.checkpoint.ID, cloned.GetSources())
	})
}

// cachePreparation caches the result of a setup that has run, and returns the new entry. If it adds none, it returns nil.
func (x *execution) cachePreparation(ctx context.Context, p plan, computer *computers.Computer, todo preparation, cloned *guestv1.Cloned, saved captured) (added *setupcache.Entry) {
	if todo.cacheKey == nil || saved.partial {
		return nil
	}
	var err error
	if cloned.GetKeptCache() {
		err = x.SetupCache.NoteUse(ctx, todo.cached)
	} else {
		added, err = x.SetupCache.Add(ctx, setupcache.Addition{
			Owner: x.claimed.UserID, Key: todo.cacheKey, Session: x.lease.Session, Checkpoint: saved.checkpoint.ID,
			Details: &storedv1.SetupCache{
				ComponentId: x.claimed.AgentID, Image: p.agent.GetSandbox().GetImage(), ImageId: computer.ImageID(),
				Sources: todo.sources, FilesHash: cloned.GetFilesHash(),
			},
		})
	}
	if err != nil {
		x.log.Warn("the setup cache could not be written, which costs only time", "error", err)
	}
	return added
}
