//go:build integration

package sandboxd_test

import (
	"bytes"
	"encoding/json"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func TestTurnBecomesEvents(t *testing.T) { eachDriver(t, testTurnBecomesEvents) }

func testTurnBecomesEvents(t *testing.T, d driver) {
	c := d.computer(t)
	o := c.turn("@think Let me see.\n@say First, a file.\n@run echo héllo > a.txt; cat a.txt\n@run echo no >&2; exit 3\n@say Done ✓")

	if o.GetContent() != "First, a file.\n\nDone ✓" || o.GetLastMessage() != "Done ✓" || len(o.warningTexts()) > 0 {
		t.Errorf("content %q, last message %q, warnings %q", o.GetContent(), o.GetLastMessage(), o.warningTexts())
	}
	thought := ""
	for _, piece := range all(o, (*apiv1.RunEvent).GetReasoning) {
		thought += piece.GetText()
	}
	if thought != "Let me see." {
		t.Errorf("reasoning %q", thought)
	}
	started := all(o, (*apiv1.RunEvent).GetToolStarted)
	completed := o.calls()
	if len(started) != 2 || len(completed) != 2 {
		t.Fatalf("tools started %v, completed %v", started, completed)
	}
	if call := completed[0]; call.GetId() != started[0].GetId() || call.GetName() != d.shellTool || call.GetResult() != "héllo" ||
		call.GetIsError() || !strings.Contains(call.GetArguments(), "cat a.txt") ||
		!completed[1].GetIsError() || completed[1].GetResult() != "Exit code 3\nno" {
		t.Errorf("tools completed %v", completed)
	}
	usage := all(o, (*apiv1.RunEvent).GetUsage)
	if u := o.GetUsage(); u.GetInputTokens() != 30 || u.GetOutputTokens() != 15 || (u.GetCostUsd() > 0) != (d == claude) ||
		usage[0].GetInputTokens() != 10 || usage[len(usage)-1].GetCostUsd() != u.GetCostUsd() {
		t.Errorf("usage %v after %v", u, usage)
	}

	// A prompt is never a command, and usage starts again.
	c.save()
	c.turn("/clear")
	if o := c.turn("@recall"); !strings.Contains(o.GetContent(), "First, a file.") || o.GetUsage().GetInputTokens() != 10 {
		t.Errorf("the third turn gave %v", o.TurnResult)
	}

	c.begin("@say Kept.\n@run true\n@say Said twice.\n@hold gate\n@cut 1")
	// Claude Code drops what arrives together with a cut, so the cut waits for the text.
	stream, err := c.guests.WatchTurn(t.Context(), &guestv1.WatchTurnRequest{Fence: c.fence, Key: c.key})
	check(t, err)
	for said := ""; !strings.Contains(said, "Said"); {
		batch, err := stream.Recv()
		check(t, err)
		for _, event := range batch.GetEvents() {
			said += event.GetText().GetText()
		}
	}
	c.model.Release("gate")
	if o := c.finish(); o.GetContent() != "Kept.\n\nSaid twice." || len(all(o, (*apiv1.RunEvent).GetTextRetracted)) == 0 {
		t.Errorf("after a cut stream, content %q from %v", o.GetContent(), o.events)
	}

	o = c.try("@run kill -9 -1")
	wantReason(t, o.err(), failure.HarnessFailed, "SIGKILL")
	if slices.ContainsFunc(o.calls(), func(call *apiv1.ToolCall) bool { return !call.GetIsError() }) || len(o.calls()) != len(all(o, (*apiv1.RunEvent).GetToolStarted)) {
		t.Errorf("the open call ended as %v", o.calls())
	}
	eventually(t, "the guest reaps the orphans", func() bool { return !strings.Contains(c.shell("ps -eo stat="), "Z") })
}

// harnessPID prints the pid of the shell tool's parent.
const harnessPID = "@run echo $PPID"

func TestWarmAndColdTurnsAreAlike(t *testing.T) { eachDriver(t, testWarmAndColdTurnsAreAlike) }

func testWarmAndColdTurnsAreAlike(t *testing.T, d driver) {
	warm := d.computer(t)
	warm.shell("git init -q /workspace")
	first := warm.turn("@run mkdir sub; printf '#!/bin/sh\\necho ran' > s.sh; chmod +x s.sh; cd sub; export A=1; " +
		"echo stray > /runtime/conversations/coder/stray; setsid sleep 600 >/dev/null 2>&1 & echo $PPID")
	if left := warm.shell("ps -eo stat=,comm= | grep -E 'claude|codex|sleep' | cut -c1"); left != "T" {
		t.Errorf("after a turn the workload's states are %q, want one stopped harness", left)
	}
	root, data := warm.save()
	cold := warm.cold(data)
	if got, err := cold.state(); err != nil || !bytes.Equal(got, root) {
		t.Fatalf("restored root %x, %v; want %x", got, err, root)
	}
	if files := cold.shell("find /runtime -type f"); files != cold.shell("echo "+d.transcripts) || !strings.HasSuffix(files, warm.conversation+".jsonl") {
		t.Errorf("the checkpoint brought %q to /runtime", files)
	}

	var requests [2]string
	for i, c := range []*computer{warm, cold} {
		before := len(c.model.Requests())
		o := c.turn("@run pwd; echo A=$A; ./s.sh")
		if o.GetContent() != "/workspace\nA=\nran" || o.GetConversationId() != first.GetConversationId() || o.GetUsage().GetInputTokens() != 20 {
			t.Errorf("computer %d gave %v", i, o.TurnResult)
		}
		var sent struct{ Model, System, Tools, Messages, Instructions, Input, Reasoning json.RawMessage }
		check(t, json.Unmarshal(c.model.Requests()[before].Body, &sent))
		indented, err := json.MarshalIndent(sent, "", " ")
		check(t, err)
		// Codex gives the new prompt an id.
		requests[i] = regexp.MustCompile(`"msg_[0-9a-f-]{36}"`).ReplaceAllString(string(indented), "ID")
	}
	if a, b := strings.Split(requests[0], "\n"), strings.Split(requests[1], "\n"); !slices.Equal(a, b) {
		t.Errorf("the model's requests differ\nonly warm: %.3000q\nonly cold: %.3000q", without(a, b), without(b, a))
	}
	if pid := warm.turn(harnessPID).GetContent(); pid != first.GetContent() {
		t.Errorf("the harness was %s and is now %s, with the same settings", first.GetContent(), pid)
	}
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}

func TestModelFailures(t *testing.T) { eachDriver(t, testModelFailures) }

func testModelFailures(t *testing.T, d driver) {
	t.Parallel()
	closed := httptest.NewServer(nil)
	closed.Close()
	for name, test := range map[string]struct {
		prompt, baseURL, says string
		retryable             bool
	}{
		"401":         {"@status 401", "", keyEnv, false},
		"400":         {"@status 400", "", "HTTP 400: scripted failure 400", false},
		"429":         {"@status 429 0 600", "", "HTTP 429", true},
		"500":         {"@status 500", "", "HTTP 500", true},
		"cut":         {"@say Half of\n@cut", "", "broke off", true},
		"unreachable": {"hello", closed.URL, "cannot reach models." + d.provider + ".base_url: connection refused", true},
	} {
		t.Run(name, func(t *testing.T) {
			c := d.computer(t, func(cfg *configv1.Config) {
				if test.baseURL != "" {
					cfg.GetModels()[d.provider].BaseUrl = test.baseURL
				}
			})
			c.configure(d, "model_retry_seconds: 0", "")
			o := c.try(test.prompt)
			wantReason(t, o.err(), failure.ModelError, test.says)
			// After a 400, Claude Code tries again without each of its betas.
			if o.GetFailure().GetRetryable() != test.retryable || strings.Contains(o.GetContent(), "API Error") || len(c.model.Requests()) > 3 && name != "400" {
				t.Errorf("result %v after %d requests", o.TurnResult, len(c.model.Requests()))
			}
			_, _, err := c.capture()
			wantReason(t, err, failure.InvalidState)
		})
	}
}

func TestLargeAndBinaryToolData(t *testing.T) {
	const png = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
	c := newWorld(t).computer()
	o := c.turn(`@tool Write {"content":"` + strings.Repeat("é", 100_000) + `","file_path":"/workspace/big"}` +
		"\n@run echo " + png + " | base64 -d > dot.png; printf 'a\\xff\\xfeb'\n" +
		`@tool Read {"file_path":"/workspace/dot.png"}` + "\n@run seq 2000000\n@say done")
	calls := all(o, (*apiv1.RunEvent).GetToolCompleted)
	if len(calls) != 4 {
		t.Fatalf("%d calls", len(calls))
	}
	var written struct {
		Content string
		Path    string `json:"file_path"`
	}
	check(t, json.Unmarshal([]byte(calls[0].GetArguments()), &written))
	if !calls[0].GetTruncated() || written.Path != "/workspace/big" || written.Content == "" || strings.Trim(written.Content, "é") != "" {
		t.Errorf("the large call is %.200v", calls[0])
	}
	if !regexp.MustCompile("^a\uFFFD+b$").MatchString(calls[1].GetResult()) || !strings.HasPrefix(calls[2].GetResult(), "[image]") {
		t.Errorf("binary results %q and %q", calls[1].GetResult(), calls[2].GetResult())
	}
	// Claude Code puts a long output beside its transcript, and names the file to the model.
	kept := regexp.MustCompile(`/runtime/\S+\.txt`).FindString(calls[3].GetResult())
	_, data := c.save()
	wantText(t, c.cold(data).turn(`@tool Read {"file_path":"`+kept+`","offset":5000,"limit":1}`).GetContent(), "5000\t5000")
}

func TestCodexScriptsAndPatches(t *testing.T) {
	c := codex.computer(t)
	const script = `@free exec text((await tools.exec_command({cmd: "echo $PPID $PATH"})).output)`
	first := c.turn(`@free apply_patch *** Begin Patch\n*** Add File: new.txt\n+patched\n*** End Patch` + "\n@run seq 2000000\n" + script)
	calls := first.calls()
	if len(calls) != 3 || calls[0].GetName() != "apply_patch" || calls[0].GetIsError() || !calls[1].GetTruncated() || calls[2].GetName() != "shell" {
		t.Fatalf("calls %.300v", calls)
	}
	wantText(t, calls[0].GetArguments(), "/workspace/new.txt", "patched")
	// The program that runs scripts must outlive the turn, or the next script fails.
	c.save()
	if o := c.turn(script); o.GetContent() != first.GetContent() || !strings.Contains(o.GetContent(), "/usr/local/bin") {
		t.Errorf("the script gave %q, and then %q", first.GetContent(), o.GetContent())
	}

	o := c.turn(`@tool exec_command {"cmd":"sleep 600","yield_time_ms":250}` + "\n@say left")
	if len(o.calls()) != 1 || !o.calls()[0].GetIsError() {
		t.Errorf("a command that outlasts its turn ended as %v", o.calls())
	}
	c.save()
	if o := c.turn(script); len(o.calls()) != 1 || o.calls()[0].GetIsError() {
		t.Errorf("the turn after it gave %v", o.events)
	}
}

func TestDamagedConversation(t *testing.T) { eachDriver(t, testDamagedConversation) }

func testDamagedConversation(t *testing.T, d driver) {
	c := d.computer(t)
	c.turn("@run echo one > kept")
	_, data := c.save()
	calls := len(c.model.Requests())
	refused := func(c *computer, why string) {
		t.Helper()
		if o := c.try("@say two"); !failure.Is(o.err(), failure.NativeStateMissing) || len(c.model.Requests()) != calls {
			t.Fatalf("%s: result %v after %d more model calls", why, o.TurnResult, len(c.model.Requests())-calls)
		}
	}
	for _, damage := range []string{"rm ", "sed -i s/one/owe/ ", "echo {} >> "} {
		cold := c.cold(data)
		cold.shell(damage + d.transcripts)
		refused(cold, damage)
	}
	c.shell("truncate -s 100 " + d.transcripts)
	refused(c, "truncated under a live harness")

	empty := c.computer()
	empty.agent = c.agent
	empty.conversation = uuid.NewString()
	refused(empty, "never restored")

	lenient := c.cold(data)
	afresh := func(d driver, why string) {
		t.Helper()
		lenient.configure(d, "require_native_resume: false", "")
		before := lenient.conversation
		o := lenient.turn("@recall\n@run cat kept")
		if o.GetContent() != "(no earlier prompts)\n\none" || o.GetConversationId() == before || !o.warnedOf("native_state_missing: ") {
			t.Errorf("%s: %v with the warnings %q", why, o.TurnResult, o.warningTexts())
		}
		lenient.save()
	}
	lenient.shell("truncate -s -10 " + d.transcripts)
	afresh(d, "cut short")
	if o := lenient.turn("@recall"); o.GetContent() != "@recall\n@run cat kept" || len(o.warningTexts()) > 0 {
		t.Errorf("the new conversation went on as %v", o.events)
	}
	afresh(map[driver]driver{claude: codex, codex: claude}[d], "another harness")
}

func TestUnwrittenTranscriptFailsTheTurn(t *testing.T) { eachDriver(t, testUnwrittenTranscript) }

func testUnwrittenTranscript(t *testing.T, d driver) {
	t.Parallel()
	for name, test := range map[string]struct {
		script string
		reason failure.Reason
	}{
		// Claude Code opens the file for each write, and Codex keeps it open.
		"unwritable": {"f=$(echo " + d.transcripts + "); cp $f $f.new; chmod 400 $f.new; mv $f.new $f", failure.NativeStateMissing},
		"rewritten":  {"printf X | dd conv=notrunc bs=1 seek=3 of=$(echo " + d.transcripts + ")", failure.NativeStateMissing},
		"disk full":  {"cat /dev/zero > /runtime/fill", failure.WorkspaceFull},
	} {
		t.Run(name, func(t *testing.T) {
			c := d.computer(t, small, func(cfg *configv1.Config) { cfg.GetAgents()[0].GetSandbox().RuntimeBytes = 16 << 20 })
			c.turn("@say one")
			c.save()
			wantReason(t, c.try("@run "+test.script+"\n@stream 3000").err(), test.reason)
		})
	}
}
