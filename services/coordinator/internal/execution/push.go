package execution

import (
	"cmp"
	"context"
	"strings"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/sandboxdv1"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/platform/truncate"
	"github.com/turnstead/turnstead/internal/repositories"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// maxTitle is within what every forge takes.
const maxTitle = 200

// gitCommand goes with a clone or a push, which the guest runs in its place. Only a guest that knows neither runs it.
func gitCommand() *apiv1.Command { return &apiv1.Command{Script: "exit 1"} }

// pushTurn returns the turn of a checked push. Its agent has none of the secrets
// of the component, since the commit may run filters that the workspace has set.
func (x *execution) pushTurn(p plan, asked *apiv1.Push) (turn, error) {
	push, err := repositories.CompletePush(asked, x.claimed.Preparation.GetSources())
	if cause, invalid := failure.From(err); invalid {
		return turn{}, failure.New(failure.PushFailed, "the push's %s", cause.Message)
	}
	agent := standIn(p.agent)
	agent.GitAccess = &configv1.GitAccess{
		Remotes:    []*configv1.GitRemote{{Url: push.GetGitUrl(), Secret: push.GetSecret(), Username: push.GetUsername()}},
		PushBranch: push.GetBranch(),
	}
	return turn{agent: agent, command: gitCommand(), push: push}, err
}

// finishPush opens the pull request of a turn that has pushed, and adds the result to its report. An adopter may repeat it.
func (f *follower) finishPush(ctx context.Context, commit string, report *runs.Report) error {
	push := f.turn.push
	switch {
	case commit == "" && report.StopReason == interrupted:
		return nil
	case commit == "":
		return errOldGuest
	}
	pushed := &apiv1.Pushed{GitUrl: push.GetGitUrl(), Branch: push.GetBranch(), Commit: commit}
	if push.GetPullRequest() != nil {
		opened, err := f.openPullRequest(ctx)
		if err != nil {
			return err
		}
		pushed.PullRequestUrl = opened.GetUrl()
		pushed.PullRequestNumber = opened.GetNumber()
	}
	report.Pushed = pushed
	report.Content = cmp.Or(pushed.GetPullRequestUrl(), commit)
	report.LastMessage = report.Content
	return nil
}

func (f *follower) openPullRequest(ctx context.Context) (*sandboxdv1.OpenPullRequestResponse, error) {
	push := f.turn.push
	subject, _, _ := strings.Cut(push.GetMessage(), "\n")
	opened, err := f.computer.OpenPullRequest(ctx, push.GetPullRequest(), truncate.Characters(subject, maxTitle))
	if err == nil || ctx.Err() != nil {
		return opened, err
	}
	return nil, failure.New(failure.PushFailed, "the branch %s is pushed, but it has no pull request yet: %s. Then repeat the push with the same message and author, before other work, and it makes no second commit",
		push.GetBranch(), rpc.Describe(err))
}
