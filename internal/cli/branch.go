package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func newBranch() *cobra.Command {
	var flags startFlags
	var openRequest bool
	var bodyFile, input string
	req := &apiv1.PushBranchRequest{}
	request := &apiv1.PullRequest{}
	cmd := remoteCommand(&cobra.Command{
		Use:   "branch SESSION BRANCH",
		Short: "Push a session's work as a branch, and open a pull request",
		Long: `Commit what is uncommitted, and push it with the agent's own commits to one branch
of the session's repository, as a queued run. stdout has the pull request's URL,
or else the commit. A repeat makes no second commit or pull request.`,
		Example: `  turnstead branch fix fix/login -m "Fix the login" --pull-request`,
		Args:    argCount(2, 2),
	}, func(ctx context.Context, r *remote, args []string) (err error) {
		req.SessionId = args[0]
		req.Branch = args[1]
		req.IdempotencyKey = flags.key
		req.FactoryInput, err = parseFactoryInput(input)
		if err != nil {
			return err
		}
		if bodyFile != "" {
			request.Body, err = r.readTextFile(bodyFile)
			if err != nil {
				return fmt.Errorf("--body-file: %w", err)
			}
		}
		if openRequest || proto.Size(request) > 0 {
			req.PullRequest = request
		}
		flags.leaveStdin = true
		return r.start(ctx, flags, func(ctx context.Context) (*apiv1.Run, error) { return r.PushBranch(ctx, req) })
	})
	cmd.Flags().StringVarP(&req.Message, "message", "m", "", "the message of the commit")
	cmd.Flags().BoolVar(&req.Force, "force", false, "replace the branch even if it has commits that the session lacks")
	cmd.Flags().StringVar(&req.GitUrl, "repo", "", "the repository to push to (default the session's source)")
	cmd.Flags().StringVar(&req.Secret, "secret", "", "the secret that holds the token (default the source's)")
	cmd.Flags().StringVar(&req.Path, "path", "", "the repository's directory in the workspace (default the first source's)")
	cmd.Flags().StringVar(&req.AuthorName, "author-name", "", "the commit's author (default the image's)")
	cmd.Flags().StringVar(&req.AuthorEmail, "author-email", "", "that author's address")
	cmd.Flags().BoolVar(&openRequest, "pull-request", false, "open or update a pull request; each of its own flags implies this")
	cmd.Flags().StringVar(&request.Title, "title", "", "its title (default the message's first line)")
	cmd.Flags().StringVar(&request.Body, "body", "", "its description")
	cmd.Flags().StringVar(&bodyFile, "body-file", "", `a file with its description, or "-" for stdin`)
	cmd.Flags().StringVar(&request.Base, "base", "", "the branch to merge it into (default the one that was cloned)")
	cmd.Flags().BoolVar(&request.Draft, "draft", false, "open it as a draft")
	cmd.Flags().StringVar(&request.Forge, "forge", "", "github, gitlab or gitea, for a host that is not one of their own")
	cmd.Flags().StringVar(&input, "factory-input", "", "a JSON object for a factory")
	cmd.MarkFlagsMutuallyExclusive("body", "body-file")
	flags.add(cmd)
	return cmd
}

// readTextFile reads stdin for "-".
func (r *remote) readTextFile(path string) (string, error) {
	if path == "-" {
		return readText("stdin", r.in)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	return readText(path, file)
}
