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

func TestTurnBecomesEvents(t *testing.T) {
	c := newWorld(t).computer()
	o := c.turn("@think Let me see.\n@say First, a file.\n@run echo héllo > a.txt; cat a.txt\n@run echo no >&2; exit 3\n@say Done ✓")

	if o.GetContent() != "First, a file.\n\nDone ✓" || o.GetLastMessage() != "Done ✓" {
		t.Errorf("content %q, last message %q", o.GetContent(), o.GetLastMessage())
	}
	thought := ""
	for _, piece := range all(o, (*apiv1.RunEvent).GetReasoning) {
		thought += piece.GetText()
	}
	if thought != "Let me see." {
		t.Errorf("reasoning %q", thought)
	}
	started, completed := all(o, (*apiv1.RunEvent).GetToolStarted), all(o, (*apiv1.RunEvent).GetToolCompleted)
	if len(started) != 2 || len(completed) != 2 {
		t.Fatalf("tools started %v, completed %v", started, completed)
	}
	if call := completed[0]; call.GetId() != started[0].GetId() || call.GetName() != "Bash" || call.GetResult() != "héllo" ||
		call.GetIsError() || !strings.Contains(call.GetArguments(), "cat a.txt") || !completed[1].GetIsError() {
		t.Errorf("tools completed %v", completed)
	}
	usage := all(o, (*apiv1.RunEvent).GetUsage)
	if u := o.GetUsage(); u.GetInputTokens() != 30 || u.GetOutputTokens() != 15 || u.GetCostUsd() <= 0 ||
		usage[0].GetInputTokens() != 10 || usage[len(usage)-1].GetCostUsd() != u.GetCostUsd() {
		t.Errorf("usage %v after %v", u, usage)
	}

	// A prompt is never a command, and usage starts again.
	c.save()
	c.turn("/clear")
	if o := c.turn("@recall"); !strings.Contains(o.GetContent(), "First, a file.") || o.GetUsage().GetInputTokens() != 10 {
		t.Errorf("the third turn gave %v", o.TurnResult)
	}
}

// harnessPID prints the pid of the shell tool's parent.
const harnessPID = "@run echo $PPID"

func TestWarmAndColdTurnsAreAlike(t *testing.T) {
	warm := newWorld(t).computer()
	warm.shell("git init -q /workspace")
	first := warm.turn("@run mkdir sub; printf '#!/bin/sh\\necho ran' > s.sh; chmod +x s.sh; cd sub; export A=1; " +
		"echo stray > /runtime/conversations/coder/stray; setsid sleep 600 >/dev/null 2>&1 & echo $PPID")
	if left := warm.shell("ps -eo stat=,comm= | grep -E 'claude|sleep' | cut -c1"); left != "T" {
		t.Errorf("after a turn the workload's states are %q, want one stopped harness", left)
	}
	root, data := warm.save()
	cold := warm.cold(data)
	if got, err := cold.state(); err != nil || !bytes.Equal(got, root) {
		t.Fatalf("restored root %x, %v; want %x", got, err, root)
	}
	if files := cold.shell("cd /runtime; find . -type f"); files != "./conversations/coder/projects/-workspace/"+warm.conversation+".jsonl" {
		t.Errorf("the checkpoint brought %q to /runtime", files)
	}

	var requests [2]string
	for i, c := range []*computer{warm, cold} {
		before := len(c.model.Requests())
		o := c.turn("@run pwd; echo A=$A; ./s.sh")
		if o.GetContent() != "/workspace\nA=\nran" || o.GetConversationId() != first.GetConversationId() {
			t.Errorf("computer %d gave %v", i, o.TurnResult)
		}
		var sent struct{ Model, System, Tools, Messages json.RawMessage }
		check(t, json.Unmarshal(c.model.Requests()[before].Body, &sent))
		indented, err := json.MarshalIndent(sent, "", " ")
		check(t, err)
		requests[i] = string(indented)
	}
	if a, b := strings.Split(requests[0], "\n"), strings.Split(requests[1], "\n"); !slices.Equal(a, b) {
		t.Errorf("the model's requests differ\nonly warm: %.3000q\nonly cold: %.3000q", without(a, b), without(b, a))
	}

	if pid := warm.turn(harnessPID).GetContent(); pid != first.GetContent() {
		t.Errorf("the harness was %s and is now %s, with the same settings", first.GetContent(), pid)
	}
	warm.save()
	warm.agent.Claude = &configv1.ClaudeSettings{Model: "claude-other-model"}
	wantText(t, warm.turn("@recall").GetContent(), "mkdir sub")
	if sent := warm.model.Requests(); sent[len(sent)-1].Model() != "claude-other-model" {
		t.Errorf("after a change of settings the model is %s", sent[len(sent)-1].Model())
	}
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}

func TestModelFailures(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	for name, test := range map[string]struct {
		prompt, baseURL, says string
		retryable             bool
	}{
		"401":         {"@status 401", "", keyEnv, false},
		"429":         {"@status 429 0 600", "", "HTTP 429", true},
		"500":         {"@status 500", "", "HTTP 500", true},
		"cut":         {"@say Half of\n@cut", "", "broke off", true},
		"unreachable": {"hello", closed.URL, "cannot reach models.anthropic.base_url: connection refused", true},
	} {
		t.Run(name, func(t *testing.T) {
			c := newWorld(t, func(cfg *configv1.Config) {
				if test.baseURL != "" {
					cfg.GetModels()["anthropic"].BaseUrl = test.baseURL
				}
			}).computer()
			o := c.try(test.prompt)
			t.Log(o.TurnResult)
			wantReason(t, o.err(), failure.ModelError, test.says)
			if o.GetFailure().GetRetryable() != test.retryable || strings.Contains(o.GetContent(), "API Error") || len(c.model.Requests()) > 3 {
				t.Errorf("result %v after %d requests", o.TurnResult, len(c.model.Requests()))
			}
			_, _, err := c.capture()
			wantReason(t, err, failure.InvalidState)
		})
	}
}

func TestRetriedStreamIsRetracted(t *testing.T) {
	c := newWorld(t).computer()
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
	o := c.finish()
	if o.GetContent() != "Kept.\n\nSaid twice." || len(all(o, (*apiv1.RunEvent).GetTextRetracted)) == 0 {
		t.Errorf("content %q from %v", o.GetContent(), o.events)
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

const transcripts = "/runtime/conversations/coder/projects/*/*.jsonl"

func TestDamagedConversationCallsNoModel(t *testing.T) {
	c := newWorld(t).computer()
	c.turn("@say one")
	_, data := c.save()
	calls := len(c.model.Requests())
	refused := func(c *computer, why string) {
		t.Helper()
		if o := c.try("@say two"); !failure.Is(o.err(), failure.NativeStateMissing) || len(c.model.Requests()) != calls {
			t.Fatalf("%s: result %v after %d more model calls", why, o.TurnResult, len(c.model.Requests())-calls)
		}
	}
	for _, damage := range []string{"rm ", "truncate -s -10 ", "sed -i s/one/owe/ ", "echo {} >> "} {
		cold := c.cold(data)
		cold.shell(damage + transcripts)
		refused(cold, damage)
	}
	c.shell("truncate -s 100 " + transcripts)
	refused(c, "truncated under a live harness")

	empty := c.computer()
	empty.conversation = uuid.NewString()
	refused(empty, "never restored")
}

func TestUnwrittenTranscriptFailsTheTurn(t *testing.T) {
	for name, test := range map[string]struct {
		script string
		reason failure.Reason
	}{
		"read-only": {"chmod 400 " + transcripts, failure.NativeStateMissing},
		"rewritten": {"printf X | dd conv=notrunc bs=1 seek=3 of=$(echo " + transcripts + ")", failure.NativeStateMissing},
		"disk full": {"cat /dev/zero > /runtime/fill", failure.WorkspaceFull},
	} {
		t.Run(name, func(t *testing.T) {
			c := newWorld(t, small).computer()
			c.turn("@say one")
			c.save()
			wantReason(t, c.try("@run "+test.script+"\n@stream 3000").err(), test.reason)
		})
	}
}
