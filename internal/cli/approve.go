package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func newApprove() *cobra.Command {
	decision := &apiv1.Decision{Approved: true}
	cmd := newDecision("approve", "Let a paused run's tool calls run, or accept its plan", decision)
	cmd.Flags().BoolVar(&decision.Remember, "remember", false, "also allow the like of each call, for the rest of the session")
	cmd.Flags().StringVar(&decision.Arguments, "arguments", "", "a JSON object that replaces the arguments of the one call")
	cmd.MarkFlagsMutuallyExclusive("remember", "arguments")
	return cmd
}

func newDeny() *cobra.Command {
	decision := &apiv1.Decision{}
	cmd := newDecision("deny", "Refuse a paused run's tool calls; the run goes on", decision)
	cmd.Flags().StringVar(&decision.Note, "note", "", "why, for the agent")
	return cmd
}

// newDecision returns a command that gives each call a copy of the decision.
func newDecision(name, short string, decision *apiv1.Decision) *cobra.Command {
	return remoteCommand(&cobra.Command{
		Use:   name + " RUN [TOOL-CALL...]",
		Short: short,
		Long:  short + ". With no tool call named, it answers all that wait.",
		Args:  argCount(1, -1),
	}, func(ctx context.Context, r *remote, args []string) error {
		waiting, err := r.waitingCalls(ctx, args[0])
		if err != nil {
			return err
		}
		ids := args[1:]
		if len(ids) == 0 {
			ids = callIDs(waiting, func(call *apiv1.ToolCall) bool { return !decision.GetApproved() || !call.NeedsResult() })
		}
		if len(ids) == 0 {
			return fmt.Errorf("run %s awaits a text, and no approval: give it with `turnstead answer %[1]s TEXT`", args[0])
		}
		if len(ids) > 1 && decision.GetArguments() != "" {
			return exitError{exitUsage, fmt.Sprintf("--arguments edits one call: name one of %q", ids)}
		}
		return r.decide(ctx, args[0], ids, decision)
	})
}

func newAnswer() *cobra.Command {
	var id string
	decision := &apiv1.Decision{}
	cmd := remoteCommand(&cobra.Command{
		Use:   "answer RUN TEXT",
		Short: "Answer a paused run's question, or give the result of its tool",
		Long:  `Answer a paused run's question, or give the result of one of its caller_tools. A TEXT of "-" is read from stdin.`,
		Args:  argCount(2, -1),
	}, func(ctx context.Context, r *remote, args []string) error {
		text, err := r.readMessage(args[1:])
		if err != nil {
			return err
		}
		decision.Result = &text
		waiting, err := r.waitingCalls(ctx, args[0])
		if err != nil {
			return err
		}
		ids := callIDs(waiting, (*apiv1.ToolCall).NeedsResult)
		switch {
		case id != "":
			ids = []string{id}
		case len(ids) == 0:
			return fmt.Errorf("run %s awaits approval, and no text: use %s", args[0], answeringCommands(args[0], waiting))
		case len(ids) > 1:
			return exitError{exitUsage, fmt.Sprintf("several calls wait: name one of %q with --call", ids)}
		}
		return r.decide(ctx, args[0], ids, decision)
	})
	cmd.Flags().StringVar(&id, "call", "", "the tool call, if several wait")
	cmd.Flags().BoolVar(&decision.IsError, "error", false, "the text tells of a failure")
	return cmd
}

func callIDs(calls []*apiv1.ToolCall, wanted func(*apiv1.ToolCall) bool) (ids []string) {
	for _, call := range calls {
		if wanted(call) {
			ids = append(ids, call.GetId())
		}
	}
	return ids
}

// waitingCalls fails unless the run is paused.
func (r *remote) waitingCalls(ctx context.Context, runID string) ([]*apiv1.ToolCall, error) {
	run, err := r.peek(ctx, runID)
	if err == nil && run.GetStatus() != apiv1.RunStatus_RUN_STATUS_PAUSED {
		return nil, fmt.Errorf("run %s is %s, and awaits no decision", run.GetId(), statusName(run.GetStatus()))
	}
	return run.GetAwaitingApproval(), err
}

func (r *remote) decide(ctx context.Context, runID string, callIDs []string, decision *apiv1.Decision) error {
	req := &apiv1.ContinueRunRequest{RunId: runID}
	for _, id := range callIDs {
		own := proto.CloneOf(decision)
		own.ToolCallId = id
		req.Decisions = append(req.Decisions, own)
	}
	run, err := r.Runs.ContinueRun(ctx, req)
	if err != nil {
		return err
	}
	return r.printRuns([]*apiv1.Run{run})
}

// peek reads a run with no more rights than it takes to start one.
func (r *remote) peek(ctx context.Context, id string) (*apiv1.Run, error) {
	return r.Runs.WaitRun(ctx, &apiv1.WaitRunRequest{RunId: id, Timeout: &durationpb.Duration{}})
}
