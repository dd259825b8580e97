package forge

import (
	"context"
	"net/http"

	gitlab "gitlab.com/gitlab-org/api/client-go"
	"golang.org/x/oauth2"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// gitLabDraft starts the title of a merge request that is a draft.
const gitLabDraft = "Draft: "

type gitLab struct {
	client  *gitlab.Client
	project string
}

func connectGitLab(client *http.Client, base, name, token string) (repository, error) {
	// As a bearer token, both an access token and OAuth's are taken.
	source := gitlab.OAuthTokenSource{TokenSource: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token})}
	api, err := gitlab.NewAuthSourceClient(source, gitlab.WithBaseURL(base), gitlab.WithHTTPClient(client), gitlab.WithoutRetries())
	return gitLab{client: api, project: name}, err
}

func (g gitLab) defaultBranch(ctx context.Context) (string, error) {
	project, _, err := g.client.Projects.GetProject(g.project, nil, gitlab.WithContext(ctx))
	if err != nil {
		return "", err
	}
	return project.DefaultBranch, nil
}

func (g gitLab) find(ctx context.Context, branch string) (*Opened, error) {
	filter := &gitlab.ListProjectMergeRequestsOptions{State: new("opened"), SourceBranch: &branch, ListOptions: gitlab.ListOptions{PerPage: 100}}
	open, _, err := g.client.MergeRequests.ListProjectMergeRequests(g.project, filter, gitlab.WithContext(ctx))
	for _, request := range open {
		if request.SourceProjectID == request.TargetProjectID {
			return &Opened{Number: request.IID, URL: request.WebURL}, nil
		}
	}
	return nil, err
}

func (g gitLab) create(ctx context.Context, branch string, request *apiv1.PullRequest) (*Opened, error) {
	made, _, err := g.client.MergeRequests.CreateMergeRequest(g.project, &gitlab.CreateMergeRequestOptions{
		SourceBranch: &branch, TargetBranch: &request.Base, Title: draftTitle(request.GetTitle(), gitLabDraft, request.GetDraft()), Description: &request.Body,
	}, gitlab.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	return &Opened{Number: made.IID, URL: made.WebURL}, nil
}

func (g gitLab) update(ctx context.Context, number int64, request *apiv1.PullRequest) error {
	current, _, err := g.client.MergeRequests.GetMergeRequest(g.project, number, nil, gitlab.WithContext(ctx))
	if err != nil {
		return err
	}
	_, _, err = g.client.MergeRequests.UpdateMergeRequest(g.project, number, &gitlab.UpdateMergeRequestOptions{
		Title: draftTitle(request.GetTitle(), gitLabDraft, current.Draft), Description: unlessEmpty(request.GetBody()),
	}, gitlab.WithContext(ctx))
	return err
}
