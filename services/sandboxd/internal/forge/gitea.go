package forge

import (
	"context"
	"net/http"
	"strings"

	"code.gitea.io/sdk/gitea"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// giteaDraft starts the title of a pull request that is a draft.
const giteaDraft = "WIP: "

type giteaRepository struct {
	client      *gitea.Client
	owner, name string
}

func connectGitea(client *http.Client, base, name, token string) (_ repository, err error) {
	var g giteaRepository
	g.owner, g.name, _ = strings.Cut(name, "/")
	// With an empty version, the client does not ask the server for its own.
	g.client, err = gitea.NewClient(base, gitea.SetHTTPClient(client), gitea.SetToken(token), gitea.SetGiteaVersion(""))
	return g, err
}

func (g giteaRepository) defaultBranch(ctx context.Context) (string, error) {
	g.client.SetContext(ctx)
	repo, _, err := g.client.GetRepo(g.owner, g.name)
	if err != nil {
		return "", err
	}
	return repo.DefaultBranch, nil
}

// find reads page after page, since Gitea has no filter for the branch.
func (g giteaRepository) find(ctx context.Context, branch string) (*Opened, error) {
	g.client.SetContext(ctx)
	for page := 1; ; page++ {
		open, _, err := g.client.ListRepoPullRequests(g.owner, g.name, gitea.ListPullRequestsOptions{
			State: gitea.StateOpen, ListOptions: gitea.ListOptions{Page: page, PageSize: 50},
		})
		if err != nil || len(open) == 0 {
			return nil, err
		}
		for _, request := range open {
			if request.Head != nil && request.Base != nil && request.Head.Name == branch && request.Head.RepoID == request.Base.RepoID {
				return &Opened{Number: request.Index, URL: request.HTMLURL}, nil
			}
		}
	}
}

func (g giteaRepository) create(ctx context.Context, branch string, request *apiv1.PullRequest) (*Opened, error) {
	g.client.SetContext(ctx)
	made, _, err := g.client.CreatePullRequest(g.owner, g.name, gitea.CreatePullRequestOption{
		Head: branch, Base: request.GetBase(), Title: *draftTitle(request.GetTitle(), giteaDraft, request.GetDraft()), Body: request.GetBody(),
	})
	if err != nil {
		return nil, err
	}
	return &Opened{Number: made.Index, URL: made.HTMLURL}, nil
}

func (g giteaRepository) update(ctx context.Context, number int64, request *apiv1.PullRequest) error {
	g.client.SetContext(ctx)
	current, _, err := g.client.GetPullRequest(g.owner, g.name, number)
	if err != nil {
		return err
	}
	edit := gitea.EditPullRequestOption{Title: current.Title, Body: unlessEmpty(request.GetBody())}
	if request.GetTitle() != "" {
		edit.Title = *draftTitle(request.GetTitle(), giteaDraft, current.Draft)
	}
	_, _, err = g.client.EditPullRequest(g.owner, g.name, number, edit)
	return err
}
