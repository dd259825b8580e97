package cli

import (
	"context"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

var someUsage = &apiv1.RunEvent{Kind: &apiv1.RunEvent_Usage{Usage: &apiv1.Usage{InputTokens: 70, OutputTokens: 9, CostUsd: 0.25}}}

func TestAFailedRunShowsItsCostAndIsResumed(t *testing.T) {
	s := startServer(t)
	wait := s.background(t.Context(), "run", "--session", "s", "build it")
	run := s.Claim().Begin().Append(someUsage)
	id := run.Lease.Run.String()
	s.takeSavepoint(run)
	run.Fail(failure.ComputerLost, "it is gone")
	_, stderr := wait()
	contains(t, "stderr", stderr, "failed after", "70 tokens in, 9 out, $0.2500", "it is gone")
	equal(t, "mentions of resume", strings.Count(stderr, "turnstead resume "+id), 1)
	equal(t, "messages from a stdin that is no terminal", strings.Contains(stderr, "< sent"), false)
	stdout, _ := s.cli("runs")
	contains(t, "the list", stdout, "SAVEPOINT")

	wait = s.background(t.Context(), "resume", id, "use", "make")
	run = s.Claim().Begin()
	equal(t, "the message", run.Submission.GetResume().GetMessage(), "use make")
	run.Publish("done")
	_, stderr = wait()
	contains(t, "stderr", stderr, "completed in")
	_, stderr = s.cli("resume", id)
	contains(t, "the refusal", stderr, "turnstead fork")
}

func TestACancelNamesResumeIfThereIsASavepoint(t *testing.T) {
	s := startServer(t)
	ctx, pressCtrlC := context.WithCancel(t.Context())
	wait := s.background(ctx, "run", "--session", "s", "build it")
	run := s.Claim().Begin().Append(someUsage)
	s.takeSavepoint(run)
	pressCtrlC()
	_, stderr := wait()
	contains(t, "stderr after Ctrl-C", stderr, "cancelled after", "$0.2500", "turnstead resume "+run.Lease.Run.String())

	stdout, _ := s.cli("run", "--session", "t", "--detach", "build it")
	_, stderr = s.cli("cancel", strings.TrimSpace(stdout))
	equal(t, "stderr without a savepoint", stderr, "")

	s.cli("exec", "--session", "my work", "--detach", "make")
	run = s.Claim().Begin()
	s.takeSavepoint(run)
	_, stderr = s.cli("cancel", run.Lease.Run.String())
	contains(t, "stderr for a command", stderr, "turnstead fork 'my work' --run "+run.Lease.Run.String())
	equal(t, "a command's hint names resume", strings.Contains(stderr, "resume"), false)
}

func TestSendAndInterrupt(t *testing.T) {
	s := startServer(t)
	s.cli("run", "--detach", "build it")
	run := s.Claim().Begin()
	id := run.Lease.Run.String()
	_, stderr := s.cli("send", id, "use", "make")
	equal(t, "stderr of send", stderr, "")
	equal(t, "messages", strings.Join(s.steering(run).Messages, ","), "use make")

	wait := s.background(t.Context(), "interrupt", id)
	pgtest.Eventually(t, "the run is interrupted", func() bool { return s.steering(run).Interrupted })
	report := runs.Report{StopReason: stopInterrupted, Timing: &apiv1.Timing{}}
	check(t, s.db.Publish(t.Context(), run.Lease, run.Capture(), run.Submission, report))
	stdout, stderr := wait()
	contains(t, "stdout", stdout, "completed (interrupted)")
	contains(t, "stderr", stderr, "its work so far is saved")
	_, stderr = s.cli("send", id, "late")
	contains(t, "the refusal", stderr, "too late")
}
