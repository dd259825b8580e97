package proxy

// A token for a git host usually opens that host's API too. So the proxy adds it only to
// requests that have exactly the form of git's or Git LFS's own, and lets no other
// request reach a host that is only in git_hosts.

import (
	"bytes"
	"crypto/subtle"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/component/hosts"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/repositories"
	"github.com/turnstead/turnstead/services/sandboxd/internal/authority"
	"github.com/turnstead/turnstead/services/sandboxd/internal/execution"
)

const (
	receivePack = "git-receive-pack"
	// maxBatch bounds a request of Git LFS that lists objects. Its clients send a hundred at a time.
	maxBatch = 256 << 10
)

// gitForm is one kind of request of git's smart protocol or of Git LFS.
type gitForm struct {
	method string
	// path has the repository's as its group.
	path  *regexp.Regexp
	query string
	// writes reports whether a request belongs to a push. ok is false if its body is not of this form.
	writes func(*http.Request) (writes, ok bool)
}

func inRepository(suffix string) *regexp.Regexp { return regexp.MustCompile(`^(/.+?)/` + suffix + `$`) }

func always(writes bool) func(*http.Request) (bool, bool) {
	return func(*http.Request) (bool, bool) { return writes, true }
}

const lfsObject = `(?:info/lfs|gitlab-lfs)/objects/[0-9a-f]{64}(?:/[\w=-]+)?`

var gitForms = []gitForm{
	{http.MethodGet, inRepository(`info/refs`), "service=git-upload-pack", always(false)},
	{http.MethodGet, inRepository(`info/refs`), "service=" + receivePack, always(true)},
	{http.MethodPost, inRepository(`git-upload-pack`), "", func(req *http.Request) (bool, bool) {
		return false, req.Header.Get("Content-Type") == "application/x-git-upload-pack-request"
	}},
	{http.MethodPost, inRepository(receivePack), "", always(true)},
	{http.MethodPost, inRepository(`info/lfs/objects/batch`), "", batchWrites},
	{http.MethodGet, inRepository(lfsObject), "", always(false)},
	{http.MethodPut, inRepository(lfsObject), "", always(true)},
	{http.MethodPost, inRepository(`info/lfs/(?:locks/)?verify`), "", always(true)},
}

var (
	// plainPath has nothing that a server might read as another path. Spaces occur in the names of some hosts' projects.
	plainPath = regexp.MustCompile(`^(?:/(?:[\w.~+@=-]|%20|%[89A-Fa-f][0-9A-Fa-f])+)+$`)
	// apiPath matches a call of a host's API that only ends like one of git's, such as for a file named git-upload-pack.
	apiPath = regexp.MustCompile(`(?i)/api/(?:v\d+|graphql|packages|internal)/`)
)

// gitRequest is a request that has one of gitForms.
type gitRequest struct {
	// repository is the path of its URL.
	repository string
	writes     bool
}

// parseGit returns nil for any other request.
func parseGit(req *http.Request) *gitRequest {
	clean := plainPath.MatchString(req.URL.EscapedPath()) && path.Clean(req.URL.Path) == req.URL.Path
	if !clean || apiPath.MatchString(req.URL.Path) || req.Header.Get("X-Http-Method-Override") != "" {
		return nil
	}
	for _, form := range gitForms {
		match := form.path.FindStringSubmatch(req.URL.Path)
		if match == nil || form.method != req.Method || form.query != req.URL.RawQuery {
			continue
		}
		if writes, ok := form.writes(req); ok {
			return &gitRequest{repository: match[1], writes: writes}
		}
	}
	return nil
}

// peek lets read take the start of a request's body, which is then sent all the same.
func peek(req *http.Request, limit int64, read func(io.Reader) error) error {
	if req.Body == nil || req.Header.Get("Content-Encoding") != "" {
		return io.ErrUnexpectedEOF
	}
	var start bytes.Buffer
	err := read(io.TeeReader(io.LimitReader(req.Body, limit), &start))
	req.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(&start, req.Body), req.Body}
	return err
}

func batchWrites(req *http.Request) (writes, ok bool) {
	var members map[string]json.RawMessage
	err := peek(req, maxBatch, func(body io.Reader) error { return json.NewDecoder(body).Decode(&members) })
	for name, value := range members {
		// Some servers read a key in any letter case.
		writes = writes || strings.EqualFold(name, "operation") && string(value) != `"download"`
	}
	return writes, err == nil
}

// judgeGit refuses what a turn may not do at a git host. For a request of git's it returns the repository whose secret goes with it, if any.
func judgeGit(req *http.Request, e execution.Execution, target hosts.Origin, gitOnly bool) (*configv1.GitRemote, *refusal) {
	ticket := req.Header.Get(authority.TicketHeader)
	req.Header.Del(authority.TicketHeader)
	access := e.Agent.GetGitAccess()
	git := parseGit(req)
	if git == nil {
		return nil, judgeOther(req, e.Agent, target, gitOnly)
	}
	remote, isItself := remoteFor(access, target, git.repository)
	if access.GetPushBranch() == "" {
		if git.writes && !mayPush(e.Agent) {
			return nil, errNoPush
		}
		return remote, nil
	}
	hasTicket := subtle.ConstantTimeCompare([]byte(ticket), []byte(authority.PushTicket(e.Secret, e.Run.String()))) == 1
	if !hasTicket || !isItself {
		return nil, refuse(http.StatusForbidden, "this run pushes to one repository, and nothing else may use git meanwhile: if that has moved, give its new URL")
	}
	if req.Method == http.MethodPost && path.Base(req.URL.Path) == receivePack {
		return remote, checkUpdates(req, access.GetPushBranch())
	}
	return remote, nil
}

var errNoPush = refuse(http.StatusForbidden, "this agent may fetch but not push: the session's owner pushes with `turnstead branch`, or the agent needs allow_push")

// judgeOther judges a request that has none of git's forms.
func judgeOther(req *http.Request, agent *configv1.AgentSpec, target hosts.Origin, gitOnly bool) *refusal {
	query, _ := url.QueryUnescape(req.URL.RawQuery)
	// The go command asks this of a module's host before it runs git.
	findsModule := req.Method == http.MethodGet && req.URL.RawQuery == "go-get=1" && req.Header.Get("Authorization") == ""
	switch {
	case strings.Contains(strings.ToLower(req.URL.Path+query), receivePack) && !mayPush(agent):
		return errNoPush
	case gitOnly && !findsModule:
		return refuse(http.StatusForbidden, "%s is in sandbox.git_hosts, which is only for clone, fetch and push: for other requests the operator must add it to sandbox.allow_hosts", target.Entry())
	}
	if gitOnly {
		// Nothing is swapped into a request that has no headers.
		clear(req.Header)
	}
	return nil
}

// mayPush counts the members of a team, since they share the computer.
func mayPush(agent *configv1.AgentSpec) bool {
	return agent.GetAllowPush() || slices.ContainsFunc(agent.GetMembers(), (*configv1.AgentSpec).GetAllowPush)
}

// remoteFor returns the turn's remote that is this repository. For another one, such as a
// submodule, it returns the first on the same host that has a secret, or nil.
func remoteFor(access *configv1.GitAccess, target hosts.Origin, repository string) (found *configv1.GitRemote, isItself bool) {
	for _, remote := range access.GetRemotes() {
		u, err := url.Parse(remote.GetUrl())
		if err != nil {
			continue
		}
		origin, _ := hosts.OriginOf(u)
		switch {
		case !origin.Equal(target):
		case repositories.SameURL(u.Path, repository):
			return remote, true
		case found.GetSecret() == "":
			found = remote
		}
	}
	return found, false
}
