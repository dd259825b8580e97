// Package execution drives one attempt at a run: computer, turns, checkpoint, publish.
// Each step is safe to repeat, so a new holder simply starts from the binding's phase.
// What comes from a guest has been checked by sandboxd, and its checkpoints by checkpointd.
package execution

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/component/resolver"
	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/nodes"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/coordinator/internal/appender"
)

const forever = time.Duration(math.MaxInt64)

// Driver holds what all of a coordinator's executions share.
type Driver struct {
	Config      *configv1.Config
	DB          *postgres.DB
	Runs        *runs.Holder
	Checkpoints checkpointdv1.CheckpointServiceClient
	Nodes       *nodes.Nodes
	Appender    *appender.Appender
	Log         *slog.Logger
}

type execution struct {
	*Driver
	*runs.Execution
	lease  runs.Lease
	log    *slog.Logger
	route  *nodes.Route
	report runs.Report
	// task is the current turn's, and spoken lists the agents that have had one.
	task   task
	spoken []string
	// dropped counts the events that Postgres refused.
	dropped int
	// progressed puts off the stall timeout.
	progressed func()
	observed   observed
}

// Drive takes a lease's execution to its end. If ctx ends first it writes
// nothing more, and leaves the turn running for the next holder.
func (d *Driver) Drive(ctx context.Context, lease runs.Lease) {
	x := &execution{Driver: d, lease: lease, log: d.Log.With("run", lease.Run), report: runs.Report{Timing: &apiv1.Timing{}}}
	err := x.watchedForStalls(ctx, x.run)
	pause, paused := errors.AsType[awaitingApproval](err)
	switch {
	case err == nil:
		x.log.Info("run completed", "session", x.SessionID)
		return
	case ctx.Err() != nil || errors.Is(err, runs.ErrLeaseLost):
	case paused:
		err = x.persist(ctx, func() error { return d.Runs.Pause(ctx, lease, pause, x.Agent.GetApprovalTimeoutSeconds()) })
	case mustWait(err):
		why := errors.Unwrap(err).Error()
		err = x.persist(ctx, func() error { return d.Runs.Postpone(ctx, lease, why) })
	default:
		cause := explain(err)
		if err = x.persist(ctx, func() error { return d.Runs.Fail(ctx, lease, cause, x.report) }); err == nil {
			x.log.Warn("execution failed", "reason", cause.Reason)
		}
	}
	x.log.Debug("lease given up", "cause", err)
}

func (x *execution) run(ctx context.Context) (err error) {
	err = x.persist(ctx, func() (err error) {
		x.Execution, err = x.Runs.GetExecution(ctx, x.lease)
		return err
	})
	if err == nil {
		err = x.reach(ctx, failpoint.Claimed)
	}
	if err != nil {
		return err
	}
	ctx, end := x.observeExecution(ctx)
	defer end(&err)
	if x.Turn > 0 {
		x.log.Info("adopting a running turn", "session", x.SessionID)
		x.route = x.Nodes.To(x.Computer.Node, x.Computer.Name)
	} else {
		x.report.Timing.QueueMs = runs.Milliseconds(x.Age)
	}
	var rest runs.Batch
	if runs.ComponentType(x.Submission) == component.WorkflowType && x.Submission.GetCommand() == nil {
		err = x.runWorkflow(ctx)
	} else {
		rest, err = x.runTurn(ctx)
	}
	if err != nil {
		return err
	}

	// The turn's last events are stored while its checkpoint is.
	stored := make(chan error, 1)
	go func() { stored <- x.store(ctx, rest) }()
	checkpoint, err := x.checkpoint(ctx, false)
	if err = errors.Join(<-stored, err); err != nil {
		return err
	}
	if x.dropped > 0 {
		x.report.Warnings = append(x.report.Warnings, fmt.Sprintf("%d progress events could not be stored and were dropped, since strict_persistence is off", x.dropped))
	}
	// A pack may have been found damaged since. The computer still holds everything.
	if err = x.publish(ctx, checkpoint); failure.Is(err, failure.CheckpointFailed) {
		if checkpoint, err = x.checkpoint(ctx, true); err == nil {
			err = x.publish(ctx, checkpoint)
		}
	}
	return err
}

func (x *execution) publish(ctx context.Context, checkpoint runs.Checkpoint) (err error) {
	ctx, end := x.observePhase(ctx, telemetry.Publish)
	defer end(&err)
	return x.persist(ctx, func() error {
		if err := failpoint.Reach(ctx, failpoint.Publish, x.SessionID); err != nil {
			return err
		}
		return x.Runs.Publish(ctx, x.lease, checkpoint, x.Submission, x.report)
	})
}

// resolve returns what the run executes, as its scope says.
func (x *execution) resolve(ctx context.Context) (c component.Component, err error) {
	err = x.persist(ctx, func() (err error) {
		c, err = resolver.Resolver{Config: x.Config, Conn: x.DB}.Resolve(ctx, x.source())
		return err
	})
	return c, err
}

func (x *execution) source() resolver.Run {
	return resolver.Run{ComponentID: x.AgentID, UserID: x.UserID, Submission: x.Submission}
}

// runTurn takes the one turn of an agent, a team or a command. It returns the last events, which are not stored yet.
func (x *execution) runTurn(ctx context.Context) (runs.Batch, error) {
	x.task = task{Prompt: x.Submission.GetMessage(), outputSchema: x.Submission.GetOutputSchema(), attach: true}
	if command := proto.CloneOf(x.Submission.GetCommand()); command != nil {
		command.Script = x.Submission.GetMessage()
		x.task = task{Command: command, attach: true}
	}
	if x.Turn == 0 {
		if err := x.begin(ctx); err != nil {
			return runs.Batch{}, err
		}
	}
	return x.take(ctx)
}

// begin resolves the agent, readies a computer and announces the first turn.
func (x *execution) begin(ctx context.Context) error {
	c, err := x.resolve(ctx)
	if err != nil {
		return err
	}
	var harnesses []*configv1.AgentSpec
	if x.Agent, _ = c.(*configv1.AgentSpec); x.Agent == nil {
		x.Agent = shellOf(c)
	} else if x.task.Command == nil {
		harnesses = append([]*configv1.AgentSpec{x.Agent}, x.Agent.GetMembers()...)
	}
	resumed, err := x.getComputer(ctx, harnesses)
	if err != nil {
		return err
	}
	x.Turn = 1
	return x.persist(ctx, func() error {
		if err := failpoint.Reach(ctx, failpoint.Begin, x.SessionID); err != nil {
			return err
		}
		return x.Runs.BeginTurn(ctx, x.lease, runs.Turn{Number: x.Turn, Agent: x.Agent, Incarnation: x.Computer.Incarnation, Resumed: resumed})
	})
}

// watchedForStalls ends fn with the reason `stalled` if it goes too long without progress.
func (x *execution) watchedForStalls(ctx context.Context, fn func(context.Context) error) error {
	seconds := x.Config.GetQueue().GetStallTimeoutSeconds()
	limit := config.Seconds(seconds)
	if limit == 0 {
		limit = forever
	}
	ctx, stall := context.WithCancelCause(ctx)
	defer stall(nil)
	timer := time.AfterFunc(limit, func() {
		stall(failure.New(failure.Stalled, "the run showed no progress for %g seconds: if its tools need longer, raise queue.stall_timeout_seconds", seconds))
	})
	defer timer.Stop()
	x.progressed = func() { timer.Reset(limit) }
	err := fn(ctx)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// persist repeats a transaction until Postgres answers. A repeat of one that
// had committed finds that under the session's lock.
func (x *execution) persist(ctx context.Context, fn func() error) error {
	return rpc.Retry(ctx, forever, fn)
}

// reach is a failpoint outside any call: an error there only delays the step.
func (x *execution) reach(ctx context.Context, point failpoint.Point) error {
	return x.persist(ctx, func() error { return failpoint.Reach(ctx, point, x.SessionID) })
}

func (x *execution) patience() time.Duration {
	return config.Seconds(x.Config.GetNodes().GetNodeLostSeconds())
}

// callGuest repeats a unary call until the guest answers, or counts as lost.
func (x *execution) callGuest(ctx context.Context, fn func(context.Context, guestv1.GuestServiceClient) error) error {
	return rpc.Retry(ctx, x.patience(), func() error {
		ctx, cancel := context.WithTimeout(ctx, max(x.patience(), time.Minute))
		defer cancel()
		return fn(ctx, guestv1.NewGuestServiceClient(x.route))
	})
}

func (x *execution) fence() *guestv1.Fence {
	return &guestv1.Fence{Computer: x.Computer.Name, Secret: x.Computer.Secret, Incarnation: x.Computer.Incarnation, Epoch: x.lease.Epoch}
}

// clock adds the time until stop is called to one figure of the run's timing.
func (x *execution) clock(total *float64) (stop func()) {
	began := time.Now()
	return func() {
		*total += runs.Milliseconds(time.Since(began))
		x.progressed()
	}
}
