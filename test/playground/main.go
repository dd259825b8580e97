// Command playground serves the console with a scripted model and some sessions. `make playground` runs it.
package main

import (
	"context"
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/turnstead/turnstead/pkg/client"
	"github.com/turnstead/turnstead/test/launch"
	"github.com/turnstead/turnstead/test/model"
	"github.com/turnstead/turnstead/test/showcase"
)

// configFile takes the namespace, the model's URL and the variable of its key. The prices are made up, so that runs have a cost.
const configFile = `
namespace: %s
models:
  anthropic: {base_url: %[2]s, api_key_env: %[3]s, prices: {"*": {input: 3, output: 15, cache_read: 0, cache_write: 0}}}
  openai: {base_url: %[2]s/v1, api_key_env: %[3]s, prices: {"*": {input: 2, output: 10, cache_read: 0, cache_write: 0}}}
`

func main() {
	listen := flag.String("listen", "127.0.0.1:0", "the console's address")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := play(ctx, *listen)
	wasStopped := ctx.Err() != nil
	stop()
	if err != nil && !wasStopped {
		fmt.Fprintln(os.Stderr, "The playground failed:", err)
		os.Exit(1)
	}
}

func play(ctx context.Context, listen string) error {
	dir, err := os.MkdirTemp("", "turnstead-playground-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	scripted := model.New()
	scripted.StopRecording()
	showcase.Direct(scripted)
	vendor := httptest.NewServer(scripted)
	defer vendor.Close()
	namespace, config := filepath.Base(dir), filepath.Join(dir, "turnstead.yaml")
	text := fmt.Sprintf(configFile, namespace, vendor.URL, launch.KeyVariable) + showcase.Config("turnstead-sandbox:local")
	if err := os.WriteFile(config, []byte(text), 0o600); err != nil {
		return err
	}

	fmt.Println("==> Starting all five services and an embedded Postgres")
	server, err := launch.Start(ctx, "bin/turnstead", nil, "dev", "--config", config, "--data-dir", dir, "--listen", listen, "--grpc-listen", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer func() {
		fmt.Println("\n==> Cleaning up")
		_ = server.Stop()
		_, _ = launch.RemoveContainers(context.WithoutCancel(ctx), namespace)
	}()
	api, err := client.New(server.URL)
	if err != nil {
		return err
	}
	defer func() { _ = api.Close() }()

	fmt.Printf(`
The console is at %s/console/

Its agents are the real Claude Code and Codex in real containers, but the model
is SCRIPTED, so no key is needed. Ctrl-C ends this, and removes all that it made.

==> Making some sessions, which you can watch
`, server.URL)
	if err := showcase.Seed(ctx, api); err != nil {
		return fmt.Errorf("%w; the server's log:\n%s", err, server.Log())
	}
	fmt.Println("==> Ready")
	<-ctx.Done()
	return nil
}
