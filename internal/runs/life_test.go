package runs_test

import (
	"testing"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/internal/runs/runstest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func usage(input int64, cost float64) *apiv1.RunEvent {
	return &apiv1.RunEvent{Kind: &apiv1.RunEvent_Usage{Usage: &apiv1.Usage{InputTokens: input, CostUsd: cost}}}
}

func TestRunCompletesAndTheNextStartsFromIt(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.addNode("node", 1)
	id := r.enqueue("s")
	equal(t, "status", r.get(id).GetStatus(), pending)
	run := r.Claim()
	equal(t, "message", run.Submission.GetMessage(), "hello")
	computer, err := r.place(run.Lease)
	must(t, err)
	call := &apiv1.ToolCall{Id: "1", Name: "Bash", Arguments: "{}", Result: "ok"}
	run.Begin().Append(runstest.Text("a"), &apiv1.RunEvent{Kind: &apiv1.RunEvent_ToolCompleted{ToolCompleted: call}}, usage(7, 0.5))
	equal(t, "status", r.get(id).GetStatus(), running)
	lost, skipped, err := r.db.Renew(t.Context(), []runs.Lease{run.Lease})
	must(t, err, r.db.Expire(t.Context()), r.db.ApplyRetention(t.Context()))
	equal(t, "leases not renewed", len(lost)+len(skipped), 0)
	run.Publish("done")

	got := r.get(id)
	equal(t, "status", got.GetStatus(), completed)
	equal(t, "content", got.GetContent(), "done")
	equal(t, "tool result", got.GetToolCalls()[0].GetResult(), "ok")
	equal(t, "input tokens", got.GetUsage().GetInputTokens(), 7)
	equal(t, "conversation", got.GetMetadata().GetSandbox().GetConversationId(), "conversation")
	equal(t, "log", r.log(id), "started a tool_completed usage completed")

	next := r.start("s")
	equal(t, "recovery point", next.Checkpoint.String(), got.GetMetadata().GetSandbox().GetCheckpoint().GetId())
	equal(t, "conversations", next.Conversations, map[string]string{"coder": "conversation"})
	computer.Warm, computer.Incarnation = true, "incarnation"
	equal(t, "computer", next.Computer, computer)

	next.Append(runstest.Text("partial")).Fail(failure.ModelError, "401")
	got = r.get(next.Lease.Run)
	equal(t, "status", got.GetStatus(), failed)
	equal(t, "content", got.GetContent(), "partial")
	equal(t, "recovery run", got.GetMetadata().GetSandbox().GetRecoveryRunId(), id.String())
	retired, err := r.db.RetiredComputers(t.Context(), nil)
	must(t, err)
	equal(t, "retired computers", retired, []runs.Computer{{Name: computer.Name, Provider: "docker", Node: "node"}})

	last := r.start("s")
	equal(t, "recovery point after a failure", last.Checkpoint, next.Checkpoint)
	equal(t, "computer after a failure", last.Computer, nil)
}
