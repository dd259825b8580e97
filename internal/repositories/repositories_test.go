package repositories_test

import (
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/repositories"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func check(source *apiv1.Source) error { return repositories.CheckSources([]*apiv1.Source{source}) }

func TestEverySpellingOfARepositoryIsTheSame(t *testing.T) {
	for _, address := range []string{
		"https://git.test/team/app", " HTTPS://Git.Test:443/team/app.git/\r\n", "git.test/team/app", "git@git.test:team/app.git", "ssh://git@git.test:2222/team/app.git",
	} {
		source := &apiv1.Source{GitUrl: address}
		if err := check(source); err != nil || !repositories.SameURL(source.GetGitUrl(), "https://git.test/team/app.git") {
			t.Errorf("%q is read as %q, %v", address, source.GetGitUrl(), err)
		}
	}
}

func TestABadSourceIsRefusedByItsField(t *testing.T) {
	const good = "https://git.test/app"
	for field, sources := range map[string][]*apiv1.Source{
		"git_url": {
			{}, {GitUrl: "https://me:hunter2@git.test/app"}, {GitUrl: "https://hunter2@git.test/app"}, {GitUrl: good + "?token=hunter2"}, {GitUrl: "file:///etc"},
			{GitUrl: "ext::sh -c id"}, {GitUrl: "--upload-pack=id"}, {GitUrl: "/srv/git/app"}, {GitUrl: "https://git.test"}, {GitUrl: good + "/../other"},
		},
		"ref":    {{GitUrl: good, Ref: "--force"}, {GitUrl: good, Ref: "a:b"}},
		"path":   {{GitUrl: good, Path: "../x"}, {GitUrl: good, Path: "/etc"}, {GitUrl: good, Path: "a/.GIT"}, {GitUrl: good, Path: ".agno/x"}},
		"secret": {{GitUrl: good, Secret: "hunter2 is the value"}},
		"depth":  {{GitUrl: good, Depth: -1}},
	} {
		for _, source := range sources {
			if err := check(source); err == nil || !strings.Contains(err.Error(), "source."+field) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%v: got %v", source, err)
			}
		}
	}
	if err := repositories.CheckSources([]*apiv1.Source{{GitUrl: good}, {GitUrl: "https://git.test/other/app.git"}}); err == nil {
		t.Error("two repositories may have one path")
	}
}

func randomText(random *rand.Rand, pieces ...string) (text string) {
	for range 1 + random.IntN(6) {
		text += pieces[random.IntN(len(pieces))]
	}
	return text
}

// A source is checked again when a run is resumed, and compared with its session's.
func TestCheckingASourceAgainChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	passed := 0
	for range 50_000 {
		source := &apiv1.Source{
			GitUrl: randomText(random, "https://", "http://", "git@", "A.test", "a.test/", ":", "443", "/", "é", "%20", "%2F", "%25", ".git", "..", " "),
			Path:   randomText(random, "/workspace", "/", ".", "..", "a", "b", " "),
		}
		written := source.String()
		if check(source) != nil {
			continue
		}
		passed++
		again := proto.CloneOf(source)
		if err := check(again); err != nil || !proto.Equal(again, source) {
			t.Fatalf("%s became %v, and then %v, %v", written, source, again, err)
		}
	}
	if passed < 500 {
		t.Errorf("only %d sources passed", passed)
	}
}

func TestABranchPassesOnlyIfGitTakesIt(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 500 {
		name := "a" + randomText(random, "a", "b", "é", "/", ".", ".lock", "@", "{", "-", "+", "$", "~", "[", `\`, " a")
		ours := repositories.CheckPush(&apiv1.Push{Branch: name})
		gits := exec.CommandContext(t.Context(), "git", "check-ref-format", "refs/heads/"+name).Run()
		if (ours == nil) != (gits == nil) {
			t.Errorf("%q: we say %v, and git %v", name, ours, gits)
		}
	}
}

func TestTheAPIOfEachForge(t *testing.T) {
	for given, want := range map[string]string{
		"github https://github.com/team/app.git":  "https://api.github.com/ team/app",
		"github https://corp.ghe.com/team/app":    "https://api.corp.ghe.com/ team/app",
		"github https://git.test:8443/team/app":   "https://git.test:8443/api/v3/ team/app",
		"gitlab https://gitlab.com/a/b/app.git":   "https://gitlab.com/api/v4/ a/b/app",
		"gitea https://git.test/sub/team/app.git": "https://git.test/sub team/app",
	} {
		forge, address, _ := strings.Cut(given, " ")
		if base, name := repositories.APIOf(forge, address); base+" "+name != want {
			t.Errorf("%s: got %s %s", given, base, name)
		}
	}
}

func TestATokenIsNeverTakenForAName(t *testing.T) {
	for _, token := range []string{"ghp_" + strings.Repeat("aB3", 12), "glpat-" + strings.Repeat("aB3x", 5), strings.Repeat("0f", 20)} {
		for _, source := range []*apiv1.Source{
			{GitUrl: "https://" + token + "@git.example.com/team/app", Secret: "git"},
			{GitUrl: "https://git.example.com/team/app", Secret: "git", Username: token},
			{GitUrl: "https://git.example.com/team/app", Secret: token},
		} {
			if err := check(source); err == nil || strings.Contains(err.Error(), token) {
				t.Errorf("%v: got %v", source, err)
			}
		}
	}
	if err := check(&apiv1.Source{GitUrl: "https://gitlab-ci-token@git.example.com/team/app", Secret: "github_pat_for_the_deploy_bot"}); err != nil {
		t.Error(err)
	}
}
