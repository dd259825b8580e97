//go:build integration && failpoints

package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/stack"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/agentcore"
	"github.com/turnstead/turnstead/test/dockertest"
)

func newAgentCoreCluster(t testing.TB, lease time.Duration) (c *cluster, aws *agentcore.Emulator) {
	c = newClusterOn(t, lease, func(c *cluster) string {
		aws = agentcore.Start(t, agentcore.Options{
			Image: dockertest.Image(t), Namespace: c.namespace, Reach: []string{c.model.URL}, Labels: c.sessionLabel,
			// Only this ends a microVM that a request has started after its sender was killed.
			IdleTimeout: time.Minute,
		})
		for name, value := range aws.Env() {
			c.env = append(c.env, name+"="+value)
		}
		return allAlike(fmt.Sprintf("{provider: agentcore, runtime_arn: %q}", agentcore.RuntimeARN))
	})
	return c, aws
}

// sessionLabel lets the faults tell whose microVM they remove. One that has no row is nobody's.
func (c *cluster) sessionLabel(computer string) map[string]string {
	var session string
	ctx := context.Background()
	if conn, err := pgx.Connect(ctx, c.primaryURL()); err == nil {
		_ = conn.QueryRow(ctx, "SELECT session_id FROM turnstead.computers WHERE name = $1", computer).Scan(&session)
		_ = conn.Close(ctx)
	}
	return map[string]string{"turnstead.session": session}
}

// The services fail at the steps that touch a microVM, while AWS fails one request in five.
func TestGuaranteesHoldOnAgentCore(t *testing.T) {
	c, aws := newAgentCoreCluster(t, lease)
	luck := rand.New(rand.NewPCG(*seed, clients+1))
	aws.Inject(func(agentcore.Call) agentcore.Fault {
		if luck.IntN(5) > 0 {
			return agentcore.None
		}
		return pick(luck, agentcore.Faults)
	})
	var faultsOver atomic.Bool
	var working sync.WaitGroup
	for i := range uint64(3) {
		working.Go(func() { c.work(targets[i], rand.New(rand.NewPCG(*seed, i)), faultsOver.Load) })
	}
	for _, fault := range []struct {
		step
		action string
	}{
		{step{stack.Sandboxd, failpoint.Enrol, ""}, failpoint.Kill},
		{step{stack.Coordinator, failpoint.Start, ""}, failpoint.Stall},
		{step{stack.Coordinator, failpoint.Append, ""}, failpoint.Kill},
		{step{stack.Coordinator, failpoint.Capture, ""}, failpoint.Stall},
		{step{stack.Checkpointd, failpoint.StorePack, ""}, failpoint.Kill},
		{step{stack.Coordinator, failpoint.Destroy, ""}, failpoint.Kill},
	} {
		if !c.at(fault.step, fault.action, *patience, lease*3/2) {
			t.Errorf("no run reached %v", fault.step)
		}
	}
	random := rand.New(rand.NewPCG(*seed, clients))
	c.removeOneContainer(random)
	c.cutConnections(random)
	faultsOver.Store(true)
	working.Wait()
	t.Logf("%d runs on %d microVMs, faults: %v", c.submitted.Load(), aws.Started(), c.faults)
	t.Logf("outcomes: %v", c.check())
	if !eventually(func() bool { return len(aws.Live())+c.count("SELECT count(*) FROM turnstead.computers") == 0 }) {
		t.Errorf("rows of computers are left, or these microVMs: %v", aws.Live())
	}
}

// BenchmarkAgentCoreCheckpoint saves and restores as much as a checkpoint may hold, none of which compresses.
func BenchmarkAgentCoreCheckpoint(b *testing.B) {
	// An upload may take five leases.
	c, aws := newAgentCoreCluster(b, 5*time.Minute)
	gateway := c.gateways[0]
	for i := 0; b.Loop(); i++ {
		timing := func(script string) *apiv1.Timing {
			run := must(gateway.Submit(b.Context(), &apiv1.CreateRunRequest{AgentId: "coder", SessionId: fmt.Sprint(i), Command: &apiv1.Command{Script: script}}))
			run = must(gateway.Wait(b.Context(), run.GetId()))
			if run.GetStatus() != apiv1.RunStatus_RUN_STATUS_COMPLETED || run.GetExitCode() != 0 {
				b.Fatal(run)
			}
			return run.GetMetadata().GetTiming()
		}
		b.ReportMetric(timing("head -c $((2**31 - 1024)) /dev/urandom > noise && cksum noise > sum").GetCaptureMs()/1000, "capture-s")
		b.ReportMetric(timing("echo more > small").GetCaptureMs()/1000, "increment-s")
		for _, session := range aws.Live() {
			aws.End(session)
		}
		b.ReportMetric(timing("cksum noise | cmp - sum && test -s small").GetRestoreMs()/1000, "restore-s")
	}
}
