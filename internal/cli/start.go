package cli

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const cancelTimeout = 15 * time.Second

// startFlags are common to the commands that queue a run.
type startFlags struct {
	followFlags
	key    string
	detach bool
}

func (f *startFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.key, "idempotency-key", "", "a repeat with this key follows the first run")
	cmd.Flags().BoolVarP(&f.detach, "detach", "d", false, "print the run's id and return at once")
	f.followFlags.add(cmd)
}

// start calls queue, and follows the run that it returns. Ctrl-C cancels that run.
func (r *remote) start(ctx context.Context, flags startFlags, queue func(context.Context) (*apiv1.Run, error)) error {
	// Ctrl-C ends ctx, but must not end the calls below: a request that has been
	// sent may be accepted, and only its answer names the run to cancel. So they
	// use a context of their own, which ends cancelTimeout after Ctrl-C.
	callCtx, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	stopTimeout := context.AfterFunc(ctx, func() { time.AfterFunc(cancelTimeout, giveUp) })
	defer stopTimeout()
	run, err := queue(callCtx)
	switch {
	case err != nil:
		return err
	case flags.detach && r.json:
		return printJSON(r.out, run)
	case flags.detach:
		printf(r.out, "%s\n", run.GetId())
		return nil
	case run.GetWaitingOn() != "" && !r.json:
		printf(r.err, "waiting for run %s, which is ahead in this session\n", run.GetWaitingOn())
	case run.GetWaitingFor() == "user_limit" && !r.json:
		printf(r.err, "waiting for another run of this user to end, since queue.max_running_per_user are running or paused\n")
	}
	var afterCancel atomic.Pointer[apiv1.Run]
	stopCancelling := context.AfterFunc(ctx, func() {
		ended, err := r.Runs.CancelRun(callCtx, &apiv1.CancelRunRequest{RunId: run.GetId()})
		afterCancel.Store(ended)
		if err != nil && callCtx.Err() == nil {
			printf(r.err, "The run could not be cancelled: try `turnstead cancel %s`.\n", run.GetId())
			giveUp()
		}
	})
	defer stopCancelling()
	err = r.follow(callCtx, run.GetId(), 0, flags.followFlags)
	if err == nil || ctx.Err() == nil {
		return err
	}
	// The cancel's answer says what is kept, even if the stream was lost before the run's last event.
	if ended := afterCancel.Load(); ended.GetStatus() == apiv1.RunStatus_RUN_STATUS_CANCELLED {
		err = unfinishedError(ended)
	}
	return exitError{exitInterrupted, err.Error()}
}
