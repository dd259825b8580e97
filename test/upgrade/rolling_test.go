//go:build integration

package upgrade

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/stack"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/pkg/client"
	"github.com/turnstead/turnstead/test/dockertest"
	"github.com/turnstead/turnstead/test/launch"
	"github.com/turnstead/turnstead/test/model"
)

var previous = flag.String("previous", "", "the turnstead program of the last release, to run beside this build in place of a made-up next one")

// buildNext builds this checkout with one more migration, which adds a table and
// a column to each table that a run writes to.
func buildNext(t *testing.T) string {
	root, err := filepath.Abs("../..")
	must(t, err)
	migrations := filepath.Join(root, "internal/postgres/migrations")
	existing, err := os.ReadDir(migrations)
	must(t, err)
	statements := fmt.Sprintf("-- Oldest version that can use the schema: %d\nCREATE TABLE turnstead.later (id integer);\n", len(existing))
	for _, table := range []string{"sessions", "runs", "bindings", "tickets", "events", "computers", "checkpoints"} {
		statements += "ALTER TABLE turnstead." + table + " ADD COLUMN later text NOT NULL DEFAULT '';\n"
	}
	dir := t.TempDir()
	migration, overlay, program := filepath.Join(dir, "later.sql"), filepath.Join(dir, "overlay.json"), filepath.Join(dir, "turnstead")
	must(t, os.WriteFile(migration, []byte(statements), 0o600))
	replacements, err := json.Marshal(map[string]any{"Replace": map[string]string{
		filepath.Join(migrations, fmt.Sprintf("%05d_later.sql", len(existing)+1)): migration,
	}})
	must(t, err)
	must(t, os.WriteFile(overlay, replacements, 0o600))
	build := exec.CommandContext(t.Context(), "go", "build", "-overlay", overlay, "-o", program, "./cmd/turnstead")
	build.Dir = root
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return program
}

// sharedInstallation returns a function that runs all services of a program, on one empty database, store and engine.
func sharedInstallation(t *testing.T, scripted *model.Server) (start func(program string) *installation, schemaVersion func() int) {
	cfg := pgtest.Config(t, "")
	db := pgtest.Open(t, cfg)
	_, err := db.Exec(t.Context(), "DROP SCHEMA turnstead CASCADE")
	must(t, err)
	path := filepath.Join(t.TempDir(), "turnstead.yaml")
	must(t, os.WriteFile(path, fmt.Appendf(nil, `
namespace: %s
database_url: %q
checkpoints: {url: %q}
models:
  anthropic: {base_url: %q, api_key_env: %s}
agents:
  - {id: claude, harness: claude, sandbox: {image: %q}}
  - {id: careful, harness: claude, claude: {permission_mode: default}, sandbox: {image: %[6]q}}
`, dockertest.Namespace(t), cfg.GetDatabaseUrl(), cfg.GetCheckpoints().GetUrl(), scripted.URL, launch.KeyVariable, dockertest.Image(t)), 0o600))

	start = func(program string) *installation {
		server, err := launch.Start(t.Context(), program, nil,
			"dev", "--config", path, "--data-dir", t.TempDir(), "--listen", stack.AnyPort, "--grpc-listen", stack.AnyPort)
		must(t, err)
		c, err := client.New(server.URL)
		must(t, err)
		in := &installation{t: t, model: scripted, Client: c, stop: func() {
			_ = c.Close()
			if err := server.Stop(); err != nil {
				t.Errorf("%s ended with %v:\n%s", program, err, server.Log())
			}
		}}
		t.Cleanup(in.stop)
		return in
	}
	schemaVersion = func() int {
		found, err := postgres.Inspect(t.Context(), cfg)
		must(t, err)
		return found.Applied
	}
	return start, schemaVersion
}

func TestTwoVersionsRunSideBySide(t *testing.T) {
	olderProgram, newerProgram := *previous, launch.Program(t)
	if olderProgram == "" {
		olderProgram, newerProgram = launch.Program(t), buildNext(t)
	}
	scripted := model.Start(t)
	start, schemaVersion := sharedInstallation(t, scripted)
	var lines []string
	// addLine has a turn add a line to the session's file, and expects all the earlier ones there.
	addLine := func(through *installation, line string) {
		t.Helper()
		lines = append(lines, line)
		run := through.complete(&apiv1.CreateRunRequest{AgentId: "claude", SessionId: "s", Message: "@run echo " + line + " >> lines; cat lines"})
		if want := strings.Join(lines, "\n"); run.GetContent() != want {
			t.Fatalf("the file holds %q, want %q", run.GetContent(), want)
		}
	}

	older := start(olderProgram)
	addLine(older, "before")
	held := older.submit(&apiv1.CreateRunRequest{AgentId: "claude", Message: "@hold upgrade\n@say Done."})
	<-scripted.Held("upgrade")
	paused := older.await(older.submit(&apiv1.CreateRunRequest{AgentId: "careful", Message: "@run touch approved; echo touched"}).GetId(), apiv1.RunStatus_RUN_STATUS_PAUSED)

	before := schemaVersion()
	newer := start(newerProgram)
	if after := schemaVersion(); after <= before && *previous == "" {
		t.Fatalf("the newer build left the schema at version %d", after)
	}
	scripted.Release("upgrade")
	newer.await(held.GetId(), apiv1.RunStatus_RUN_STATUS_COMPLETED)
	addLine(older, "older-beside-newer")
	addLine(newer, "newer-beside-older")

	older.stop()
	addLine(newer, "newer-alone")
	_, err := newer.Runs.ContinueRun(t.Context(), &apiv1.ContinueRunRequest{
		RunId: paused.GetId(), Decisions: []*apiv1.Decision{{ToolCallId: paused.GetAwaitingApproval()[0].GetId(), Approved: true}},
	})
	must(t, err)
	if run := newer.await(paused.GetId(), apiv1.RunStatus_RUN_STATUS_COMPLETED); run.GetContent() != "touched" {
		t.Errorf("the run that was paused before the upgrade answered %q", run.GetContent())
	}

	// The way back needs no backup, and loses no savepoint.
	unfinished := newer.leaveUnfinished("claude")
	newer.stop()
	older = start(olderProgram)
	addLine(older, "rolled-back")
	older.stop()
	start(newerProgram).wantToResume(unfinished)
}
