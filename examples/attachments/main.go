// Attachments sends a file with a message, and reads back a file that the agent makes of it.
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
	run, err := c.Run(ctx, &apiv1.CreateRunRequest{
		AgentId: "coder",
		Message: "Add up the sales in the attached file, and write only the sum to total.txt.",
		Attachments: []*apiv1.Attachment{
			{Name: "sales.csv", MediaType: "text/csv", Data: []byte("month,sales\nJan,120\nFeb,80\nMar,145\n")},
		},
	})
	if err != nil {
		return err
	} else if run.GetStatus() != apiv1.RunStatus_RUN_STATUS_COMPLETED {
		return fmt.Errorf("%v: %s", run.GetStatus(), run.GetFailure().GetMessage())
	}

	// Both files are in the checkpoint, so reading them needs no computer.
	upload := ".agno/uploads/" + run.GetId() + "/" + run.GetAttachments()[0].GetName()
	for _, path := range []string{upload, "total.txt"} {
		var content strings.Builder
		if err := c.ReadFile(ctx, &apiv1.ReadFileRequest{SessionId: run.GetSessionId(), Path: path}, &content); err != nil {
			return err
		}
		fmt.Printf("%s: %q\n", path, content.String())
	}
	return nil
}
