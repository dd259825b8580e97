//go:build integration

package upgrade

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/turnstead/turnstead/internal/stack"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/launch"
	"github.com/turnstead/turnstead/test/model"
)

var recordAs = flag.String("record", "", "first add a fixture of this name to testdata")

// fixture is expected.json.
type fixture struct {
	Conversations []conversation
	// Queued gives what each run that is still waiting will answer, by its id.
	Queued  map[string]string
	Repeats []repeat
	// Unfinished has the ids of the runs that leaveUnfinished made.
	Unfinished []string
	// Secrets counts those that are stored.
	Secrets int32
	// Schedules has the ids of those that leaveWebhookAndSchedule made.
	Schedules []string
	// Preview is the id of the one that leavePreview made.
	Preview string
	// Answers gives what each REST path returned.
	Answers map[string][]any
}

// conversation is a session with its completed prompts, and what a script prints in its workspace.
type conversation struct {
	Agent, Session string
	Prompts        []string
	Script, Output string
}

// repeat is a request with an idempotency key, and the run that it made.
type repeat struct {
	Request json.RawMessage
	RunID   string
}

func TestStoredInstallationsOpen(t *testing.T) {
	if *recordAs != "" {
		record(t, filepath.Join("testdata", *recordAs))
	}
	dumps, _ := filepath.Glob("testdata/*/database.sql")
	if len(dumps) == 0 {
		t.Fatal("testdata holds no fixture")
	}
	for _, dump := range dumps {
		dir := filepath.Dir(dump)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			in, f := load(t, dir)
			// With no coordinator, the queued run stays as it was recorded.
			in.start(stack.Coordinator, stack.Sandboxd)
			in.wantSameAnswers(f)
			in.stop()
			in.start()
			in.wantWorkToGoOn(f)
		})
	}
}

func load(t *testing.T, dir string) (in *installation, f fixture) {
	in = newInstallation(t)
	dump, err := os.ReadFile(filepath.Join(dir, "database.sql"))
	must(t, err)
	in.sql("DROP SCHEMA turnstead CASCADE;\n" + string(dump))
	must(t, os.CopyFS(in.store, os.DirFS(filepath.Join(dir, "store"))))
	expected, err := os.ReadFile(filepath.Join(dir, "expected.json"))
	must(t, err)
	must(t, json.Unmarshal(expected, &f))
	if f.Preview != "" {
		// No setting keeps a preview for as long as a fixture lasts.
		in.sql("UPDATE turnstead.previews SET wanted_until = now()")
	}
	return in, f
}

func (in *installation) wantSameAnswers(f fixture) {
	for path, want := range f.Answers {
		for _, difference := range lost(path, want, in.get(path)) {
			in.t.Error(difference)
		}
	}
	for _, r := range f.Repeats {
		var request apiv1.CreateRunRequest
		must(in.t, protojson.Unmarshal(r.Request, &request))
		if got := in.submit(&request).GetId(); got != r.RunID {
			in.t.Errorf("the key %s gave the run %s, and not %s", request.GetIdempotencyKey(), got, r.RunID)
		}
	}
	verify := exec.CommandContext(in.t.Context(), launch.Program(in.t), "checkpoints", "verify", "--server", in.url)
	verify.Env = launch.Environment()
	if out, err := verify.CombinedOutput(); err != nil {
		in.t.Errorf("verify the store: %v\n%s", err, out)
	}
}

// lost lists what an answer no longer says. It may have gained fields.
func lost(where string, want, got any) (differences []string) {
	switch want := want.(type) {
	case map[string]any:
		object, _ := got.(map[string]any)
		for key, value := range want {
			differences = append(differences, lost(where+"."+key, value, object[key])...)
		}
	case []any:
		list, _ := got.([]any)
		if len(list) != len(want) {
			return []string{fmt.Sprintf("%s has %d items, and had %d", where, len(list), len(want))}
		}
		for i := range want {
			differences = append(differences, lost(fmt.Sprintf("%s[%d]", where, i), want[i], list[i])...)
		}
	default:
		if got != want {
			return []string{fmt.Sprintf("%s is %v, and was %v", where, got, want)}
		}
	}
	return differences
}

func (in *installation) wantWorkToGoOn(f fixture) {
	const completed = apiv1.RunStatus_RUN_STATUS_COMPLETED
	for id, want := range f.Queued {
		if got := in.await(id, completed).GetContent(); got != want {
			in.t.Errorf("the queued run answered %q, want %q", got, want)
		}
	}
	in.wantSecretsToOpen(f.Secrets)
	for _, id := range f.Schedules {
		in.wantScheduleToRun(id)
	}
	if f.Preview != "" && in.openPreview() != f.Preview {
		in.t.Error("the preview was made anew, so its address has changed")
	}
	for _, id := range f.Unfinished {
		in.wantToResume(id)
	}
	for _, c := range f.Conversations {
		message := "Going on in " + c.Session + ".\n@run " + c.Script
		run := in.complete(&apiv1.CreateRunRequest{AgentId: c.Agent, SessionId: c.Session, UserId: "user-1", Message: message})
		if !strings.HasSuffix("\n"+run.GetContent(), "\n"+c.Output) {
			in.t.Errorf("in %s, the workspace gave %q, want %q", c.Session, run.GetContent(), c.Output)
		}
		request, err := in.model.Next(in.t.Context(), model.PromptContains(message))
		must(in.t, err)
		if got, want := request.UserTexts(), append(c.Prompts, message); !slices.Equal(got, want) {
			in.t.Errorf("in %s, the model was sent\n%q\nand not\n%q", c.Session, got, want)
		}
	}
}
