//go:build integration && failpoints

package chaos

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/stack"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// status returns that of a request, or 0 if it has had no answer in a minute.
func (c *cluster) status(method, address, path, body string) int {
	ctx, cancel := context.WithTimeout(c.t.Context(), time.Minute)
	defer cancel()
	request := must(http.NewRequestWithContext(ctx, method, "http://"+address+path, strings.NewReader(body)))
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	_ = response.Body.Close()
	return response.StatusCode
}

func (c *cluster) awaitReadiness(after string) {
	for _, p := range c.processes() {
		if !eventually(func() bool { return c.status(http.MethodGet, p.probes, "/readyz", "") == http.StatusOK }) {
			c.t.Fatalf("%s is not ready after %s", p.name, after)
		}
	}
}

func TestTurnOutlivesFailoverAndSilence(t *testing.T) {
	c := newCluster(t, lease)
	s := c.newStory(coder)
	for _, fault := range []struct {
		name string
		// around calls its argument once the fault has been brought about.
		around func(func())
	}{
		{"failover", func(goOn func()) { c.failOverClosing(); goOn() }},
		{"silent-failover", c.failOverSilently},
		{"silence", func(goOn func()) { c.silencePostgres(nil); goOn() }},
		{"second-silent-failover", c.failOverSilently},
	} {
		e := c.submit(s, "\n@say Half.\n@hold "+fault.name)
		if !c.reached(fault.name) {
			return
		}
		fault.around(func() {
			c.model.Release(fault.name)
			c.unharmed(s, fault.name, e)
			c.awaitReadiness(fault.name)
		})
	}
	c.finish(s)
}

// The commit of a publish is sent into a connection that has just gone silent.
func TestPublishOutlivesASilentCommit(t *testing.T) {
	c := newCluster(t, 3*lease)
	s := c.newStory(coder)
	c.arm(step{stack.Coordinator, failpoint.Commit, "publish"}, failpoint.Stall)
	e := c.submit(s, "")
	holder := c.caughtCoordinator()
	c.silencePostgres(nil)
	holder.mend(failpoint.Stall)
	c.unharmed(s, "a silent commit", e)
	c.finish(s)
}

func TestRequestsAreAnsweredWhilePostgresHangs(t *testing.T) {
	c := newCluster(t, lease)
	s := c.newStory(coder)
	e := c.submit(s, "\n@say Half.\n@hold outage")
	if !c.reached("outage") {
		return
	}
	primary := c.wires[c.postgres.Primary()]
	primary.Kill()
	c.model.Release("outage")
	var requests sync.WaitGroup
	wantUnavailable := func(method, address, path, body string) {
		requests.Go(func() {
			if got := c.status(method, address, path, body); got != http.StatusServiceUnavailable {
				t.Errorf("%s %s%s gave %d, want 503", method, address, path, got)
			}
		})
	}
	gateway := c.replicas[stack.Gateway][0]
	wantUnavailable(http.MethodGet, gateway.address, "/v1/sessions", "")
	wantUnavailable(http.MethodPost, gateway.address, "/v1/runs", `{"agent_id": "coder", "message": "x", "session_id": "`+s.id+`x"}`)
	for _, p := range c.processes() {
		wantUnavailable(http.MethodGet, p.probes, "/readyz", "")
	}
	requests.Wait()
	primary.Revive()

	c.unharmed(s, "an outage of several leases", e)
	c.awaitReadiness("the outage")
	if c.count("SELECT count(*) FROM turnstead.tickets WHERE adoptions > 0") > 0 {
		t.Error("the outage was counted against the run")
	}
	for _, line := range []string{"Postgres has gone silent", "cannot expire leases", "can expire leases again", "a call keeps failing"} {
		hasLogged := func(p *process) bool { return strings.Contains(p.server.Log(), line) }
		// A job says that it works again only after its next round, which may come later than the run's end.
		if !eventually(func() bool { return slices.ContainsFunc(c.processes(), hasLogged) }) {
			t.Errorf("no service logged %q", line)
		}
	}
	c.finish(s)
}

// Commits that a promoted standby never got are outside the guarantees, so the checker does not run here.
func TestFailoverThatLosesCommits(t *testing.T) {
	c := newCluster(t, lease)
	ctx, gateway := t.Context(), c.gateways[0]
	submit := func(session, message string) *apiv1.Run {
		return must(gateway.Submit(ctx, &apiv1.CreateRunRequest{AgentId: "coder", SessionId: session, Message: message}))
	}
	wantCompleted := func(what string, run *apiv1.Run) {
		patient, cancel := context.WithTimeout(ctx, *patience)
		defer cancel()
		ended, err := gateway.Wait(patient, run.GetId())
		if err != nil || ended.GetStatus() != apiv1.RunStatus_RUN_STATUS_COMPLETED {
			t.Errorf("%s: %v, %v", what, ended, err)
		}
	}
	wantCompleted("the first run", submit("forgotten", "@say First."))
	midTurn := submit("mid-turn", "@hold before\n@run echo lost\n@hold after\n@say Done.")
	published := submit("published", "@hold published\n@say Done.")
	if !c.reached("before") || !c.reached("published") {
		return
	}
	var forgotten *apiv1.Run
	must(0, c.postgres.FailoverLosing(ctx, func() {
		c.model.Release("before")
		c.model.Release("published")
		forgotten = submit("forgotten", "@hold forgotten")
		wantCompleted("the run whose end is lost", published)
		c.reached("after")
		c.reached("forgotten")
	}))
	c.model.Release("after")

	wantCompleted("the run whose events were lost", midTurn)
	wantCompleted("the run whose end was lost", published)
	if c.count("SELECT count(*) FROM turnstead.runs WHERE id = $1", forgotten.GetId()) != 0 {
		t.Fatal("the failover lost nothing")
	}
	for _, session := range []string{"forgotten", "mid-turn", "published"} {
		wantCompleted("the next run of "+session, submit(session, "@say Next."))
	}
}

// BenchmarkFailover reports how soon service is back, with the default lease and timeout.
func BenchmarkFailover(b *testing.B) {
	c := newCluster(b, 15*time.Second)
	for name, around := range map[string]func(goOn func()){
		"closing":   func(goOn func()) { c.failOverClosing(); goOn() },
		"dead-host": c.failOverSilently,
		"silence":   func(goOn func()) { c.silencePostgres(nil); goOn() },
	} {
		b.Run(name, func(b *testing.B) {
			var longest time.Duration
			for b.Loop() {
				longest = max(longest, c.timeToServe(around))
			}
			b.ReportMetric(float64(longest.Milliseconds()), "worst-ms")
		})
	}
}

// timeToServe is how long after a fault's beginning both a run that was in mid-turn and a new one have completed.
func (c *cluster) timeToServe(around func(goOn func())) (took time.Duration) {
	s, other := c.newStory(coder), c.newStory(coder)
	e := c.submit(s, "\n@hold "+s.id)
	c.reached(s.id)
	began := time.Now()
	around(func() {
		c.model.Release(s.id)
		c.unharmed(other, "the fault", c.submit(other, ""))
		c.unharmed(s, "the fault", e)
		took = time.Since(began)
	})
	return took
}
