// Approvals asks you about each tool call that the agent may not make by itself.
package main

import (
	"bufio"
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
	// Run and Wait return when the run has ended, or is paused.
	run, err := c.Run(ctx, &apiv1.CreateRunRequest{
		AgentId: "careful",
		Message: "Create one.txt and then two.txt, each with a touch command of its own.",
	})
	answers := bufio.NewScanner(os.Stdin)
	for err == nil && run.GetStatus() == apiv1.RunStatus_RUN_STATUS_PAUSED {
		var decisions []*apiv1.Decision
		for _, call := range run.GetAwaitingApproval() {
			fmt.Printf("Allow %q with %q? [y/N] ", call.GetName(), call.GetArguments())
			decision := &apiv1.Decision{ToolCallId: call.GetId()}
			decision.Approved = answers.Scan() && strings.HasPrefix(strings.ToLower(strings.TrimSpace(answers.Text())), "y")
			if !decision.GetApproved() {
				decision.Note = "The user said no. Do not try it another way."
			}
			decisions = append(decisions, decision)
		}
		if _, err := c.Runs.ContinueRun(ctx, &apiv1.ContinueRunRequest{RunId: run.GetId(), Decisions: decisions}); err != nil {
			return err
		}
		run, err = c.Wait(ctx, run.GetId())
	}
	if err != nil {
		return err
	} else if run.GetStatus() != apiv1.RunStatus_RUN_STATUS_COMPLETED {
		return fmt.Errorf("%v: %s", run.GetStatus(), run.GetFailure().GetMessage())
	}

	var changed []string
	for _, file := range run.GetChangedFiles().GetFiles() {
		changed = append(changed, file.GetPath())
	}
	fmt.Printf("Files changed: %q\n", changed)
	return nil
}
