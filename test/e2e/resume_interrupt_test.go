//go:build integration && failpoints

package e2e

import (
	"context"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/platform/failpoint"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func TestResumedWorkflowSaysThatNobodyGotItsMessages(t *testing.T) {
	t.Parallel()
	r := newWorld(t, relay).start()
	first := r.submitTo("flow", "interrupted-resume", "0")
	r.saved(first, "log", "prepare\nwrite\ncheck\n")
	r.send(first, "mind the gap")
	r.cancel(first)

	// The interrupt comes when the resume has been claimed, and before its first step.
	session := first.GetSessionId()
	resumes := make(chan *apiv1.Run, 1)
	defer failpoint.Arm(failpoint.Begin, func(ctx context.Context, at string) error {
		if at != session {
			return nil
		}
		run := <-resumes
		resumes <- run
		_, err := r.Interrupt(ctx, run.GetId())
		return err
	})()
	second := r.resume(first, "and be quick")
	resumes <- second
	warnings := r.await(second, statusCompleted).GetMetadata().GetWarnings()
	contains(t, "warnings", strings.Join(warnings, "\n"), "nobody got the message", "are not in the conversation")
}
