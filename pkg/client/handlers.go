package client

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// maxResultBytes is the server's limit on a tool's result.
const maxResultBytes = 64 << 10

// Tool runs one of an agent's caller_tools. The model is told of an error, and the run goes on.
type Tool func(ctx context.Context, arguments json.RawMessage) (string, error)

// Handlers answer the calls for which a run pauses. Any may be left out.
type Handlers struct {
	Tools map[string]Tool
	// Approve decides on a call or a plan. It need not set the decision's ToolCallId, and may return nil to leave the call open.
	Approve func(ctx context.Context, call *apiv1.ToolCall) (*apiv1.Decision, error)
	// Answer replies to the agent's question. The options are only suggestions.
	Answer func(ctx context.Context, question string, options []string) (string, error)
}

// Finish is Wait, and answers each pause with the handlers, one call at a time. It returns a run that is
// still paused only if no handler takes any of its calls. An error of Approve or Answer leaves the run paused.
func (c *Client) Finish(ctx context.Context, runID string, handlers Handlers) (*apiv1.Run, error) {
	// A handler is not called again for a decision that was refused only because somebody else had answered another call.
	unsent := map[string]*apiv1.Decision{}
	for {
		run, err := c.Wait(ctx, runID)
		if err != nil || run.GetStatus() != apiv1.RunStatus_RUN_STATUS_PAUSED {
			return run, err
		}
		req := &apiv1.ContinueRunRequest{RunId: runID}
		for _, call := range run.GetAwaitingApproval() {
			key := call.GetId() + " " + call.GetArguments()
			if unsent[key] == nil {
				unsent[key], err = handlers.decide(ctx, call)
			}
			if err != nil {
				return run, err
			}
			if unsent[key] != nil {
				req.Decisions = append(req.Decisions, unsent[key])
			}
		}
		if len(req.GetDecisions()) == 0 {
			return run, nil
		}
		_, err = callPatiently(ctx, c, c.Runs.ContinueRun, req)
		if err == nil {
			clear(unsent)
		} else if Reason(err) != "invalid_state" {
			return run, err
		}
	}
}

// decide returns nil if no handler takes the call.
func (h Handlers) decide(ctx context.Context, call *apiv1.ToolCall) (*apiv1.Decision, error) {
	switch {
	case call.GetAwaits() == apiv1.AwaitsResult && h.Tools[call.GetName()] != nil:
		result, err := h.Tools[call.GetName()](ctx, json.RawMessage(call.GetArguments()))
		return resultOf(call, result, err), nil
	case call.GetAwaits() == apiv1.AwaitsAnswer && h.Answer != nil:
		question, options := call.Question()
		answer, err := h.Answer(ctx, question, options)
		return resultOf(call, answer, nil), err
	case !call.NeedsResult() && h.Approve != nil:
		decision, err := h.Approve(ctx, call)
		if decision != nil {
			decision = proto.CloneOf(decision)
			decision.ToolCallId = call.GetId()
		}
		return decision, err
	}
	return nil, nil
}

func resultOf(call *apiv1.ToolCall, result string, err error) *apiv1.Decision {
	failed := err != nil
	if failed {
		result = err.Error()
	}
	result = strings.ToValidUTF8(result, "\uFFFD")
	if len(result) > maxResultBytes {
		result = fmt.Sprintf("The result has %d bytes, and the limit is %d. Ask for less.", len(result), maxResultBytes)
		failed = true
	}
	return &apiv1.Decision{ToolCallId: call.GetId(), Result: &result, IsError: failed}
}
