package client_test

import (
	"context"
	"fmt"
	"log"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/pkg/client"
)

func ExampleClient_Run() {
	address, stop := exampleServer("All tests pass.")
	defer stop()

	c, err := client.New(address, client.WithToken(key))
	if err != nil {
		log.Panic(err)
	}
	defer c.Close()
	run, err := c.Run(context.Background(), &apiv1.CreateRunRequest{AgentId: "coder", SessionId: "demo", Message: "Run the tests."})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(run.GetStatus(), run.GetContent())
	// Output: RUN_STATUS_COMPLETED All tests pass.
}

func ExampleClient_Watch() {
	address, stop := exampleServer("Reading. ", "Fixed.")
	defer stop()

	c, err := client.New(address, client.WithToken(key))
	if err != nil {
		log.Panic(err)
	}
	defer c.Close()
	ctx := context.Background()
	run, err := c.Submit(ctx, &apiv1.CreateRunRequest{AgentId: "coder", Message: "Fix the build."})
	if err != nil {
		log.Panic(err)
	}
	for event, err := range c.Watch(ctx, run.GetId(), 0) {
		if err != nil {
			log.Panic(err)
		}
		if text := event.GetText(); text != nil {
			fmt.Printf("%d %q\n", event.GetIndex(), text.GetText())
		}
	}
	// Output:
	// 1 "Reading. "
	// 2 "Fixed."
}

func ExampleReason() {
	address, stop := exampleServer()
	defer stop()

	c, err := client.New(address, client.WithToken(key))
	if err != nil {
		log.Panic(err)
	}
	defer c.Close()
	_, err = c.Sessions.GetSession(context.Background(), &apiv1.GetSessionRequest{SessionId: "unknown"})
	fmt.Println(client.Reason(err))
	// Output: session_not_found
}
