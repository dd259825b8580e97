//go:build integration

package e2e

import (
	"slices"
	"testing"

	"github.com/docker/docker/api/types/container"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func sessionsOf(containers []container.Summary) (ids []string) {
	for _, found := range containers {
		ids = append(ids, found.Labels["turnstead.session"])
	}
	return slices.Sorted(slices.Values(ids))
}

func (w *world) holds(sessions ...string) {
	w.t.Helper()
	pgtest.Eventually(w.t, "the engine holds the right computers", func() bool { return slices.Equal(sessionsOf(w.containers()), sessions) })
}

func TestFullNodeGivesUpItsOldestComputerOrMakesRunsWait(t *testing.T) {
	t.Parallel()
	r := newWorld(t, "nodes: {max_computers: 2}\nqueue: {max_concurrency: 3}\n"+agent("claude")).start()
	for _, session := range []string{"a", "b", "a", "c"} {
		r.exec(session, "echo "+session+" >> log")
	}
	r.holds("a", "c")

	a, c := r.submit("a", "@hold a"), r.submit("c", "@hold c")
	r.arrival("a")
	r.arrival("c")
	refusal(t, r.cli("retire", "a"), "is using the computer")
	// Each of the two gets the one free slot in turn, and gives it back.
	waiting := []*apiv1.Run{r.submit("b", "@run cat log"), r.submit("d", "hello")}
	for _, run := range waiting {
		for event, err := range r.Watch(t.Context(), run.GetId(), 0) {
			check(t, err)
			contains(t, "why it waits", event.GetWarning().GetText(), "nodes.max_computers")
			break
		}
	}
	r.model.Release("a")
	r.model.Release("c")
	for _, run := range append(waiting, a, c) {
		equal(t, "attempt", r.await(run, statusCompleted).GetAttempt(), 1)
	}
	equal(t, "what was evicted", r.await(waiting[0], statusCompleted).GetContent(), "b")

	r.exec("a", "true")
	r.exec("b", "true")
	contains(t, "retire", r.cli("retire", "a").result().stdout, "retired")
	equal(t, "a sweep of those whose time is over", r.cli("sweep", "--json").result().stdout, `{"retired":0}`+"\n")
	r.holds("b")
	equal(t, "a sweep of all", r.cli("sweep", "--all", "--json").result().stdout, `{"retired":1}`+"\n")
	r.holds()
}

func TestAStoredAgentsWarmTimeIsCapped(t *testing.T) {
	t.Parallel()
	r := newWorld(t, profile+"component_quota: {max_warm_seconds: 1}\n"+agent("claude")).start()
	greedy := must(structpb.NewStruct(map[string]any{"harness": "claude", "warm_computer_seconds": 86400}))(t)
	must(r.Components.CreateComponent(t.Context(), &apiv1.CreateComponentRequest{ComponentId: "greedy", ComponentType: "agent", Config: greedy, Stage: "published"}))(t)
	r.exec("operators", "true")
	r.await(must(r.Submit(t.Context(), &apiv1.CreateRunRequest{AgentId: "greedy", SessionId: "tenants", Command: &apiv1.Command{Script: "true"}}))(t), statusCompleted)
	r.holds("operators")
}
