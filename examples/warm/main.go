// Warm shows what a turn saves by finding its session's computer still there.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"os"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/pkg/client"
)

func main() {
	c, err := client.New(cmp.Or(os.Getenv("TURNSTEAD_SERVER"), "localhost:7777"), client.WithToken(os.Getenv("TURNSTEAD_KEY")))
	if err == nil {
		err = show(context.Background(), c)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func show(ctx context.Context, c *client.Client) error {
	session := ""
	for turn := 1; turn <= 3; turn++ {
		if turn == 3 {
			// This also happens by itself, after the agent's warm_computer_seconds.
			if _, err := c.Computers.RetireComputer(ctx, &apiv1.RetireComputerRequest{SessionId: session}); err != nil {
				return err
			}
			fmt.Println("Retired the computer")
		}
		run, err := ask(ctx, c, session, "Say hello.")
		if err != nil {
			return err
		}
		session = run.GetSessionId()
		kind := "cold"
		timing := run.GetMetadata().GetTiming()
		if run.GetMetadata().GetSandbox().GetResumed() {
			kind = "warm"
		}
		fmt.Printf("Turn %d was %s: computer %.0f ms, restore %.0f ms, harness and model %.0f ms\n",
			turn, kind, timing.GetComputerMs(), timing.GetRestoreMs(), timing.GetHarnessMs())
	}
	return nil
}

// ask runs one turn to its end. A run that fails is no error to the API, so its status is checked.
func ask(ctx context.Context, c *client.Client, session, message string) (*apiv1.Run, error) {
	run, err := c.Run(ctx, &apiv1.CreateRunRequest{AgentId: "coder", SessionId: session, Message: message})
	if err == nil && run.GetStatus() != apiv1.RunStatus_RUN_STATUS_COMPLETED {
		err = fmt.Errorf("%v: %s", run.GetStatus(), run.GetFailure().GetMessage())
	}
	return run, err
}
