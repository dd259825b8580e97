// Forks goes back to an earlier turn in a new session, and takes another way from there.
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
	first, err := ask(ctx, c, "", "Start menu.txt with the line: soup")
	if err != nil {
		return err
	}
	original := first.GetSessionId()
	if _, err := ask(ctx, c, original, "Add the line: fish"); err != nil {
		return err
	}

	// The fork has the files and the conversation as they were after that run. No data is copied.
	fork, err := c.Workspaces.ForkSession(ctx, &apiv1.ForkSessionRequest{SessionId: original, RunId: first.GetId()})
	if err != nil {
		return err
	}
	if _, err := ask(ctx, c, fork.GetId(), "Add the line: pasta"); err != nil {
		return err
	}

	for _, session := range []struct{ name, id string }{{"original", original}, {"fork", fork.GetId()}} {
		var menu strings.Builder
		if err := c.ReadFile(ctx, &apiv1.ReadFileRequest{SessionId: session.id, Path: "menu.txt"}, &menu); err != nil {
			return err
		}
		fmt.Printf("The %s has %q\n", session.name, menu.String())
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
