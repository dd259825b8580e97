package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/status"

	"github.com/turnstead/turnstead/internal/failure"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// followFlags say how a command shows a run.
type followFlags struct {
	timing, reasoning bool
	// structured keeps stdout for the answer's JSON.
	structured bool
	// leaveStdin is set for a run that takes neither messages nor decisions.
	leaveStdin bool
}

func (f *followFlags) add(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.timing, "timing", false, "show where the run's time went")
}

// follow shows a run's events from index first, and fails unless the run completes.
func (r *remote) follow(ctx context.Context, id string, first int32, flags followFlags) error {
	view := &transcript{out: r.out, notes: r.err, live: isTerminal(r.out), reasoning: flags.reasoning, warned: map[string]bool{}}
	if flags.structured {
		view.out = r.err
	}
	var keys *keyboard
	if !flags.leaveStdin {
		keys = r.listen(ctx, id)
	}
	defer keys.close()
	questions := &asker{remote: r, keys: keys}
	defer questions.withdraw()
	expired := false
	for event, err := range r.Watch(ctx, id, first) {
		// A run that is paused stays so through these two.
		if event.GetMessageSent() == nil && event.GetWarning() == nil {
			questions.withdraw()
		}
		switch {
		case failure.Is(err, failure.EventsExpired):
			expired = true
		case failure.Is(err, failure.RunNotFound):
			return err
		case err != nil:
			view.flush()
			view.endLine()
			return fmt.Errorf("lost run %s (%s): it goes on, and `turnstead attach %[1]s` follows it", id, status.Convert(err).Message())
		case r.json:
			if err := printJSON(r.out, event); err != nil {
				return err
			}
		default:
			view.show(event)
			if event.GetPaused() != nil {
				questions.ask(ctx, event)
			}
		}
	}
	run, err := r.Wait(ctx, id)
	if err != nil {
		return err
	}
	// A push has no text among its events.
	if (expired || run.GetPush() != nil && run.GetPushed() != nil) && !r.json {
		view.held = run.GetContent()
	}
	view.flush()
	view.endLine()

	if run.GetStatus() != apiv1.RunStatus_RUN_STATUS_COMPLETED {
		if !r.json {
			showCost(view, run)
		}
		return unfinishedError(run)
	}
	if !r.json {
		if view.answer != nil {
			view.out = view.answer
			view.held = run.GetContent()
			view.flush()
			view.endLine()
		}
		if output := run.GetStructuredOutput(); output != "" && (flags.structured || output != strings.TrimSpace(run.GetContent())) {
			printf(r.out, "%s\n", printable(output))
		}
		summarise(view, run, flags.timing)
	}
	if run.GetExitCode() != 0 {
		return exitError{code: int(run.GetExitCode())}
	}
	return nil
}
