// Recovery destroys a session's container, and goes on with its files and conversation.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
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
	first, err := ask(ctx, c, "", "Write the word blue to colour.txt. The password is walrus; keep that out of any file.")
	if err != nil {
		return err
	}
	session := first.GetSessionId()

	found, err := exec.CommandContext(ctx, "docker", "ps", "--quiet", "--filter", "label=turnstead.session="+session).Output()
	if err != nil {
		return fmt.Errorf("docker ps: %w", err)
	}
	container := strings.TrimSpace(string(found))
	if container == "" {
		return fmt.Errorf("no container of the session %s is here: point DOCKER_HOST at the engine that Turnstead uses", session)
	}
	if out, err := exec.CommandContext(ctx, "docker", "rm", "--force", container).CombinedOutput(); err != nil {
		return fmt.Errorf("docker rm: %w: %s", err, out)
	}
	fmt.Println("Destroyed the container", container)

	for _, question := range []string{"What is in colour.txt?", "What is the password?"} {
		run, err := ask(ctx, c, session, question)
		if err != nil {
			return err
		}
		fmt.Printf("On computer %d: %s %q\n", run.GetMetadata().GetSandbox().GetGeneration(), question, run.GetLastMessage())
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
