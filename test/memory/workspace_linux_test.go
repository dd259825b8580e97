//go:build integration

package memory

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/stack"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/pkg/client"
	"github.com/turnstead/turnstead/test/dockertest"
	"github.com/turnstead/turnstead/test/launch"
	"github.com/turnstead/turnstead/test/s3test"
)

const (
	mostResidentMiB = 256
	// fill writes exactly 2 GiB that does not compress: one file of 1 GiB, and 16,384 of 64 KiB.
	fill   = "head -c 1073741824 /dev/urandom > large && mkdir many && head -c 1073741824 /dev/urandom | split -a 4 -b 65536 - many/"
	digest = "cat large many/* | cksum"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func BenchmarkFullWorkspace(b *testing.B) {
	b.Run("directory", func(b *testing.B) { measure(b, "file://"+b.TempDir()) })
	b.Run("s3", func(b *testing.B) { measure(b, s3test.Start(b).URL("memory")) })
}

func measure(b *testing.B, store string) {
	yaml := fmt.Sprintf(`
namespace: %s
database_url: %q
checkpoints: {url: %q}
models: {anthropic: {base_url: "http://%s", api_key_env: %s}}
agents: [{id: coder, harness: claude, warm_computer_seconds: 0, sandbox: {image: %q}}]
services:
`, dockertest.Namespace(b), pgtest.URL(b), store, launch.FreeAddress(b), launch.KeyVariable, dockertest.Image(b))
	for _, name := range stack.Services {
		yaml += fmt.Sprintf("  %s: %s\n", name, launch.FreeAddress(b))
	}
	config := filepath.Join(b.TempDir(), "turnstead.yaml")
	check(b, os.WriteFile(config, []byte(yaml), 0o600))
	servers := map[string]*launch.Server{}
	for _, name := range stack.Services {
		args := []string{"serve", name, "--config", config}
		if name == stack.Gateway {
			args = append(args, "--listen", stack.AnyPort)
		}
		server, err := launch.Start(b.Context(), launch.Program(b), s3test.Environment, args...)
		check(b, err)
		b.Cleanup(func() {
			if err := server.Stop(); err != nil || b.Failed() {
				b.Errorf("%s ended with %v:\n%s", name, err, server.Log())
			}
		})
		servers[name] = server
	}
	c, err := client.New(servers[stack.Gateway].URL)
	check(b, err)
	defer func() { _ = c.Close() }()
	run := func(session, script string) *apiv1.Run {
		run, err := c.Run(b.Context(), &apiv1.CreateRunRequest{AgentId: "coder", SessionId: session, Command: &apiv1.Command{Script: script}})
		if err != nil || run.GetStatus() != apiv1.RunStatus_RUN_STATUS_COMPLETED || run.GetExitCode() != 0 {
			b.Fatal(run, err)
		}
		return run
	}

	for n := 0; b.Loop(); n++ {
		session := fmt.Sprint("s", n)
		captured, restored := run(session, fill+" && "+digest), run(session, digest)
		if sum := restored.GetContent(); sum != captured.GetContent() || !strings.Contains(sum, " 2147483648") || restored.GetMetadata().GetSandbox().GetResumed() {
			b.Fatalf("captured %v, restored %v", captured, restored)
		}
	}
	for name, server := range servers {
		peak := peakMiB(b, server.Pid())
		b.ReportMetric(peak, name+"-MiB")
		if peak >= mostResidentMiB {
			b.Errorf("%s held %.0f MiB", name, peak)
		}
	}
}

// BenchmarkLargeWorkspace saves and restores 8 GiB in a sandbox with 1 GiB of memory. It fails if a service is killed.
func BenchmarkLargeWorkspace(b *testing.B) {
	const fill = "head -c 7G /dev/urandom > large && mkdir many && head -c 1G /dev/urandom | split -a 4 -b 65536 - many/"
	for name, store := range map[string]func(*testing.B) string{
		"directory": func(b *testing.B) string { return "file://" + b.TempDir() },
		"s3":        func(b *testing.B) string { return s3test.Start(b).URL("large") },
	} {
		b.Run(name, func(b *testing.B) {
			in := installOn(b, store(b))
			alice := in.user("alice")
			run := func(session, script string) *apiv1.Run {
				run, err := alice.Run(b.Context(), &apiv1.CreateRunRequest{AgentId: "large", SessionId: session, Command: &apiv1.Command{Script: script}})
				if err != nil || run.GetStatus() != apiv1.RunStatus_RUN_STATUS_COMPLETED || run.GetExitCode() != 0 {
					b.Fatal(run, err)
				}
				return run
			}
			for n := 0; b.Loop(); n++ {
				session := fmt.Sprint("s", n)
				captured := run(session, fill+" && "+digest)
				restored := run(session, digest)
				if sum := restored.GetContent(); sum != captured.GetContent() || !strings.Contains(sum, " 8589934592") || restored.GetMetadata().GetTiming().GetStart() != "cold" {
					b.Fatalf("captured %v, restored %v", captured, restored)
				}
				b.ReportMetric(captured.GetMetadata().GetTiming().GetCaptureMs()/1000, "capture-s")
				b.ReportMetric(restored.GetMetadata().GetTiming().GetRestoreMs()/1000, "restore-s")
			}
			for name, server := range in.servers {
				b.ReportMetric(peakMiB(b, server.Pid()), name+"-MiB")
			}
		})
	}
}
