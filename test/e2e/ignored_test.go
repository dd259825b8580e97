//go:build integration

package e2e

import (
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/postgres/pgtest"
)

func TestIgnoredBulkDoesNotCostARunItsWork(t *testing.T) {
	t.Parallel()
	w := newWorld(t, profile+agent("claude", often)+`
workflows:
  - id: flow
    steps:
      - {command: 'echo target >.gitignore; echo edit >main.rs; mkdir target; head -c 2M /dev/zero >target/app'}
      - {command: 'ls target'}
`)
	w.cfg.Checkpoints.MaxBytes = 1 << 20
	r := w.start()
	const leftOut = `saved without what git ignores in "/workspace/target"`

	run := r.submit("s", "@run git init -q; echo target >.gitignore; mkdir target; echo kept >target/keep; git add -f target/keep; "+
		"head -c 2M /dev/zero >target/app; echo edit >main.rs", "@hold built", "@run ls target")
	r.saved(run, "main.rs", "edit\n")
	r.model.Release("built")
	run = r.await(run, statusCompleted)
	equal(t, "what the turn found after its savepoint", run.GetContent(), "app\nkeep")
	warnings := strings.Join(run.GetMetadata().GetWarnings(), "\n")
	equal(t, "warnings, of the savepoints and of the checkpoint", strings.Count(warnings, leftOut), 2)
	equal(t, "the first changed file", run.GetChangedFiles().GetFiles()[0].GetPath(), "target/keep")
	pgtest.Eventually(t, "the computer is retired", func() bool { return len(r.containers()) == 0 })

	output, next := r.shell("s", "cat main.rs; ls target")
	equal(t, "what the next run found", output, "edit\nkeep")
	noWarnings(t, next)
	r.fail("checkpoint_too_large", "s", "@run head -c 2M /dev/zero >data")

	flow := r.await(r.submitTo("flow", "w", "go"), statusCompleted)
	equal(t, "what the workflow's last step found", flow.GetContent(), "app\n")
	contains(t, "its warnings", strings.Join(flow.GetMetadata().GetWarnings(), "\n"), "in a savepoint", leftOut)
	equal(t, "its edit", must(r.fileOf(flow, "main.rs"))(t), "edit\n")
}
