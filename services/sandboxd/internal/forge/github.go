package forge

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/google/go-github/v84/github"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

type gitHub struct {
	client      *github.Client
	owner, name string
}

func connectGitHub(client *http.Client, base, name, token string) (_ repository, err error) {
	g := gitHub{client: github.NewClient(client).WithAuthToken(token)}
	g.owner, g.name, _ = strings.Cut(name, "/")
	g.client.BaseURL, err = url.Parse(base)
	return g, err
}

func (g gitHub) defaultBranch(ctx context.Context) (string, error) {
	repo, _, err := g.client.Repositories.Get(ctx, g.owner, g.name)
	return repo.GetDefaultBranch(), err
}

func (g gitHub) find(ctx context.Context, branch string) (*Opened, error) {
	open, _, err := g.client.PullRequests.List(ctx, g.owner, g.name, &github.PullRequestListOptions{State: "open", Head: g.owner + ":" + branch})
	for _, request := range open {
		// GitHub lists every request if it does not understand the filter.
		if request.GetHead().GetRef() == branch && request.GetHead().GetRepo().GetID() == request.GetBase().GetRepo().GetID() {
			return &Opened{Number: int64(request.GetNumber()), URL: request.GetHTMLURL()}, nil
		}
	}
	return nil, err
}

func (g gitHub) create(ctx context.Context, branch string, request *apiv1.PullRequest) (*Opened, error) {
	made, _, err := g.client.PullRequests.Create(ctx, g.owner, g.name, &github.NewPullRequest{
		Head: &branch, Base: &request.Base, Title: &request.Title, Body: &request.Body, Draft: &request.Draft,
	})
	return &Opened{Number: int64(made.GetNumber()), URL: made.GetHTMLURL()}, err
}

func (g gitHub) update(ctx context.Context, number int64, request *apiv1.PullRequest) error {
	_, _, err := g.client.PullRequests.Edit(ctx, g.owner, g.name, int(number), &github.PullRequest{
		Title: unlessEmpty(request.GetTitle()), Body: unlessEmpty(request.GetBody()),
	})
	return err
}
