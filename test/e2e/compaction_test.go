//go:build integration

package e2e

import (
	"bytes"
	"crypto/rand"
	"image"
	"image/png"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/model"
)

func warningsOf(run *apiv1.Run) string { return strings.Join(run.GetMetadata().GetWarnings(), "\n") }

func TestOutgrownConversationGoesOn(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness)).start()
		for range 3 {
			r.complete("s", "@stream 3000")
		}
		r.model.LimitRequests(len(r.lastRequest().Body)+100, http.StatusBadRequest)
		run := r.complete("s", "@say still here")
		equal(t, "content", run.GetContent(), "still here")
		contains(t, "warnings", warningsOf(run), "compacted: ")

		// A message that cannot fit says so, and costs the session nothing.
		run = r.fail("too_large", "s", strings.Repeat("word ", 40_000), "@say never")
		contains(t, "failure", run.GetFailure().GetMessage(), "shorter message")
		r.complete("s", "@say cold")
		equal(t, "summaries in a new computer", min(r.lastRequest().Count(model.Summary), 1), 1)
	})
}

func TestConversationOutgrowsItsWindowWithinATurn(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness)).start()
		r.complete("s", "@stream 3000")
		r.complete("s", "@stream 3000")
		r.complete("s", "@say small")
		r.model.LimitRequests(len(r.lastRequest().Body)+5000, http.StatusBadRequest)
		run := r.submit("s", "@run true", "@hold step", "@run echo once >> log; seq 3000")
		r.arrival("step")
		r.send(run, "Remember the milk.")
		r.model.Release("step")
		run = r.await(run, statusCompleted)
		contains(t, "warnings", warningsOf(run), "compacted: ")
		equal(t, "copies of the sent message", r.lastRequest().Count("Remember the milk."), 1)
		r.model.Refuse(nil)
		log, _ := r.shell("s", "cat log")
		equal(t, "log", log, "once")
	})
}

// noise returns an image that does not compress.
func noise(t *testing.T) []byte {
	picture := image.NewGray(image.Rect(0, 0, 400, 400))
	_, _ = rand.Read(picture.Pix)
	var encoded bytes.Buffer
	check(t, png.Encode(&encoded, picture))
	return encoded.Bytes()
}

func TestScreenshotsDoNotEndAConversation(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness)).start()
		// There is room for only one of the images.
		r.model.LimitRequests(400_000, http.StatusRequestEntityTooLarge)
		compactions := 0
		for range 3 {
			req := r.request("s", "@say seen")
			req.Attachments = []*apiv1.Attachment{{Name: "shot.png", Data: noise(t)}}
			run := r.await(must(r.Submit(t.Context(), req))(t), statusCompleted)
			equal(t, "content", run.GetContent(), "seen")
			equal(t, "the model has the newest image", len(r.lastRequest().Body) > 200_000, true)
			compactions += strings.Count(warningsOf(run), "compacted: ")
		}
		equal(t, "it was compacted", compactions > 0, true)
	})
}

func TestCompactionOnDemandAndByTheWindow(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness, harness+": {context_window_tokens: 100000}")).start()
		compact := func(want apiv1.RunStatus) *apiv1.Run {
			return r.await(must(r.Submit(t.Context(), &apiv1.CreateRunRequest{AgentId: "coder", SessionId: "s", Compact: true}))(t), want)
		}
		contains(t, "warnings", warningsOf(compact(statusCompleted)), "nothing to compact")
		r.complete("s", "@stream 5")

		r.model.Refuse(func(model.Request) *model.Refusal {
			return &model.Refusal{Status: http.StatusForbidden, Message: "not today"}
		})
		failed := compact(statusFailed).GetFailure().GetMessage()
		contains(t, "failure", failed, "not today")
		equal(t, "the failure offers to resume", strings.Contains(failed, "turnstead resume"), false)
		r.model.Refuse(nil)

		run := compact(statusCompleted)
		if !run.GetCompact() || run.GetUsage().GetOutputTokens() == 0 || warningsOf(run) != "" {
			t.Errorf("the compaction is %v", run)
		}
		// Claude Code finds nothing to compact the second time, which is no failure.
		compact(statusCompleted)
		r.removeComputer()
		r.complete("s", "@say cold")
		equal(t, "summaries", r.lastRequest().Count(model.Summary), 1)
		equal(t, "old answers", r.lastRequest().Count("1 2 3 4 5"), 0)

		r.complete("s", "@run true", "@usage 96000 5", "@say nearly full")
		before := len(r.model.Requests())
		contains(t, "warnings", warningsOf(r.complete("s", "@say next")), "compacted: ")
		equal(t, "a summary was asked for", slices.ContainsFunc(r.model.Requests()[before:], model.Request.IsCompaction), true)

		for _, bad := range []*apiv1.CreateRunRequest{{}, {SessionId: "s", Message: "and this"}} {
			bad.AgentId, bad.Compact = "coder", true
			if _, err := r.Submit(t.Context(), bad); err == nil || !strings.Contains(err.Error(), "compact") {
				t.Errorf("%v: got %v", bad, err)
			}
		}
	})
}

func TestSpilledOutputIsPruned(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude", "sandbox: {image: IMAGE, runtime_bytes: 32MiB, tmp_bytes: 128MiB}")).start()
	const noisy = "@run echo step >> work; yes 'a line of a verbose build' | head -c 7000000"
	// One turn prints more than the mount holds, and so do the later ones together, warm and cold.
	r.complete("s", noisy, noisy, noisy, noisy, noisy, noisy, "@say built")
	for turn := range 3 {
		if turn == 1 {
			r.removeComputer()
		}
		r.complete("s", noisy, noisy, "@say built")
	}
	r.complete("s", "@run yes | head -c 50000000", "@say built")
	seen, _ := r.shell("s", `wc -l < work; cd /runtime/conversations/coder/projects/*/*/tool-results; tail -n 1 "$(ls -tr | head -n 1)"`)
	contains(t, "the steps and the oldest output", seen, "12\n", "Turnstead removed the rest")

	// A background command's output is pruned while another command runs.
	run := r.complete("s",
		`@tool Bash {"command": "until test -e go; do sleep 0.1; done; yes | head -c 60000000; exec sleep 1000", "run_in_background": true}`,
		"@run touch go; until grep -qs 'Turnstead removed' /tmp/claude-*/*/*/tasks/*; do sleep 0.2; done; echo pruned")
	equal(t, "content", run.GetContent(), "pruned")
}

// These two make Claude Code's latest exchange larger than 400,000 bytes.
const (
	writeBigPDF = "@run (echo %PDF-1.4; head -c 400000 /dev/urandom) > big.pdf"
	readBigPDF  = `@tool Read {"file_path": "/workspace/big.pdf"}`
)

func TestClaudeReadsMoreThanARequestHolds(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude")).start()
	r.model.LimitRequests(400_000, http.StatusRequestEntityTooLarge)
	run := r.complete("s", writeBigPDF, readBigPDF)
	contains(t, "warnings", warningsOf(run), "compacted: ")
	equal(t, "PDFs", r.lastRequest().Count("application/pdf"), 0)
	r.removeComputer()
	equal(t, "content", r.complete("s", "@say next").GetContent(), "next")

	contains(t, "warnings", warningsOf(r.complete("s", "@say begun", "@full")), "compacted: ")
}

func TestMessageDuringClaudesCompactionLeavesNothingQueued(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude")).start()
	var summaries atomic.Int32
	r.model.Refuse(func(request model.Request) *model.Refusal {
		// Claude Code asks for the first summary by itself. The second is the driver's, and waits for a repeat while the message is delivered.
		if request.IsCompaction() && summaries.Add(1) == 2 {
			return &model.Refusal{Status: http.StatusServiceUnavailable, Message: "busy"}
		}
		if len(request.Body) > 400_000 {
			return &model.Refusal{Status: http.StatusRequestEntityTooLarge, Message: "the request is too large"}
		}
		return nil
	})
	run := r.submit("s", writeBigPDF, readBigPDF)
	r.reach(run, func(e *apiv1.RunEvent) bool { return e.GetWaiting() != nil })
	r.send(run, "Remember the milk.")
	r.await(run, statusCompleted)
	r.wantCounts(map[string]int{"Remember the milk.": 1, "Go on with the task.": 1})
	equal(t, "the next run's content", r.complete("s", "@say next").GetContent(), "next")
}

func TestTokenLimitAtACompactionKeepsTheWork(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness, "max_tokens_per_run: 1000000")).start()
		r.complete("s", "@say first")
		// One call both fills the window and spends the run's tokens.
		run := r.complete("s", "@run true", "@usage 5000000 5", "@run touch made")
		equal(t, "stop reason", run.GetStopReason(), "max_tokens")
		r.saved(run, "made", "")
	})
}
