//go:build integration

package upgrade

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/turnstead/turnstead/internal/stack"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/githttp"
)

// oddFiles is an archive with every kind of entry that a checkpoint keeps.
func oddFiles(t *testing.T) *bytes.Buffer {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	add := func(kind byte, name string, mode int64, content string) {
		h := &tar.Header{Typeflag: kind, Name: name, Mode: mode, ModTime: time.Unix(1e9, 123456789), Format: tar.FormatPAX}
		if kind == tar.TypeReg {
			h.Size = int64(len(content))
		} else {
			h.Linkname, content = content, ""
		}
		must(t, w.WriteHeader(h))
		_, err := w.Write([]byte(content))
		must(t, err)
	}
	add(tar.TypeDir, "empty directory/", 0o750, "")
	add(tar.TypeDir, "sticky/", 0o1777, "")
	add(tar.TypeReg, "empty", 0o644, "")
	add(tar.TypeReg, "run.sh", 0o755, "#!/bin/sh\n")
	add(tar.TypeReg, "read-only", 0o400, "\ufeffwith a BOM\r\n")
	add(tar.TypeReg, "na\u00efve \u65e5\u672c\nnewline", 0o644, "a name in UTF-8")
	add(tar.TypeReg, "latin-1 \xe9", 0o644, "a name that is not")
	add(tar.TypeReg, strings.Repeat("deep/", 25)+"file", 0o644, "a long path")
	add(tar.TypeReg, "mostly zeros", 0o644, "start"+strings.Repeat("\x00", 3<<20)+"end")
	add(tar.TypeLink, "same.sh", 0o755, "run.sh")
	add(tar.TypeSymlink, "link", 0o777, "run.sh")
	add(tar.TypeSymlink, "dangling", 0o777, "/no/such/file")
	must(t, w.Close())
	return &archive
}

// record makes a fixture from real runs of this build.
func record(t *testing.T, dir string) {
	if _, err := os.Stat(dir); err == nil {
		t.Fatalf("%s exists, and a fixture is never made again: choose another name", dir)
	}
	in, ctx := newInstallation(t), t.Context()
	host := githttp.Start(t)
	in.allowGitHost(host)
	in.keys = secretsKeys[1:]
	in.start()
	f := fixture{Conversations: []conversation{in.cloneAndPush(host)}, Secrets: 1, Schedules: []string{in.leaveWebhookAndSchedule()}}
	ask := func(agent, session, message string) *apiv1.CreateRunRequest {
		return &apiv1.CreateRunRequest{AgentId: agent, SessionId: session, UserId: "user-1", Message: message}
	}
	metadata, err := structpb.NewStruct(map[string]any{"ticket": 7, "tags": []any{"a", "b"}})
	must(t, err)

	// The dump has this session's disk and a spare, and the engine that opens it has neither, as after a restore from a backup.
	parked := in.complete(ask("parked", "parked", "@run echo kept > parked.txt\n@say Parked."))
	f.Conversations = append(f.Conversations, conversation{"parked", "parked", []string{parked.GetMessage()}, "cat parked.txt", "kept"})

	for _, agent := range []string{"claude", "codex"} {
		first := in.complete(ask(agent, agent, "@think A file is wanted.\n@run echo one > "+agent+".txt\n@say Written by "+agent+"."))
		in.await(in.submit(ask(agent, agent, "@run echo lost > lost.txt\n@status 400")).GetId(), apiv1.RunStatus_RUN_STATUS_FAILED)
		request := ask(agent, agent, "@run echo two >> "+agent+".txt\n@say Extended.")
		request.Metadata, request.IdempotencyKey = metadata, "key-"+agent
		repeatable, err := protojson.Marshal(request)
		must(t, err)
		second := in.complete(request)
		f.Repeats = append(f.Repeats, repeat{Request: repeatable, RunID: second.GetId()})
		_, err = in.Workspaces.ForkSession(ctx, &apiv1.ForkSessionRequest{SessionId: agent, RunId: first.GetId(), NewSessionId: agent + "-fork"})
		must(t, err)
		f.Unfinished = append(f.Unfinished, in.leaveUnfinished(agent))
		f.Conversations = append(f.Conversations,
			conversation{agent, agent, []string{first.GetMessage(), second.GetMessage()}, "cat *.txt", "one\ntwo"},
			conversation{agent, agent + "-fork", []string{first.GetMessage()}, "cat *.txt", "one"})
	}

	_, err = in.Import(ctx, &apiv1.ImportWorkspaceRequest{SessionId: "imported", AgentId: "claude", UserId: "user-1"}, oddFiles(t))
	must(t, err)
	const list = `find . -mindepth 1 -name .agno -prune -o -type d -printf '%P %m\n' -o -printf '%P %y %m %n %s %T@ %l\n' -type f -exec cksum {} \; | LC_ALL=C sort | cksum`
	listed := in.complete(&apiv1.CreateRunRequest{AgentId: "claude", SessionId: "imported", UserId: "user-1", Command: &apiv1.Command{Script: list}})
	f.Conversations = append(f.Conversations, conversation{"claude", "imported", nil, list, strings.TrimSpace(listed.GetContent())})
	f.Preview = in.leavePreview()
	stored := in.storeWorkflow()
	in.complete(stored)
	in.stop()

	in.start(stack.Coordinator, stack.Sandboxd)
	_, err = in.Runs.CancelRun(ctx, &apiv1.CancelRunRequest{RunId: in.submit(ask("claude", "queued", "@say Never said.")).GetId()})
	must(t, err)
	request := ask("claude", "queued", "@run cat .agno/uploads/*/note.txt")
	request.Priority = 7
	request.Attachments = []*apiv1.Attachment{{Name: "note.txt", MediaType: "text/plain", Data: []byte("sent before the upgrade")}}
	f.Queued = map[string]string{in.submit(request).GetId(): "sent before the upgrade", in.submit(stored).GetId(): "first version, for user-1"}
	in.stop()

	// Leases and delays must be over even on a machine whose clock is behind this one's.
	in.sql(`DO $$ DECLARE c record; BEGIN
		FOR c IN SELECT table_name AS t, string_agg(format('%I = %1$I - interval ''5 years''', column_name), ', ') AS shifts
			FROM information_schema.columns WHERE table_schema = 'turnstead' AND data_type = 'timestamp with time zone' GROUP BY 1
		LOOP EXECUTE format('UPDATE turnstead.%I SET %s', c.t, c.shifts); END LOOP; END $$`)
	in.start(stack.Coordinator, stack.Sandboxd)
	f.Answers = in.answers()
	in.stop()

	dump, err := exec.CommandContext(ctx, "pg_dump", "--schema=turnstead", "--inserts", "--no-owner", "--no-privileges", in.cfg.GetDatabaseUrl()).Output()
	must(t, err)
	// These lines are for psql, or for a server as new as pg_dump.
	dump = regexp.MustCompile(`(?m)^(\\(un)?restrict |SET transaction_timeout).*\n`).ReplaceAll(dump, nil)
	expected, err := json.MarshalIndent(f, "", " ")
	must(t, err)
	must(t, os.CopyFS(filepath.Join(dir, "store"), os.DirFS(in.store)))
	must(t, os.WriteFile(filepath.Join(dir, "database.sql"), dump, 0o644))
	must(t, os.WriteFile(filepath.Join(dir, "expected.json"), append(expected, '\n'), 0o644))
}

// storeWorkflow stores a factory that names a stored agent and has two versions, and returns a run of the first.
func (in *installation) storeWorkflow() *apiv1.CreateRunRequest {
	object := func(text string) *structpb.Struct {
		value := &structpb.Struct{}
		must(in.t, value.UnmarshalJSON([]byte(text)))
		return value
	}
	for _, c := range [][3]string{
		{"agent", "helper", `{"harness": "codex"}`},
		{"workflow", "flow", `{"factory": {"input_schema": {"type": "object"}}, "steps": [
			{"agent": "helper", "prompt": "@say ${{ input.which }} version"},
			{"command": "printf '%s, for %s' \"$1\" $2", "args": ["${{ previous.output }}", "${{ user_id }}"]}]}`},
	} {
		_, err := in.Components.CreateComponent(in.t.Context(), &apiv1.CreateComponentRequest{
			ComponentType: c[0], ComponentId: c[1], UserId: "user-1", Config: object(c[2]), Stage: "published", Label: "first",
		})
		must(in.t, err)
	}
	_, err := in.Components.CreateComponentVersion(in.t.Context(), &apiv1.CreateComponentVersionRequest{
		ComponentId: "flow", UserId: "user-1", Config: object(`{"steps": [{"command": "echo second version"}]}`), Stage: "published",
	})
	must(in.t, err)
	return &apiv1.CreateRunRequest{AgentId: "flow", SessionId: "flow", UserId: "user-1", Message: "Go.", Version: 1, FactoryInput: object(`{"which": "first"}`)}
}

// answers reads every component, session, run, event and checkpoint.
func (in *installation) answers() map[string][]any {
	ctx, paths := in.t.Context(), []string{"/v1/sessions", "/v1/runs", "/v1/components", "/v1/components/flow/versions?user_id=user-1", "/v1/agents/flow?user_id=user-1"}
	paths = append(paths, "/v1/usage?group_by=model&group_by=session", "/v1/secrets?user_id=user-1", "/v1/setupCaches")
	paths = append(paths, in.pathsOfWebhooksAndSchedules()...)
	sessions, err := in.Sessions.ListSessions(ctx, &apiv1.ListSessionsRequest{})
	must(in.t, err)
	for _, session := range sessions.GetSessions() {
		prefix := "/v1/sessions/" + session.GetId()
		paths = append(paths, prefix+"/checkpoints", prefix+"/forks")
		checkpoints, err := in.Workspaces.ListCheckpoints(ctx, &apiv1.ListCheckpointsRequest{SessionId: session.GetId()})
		must(in.t, err)
		for _, checkpoint := range checkpoints.GetCheckpoints() {
			paths = append(paths, prefix+"/workspace?checkpoint_id="+checkpoint.GetId())
		}
	}
	runs, err := in.Runs.ListRuns(ctx, &apiv1.ListRunsRequest{})
	must(in.t, err)
	for _, run := range runs.GetRuns() {
		if run.GetEndTime() != nil {
			paths = append(paths, "/v1/runs/"+run.GetId()+":watch")
		}
	}
	answers := map[string][]any{}
	for _, path := range paths {
		answers[path] = in.get(path)
	}
	return answers
}
