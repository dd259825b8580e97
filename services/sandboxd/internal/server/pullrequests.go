package server

import (
	"cmp"
	"context"
	"errors"
	"net/url"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/sandboxdv1"
	"github.com/turnstead/turnstead/internal/secrets"
	"github.com/turnstead/turnstead/services/sandboxd/internal/execution"
	"github.com/turnstead/turnstead/services/sandboxd/internal/forge"
	"github.com/turnstead/turnstead/services/sandboxd/internal/links"
	"github.com/turnstead/turnstead/services/sandboxd/internal/untrusted"
)

// OpenPullRequest takes the repository, the branch and the secret from the computer's live turn, as the proxy did for the push.
func (s *Sandboxes) OpenPullRequest(ctx context.Context, req *sandboxdv1.OpenPullRequestRequest) (*sandboxdv1.OpenPullRequestResponse, error) {
	e, err := s.Proxy.Live(ctx, req.GetComputer())
	if err != nil && !errors.Is(err, execution.ErrNotLive) {
		return nil, links.Repeatable(err)
	}
	access := e.Agent.GetGitAccess()
	if access.GetPushBranch() == "" || len(access.GetRemotes()) != 1 {
		return nil, failure.New(failure.InvalidState, "the computer is not at a push")
	}
	remote := access.GetRemotes()[0]
	opened, err := forge.Open(ctx, forge.Request{
		PullRequest: req.GetPullRequest(), GitURL: remote.GetUrl(), Branch: access.GetPushBranch(), DefaultTitle: cmp.Or(req.GetDefaultTitle(), access.GetPushBranch()),
		Token: secrets.Placeholder(remote.GetSecret()), Transport: s.Proxy.TransportFor(e, remote.GetSecret()),
	})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, failure.New(failure.PushFailed, "%s", untrusted.Note(err.Error()))
	}
	// Applications make a link of it.
	link, err := url.Parse(opened.URL)
	if err != nil || link.Scheme != "https" && link.Scheme != "http" {
		return nil, failure.New(failure.PushFailed, "the host's answer has no web address for the pull request; check pull_request.forge")
	}
	return &sandboxdv1.OpenPullRequestResponse{Url: link.String(), Number: opened.Number}, nil
}
