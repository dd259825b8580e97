// Package execution drives one attempt at a run. This file is the whole of it, in
// order. Each phase takes what it needs and returns what it made.
//
// A coordinator can stop at any point, and the turn goes on in its computer
// without it. Another coordinator then adopts the execution, which means that it
// gets the lease and runs these same phases from the top. Each step is committed
// before the act that it announces, and each act is safe to repeat. So a phase
// only has to look at what Postgres says has been done: the adopter reads the plan
// instead of resolving it, connects to the computer instead of making one, and
// follows the turn from its last stored event. The guest ignores the repeated start.
//
// What comes from a guest has been checked by sandboxd, and its checkpoints by checkpointd.
package execution

import (
	"context"
	"errors"
	"log/slog"

	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/services/coordinator/internal/computers"
	"github.com/turnstead/turnstead/services/coordinator/internal/progress"
)

// execution is what every phase may rely on. Its fields are all set before run
// is called, and no phase changes them.
type execution struct {
	*Driver
	lease runs.Lease
	// claimed is what Postgres said when this holder got the lease.
	claimed *runs.Execution
	tracker *progress.Tracker
	log     *slog.Logger
	// steered is ready when a message or an interrupt may have been committed since claimed was read.
	steered <-chan struct{}
	// recordQueueWait is called once it is clear that the run will not go back to the queue.
	recordQueueWait func()
}

// run takes the execution as far as it can go. Even with an error it returns
// what it knows, since a failed run still reports what it used. ctx also ends at
// a stall or a timeout, and held lasts as long as the lease.
func (x *execution) run(ctx, held context.Context) (report runs.Report, err error) {
	defer panics.Recover(&err)

	plan, err := x.choosePlan(ctx)
	if err != nil {
		return report, err
	}
	todo, err := x.planPreparation(ctx, plan)
	if err != nil {
		return report, err
	}
	if err := x.checkAccess(ctx, plan, todo); err != nil {
		return report, err
	}
	var computer *computers.Computer
	if todo != nil {
		x, computer, err = x.prepare(ctx, plan, *todo)
	} else {
		computer, err = x.getComputer(ctx, plan)
	}
	if err != nil {
		return report, err
	}
	return x.takeTurns(ctx, held, plan, computer)
}

// takeTurns does the run's own work on a computer that holds its files, and publishes it.
func (x *execution) takeTurns(ctx, held context.Context, plan plan, computer *computers.Computer) (_ runs.Report, err error) {
	at := &site{computer: computer, saver: x.newSaver(plan, computer), steerer: x.newSteerer(computer)}
	var done work
	if plan.workflow != nil {
		done, err = x.runWorkflow(ctx, plan, at)
	} else {
		done, err = x.runSingleTurn(ctx, plan, at)
	}
	for err == nil {
		done.report, err = x.save(ctx, plan, at, done)
		if !errors.Is(err, runs.ErrMessagesWaiting) {
			return done.report, plan.offerResume(err)
		}
		done.report, err = done.lastTurn().takeLateMessages(ctx)
	}
	x.saveUnfinished(ctx, held, done, err)
	return done.report, plan.offerResume(err)
}

// site is an execution's computer, with what looks after it across turns.
type site struct {
	computer *computers.Computer
	saver    *saver
	steerer  *steerer
}

// work is what an execution's turns have made, beside the files in the computer.
type work struct {
	report runs.Report
	// promptedAgents lists the agents whose conversations the checkpoint must hold.
	promptedAgents []string
	// turns has those that this holder followed. The last one's events may not be flushed yet.
	turns []*follower
}

// lastTurn is nil if this holder has followed none.
func (w work) lastTurn() *follower {
	if len(w.turns) == 0 {
		return nil
	}
	return w.turns[len(w.turns)-1]
}

// begun reports whether an earlier holder announced a turn, and so fixed the plan and the computer.
func (x *execution) begun() bool { return x.claimed.Turn > 0 }

// warn tells the run's watchers of something that ends nothing. If it cannot, the execution is over anyway.
func (x *execution) warn(ctx context.Context, text string) {
	_ = persist(ctx, func() error { return x.Holder.Warn(ctx, x.lease, text) })
}
