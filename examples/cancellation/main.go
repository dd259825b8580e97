// Cancellation stops a run in the middle of a tool call. The session stays as it was before that run.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"os"
	"strings"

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
	first, err := ask(ctx, c, "", "Write the word saved to state.txt.")
	if err != nil {
		return err
	}
	session := first.GetSessionId()

	run, err := c.Submit(ctx, &apiv1.CreateRunRequest{
		AgentId: "coder", SessionId: session,
		Message: "Run this in the foreground, as one command: echo spoiled | tee state.txt; sleep 100",
	})
	if err != nil {
		return err
	}
	for event, err := range c.Watch(ctx, run.GetId(), 0) {
		if err != nil {
			return err
		}
		if strings.Contains(event.GetToolStarted().GetArguments(), "sleep") {
			break
		}
	}
	// The answer is the run's final state. One that has already ended stays as it is.
	run, err = c.Runs.CancelRun(ctx, &apiv1.CancelRunRequest{RunId: run.GetId()})
	if err != nil {
		return err
	}
	fmt.Println(run.GetStatus(), run.GetCancellationStage())

	next, err := ask(ctx, c, session, "What is in state.txt?")
	if err == nil {
		fmt.Printf("The next run finds: %q\n", next.GetLastMessage())
	}
	return err
}

// ask runs one turn to its end. A run that fails is no error to the API, so its status is checked.
func ask(ctx context.Context, c *client.Client, session, message string) (*apiv1.Run, error) {
	run, err := c.Run(ctx, &apiv1.CreateRunRequest{AgentId: "coder", SessionId: session, Message: message})
	if err == nil && run.GetStatus() != apiv1.RunStatus_RUN_STATUS_COMPLETED {
		err = fmt.Errorf("%v: %s", run.GetStatus(), run.GetFailure().GetMessage())
	}
	return run, err
}
