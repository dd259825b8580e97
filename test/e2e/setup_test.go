//go:build integration

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/agentcore"
)

// install leaves a megabyte that no other run of it makes, and fails if the lock file says so.
const install = `setup: {cache_files: [lock], script: 'echo installing; mkdir modules; head -c 1M /dev/urandom > modules/blob; cat lock; grep -qv broken lock'}`

// stageOutput returns all that a run has streamed of one stage of its preparation.
func (r *replica) stageOutput(run *apiv1.Run, stage string) (text string) {
	for _, event := range r.events(run) {
		if event.GetPreparing().GetStage() == stage {
			text += event.GetPreparing().GetText()
		}
	}
	return text
}

func (r *replica) caches() []*apiv1.SetupCache {
	r.t.Helper()
	return must(r.SetupCaches.ListSetupCaches(r.t.Context(), &apiv1.ListSetupCachesRequest{}))(r.t).GetSetupCaches()
}

func TestSetup(t *testing.T) {
	t.Parallel()
	f := newForge(t)
	const project = "echo modules > .gitignore; echo v1 > lock; echo one > file"

	t.Run("is cached for its owner while the lock file stays", func(t *testing.T) {
		app := f.Create(t, "cached", project)
		r := f.start(t, coder(install))
		sessions := 0
		// start returns the checksum of what is installed, and whether the setup has run.
		start := func(user, wantFile string) (installed string, ran bool) {
			t.Helper()
			sessions++
			req := r.request(fmt.Sprint("s", sessions))
			req.UserId, req.Source, req.Command = user, sourceOf(app, ""), &apiv1.Command{Script: "cat file; git status --short; cksum < modules/blob"}
			run := r.await(must(r.Submit(t.Context(), req))(t), statusCompleted)
			file, installed, _ := strings.Cut(run.GetContent(), "\n")
			equal(t, "the file", file, wantFile)
			equal(t, "changed files", len(run.GetChangedFiles().GetFiles()), 0)
			noWarnings(t, run)
			return installed, strings.HasPrefix(r.stageOutput(run, "setup"), "installing\nv")
		}
		first, ran := start("", "one")
		equal(t, "the first setup ran", ran, true)
		equal(t, "the session's next turn", r.exec("s1", "cksum < modules/blob; echo mine > modules/blob; echo mine > file"), strings.TrimSpace(first))

		app.Change(t, "echo two > file")
		before := r.storeBytes()
		second, ran := start("", "two")
		equal(t, "the second session's install", fmt.Sprint(second, ran), fmt.Sprint(first, false))
		if added := r.storeBytes() - before; added > 20<<10 {
			t.Errorf("the second session has added %d bytes to the store", added)
		}
		equal(t, "uses", r.caches()[0].GetUses(), 1)
		equal(t, "listed sessions", strings.Count(r.succeed("sessions", "--json").stdout, "\n"), 2)

		r.putSecret("bob", "git", f.Token, f.Address)
		_, ran = start("bob", "two")
		equal(t, "another owner's setup ran", ran, true)

		app.Change(t, "echo v2 > lock")
		third, ran := start("", "two")
		equal(t, "the setup ran for a new lock file", ran && third != first, true)
		contains(t, "the list", r.succeed("cache", "list").stdout, "bob", app.URL)
		equal(t, "entries", len(r.caches()), 2)

		r.succeed("cache", "clear")
		equal(t, "entries after clearing", len(r.caches()), 0)
		_, ran = start("", "two")
		equal(t, "the setup ran after clearing", ran, true)

		// What a session has taken from the cache outlives both the entry and the session that made it.
		r.succeed("sessions", "delete", "s1")
		damaged, checked := r.verify("s2")
		equal(t, "the second session is whole", len(damaged) == 0 && checked > 0, true)

		// The cache is no way around the host's own check.
		r.putSecret("", "git", "0123456789abcdef0123456789abcdef01234567", f.Address)
		r.failsWith(r.submitFrom("revoked", "true", sourceOf(app, "")), "clone_failed", "refused the token")
	})

	t.Run("that fails is not cached", func(t *testing.T) {
		app := f.Create(t, "broken", project+"; echo broken > lock")
		r := f.start(t, coder(install))
		req := r.request("s", "hello")
		req.Source = sourceOf(app, "")
		r.failsWith(must(r.Submit(t.Context(), req))(t), "setup_failed", "exit code 1", "installing\nbroken")
		equal(t, "entries", len(r.caches()), 0)
		equal(t, "model calls", len(r.model.Requests()), 0)
		app.Change(t, "echo v2 > lock")
		equal(t, "the session's next run, which names no source", r.exec("s", "cat lock; ls modules"), "v2\nblob")
	})

	t.Run("that does not fit a checkpoint fails", func(t *testing.T) {
		app := f.Create(t, "large", "echo bulk > .gitignore")
		w := f.world(t, coder("setup: {script: 'mkdir bulk; head -c 3000000 /dev/urandom > bulk/blob'}"))
		w.cfg.Checkpoints.MaxBytes = 2 << 20
		r := w.start()
		r.putSecret("", "git", f.Token, f.Address)
		r.failsWith(r.submitFrom("s", "true", sourceOf(app, "")), "setup_failed", "do not fit")
	})

	t.Run("expires", func(t *testing.T) {
		r := f.start(t, "setup_cache: {ttl_seconds: 1}\n"+coder("setup: {script: 'head -c 9 /dev/urandom | cksum > installed'}"))
		first := r.exec("first", "cat installed")
		pgtest.Eventually(t, "the entry has expired", func() bool { return len(r.caches()) == 0 })
		equal(t, "the same install", r.exec("second", "cat installed") == first, false)
	})

	t.Run("can be cancelled, interrupted, and run out of time", func(t *testing.T) {
		held := newSite(t, f.certificate)
		settings := []string{fmt.Sprintf("sandbox: {image: IMAGE, allow_hosts: [%q]}", held.address), fmt.Sprintf(`setup: {script: 'echo ran >> log; curl -sSfk %s/hold'}`, held.URL)}
		r := f.world(t, agent("claude", settings...)).start()
		run := r.submit("s", "hello")
		<-held.holding
		r.cancel(run)
		equal(t, "entries", len(r.caches()), 0)

		run = r.submit("s", "@hold never")
		<-held.holding
		must(r.Interrupt(t.Context(), run.GetId()))(t)
		close(held.release)
		equal(t, "stop reason", r.await(run, statusCompleted).GetStopReason(), "interrupted")
		equal(t, "the workspace", r.exec("s", "cat log"), "ran")

		r = f.world(t, coder("setup: {script: sleep 600, timeout_seconds: 0.2}")).start()
		r.failsWith(r.submit("s", "hello"), "timeout", "setup")
	})

	t.Run("stays when the turn fails, and starts over after a restart", func(t *testing.T) {
		app := f.Create(t, "restarted", project)
		held := newSite(t, f.certificate)
		w := f.world(t, agent("claude", fmt.Sprintf("sandbox: {image: IMAGE, git_hosts: [%q], allow_hosts: [%q]}", f.Address, held.address),
			"secrets: [TOKEN]", fmt.Sprintf(`setup: {script: 'echo ran >> log; curl -sSf -H "X-Token: $TOKEN" %s/hold'}`, held.URL)))
		r := w.start()
		r.putSecret("", "git", f.Token, f.Address)
		r.putSecret("", "TOKEN", "for-the-registry", held.address)
		req := r.request("s", "@status 400")
		req.Source = sourceOf(app, "")
		run := must(r.Submit(t.Context(), req))(t)
		equal(t, "what the setup has sent", (<-held.holding).Get("X-Token"), "for-the-registry")
		r.stop()
		close(held.release)
		r = w.start()
		r.failsWith(run, "model_error")
		equal(t, "the workspace", r.exec("s", "cat log file"), "ran\none")
	})
}

func TestAgentCoreRunsASetupAndRefusesASource(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude", onAgentCore, "setup: {script: 'head -c 9 /dev/urandom | cksum > installed'}")).withAgentCore(agentcore.Options{}).start()
	first := r.exec("first", "cat installed")
	equal(t, "the second session's install", r.exec("second", "cat installed"), first)
	req := r.request("third", "hello")
	req.Source = &apiv1.Source{GitUrl: "https://git.example.com/team/app"}
	_, err := r.Submit(t.Context(), req)
	refused(t, err, failure.PermissionDenied, "provider: agentcore")
}
