//go:build platforms

package platforms

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/pkg/client"
	"github.com/turnstead/turnstead/test/dockertest"
	"github.com/turnstead/turnstead/test/launch"
	"github.com/turnstead/turnstead/test/model"
	"github.com/turnstead/turnstead/test/s3test"
)

const configuration = `
namespace: %s
database_url: %q
checkpoints: {url: %q}
models:
  anthropic: {base_url: %q, api_key_env: %s}
  openai: {base_url: "%[4]s/v1", api_key_env: %[5]s}
agents:
  - {id: claude, harness: claude}
  - {id: codex, harness: codex}
`

func writeConfig(t *testing.T, yaml string) string {
	path := filepath.Join(t.TempDir(), "turnstead.yaml")
	check(t, os.WriteFile(path, []byte(yaml), 0o600))
	return path
}

// installation is one process with all five services, and a client of it.
type installation struct {
	*client.Client
	server *launch.Server
}

// start gives the process an empty data directory, so all that it knows comes from Postgres and the store.
func start(t *testing.T, config string) installation {
	server := must(launch.Start(t.Context(), launch.Program(t), s3test.Environment,
		"dev", "--config", config, "--data-dir", t.TempDir(), "--listen", "127.0.0.1:0", "--grpc-listen", "127.0.0.1:0"))(t)
	c := must(client.New(server.URL))(t)
	t.Cleanup(func() {
		_ = c.Close()
		_ = server.Stop()
		if t.Failed() {
			t.Log(server.Log())
		}
	})
	return installation{c, server}
}

// turn has an agent run a script in the session of its own name, and returns what the script printed.
func (i installation) turn(t *testing.T, agent, script string, warm bool) string {
	t.Helper()
	run := must(i.Submit(t.Context(), &apiv1.CreateRunRequest{AgentId: agent, SessionId: agent, Message: "@run " + script + "\n@say done"}))(t)
	run = must(i.Wait(t.Context(), run.GetId()))(t)
	if run.GetStatus() != apiv1.RunStatus_RUN_STATUS_COMPLETED || len(run.GetToolCalls()) != 1 {
		t.Fatalf("want a completed run with one tool call, got %v", run)
	}
	equal(t, agent+"'s computer was warm", run.GetMetadata().GetSandbox().GetResumed(), warm)
	t.Logf("%s: %v", agent, run.GetMetadata().GetTiming())
	return strings.TrimSpace(run.GetToolCalls()[0].GetResult())
}

func TestSessionsAreRestoredFromTheStore(t *testing.T) {
	docker := currentEngine(t)
	namespace := dockertest.Namespace(t)
	store := startMinIO(t)
	scripted := model.Start(t)
	scripted.RequireKey(launch.Key)
	config := writeConfig(t, fmt.Sprintf(configuration, namespace, postgres18(t), store.URL("platforms"), scripted.URL, launch.KeyVariable))
	agents := []string{"claude", "codex"}

	report := must(turnstead(t, s3test.Environment, "doctor", "--config", config, "--timeout", "1m"))(t)
	contains(t, "doctor's report", report, "Postgres 18", "can be written to", "starts, and has claude and codex", "of memory", "the host's inotify limits")

	// The file is large enough to be uploaded in parts.
	const noiseBytes = 40 << 20
	scripts := []string{
		fmt.Sprintf("head -c %d /dev/urandom >noise; sha256sum noise >sum; echo one >notes; cat notes", noiseBytes),
		"echo two >>notes; xargs <notes",
		"echo three >>notes; xargs <notes; sha256sum --check sum",
	}
	first := start(t, config)
	for _, agent := range agents {
		contains(t, "the cold turn's output", first.turn(t, agent, scripts[0], false), "one")
		contains(t, "the warm turn's output", first.turn(t, agent, scripts[1], true), "one two")
	}
	check(t, first.server.Stop())

	ours := container.ListOptions{All: true, Filters: filters.NewArgs(filters.Arg("label", dockertest.NamespaceLabel+"="+namespace))}
	computers := must(docker.ContainerList(t.Context(), ours))(t)
	equal(t, "computers", len(computers), len(agents))
	for _, computer := range computers {
		check(t, docker.ContainerRemove(t.Context(), computer.ID, container.RemoveOptions{Force: true}))
	}
	var stored int64
	for _, object := range must(store.Client.ListObjectsV2(t.Context(), &s3.ListObjectsV2Input{Bucket: new(s3test.Bucket)}))(t).Contents {
		stored += *object.Size
	}
	if stored < 2*noiseBytes {
		t.Errorf("MinIO holds only %d bytes", stored)
	}

	second := start(t, config)
	for _, agent := range agents {
		contains(t, "the restored turn's output", second.turn(t, agent, scripts[2], false), "one two three", "noise: OK")
		requests := scripted.Requests()
		sent := requests[len(requests)-1].UserTexts()
		if !slices.EqualFunc(sent, scripts, strings.Contains) {
			t.Errorf("%s sent the model the prompts %q", agent, sent)
		}
	}
	must(turnstead(t, nil, "checkpoints", "verify", "--server", second.server.URL))(t)
}
