package repositories

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/bom"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// The kinds of host on which a pull request can be opened.
const (
	GitHub = "github"
	GitLab = "gitlab"
	Gitea  = "gitea"
)

const (
	// maxText is the most that GitHub takes as the body of a pull request.
	maxText = 64 << 10
	maxLine = 1024
	// defaultMessage is for a commit that was given none.
	defaultMessage = "Save the session's work"
)

var (
	forges = []string{GitHub, GitLab, Gitea}
	// publicForges are the hosts whose kind is known.
	publicForges = map[string]string{"github.com": GitHub, "gitlab.com": GitLab, "gitea.com": Gitea, "codeberg.org": Gitea}
)

// CheckPush checks all of a push that does not depend on its session.
func CheckPush(push *apiv1.Push) (err error) {
	push.Branch = branchName(push.GetBranch())
	switch {
	case push.GetBranch() == "":
		return failure.Invalid("branch", "is missing: name the branch to push")
	case !isRef(push.GetBranch()) || push.GetBranch() == "HEAD" || strings.HasPrefix(push.GetBranch(), "refs/"):
		return failure.Invalid("branch", "cannot be %.80q: write a name that git takes for a branch, such as fix/login", push.GetBranch())
	}
	if push.GetPath() != "" {
		push.Path, err = cleanPath("path", push.GetPath())
	}
	return cmp.Or(err,
		checkRemote("", &push.GitUrl, &push.Secret, &push.Username),
		checkText("message", &push.Message, maxText),
		checkLine("author_name", &push.AuthorName),
		checkLine("author_email", &push.AuthorEmail),
		checkPullRequest(push.GetPullRequest()),
	)
}

func branchName(written string) string {
	return strings.TrimPrefix(strings.TrimSpace(written), "refs/heads/")
}

func checkPullRequest(request *apiv1.PullRequest) error {
	if request == nil {
		return nil
	}
	request.Base = branchName(request.GetBase())
	if request.GetBase() != "" && !isRef(request.GetBase()) {
		return failure.Invalid("pull_request.base", "cannot be %.80q: name a branch", request.GetBase())
	}
	request.Forge = strings.ToLower(strings.TrimSpace(request.GetForge()))
	if request.GetForge() != "" && !slices.Contains(forges, request.GetForge()) {
		return failure.Invalid("pull_request.forge", "cannot be %.40q: write github, gitlab or gitea", request.GetForge())
	}
	return cmp.Or(checkLine("pull_request.title", &request.Title), checkText("pull_request.body", &request.Body, maxText))
}

func checkLine(field string, text *string) error {
	*text = strings.Join(strings.Fields(*text), " ")
	return checkText(field, text, maxLine)
}

func checkText(field string, text *string, limit int) error {
	*text = strings.TrimSpace(strings.ReplaceAll(bom.Strip(*text), "\r\n", "\n"))
	if len(*text) > limit || strings.ContainsRune(*text, 0) {
		return failure.Invalid(field, "is over %d bytes, or holds a NUL character: shorten or correct it", limit)
	}
	return nil
}

// CompletePush returns a checked push with all that it leaves to its session's sources filled in.
func CompletePush(push *apiv1.Push, sources []*apiv1.Source) (*apiv1.Push, error) {
	push = proto.CloneOf(push)
	source := sourceOf(push, sources)
	push.Path = cmp.Or(push.GetPath(), source.GetPath(), Root)
	push.GitUrl = cmp.Or(push.GetGitUrl(), source.GetGitUrl())
	push.Message = cmp.Or(push.GetMessage(), push.GetPullRequest().GetTitle(), defaultMessage)
	push.Secret = cmp.Or(push.GetSecret(), source.GetSecret())
	push.Username = cmp.Or(push.GetUsername(), source.GetUsername())
	if push.GetGitUrl() == "" {
		return nil, failure.Invalid("git_url", "is missing, and the session has no source at %q: say where to push", push.GetPath())
	}
	request := push.GetPullRequest()
	if request == nil {
		return push, nil
	}
	// A session that goes on with a request's own branch has no other to merge into.
	if source.GetBranch() != push.GetBranch() && SameURL(source.GetGitUrl(), push.GetGitUrl()) {
		request.Base = cmp.Or(request.GetBase(), source.GetBranch())
	}
	u, _ := url.Parse(push.GetGitUrl())
	request.Forge = cmp.Or(request.GetForge(), publicForges[u.Host])
	switch {
	case request.GetForge() == "":
		return nil, failure.Invalid("pull_request.forge", "is missing, and the kind of %s is not known: write github, gitlab or gitea", u.Host)
	case strings.Count(u.Path, "/") < 2:
		return nil, failure.Invalid("git_url", "names no owner, so it is not a repository of %s: give its URL there, or leave pull_request out", request.GetForge())
	case push.GetSecret() == "":
		return nil, failure.Invalid("secret", "is missing: a pull request needs a token")
	case request.GetBase() == push.GetBranch():
		return nil, failure.Invalid("pull_request.base", "is the branch that is pushed: name the one to merge it into")
	}
	return push, nil
}

// sourceOf returns the source at the push's path, or else the one with its URL, or else the first. It may be nil.
func sourceOf(push *apiv1.Push, sources []*apiv1.Source) *apiv1.Source {
	for _, source := range sources {
		if source.GetPath() == push.GetPath() || push.GetPath() == "" && SameURL(source.GetGitUrl(), push.GetGitUrl()) {
			return source
		}
	}
	if push.GetPath() != "" || len(sources) == 0 {
		return nil
	}
	return sources[0]
}

// APIOf returns the base URL of a forge's API, and the name that a repository has there.
// A GitHub or a Gitea may be served below a path. GitLab's groups can nest, so it may not.
func APIOf(forge, gitURL string) (base, repository string) {
	u, _ := url.Parse(strings.TrimSuffix(gitURL, ".git"))
	site := u.Scheme + "://" + u.Host
	names := strings.Split(strings.TrimPrefix(u.Path, "/"), "/")
	if forge == GitLab {
		return site + "/api/v4/", strings.Join(names, "/")
	}
	below := max(len(names)-2, 0)
	repository = strings.Join(names[below:], "/")
	site = strings.Join(append([]string{site}, names[:below]...), "/")
	switch {
	case forge == Gitea:
		return site, repository
	case u.Host == "github.com" || strings.HasSuffix(u.Host, ".ghe.com"):
		return u.Scheme + "://api." + u.Host + "/", repository
	}
	return site + "/api/v3/", repository
}
