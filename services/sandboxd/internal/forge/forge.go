// Package forge opens and updates pull requests on GitHub, GitLab and Gitea.
package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/repositories"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/proxy"
)

const (
	callTimeout = 30 * time.Second
	tries       = 3
	// pause, times the number of the try, comes before the next.
	pause = 2 * time.Second
)

// Request asks for the pull request of a branch that has been pushed.
type Request struct {
	*apiv1.PullRequest
	GitURL, Branch string
	// DefaultTitle is for a new pull request that has no title.
	DefaultTitle string
	// Token is sent through Transport.
	Token     string
	Transport http.RoundTripper
}

// Opened is a pull request.
type Opened struct {
	Number int64
	URL    string
}

// repository is one on some forge.
type repository interface {
	defaultBranch(ctx context.Context) (string, error)
	// find returns the newest open request from the branch of this repository itself, or nil.
	find(ctx context.Context, branch string) (*Opened, error)
	create(ctx context.Context, branch string, request *apiv1.PullRequest) (*Opened, error)
	// update sets the title and the body, as far as the request has them. A draft stays one.
	update(ctx context.Context, number int64, request *apiv1.PullRequest) error
}

// connectors has the constructor of each forge's repository. It takes the API's base URL and the repository's name there.
var connectors = map[string]func(client *http.Client, base, name, token string) (repository, error){
	repositories.GitHub: connectGitHub, repositories.GitLab: connectGitLab, repositories.Gitea: connectGitea,
}

// Open finds the branch's open pull request and updates it, or else creates one. So it is safe to repeat.
func Open(ctx context.Context, r Request) (*Opened, error) {
	connect, known := connectors[r.GetForge()]
	if !known {
		return nil, fmt.Errorf("there is no forge %q: run one release of every service", r.GetForge())
	}
	base, name := repositories.APIOf(r.GetForge(), r.GitURL)
	last := &lastStatus{RoundTripper: r.Transport}
	repo, err := connect(&http.Client{Transport: last, Timeout: callTimeout}, base, name, r.Token)
	if err != nil {
		return nil, err
	}
	for try := 1; ; try++ {
		opened, err := findOrCreate(ctx, repo, r)
		if err == nil {
			return opened, nil
		}
		if try == tries || !last.mayPass() || !background.Sleep(ctx, time.Duration(try)*pause) {
			return nil, fmt.Errorf("%s answered %w; %s", r.GetForge(), err, last.remedy())
		}
	}
}

func findOrCreate(ctx context.Context, repo repository, r Request) (*Opened, error) {
	existing, err := repo.find(ctx, r.Branch)
	switch {
	case err != nil:
		return nil, err
	case existing != nil && r.GetTitle()+r.GetBody() != "":
		return existing, repo.update(ctx, existing.Number, r.PullRequest)
	case existing != nil:
		return existing, nil
	}
	request := &apiv1.PullRequest{Title: cmp.Or(r.GetTitle(), r.DefaultTitle), Body: r.GetBody(), Base: r.GetBase(), Draft: r.GetDraft()}
	if request.GetBase() == "" {
		request.Base, err = repo.defaultBranch(ctx)
		if err != nil {
			return nil, err
		}
	}
	return repo.create(ctx, r.Branch, request)
}

// lastStatus notes how the latest call has ended, which each forge's client reports in a way of its own.
type lastStatus struct {
	http.RoundTripper
	// code is 0 if the call got no answer.
	code int
	err  error
}

func (l *lastStatus) RoundTrip(req *http.Request) (*http.Response, error) {
	response, err := l.RoundTripper.RoundTrip(req)
	l.code = 0
	l.err = err
	if err == nil {
		l.code = response.StatusCode
	}
	return response, err
}

// mayPass includes a conflict, after which the next try finds the request that another has just made.
func (l *lastStatus) mayPass() bool {
	if l.err != nil {
		return !errors.Is(l.err, proxy.ErrRefused)
	}
	return l.code >= http.StatusInternalServerError || l.code == http.StatusTooManyRequests || l.code == http.StatusConflict
}

func (l *lastStatus) remedy() string {
	switch l.code {
	case http.StatusUnauthorized, http.StatusForbidden:
		return "give the secret a token that may write pull requests"
	case http.StatusNotFound:
		return "check pull_request.forge and pull_request.base, and that the token can see the repository"
	case http.StatusBadRequest, http.StatusUnprocessableEntity, http.StatusConflict:
		return "check pull_request.base, and that the branch differs from it"
	}
	return "check that the host is up"
}

// unlessEmpty leaves a field out of an update.
func unlessEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// draftTitle is unlessEmpty for a title, on a forge that marks a draft by a prefix.
func draftTitle(title, prefix string, draft bool) *string {
	if draft && title != "" && !strings.HasPrefix(title, prefix) {
		title = prefix + title
	}
	return unlessEmpty(title)
}
