// Command demo shows a turn surviving the loss of its container. `make demo` runs it.
package main

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/turnstead/turnstead/pkg/client"
	"github.com/turnstead/turnstead/test/launch"
	"github.com/turnstead/turnstead/test/model"
)

const program = "bin/turnstead"

// configFile takes the namespace, the model's URL and the variable of its key.
// Savepoints are 10 s apart by default, which is longer than this turn's steps.
const configFile = `
namespace: %s
models: {anthropic: {base_url: %q, api_key_env: %s}}
agents: [{id: coder, harness: claude, max_resumes: 1, savepoint_seconds: 1}]
`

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
	dir, err := os.MkdirTemp("", "turnstead-demo-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	scripted := model.New()
	vendor := httptest.NewServer(scripted)
	defer vendor.Close()
	namespace, config := filepath.Base(dir), filepath.Join(dir, "turnstead.yaml")
	err = os.WriteFile(config, fmt.Appendf(nil, configFile, namespace, vendor.URL, launch.KeyVariable), 0o600)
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
		_, _ = launch.RemoveContainers(context.WithoutCancel(ctx), namespace)
	}()

	api, err := client.New(server.URL)
	if err != nil {
		return err
	}
	defer func() { _ = api.Close() }()

	t := &turn{url: server.URL, api: api, model: scripted, namespace: namespace}
	if err := t.show(ctx); err != nil {
		return fmt.Errorf("%w; the server's log:\n%s", err, server.Log())
	}
	return nil
}

func step(text string) { fmt.Printf("\n==> %s\n", text) }
