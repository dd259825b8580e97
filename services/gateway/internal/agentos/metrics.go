package agentos

import (
	"cmp"

	"github.com/turnstead/turnstead/internal/component"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func metrics(u *apiv1.Usage) object {
	return object{
		"input_tokens": u.GetInputTokens(), "output_tokens": u.GetOutputTokens(), "total_tokens": u.GetInputTokens() + u.GetOutputTokens(),
		"cache_read_tokens": u.GetCacheReadTokens(), "cache_write_tokens": u.GetCacheWriteTokens(), "reasoning_tokens": u.GetReasoningTokens(), "cost": u.GetCostUsd(),
	}
}

func runMetrics(run *apiv1.Run) object {
	o := metrics(run.GetUsage())
	if run.GetStartTime() != nil {
		o["duration"] = run.GetEndTime().AsTime().Sub(run.GetStartTime().AsTime()).Seconds()
	}
	if run.GetComponentType() == component.WorkflowType {
		o["steps"] = stepMetrics(run.GetSteps())
	}
	return o
}

// completedMetrics is runMetrics for the event with which a run completes. run is only an outline.
func completedMetrics(run *apiv1.Run, event *apiv1.RunEvent) object {
	completed := event.GetCompleted()
	o := metrics(completed.GetUsage())
	if run.GetComponentType() == component.WorkflowType {
		sinceCreation := event.GetCreateTime().AsTime().Sub(run.GetCreateTime().AsTime())
		o["duration"] = max(0, sinceCreation.Seconds()-completed.GetMetadata().GetTiming().GetQueueMs()/1000)
		o["steps"] = stepMetrics(completed.GetSteps())
	}
	return o
}

// stepMetrics sums the iterations of each step that has run.
func stepMetrics(steps []*apiv1.StepResult) object {
	all := object{}
	used := map[string]*apiv1.Usage{}
	for _, step := range steps {
		if step.GetSkipped() {
			continue
		}
		id := step.GetStepId()
		used[id] = cmp.Or(used[id], &apiv1.Usage{})
		used[id].Add(step.GetUsage())
		all[id] = object{"step_name": id, "executor_type": executorType(step), "executor_name": id, "metrics": metrics(used[id])}
	}
	return all
}

func executorType(step *apiv1.StepResult) string {
	switch {
	case step.GetIterations() > 0:
		return "loop"
	case step.ExitCode != nil || step.GetPushed() != nil:
		return "function"
	}
	return "agent"
}
