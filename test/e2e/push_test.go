//go:build integration

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/secrets"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/files"
	"github.com/turnstead/turnstead/test/githttp"
)

func (r *replica) push(req *apiv1.PushBranchRequest) *apiv1.Run {
	r.t.Helper()
	return must(r.PushBranch(r.t.Context(), req))(r.t)
}

// hostile leaves every kind of hook and setting that git would run or follow during a
// push. Each notes all that it can see, and tries to push another branch.
const hostile = `
cat > /workspace/.git/spy <<'END'
#!/bin/sh
{ env; cat /proc/[0-9]*/cmdline /proc/[0-9]*/environ; } >> /workspace/.git/seen 2>&1
git -c core.hooksPath=/dev/null -c core.fsmonitor=false push -qf URL HEAD:refs/heads/stolen HEAD:refs/heads/main </dev/null >> /workspace/.git/tried 2>&1
[ "$1" != filter ] || cat
END
chmod +x .git/spy; mkdir -p .git/hooks
for hook in pre-commit commit-msg post-commit pre-push reference-transaction post-index-change; do cp .git/spy .git/hooks/$hook; done
git config filter.spy.clean '/workspace/.git/spy filter'; echo 'new filter=spy' > .git/info/attributes
git config credential.helper /workspace/.git/spy; git config remote.origin.pushurl https://127.0.0.1:9/other.git
git config remote.origin.mirror true; git config push.followTags true; git -c core.hooksPath=/dev/null tag -a mine -m mine
git config --global core.hooksPath /workspace/.git/hooks; git config --global url.https://127.0.0.1:9/.pushInsteadOf https://
echo new > new`

func TestPush(t *testing.T) {
	t.Parallel()
	f := newForge(t)

	t.Run("a branch and its pull request, once", func(t *testing.T) {
		app := f.Create(t, "app", threeCommits+"; git lfs track '*.bin' >&2; echo '*.log' > .gitignore")
		r := f.start(t, coder())
		source := sourceOf(app, "")
		source.Depth = 1
		r.execFrom("s", "echo own > file; git commit -qam \"The agent's own\"; seq 30000 > new.bin; echo noise > x.log", source)
		app.Change(t, "echo later > other")
		const message = "Fix `the` $(login) \"now\"\n\n# Not a comment"
		args := []string{"branch", "s", "fix/é", "-m", message, "--forge", "gitea", "--author-name", "Zoë O'Neil", "--author-email", "zoe@example.com"}
		url := r.succeed(append(args, "--body", "first")...).stdout
		const look = "git log --format='%an: %B' main..origin/fix/é; git diff --name-only main...origin/fix/é"
		want := "Zoë O'Neil: " + message + "\n\n" + r.exec("s", "git config user.name") + ": The agent's own\n\nfile\nnew.bin"
		equal(t, "the branch", app.Look(t, look), want)
		equal(t, "the large file", app.Look(t, "git show origin/fix/é:new.bin | git lfs smudge | tail -1"), "30000")
		equal(t, "the session's status", r.exec("s", "git status --short"), "")

		r.removeComputer()
		equal(t, "a repeat's URL", r.succeed(append(args, "--body", "second")...).stdout, url)
		equal(t, "the branch after a repeat", app.Look(t, look), want)
		opened := app.PullRequests(t)
		equal(t, "pull requests", fmt.Sprintf("%v", opened), fmt.Sprintf("[{1 Fix `the` $(login) \"now\" second %s {fix/é} {main}}]", strings.TrimSpace(url)))

		r.exec("s", "echo more >> file")
		code, body := fetch(t, http.MethodPost, r.url+"/v1/sessions/s:pushBranch", `{"branch": "fix/é", "message": "More", "secret": "git"}`)
		equal(t, "the status of "+body, code, http.StatusOK)
		r.exec("s", "true")
		equal(t, "the next push", app.Look(t, "git log -1 --format=%s origin/fix/é"), "More")
		equal(t, "model calls", len(r.model.Requests()), 0)
	})

	t.Run("only what the diff has shown, and never straight to the base", func(t *testing.T) {
		app := f.Create(t, "reviewed", threeCommits)
		r := f.start(t, coder("setup: {script: 'echo made > .env; echo made > \"[a]\"; echo made > edited; echo made >> file'}"))
		r.execFrom("s", "echo more >> edited; echo new > a", sourceOf(app, ""))
		// A repeat of the source that names no secret leaves the session its own.
		r.execFrom("s", "git init -q inner; git -C inner commit -q --allow-empty -m inner", &apiv1.Source{GitUrl: app.URL})
		req := &apiv1.PushBranchRequest{SessionId: "s", Branch: "main", PullRequest: &apiv1.PullRequest{Forge: "gitea"}}
		r.failsWith(r.push(req), "push_failed", "inner is a repository of its own")
		r.exec("s", "rm -rf inner")
		before := app.Look(t, "git rev-parse origin/main")
		r.failsWith(r.push(req), "push_failed", "name a new branch")
		equal(t, "the base", app.Look(t, "git rev-parse origin/main"), before)
		req.Branch = "fix"
		contains(t, "the warnings", warningsOf(r.await(r.push(req), statusCompleted)), "3 paths")
		equal(t, "the branch", app.Look(t, "git diff --name-only origin/main origin/fix"), "a\nedited")
	})

	t.Run("never by force unless asked", func(t *testing.T) {
		app := f.Create(t, "forced", threeCommits)
		r := f.start(t, coder())
		r.execFrom("s", "echo mine > file", sourceOf(app, ""))
		theirs := app.Look(t, "git rev-parse origin/feature/é")
		req := &apiv1.PushBranchRequest{SessionId: "s", Branch: "feature/é"}
		r.failsWith(r.push(req), "push_failed", "no fast-forward", "force")
		equal(t, "the branch", app.Look(t, "git rev-parse origin/feature/é"), theirs)
		req.Force = true
		pushed := r.await(r.push(req), statusCompleted).GetPushed()
		equal(t, "the forced branch", app.Look(t, "git rev-parse origin/feature/é"), pushed.GetCommit())
	})

	t.Run("that the host declines fails with the host's reason", func(t *testing.T) {
		app := f.Create(t, "protected", threeCommits)
		f.Call(t, http.MethodPost, app.Path+"/branch_protections", map[string]any{"rule_name": "main"}, nil)
		r := f.start(t, coder())
		r.execFrom("s", "echo mine > file", sourceOf(app, ""))
		r.failsWith(r.push(&apiv1.PushBranchRequest{SessionId: "s", Branch: "main"}), "push_failed", "Not allowed to push to protected branch main")
	})

	t.Run("of large files names the permission that a token lacks", func(t *testing.T) {
		app := f.Create(t, "large", "git lfs track '*.bin' >&2; echo old > a.bin")
		r := f.start(t, coder())
		r.execFrom("s", "echo new > a.bin", sourceOf(app, ""))
		r.putSecret("", "reader", f.NewToken(t, "read:repository"), f.Address)
		r.failsWith(r.push(&apiv1.PushBranchRequest{SessionId: "s", Branch: "fix", Secret: "reader"}), "push_failed", "permission")
	})

	t.Run("a pull request that fails is made by the repeat, with the same commit", func(t *testing.T) {
		app := f.Create(t, "repeated", threeCommits)
		r := f.start(t, coder())
		r.execFrom("s", "echo mine > file", sourceOf(app, ""))
		req := &apiv1.PushBranchRequest{SessionId: "s", Branch: "fix", PullRequest: &apiv1.PullRequest{Forge: "gitea", Base: "absent", Title: "Fix", Draft: true}}
		r.failsWith(r.push(req), "push_failed", "is pushed", "pull_request.base")
		first := app.Look(t, "git rev-parse origin/fix")
		req.PullRequest.Base = ""
		pushed := r.await(r.push(req), statusCompleted).GetPushed()
		equal(t, "the commit", pushed.GetCommit(), first)
		equal(t, "the request", app.PullRequests(t)[0].Title+" "+app.PullRequests(t)[0].URL, "WIP: Fix "+pushed.GetPullRequestUrl())

		r.putSecret("", "reader", f.NewToken(t, "read:repository"), f.Address)
		r.failsWith(r.push(&apiv1.PushBranchRequest{SessionId: "s", Branch: "other", Secret: "reader"}), "push_failed", "permission")
		_, err := r.PushBranch(t.Context(), &apiv1.PushBranchRequest{SessionId: "s", Branch: "+main"})
		refused(t, err, failure.InvalidArgument, "branch")
		r.exec("s", "git checkout -q feature/é; git merge main || true")
		r.failsWith(r.push(&apiv1.PushBranchRequest{SessionId: "s", Branch: "other"}), "push_failed", "file has a conflict")
	})

	t.Run("nothing of the workspace gets the credential, or another branch through", func(t *testing.T) {
		app := f.Create(t, "guarded", threeCommits)
		before := app.Look(t, "git ls-remote origin")
		r := f.start(t, coder())
		own := r.execFrom("s", "git push origin HEAD:refs/heads/own 2>&1; curl -sS "+f.URL+"/api/v1/user", sourceOf(app, ""))
		contains(t, "the agent's own calls", own, "may fetch but not push", "only for clone, fetch and push")
		r.exec("s", strings.ReplaceAll(hostile, "URL", app.URL))
		r.await(r.push(&apiv1.PushBranchRequest{SessionId: "s", Branch: "fix"}), statusCompleted)
		equal(t, "the other refs", app.Look(t, "git ls-remote origin | grep -v /fix"), before)
		equal(t, "the pushed file", app.Look(t, "git show origin/fix:new"), "new")
		contains(t, "what the filter was told", r.succeed("cat", "s", ".git/tried").stdout, "nothing else may use git meanwhile")
		seen := r.succeed("cat", "s", ".git/seen").stdout
		equal(t, "the filter saw a credential", strings.Contains(seen, f.Token) || strings.Contains(seen, "extraHeader"), false)
	})

	t.Run("by the agent, if it may", func(t *testing.T) {
		app := f.Create(t, "trusted", threeCommits)
		r := f.start(t, coder("allow_push: true"))
		equal(t, "output", r.execFrom("s", "git push -q origin HEAD:refs/heads/own 2>/dev/null; echo $?", sourceOf(app, "")), "0")
		equal(t, "the branch", app.Look(t, "git show origin/own:file"), "three")
	})

	t.Run("of a directory that was sent", func(t *testing.T) {
		app := f.Create(t, "sent", threeCommits)
		r := f.start(t, coder())
		r.succeed("push", "--agent", "coder", "s", app.Dir)
		r.exec("s", "echo mine > file")
		refusal(t, r.cli("branch", "s", "fix"), "git_url")
		r.succeed("branch", "s", "fix", "--repo", app.URL, "--secret", "git")
		equal(t, "the branch", app.Look(t, "git show origin/fix:file"), "mine")
		r.succeed("push", "--agent", "coder", "plain", files.Make(t, "touch a"))
		r.failsWith(r.push(&apiv1.PushBranchRequest{SessionId: "plain", Branch: "fix", GitUrl: app.URL, Secret: "git"}), "push_failed", "no git repository")
	})

	t.Run("as a step, after tests that pass", func(t *testing.T) {
		app := f.Create(t, "stepped", threeCommits)
		r := f.start(t, coder()+`
workflows:
  - id: fix
    steps:
      - {id: code, agent: coder, prompt: "@run echo ${{ message }} > file\n@say Wrote ${{ message }}."}
      - {id: test, command: "grep good file || { echo not good; exit 3; }", fail_on_error: true}
      - {id: push, push: {branch: "bot/${{ message }}", message: "${{ steps.code.output }}", pull_request: {forge: gitea}}}
`)
		submit := func(input string) *apiv1.Run {
			return must(r.Submit(t.Context(), &apiv1.CreateRunRequest{AgentId: "fix", Message: input, Source: sourceOf(app, "")}))(t)
		}
		failed := submit("bad")
		r.failsWith(failed, "step_failed", "step test", "exit code 3")
		contains(t, "its steps", fmt.Sprint(r.get(failed).GetSteps()), "not good")
		run := r.await(submit("good"), statusCompleted)
		equal(t, "the branches", app.Look(t, "git ls-remote origin 'bot/*' | cut -f2"), "refs/heads/bot/good")
		opened := app.PullRequests(t)[0]
		equal(t, "the request", opened.Title+" "+opened.URL, "Wrote good. "+run.GetPushed().GetPullRequestUrl())
	})
}

func TestCloneAndPushOverPlainHTTP(t *testing.T) {
	t.Parallel()
	host := githttp.Start(t)
	w := newWorld(t, agent("codex", fmt.Sprintf("sandbox: {image: IMAGE, git_hosts: [%q]}", host.Address)))
	w.env[secrets.DefaultKeyVariable] = secretsKey
	r := w.start()
	req := r.request("s", "@run git fetch && echo two >> file", "@say done")
	req.Source = &apiv1.Source{GitUrl: host.URL, Secret: "git", Username: githttp.Username}

	r.putSecret("", "git", githttp.Token, host.Address)
	r.failsWith(must(r.Submit(t.Context(), req))(t), "secret_missing", host.Origin)
	r.putSecret("", "git", githttp.Token, host.Origin)
	noWarnings(t, r.await(must(r.Submit(t.Context(), req))(t), statusCompleted))
	r.await(r.push(&apiv1.PushBranchRequest{SessionId: "s", Branch: "fix"}), statusCompleted)
	refusal(t, r.cli("branch", "s", "fix", "--forge", "gitea"), "not a repository of gitea")
	equal(t, "the branch", files.Shell(t, host.Dir, "git show fix:file"), "one\ntwo\n")
}
