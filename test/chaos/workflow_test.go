//go:build integration && failpoints

package chaos

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/container"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/stack"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const example = "../../examples/workflow/"

func TestWorkflowOutlivesItsCoordinatorAndItsComputer(t *testing.T) {
	c, ctx := newCluster(t, lease), t.Context()
	for _, d := range must(component.ReadDocuments("example", must(os.ReadFile(example+"components.yaml")))) {
		must(c.gateway().Components.CreateComponent(ctx, &apiv1.CreateComponentRequest{ComponentType: d.Type, Config: must(structpb.NewStruct(d.Config)), Stage: "published"}))
	}
	submit := func(req *apiv1.CreateRunRequest) string {
		req.AgentId, req.SessionId = "ship", "s"
		return must(c.gateway().Submit(ctx, req)).GetId()
	}
	completed := func(id string) *apiv1.Run {
		run := must(c.gateway().Wait(ctx, id))
		if run.GetStatus() != apiv1.RunStatus_RUN_STATUS_COMPLETED || run.GetAttempt() != 1 {
			t.Fatalf("want a run that completed at its first attempt, got %v", run)
		}
		return run
	}
	completed(submit(&apiv1.CreateRunRequest{Command: &apiv1.Command{Script: "cat > test.sh", Stdin: string(must(os.ReadFile(example + "project/test.sh")))}}))

	// The writer gets it right at its second try.
	id := submit(&apiv1.CreateRunRequest{Message: `@run echo try >> tries; [ $(wc -l < tries) = 2 ] && echo 'echo "Hello, $1!"' > greet.sh` + "\n@hold writing\n@say written"})
	if !c.reached("writing") {
		return
	}
	for _, p := range c.replicas[stack.Coordinator] {
		p.kill()
	}
	for _, p := range c.replicas[stack.Coordinator] {
		p.start()
	}
	// The next holder dies just before a step's output is committed, and the one after it just after.
	for _, point := range []failpoint.Point{failpoint.Commit, failpoint.Committed} {
		c.arm(step{stack.Coordinator, point, "advance"}, failpoint.Kill)
		c.model.Release("writing")
		c.caughtCoordinator().mend(failpoint.Kill)
	}
	run := completed(id)

	var course []string
	for event, err := range c.gateway().Watch(ctx, id, 0) {
		if must(event, err).GetStepStarted() != nil {
			course = append(course, fmt.Sprint(event.GetStepId(), event.GetStepStarted().GetIteration(), "("))
		} else if step := event.GetStepCompleted(); step != nil {
			course = append(course, fmt.Sprint(step.GetExitCode(), ")"))
		}
	}
	if got, want := strings.Join(course, ""), "fix0(write1(0)test1(1)review1(0)write2(0)test2(0)review2(0)0)"; got != want || run.GetStopReason() != "" {
		t.Errorf("the steps were %s and not %s; the stop reason is %q", got, want, run.GetStopReason())
	}
	requests := c.model.Requests()
	if len(requests) != 6 || !strings.Contains(requests[3].Prompt(), "greet.sh Ada printed") || run.GetUsage().GetInputTokens() != 60 {
		t.Fatalf("want 6 model calls, all counted, of which the fourth has the tests' output: got %d, and %v", len(requests), run.GetUsage())
	}

	for _, found := range must(c.containers()) {
		must(0, c.docker.ContainerRemove(ctx, found.ID, container.RemoveOptions{Force: true}))
	}
	second := completed(submit(&apiv1.CreateRunRequest{Message: "@run cat tries"}))
	if steps := second.GetSteps(); second.GetMetadata().GetSandbox().GetResumed() || len(steps) != 4 || steps[0].GetOutput() != "try\ntry" {
		t.Errorf("want one iteration, on a new computer that has the files: got %v", second)
	}
	requests = c.model.Requests()
	writer, reviewer := requests[7].UserTexts(), requests[8].UserTexts()
	isReview := func(prompt string) bool { return strings.HasPrefix(prompt, "Review") }
	if len(writer) != 3 || slices.ContainsFunc(writer, isReview) || len(reviewer) != 3 || len(slices.DeleteFunc(slices.Clone(reviewer), isReview)) > 0 {
		t.Errorf("each agent must have its own three prompts: got\n%q\n%q", writer, reviewer)
	}
	if left := c.count("SELECT count(*) FROM turnstead.turns"); left != 0 {
		t.Errorf("%d records of turns outlived their execution", left)
	}
}
