package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func newApprove() *cobra.Command {
	return newDecision("approve", "Let a paused run's tool calls run", true)
}

func newDeny() *cobra.Command {
	return newDecision("deny", "Refuse a paused run's tool calls; the run goes on", false)
}

func newDecision(name, short string, approved bool) *cobra.Command {
	var note string
	cmd := remoteCommand(&cobra.Command{
		Use:   name + " RUN [TOOL-CALL...]",
		Short: short,
		Long:  short + ". With no tool call named, it answers all that wait.",
		Args:  argCount(1, -1),
	}, func(ctx context.Context, r *remote, args []string) error {
		run, err := r.peek(ctx, args[0])
		if err != nil {
			return err
		}
		if run.GetStatus() != apiv1.RunStatus_RUN_STATUS_PAUSED {
			return fmt.Errorf("run %s is %s, and awaits no decision", run.GetId(), statusName(run.GetStatus()))
		}
		calls := args[1:]
		if len(calls) == 0 {
			for _, call := range run.GetAwaitingApproval() {
				calls = append(calls, call.GetId())
			}
		}
		req := &apiv1.ContinueRunRequest{RunId: run.GetId()}
		for _, id := range calls {
			req.Decisions = append(req.Decisions, &apiv1.Decision{ToolCallId: id, Approved: approved, Note: note})
		}
		run, err = r.Runs.ContinueRun(ctx, req)
		if err != nil {
			return err
		}
		return r.printRuns([]*apiv1.Run{run})
	})
	if !approved {
		cmd.Flags().StringVar(&note, "note", "", "why, for the agent")
	}
	return cmd
}

// peek reads a run with no more rights than it takes to start one.
func (r *remote) peek(ctx context.Context, id string) (*apiv1.Run, error) {
	return r.Runs.WaitRun(ctx, &apiv1.WaitRunRequest{RunId: id, Timeout: &durationpb.Duration{}})
}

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
		a.nameCommands(id)
		return
	}
	if !a.keys.inForeground() {
		// The question is asked all the same, for when the job is brought back.
		a.nameCommands(id)
	}
	answers := a.keys.expect(len(calls))
	ctx, a.stop = context.WithCancel(ctx)
	a.working.Go(func() {
		req := &apiv1.ContinueRunRequest{RunId: id}
		for _, call := range calls {
			printf(a.err, "%s\nAllow it? [y/N, or say why not] ", describeCall(call))
			line, answered := a.nextAnswer(ctx, answers)
			if !answered {
				printf(a.err, "\n")
				if ctx.Err() == nil {
					a.nameCommands(id)
				}
				return
			}
			req.Decisions = append(req.Decisions, decisionFrom(call, line))
		}
		if _, err := a.Runs.ContinueRun(ctx, req); err != nil && ctx.Err() == nil {
			printf(a.err, "The answer was not taken (%s): try `turnstead approve %s` or `turnstead deny %[2]s`.\n", printable(status.Convert(err).Message()), id)
		}
	})
}

// stillAwaits reports whether a run is paused for exactly these calls.
func stillAwaits(run *apiv1.Run, calls []*apiv1.ToolCall) bool {
	sameID := func(a, b *apiv1.ToolCall) bool { return a.GetId() == b.GetId() }
	return run.GetStatus() == apiv1.RunStatus_RUN_STATUS_PAUSED && slices.EqualFunc(run.GetAwaitingApproval(), calls, sameID)
}

func (a *asker) nameCommands(runID string) {
	printf(a.err, "The run is paused: answer with `turnstead approve %s` or `turnstead deny %[1]s`.\n", runID)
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

func decisionFrom(call *apiv1.ToolCall, line string) *apiv1.Decision {
	word := strings.ToLower(line)
	decision := &apiv1.Decision{ToolCallId: call.GetId(), Approved: word == "y" || word == "yes"}
	if !slices.Contains([]string{"y", "yes", "n", "no"}, word) {
		decision.Note = line
	}
	return decision
}

// describeCall shows all of a call, since that is what is being approved.
func describeCall(call *apiv1.ToolCall) string {
	var arguments bytes.Buffer
	if json.Indent(&arguments, []byte(call.GetArguments()), "", "  ") != nil {
		arguments.WriteString(call.GetArguments())
	}
	if call.GetTruncated() {
		arguments.WriteString("\n(The call is longer than what is shown.)")
	}
	return printable(fmt.Sprintf("The agent asks to use %s (%s):\n%s", call.GetName(), call.GetId(), &arguments))
}
