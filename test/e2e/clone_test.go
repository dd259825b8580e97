//go:build integration

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/secrets"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/giteatest"
	"github.com/turnstead/turnstead/test/tlstest"
)

// secretsKey is a dummy.
var secretsKey = strings.Repeat("5a", 32)

// forge is a Gitea with one user.
type forge struct {
	*giteatest.User
	certificate tlstest.Files
}

func newForge(t *testing.T) forge {
	certificate := tlstest.Write(t, t.TempDir())
	return forge{giteatest.Start(t, certificate).User(t, "team"), certificate}
}

// world takes a config in which SANDBOX stands for one that has the forge in git_hosts.
func (f forge) world(t *testing.T, yaml string) *world {
	yaml = strings.ReplaceAll(yaml, "SANDBOX", fmt.Sprintf("{image: IMAGE, git_hosts: [%q]}", f.Address))
	w := newWorld(t, fmt.Sprintf("proxy: {ca_file: %q}\n", f.certificate.Cert)+yaml)
	w.env[secrets.DefaultKeyVariable] = secretsKey
	return w
}

// start returns an installation that has the forge's token as the secret git.
func (f forge) start(t *testing.T, yaml string) *replica {
	r := f.world(t, yaml).start()
	r.putSecret("", "git", f.Token, f.Address)
	return r
}

// coder returns the config of an agent that can reach the forge.
func coder(settings ...string) string {
	return agent("claude", append(settings, "sandbox: SANDBOX")...)
}

func sourceOf(repository *giteatest.Repository, ref string) *apiv1.Source {
	return &apiv1.Source{GitUrl: repository.URL, Ref: ref, Secret: "git"}
}

// submitFrom runs a command in a session that starts from these sources.
func (r *replica) submitFrom(session, script string, sources ...*apiv1.Source) *apiv1.Run {
	r.t.Helper()
	req := r.request(session)
	req.Command = &apiv1.Command{Script: script}
	req.Sources = sources
	return must(r.Submit(r.t.Context(), req))(r.t)
}

func (r *replica) execFrom(session, script string, sources ...*apiv1.Source) string {
	r.t.Helper()
	return strings.TrimSpace(r.await(r.submitFrom(session, script, sources...), statusCompleted).GetContent())
}

// failsWith waits for a run to fail for this reason, with all of these words.
func (r *replica) failsWith(run *apiv1.Run, reason string, words ...string) {
	r.t.Helper()
	cause := r.await(run, statusFailed).GetFailure()
	equal(r.t, "the reason for "+cause.GetMessage(), cause.GetReason(), reason)
	contains(r.t, "the failure", cause.GetMessage(), words...)
}

const threeCommits = `
echo one > file; git add .; git commit -qm one; git tag -a v1 -m v1
echo two > file; git commit -qam two
git checkout -qb feature/é; echo side > file; git commit -qam side; git checkout -q main
echo three > file`

func TestClone(t *testing.T) {
	t.Parallel()
	f := newForge(t)
	app := f.Create(t, "app", threeCommits)

	t.Run("refs", func(t *testing.T) {
		r := f.start(t, coder())
		second := app.Look(t, "git rev-parse main~")
		const look = "echo $(cat file) $(git rev-parse --abbrev-ref HEAD) $(git rev-list --count HEAD) $(git status --short)"
		for i, c := range []struct {
			ref   string
			depth int32
			want  string
		}{
			{"", 0, "three main 3"}, {"feature/é", 0, "side feature/é 3"}, {"v1", 0, "one HEAD 1"}, {second[:10], 0, "two HEAD 2"},
			{"", 2, "three main 2"}, {"v1", 1, "one HEAD 1"}, {strings.ToUpper(second), 1, "two HEAD 1"},
		} {
			source := sourceOf(app, c.ref)
			source.Depth = c.depth
			equal(t, fmt.Sprint(c), r.execFrom(fmt.Sprint("s", i), look, source), c.want)
		}
		recorded := must(r.Sessions.GetSession(t.Context(), &apiv1.GetSessionRequest{SessionId: "s0"}))(t).GetSources()[0]
		equal(t, "the session's source", recorded.GetBranch()+" "+recorded.GetCommit(), "main "+app.Look(t, "git rev-parse main"))
		equal(t, "an empty repository", r.execFrom("empty", "git status --short --branch", sourceOf(f.Create(t, "empty", ""), "")), "## No commits yet on main")
	})

	t.Run("the command line, with an attachment", func(t *testing.T) {
		r := f.start(t, coder())
		got := r.succeed("run", "--session", "s", "--repo", app.URL, "--secret", "git", "--file", writeFile(t, "notes.txt", "attached"),
			"@run echo four >> file; cat .agno/uploads/*/notes.txt; git fetch -q && git status --short")
		contains(t, "the answer", got.stdout, "attached M file")
		contains(t, "the progress", got.stderr, "Checked out main")
		equal(t, "what a diff has", r.succeed("diff", "s", "--name-status").stdout, "CHANGE    PATH\nmodified  file\n")
		equal(t, "a later run with the same source", r.execFrom("s", "tail -1 file", sourceOf(app, "")), "four")
		req := r.request("s", "hello")
		req.Source = sourceOf(app, "v1")
		_, err := r.Submit(t.Context(), req)
		refused(t, err, failure.InvalidState, "new session")

		r.removeComputer()
		equal(t, "a fetch on another computer", r.exec("s", "git fetch && git rev-parse origin/main"), app.Look(t, "git rev-parse main"))
		r.succeed("fork", "s", "twin")
		equal(t, "a fetch in a fork", r.exec("twin", "git fetch && echo fetched"), "fetched")
	})

	t.Run("submodules, large files and several repositories", func(t *testing.T) {
		const large = "git lfs track '*.bin' >&2; seq 20000 > weights.bin"
		library := f.Create(t, "library", large)
		host, _, _ := strings.Cut(f.Address, ":")
		product := f.Create(t, "product", large+"; git submodule -q add ../library.git relative; git submodule -q add "+library.URL+" ssh"+
			"; git config -f .gitmodules submodule.ssh.url git@"+host+":team/library.git")
		r := f.start(t, coder())
		const look = "for f in {.,relative,ssh}/weights.bin; do tail -1 $f 2>/dev/null || echo none; done; git status --short"
		equal(t, "a whole clone", r.execFrom("whole", look, sourceOf(product, "")), "20000\n20000\n20000")
		r.removeComputer()
		equal(t, "a checkout on another computer", r.exec("whole", "rm weights.bin; git checkout -q .; "+look), "20000\n20000\n20000")

		lean := sourceOf(product, "")
		lean.SkipLfs, lean.SkipSubmodules = true, true
		equal(t, "a lean clone", r.execFrom("lean", look, lean), "size 108894\nnone\nnone")

		equal(t, "side by side", r.execFrom("two", "ls; cat app/file", sourceOf(app, ""), sourceOf(library, "")), "app\nlibrary\nthree")
		outer, inner := sourceOf(app, ""), sourceOf(library, "")
		outer.Path, inner.Path = ".", "vendor/my library"
		equal(t, "one within another", r.execFrom("nested", "git status --short; ls vendor/*", outer, inner), "weights.bin")
	})

	t.Run("mistakes", func(t *testing.T) {
		r := f.start(t, coder())
		r.putSecret("", "stale", "0123456789abcdef0123456789abcdef01234567", f.Address)
		r.putSecret("", "elsewhere", f.Token, "git.example.com")
		for _, c := range []struct {
			source        *apiv1.Source
			reason, words string
		}{
			{&apiv1.Source{GitUrl: f.URL + "/team/absent.git", Secret: "git"}, "clone_failed", "was not found"},
			{&apiv1.Source{GitUrl: app.URL, Secret: "git", Ref: "absent"}, "clone_failed", `no branch, tag or commit "absent"`},
			{&apiv1.Source{GitUrl: app.URL, Secret: "git", Ref: strings.Repeat("ab", 20)}, "clone_failed", "no branch, tag or commit"},
			{&apiv1.Source{GitUrl: app.URL, Secret: "stale"}, "clone_failed", "refused the token in the secret stale"},
			{&apiv1.Source{GitUrl: app.URL}, "clone_failed", "name a secret"},
			{&apiv1.Source{GitUrl: app.URL, Secret: "absent"}, "secret_missing", "turnstead secrets put"},
			{&apiv1.Source{GitUrl: app.URL, Secret: "elsewhere"}, "secret_missing", f.Address},
			{&apiv1.Source{GitUrl: "https://127.0.0.1:9/team/app.git"}, "permission_denied", "sandbox.git_hosts"},
		} {
			req := r.request("s", "hello")
			req.Source = c.source
			run, err := r.Submit(t.Context(), req)
			if cause, ok := failure.From(err); ok {
				equal(t, "the reason for "+cause.Message, fmt.Sprint(cause.Reason), c.reason)
				contains(t, "the refusal", cause.Message, c.words)
				continue
			}
			r.failsWith(must(run, err)(t), c.reason, c.words)
		}
		equal(t, "model calls", len(r.model.Requests()), 0)
		equal(t, "the same session, corrected", r.execFrom("s", "cat file", sourceOf(app, "")), "three")
	})

	t.Run("a certificate that sandboxd does not trust", func(t *testing.T) {
		w := f.world(t, coder())
		w.cfg.Proxy = nil
		r := w.start()
		r.putSecret("", "git", f.Token, f.Address)
		r.failsWith(r.submitFrom("s", "true", sourceOf(app, "")), "clone_failed", "proxy.ca_file")
	})
}
