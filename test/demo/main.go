// Command demo shows a session surviving the loss of its container. `make demo` runs it.
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/client"

	"github.com/turnstead/turnstead/internal/platform/engine"
	"github.com/turnstead/turnstead/test/launch"
	"github.com/turnstead/turnstead/test/model"
)

const (
	program = "bin/turnstead"

	firstPrompt = `Write hello.sh and run it. Remember the word "heron".
@tool Write {"file_path": "/workspace/hello.sh", "content": "#!/bin/sh\necho \"Hello from container $(hostname)\"\n"}
@run chmod +x hello.sh && ./hello.sh
@say I wrote hello.sh and ran it.`
	secondPrompt = `Run it again, and repeat what I asked before.
@run ./hello.sh
@recall`
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := demo(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "The demo failed:", err)
		os.Exit(1)
	}
	fmt.Print("\nTo do the same with a real model:\n\n")
	if host := os.Getenv("DOCKER_HOST"); host != "" {
		fmt.Printf("  export DOCKER_HOST=%s\n", host)
	}
	fmt.Print(`  export ANTHROPIC_API_KEY=...
  bin/turnstead init
  bin/turnstead dev

and in another terminal:

  bin/turnstead run --session first "Write hello.sh and run it"
`)
}

func demo(ctx context.Context) error {
	fmt.Print(`
This is the real Claude Code in a real container, but the model is SCRIPTED: a
local server that follows the @ lines of each prompt. No key is needed, and
nothing leaves this machine.
`)
	docker, err := engine.Connect(ctx)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "turnstead-demo-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	scripted := httptest.NewServer(model.New())
	defer scripted.Close()
	namespace, config := filepath.Base(dir), filepath.Join(dir, "turnstead.yaml")
	err = os.WriteFile(config, fmt.Appendf(nil, "namespace: %s\nmodels: {anthropic: {base_url: %q, api_key_env: %s}}\nagents: [{id: coder, harness: claude}]\n",
		namespace, scripted.URL, launch.KeyVariable), 0o600)
	if err != nil {
		return err
	}

	step("Starting all five services and an embedded Postgres")
	server, err := launch.Start(ctx, program, nil, "dev", "--config", config, "--data-dir", dir, "--listen", "127.0.0.1:0", "--grpc-listen", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer func() {
		step("Cleaning up")
		_ = server.Stop()
		_, _ = removeContainers(context.WithoutCancel(ctx), docker, namespace)
	}()

	step("Turn 1: Claude Code writes a script and runs it")
	if _, err := turn(ctx, server, firstPrompt); err != nil {
		return err
	}
	step("Destroying the session's container, as `docker rm -f` would")
	removed, err := removeContainers(ctx, docker, namespace)
	if err != nil || len(removed) != 1 {
		return errors.Join(err, fmt.Errorf("found %d containers, not one", len(removed)))
	}
	fmt.Println("removed", removed[0])

	step("Turn 2: a new container, restored from the checkpoint")
	output, err := turn(ctx, server, secondPrompt)
	if err != nil {
		return err
	}
	if !strings.Contains(output, "Hello from container") || !strings.Contains(output, `"heron"`) || !strings.Contains(output, "(cold)") {
		return errors.New("turn 2 lacked the file or the conversation, or did not get a new container")
	}
	fmt.Println("\nThe script was still there and executable, and the model was sent turn 1 again.")
	return nil
}

func step(text string) { fmt.Printf("\n==> %s\n", text) }

func turn(ctx context.Context, server *launch.Server, prompt string) (string, error) {
	fmt.Printf("$ turnstead run --session demo '%s'\n\n", strings.ReplaceAll(prompt, "\n", "\n    "))
	var output bytes.Buffer
	cmd := exec.CommandContext(ctx, program, "run", "--server", server.URL, "--session", "demo", prompt)
	cmd.Env = launch.Environment()
	cmd.Stdout = io.MultiWriter(os.Stdout, &output)
	cmd.Stderr = cmd.Stdout
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("%w; the server's log:\n%s", err, server.Log())
	}
	return output.String(), nil
}

func removeContainers(ctx context.Context, docker *client.Client, namespace string) (names []string, err error) {
	found, err := docker.ContainerList(ctx, container.ListOptions{All: true, Filters: filters.NewArgs(filters.Arg("label", "turnstead.namespace="+namespace))})
	for _, c := range found {
		names = append(names, strings.TrimPrefix(c.Names[0], "/"))
		err = errors.Join(err, docker.ContainerRemove(ctx, c.ID, container.RemoveOptions{Force: true}))
	}
	return names, err
}
