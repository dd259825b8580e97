// Package repositories holds the rules of sources and pushes, for the gateway, the
// config and the coordinator alike. Each check also rewrites what it is given into one
// form, so that two spellings of a repository compare as equal.
package repositories

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/component/hosts"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gitrules"
	"github.com/turnstead/turnstead/internal/secrets"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const (
	maxSources = 16
	maxURL     = 1024
	maxPath    = 512
	maxRef     = 255
	// Root is the path of a repository that is the workspace itself.
	Root = "."
)

var (
	// sshAddress matches git@host:path and ssh://git@host:port/path. The port is SSH's own, so it is dropped.
	sshAddress = regexp.MustCompile(`^(?:[\w.-]+@([^:/@]+):/?|(?i:ssh)://(?:[\w.-]+@)?([^:/@]+)(?::\d+)?/)(.+)$`)
	// badRef matches what git refuses in the name of a ref, and a start that it would take for an option or for force.
	badRef   = regexp.MustCompile(`[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|^@$|//|^[-+/.]|/\.|[/.]$|\.lock(/|$)`)
	userName = regexp.MustCompile(`^[\w.@+-]{0,128}$`)
)

// CheckSources checks the repositories of a request, and completes their paths.
func CheckSources(sources []*apiv1.Source) error {
	if len(sources) > maxSources {
		return failure.Invalid("sources", "has %d repositories: give at most %d", len(sources), maxSources)
	}
	for i, source := range sources {
		if err := checkSource(source, len(sources) > 1); err != nil {
			return err
		}
		for _, other := range sources[:i] {
			if overlap(source.GetPath(), other.GetPath()) {
				return failure.Invalid("sources", "puts one repository at %q and another at %q: give each a path of its own", other.GetPath(), source.GetPath())
			}
		}
	}
	return nil
}

// overlap reports whether one path is, or lies in, the other. Only the workspace's own repository may hold others.
func overlap(a, b string) bool {
	return strings.HasPrefix(a+"/", b+"/") || strings.HasPrefix(b+"/", a+"/")
}

func checkSource(source *apiv1.Source, oneOfSeveral bool) (err error) {
	source.Commit = ""
	source.Branch = ""
	if strings.TrimSpace(source.GetGitUrl()) == "" {
		return failure.Invalid("source.git_url", "is missing: give the repository's URL")
	}
	if err := checkRemote("source.", &source.GitUrl, &source.Secret, &source.Username); err != nil {
		return err
	}
	source.Ref = strings.TrimSpace(source.GetRef())
	if source.GetRef() != "" && !isRef(source.GetRef()) {
		return failure.Invalid("source.ref", "cannot be %.80q: name a branch, a tag or a commit", source.GetRef())
	}
	if source.GetDepth() < 0 {
		return failure.Invalid("source.depth", "is negative: give a number of commits, or 0 for all")
	}
	if source.GetPath() == "" && oneOfSeveral {
		source.Path = strings.TrimSuffix(path.Base(source.GetGitUrl()), ".git")
	}
	source.Path, err = cleanPath("source.path", source.GetPath())
	return err
}

func isRef(name string) bool { return len(name) <= maxRef && !badRef.MatchString(name) }

// checkRemote moves a user name out of the URL, which may be empty. No message quotes the URL, since that may hold a token.
func checkRemote(prefix string, address, secret, username *string) error {
	*secret = strings.TrimSpace(*secret)
	*username = strings.TrimSpace(*username)
	if err := secrets.CheckName(*secret); err != nil && *secret != "" {
		return failure.Invalid(prefix+"secret", "%v", err)
	}
	*address = strings.TrimSpace(*address)
	if *address != "" {
		u, ok := parseURL(*address)
		if !ok {
			return failure.Invalid(prefix+"git_url", "is not the URL of a repository: write one such as https://git.example.com/team/name.git")
		}
		_, hasPassword := u.User.Password()
		if hasPassword || u.User != nil && *secret == "" || secrets.LooksLikeToken(u.User.Username()) {
			return failure.Invalid(prefix+"git_url", "holds a user or a token, which would be stored: take it out, put the token with `turnstead secrets put`, and name that as the secret")
		}
		if *username == "" {
			*username = u.User.Username()
		}
		u.User = nil
		*address = u.String()
	}
	if !userName.MatchString(*username) || secrets.LooksLikeToken(*username) {
		return failure.Invalid(prefix+"username", "is not a user name: write letters, digits and .@+-_, and not the token")
	}
	return nil
}

// parseURL also takes an SSH address, and a URL that lacks its scheme.
func parseURL(address string) (*url.URL, bool) {
	address = sshAddress.ReplaceAllString(address, "https://$1$2/$3")
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	u, err := url.Parse(address)
	if err != nil || len(address) > maxURL || strings.ContainsAny(address, "?#") {
		return nil, false
	}
	origin, ok := hosts.OriginOf(u)
	u.Host = origin.Entry()
	u.RawPath = ""
	u.Path = strings.TrimRight(u.Path, "/")
	return u, ok && u.Path != "" && u.Path == path.Clean(u.Path) && !strings.ContainsFunc(u.Path, unicode.IsControl)
}

// cleanPath returns a directory's path within the workspace, which is Root for an empty one.
func cleanPath(field, dir string) (string, error) {
	clean := path.Clean(strings.TrimSpace(dir))
	if inside, ok := strings.CutPrefix(clean+"/", "/workspace/"); ok {
		clean = path.Clean(inside)
	}
	names := strings.Split(clean, "/")
	outside := names[0] == "" || names[0] == ".." || names[0] == ".agno" || slices.ContainsFunc(names, gitrules.IsGitDir)
	if outside || clean != strings.TrimSpace(clean) || len(clean) > maxPath || strings.ContainsFunc(clean, unicode.IsControl) {
		return "", failure.Invalid(field, "cannot be %.80q: name a directory within the workspace", dir)
	}
	return clean, nil
}

// SameURL reports whether two checked URLs name one repository. Hosts ignore letter case and a final .git.
func SameURL(a, b string) bool {
	return strings.EqualFold(strings.TrimSuffix(a, ".git"), strings.TrimSuffix(b, ".git"))
}

// Identity returns those of a source's fields that decide what it puts in a workspace.
func Identity(source *apiv1.Source) *apiv1.Source {
	return &apiv1.Source{
		GitUrl: strings.TrimSuffix(source.GetGitUrl(), ".git"), Ref: source.GetRef(), Path: source.GetPath(), Depth: source.GetDepth(),
		SkipSubmodules: source.GetSkipSubmodules(), SkipLfs: source.GetSkipLfs(),
	}
}

// Same reports whether two lists of checked sources ask for the same files, whatever their secrets.
func Same(a, b []*apiv1.Source) bool {
	return slices.EqualFunc(a, b, func(x, y *apiv1.Source) bool { return proto.Equal(Identity(x), Identity(y)) })
}

// CheckReach fails with permission_denied unless the operator lets a sandbox reach the host of a checked URL.
func CheckReach(sandbox *configv1.Sandbox, address string) error {
	origin, _ := hosts.ParseOrigin(address)
	switch {
	case sandbox.GetNetwork() != "none":
		return failure.New(failure.PermissionDenied,
			"a source or a push needs the proxy, which neither `provider: agentcore` nor `network: isolated` has: use a sandbox with git_hosts")
	case !hosts.Lists(slices.Concat(sandbox.GetGitHosts(), sandbox.GetAllowHosts()), origin):
		return failure.New(failure.PermissionDenied, "the sandbox may not reach %s: the operator must add it to sandbox.git_hosts", origin.Entry())
	}
	return nil
}
