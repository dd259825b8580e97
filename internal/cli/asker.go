package cli

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"google.golang.org/grpc/status"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// asker puts a pause to the user while the run's events are still being read,
// since somebody else may answer it, or cancel the run.
type asker struct {
	*remote
	// keys is nil without a terminal.
	keys    *keyboard
	stop    context.CancelFunc
	working sync.WaitGroup
}

// ask shows a pause that has not been answered yet, and on a terminal asks about each call.
func (a *asker) ask(ctx context.Context, pause *apiv1.RunEvent) {
	id := pause.GetRunId()
	calls := pause.GetPaused().GetAwaitingApproval()
	if run, err := a.peek(ctx, id); err == nil && !stillAwaits(run, calls) {
		return
	}
	if a.keys == nil {
		for _, call := range calls {
			printf(a.err, "%s\n", describeCall(call))
		}
		a.nameCommands(id, calls)
		return
	}
	if !a.keys.inForeground() {
		// The question is asked all the same, for when the job is brought back.
		a.nameCommands(id, calls)
	}
	answers := a.keys.expect(len(calls))
	ctx, a.stop = context.WithCancel(ctx)
	a.working.Go(func() {
		req := &apiv1.ContinueRunRequest{RunId: id}
		for _, call := range calls {
			printf(a.err, "%s\n%s ", describeCall(call), promptFor(call))
			line, answered := a.nextAnswer(ctx, answers)
			if !answered {
				printf(a.err, "\n")
				if ctx.Err() == nil {
					a.nameCommands(id, calls)
				}
				return
			}
			req.Decisions = append(req.Decisions, decisionFrom(call, line))
		}
		if _, err := a.Runs.ContinueRun(ctx, req); err != nil && ctx.Err() == nil {
			printf(a.err, "The answer was not taken (%s): try %s.\n", printable(status.Convert(err).Message()), answeringCommands(id, calls))
		}
	})
}

// stillAwaits reports whether a run is paused for exactly these calls.
func stillAwaits(run *apiv1.Run, calls []*apiv1.ToolCall) bool {
	sameID := func(a, b *apiv1.ToolCall) bool { return a.GetId() == b.GetId() }
	return run.GetStatus() == apiv1.RunStatus_RUN_STATUS_PAUSED && slices.EqualFunc(run.GetAwaitingApproval(), calls, sameID)
}

func (a *asker) nameCommands(runID string, calls []*apiv1.ToolCall) {
	printf(a.err, "The run is paused: answer with %s.\n", answeringCommands(runID, calls))
}

func answeringCommands(runID string, calls []*apiv1.ToolCall) string {
	if slices.ContainsFunc(calls, (*apiv1.ToolCall).NeedsResult) {
		return fmt.Sprintf("`turnstead answer %s TEXT` or `turnstead deny %[1]s`", runID)
	}
	return fmt.Sprintf("`turnstead approve %s` or `turnstead deny %[1]s`", runID)
}

// nextAnswer waits for a line. There is none if the question is withdrawn, or if the input has ended.
func (a *asker) nextAnswer(ctx context.Context, answers <-chan string) (line string, answered bool) {
	select {
	case line := <-answers:
		return line, true
	case <-ctx.Done():
		return "", false
	case <-a.keys.ended:
		// Answers may have been typed just before the end.
		if len(answers) > 0 {
			return <-answers, true
		}
		return "", false
	}
}

// withdraw ends the open question, if there is one.
func (a *asker) withdraw() {
	if a.stop != nil {
		a.stop()
		a.working.Wait()
		a.keys.expect(0)
		a.stop = nil
	}
}
