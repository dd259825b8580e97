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
	"log/slog"

	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/runs"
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
	// recordQueueWait is called once it is clear that the run will not go back to the queue.
	recordQueueWait func()
}

// run takes the execution as far as it can go. Even with an error it returns
// what it knows, since a failed run still reports what it used.
func (x *execution) run(ctx context.Context) (report runs.Report, err error) {
	defer panics.Recover(&err)

	plan, err := x.choosePlan(ctx)
	if err != nil {
		return report, err
	}
	computer, err := x.getComputer(ctx, plan)
	if err != nil {
		return report, err
	}
	var done work
	if plan.workflow != nil {
		done, err = x.runWorkflow(ctx, plan, computer)
	} else {
		done, err = x.runSingleTurn(ctx, plan, computer)
	}
	report = done.report
	if err != nil {
		return report, err
	}
	return x.save(ctx, plan, computer, done)
}

// work is what an execution's turns have made, beside the files in the computer.
type work struct {
	report runs.Report
	// promptedAgents lists the agents whose conversations the checkpoint must hold.
	promptedAgents []string
	// events has an entry for each turn that this holder followed. The last one may not be flushed yet.
	events []*eventWriter
}

// begun reports whether an earlier holder announced a turn, and so fixed the plan and the computer.
func (x *execution) begun() bool { return x.claimed.Turn > 0 }
