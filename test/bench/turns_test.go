//go:build bench

package bench

import (
	"testing"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func TestWarmTurn(t *testing.T) {
	in := install(t, "agents: [{id: claude, harness: claude, sandbox: {image: IMAGE}}]")
	got := interleave(5, func() float64 {
		return timed(func() {
			run := must(in.Run(t.Context(), &apiv1.CreateRunRequest{AgentId: "claude", SessionId: "warm", Message: "hello"}))
			if run.GetStatus() != apiv1.RunStatus_RUN_STATUS_COMPLETED {
				t.Fatal(run)
			}
		})
	})
	report(t, row{work: "Warm turn", got: got[0], unit: "ms"})
}
