package cli

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/spf13/cobra"

	"github.com/turnstead/turnstead/internal/cli/agentcore"
	"github.com/turnstead/turnstead/internal/cli/image"
	"github.com/turnstead/turnstead/internal/config"
)

func newAgentCore() *cobra.Command {
	return parent("agentcore", "Deploy and check a runtime on Amazon Bedrock AgentCore", newAgentCoreDeploy(), newAgentCoreCheck())
}

// runtimeImage is built and pushed by the Docker engine.
type runtimeImage image.Options

func (r runtimeImage) Build(ctx context.Context) error { return image.Build(ctx, image.Options(r)) }

func (r runtimeImage) Push(ctx context.Context, repository, user, password string) (string, error) {
	return image.Push(ctx, r.Tag, repository, user, password)
}

func newAgentCoreDeploy() *cobra.Command {
	var region string
	options := agentcore.DeployOptions{Poll: 3 * time.Second}
	build := runtimeImage{Platform: "linux/arm64", AgentCore: true}
	cmd := &cobra.Command{
		Use:   "deploy",
		Short: "Create or update a runtime, with its image and its role",
		Long: `Build the linux/arm64 image, push it to ECR, create or update the role and the
runtime, and print the lines for an agent's config. It is safe to repeat.
Credentials are found as the aws command finds them.`,
		Example: "  turnstead agentcore deploy --region eu-west-1 --dry-run",
		Args:    argCount(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			options.AWS, err = awsconfig.LoadDefaultConfig(cmd.Context(), awsconfig.WithRegion(strings.ToLower(strings.TrimSpace(region))))
			if err != nil {
				return fmt.Errorf("read the AWS settings: %w", err)
			}
			build.Tag = "turnstead-agentcore:" + strings.ToLower(strings.TrimSpace(options.Name))
			build.Progress = cmd.ErrOrStderr()
			options.Image = build
			options.Progress = build.Progress
			deployed, err := agentcore.Deploy(cmd.Context(), options)
			if deployed == nil {
				return err
			}
			printf(cmd.ErrOrStderr(), "Give an agent these lines, and then run `turnstead agentcore check`:\n")
			printf(cmd.OutOrStdout(), "    sandbox:\n      provider: agentcore\n      runtime_arn: %s\n", deployed.ARN)
			if deployed.MaxLifetimeSeconds > 0 {
				printf(cmd.OutOrStdout(), "      max_lifetime_seconds: %d\n", deployed.MaxLifetimeSeconds)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&options.Name, "name", "turnstead", "the runtime's name, from which those of the repository and the role derive")
	cmd.Flags().StringVar(&region, "region", "", "the AWS region (default $AWS_REGION, or the profile's)")
	cmd.Flags().StringVar(&build.Base, "base", "", "a linux/arm64 image with glibc, bash and CA certificates (default Debian with git)")
	build.Versions = addVersionFlags(cmd)
	cmd.Flags().StringVar(&build.Guest, "guest", "", "the linux/arm64 guest (default the one beside this program)")
	cmd.Flags().BoolVar(&options.DryRun, "dry-run", false, "say what would be done, and change nothing")
	return cmd
}

func newAgentCoreCheck() *cobra.Command {
	var path string
	options := agentcore.CheckOptions{Getenv: os.Getenv}
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Prove that a session survives the loss of its microVM",
		Long: `Run a turn that writes a file, stop its microVM, and see that a second turn has
the file and the conversation. It costs two short-lived microVMs and about four
model calls. It needs no server, and leaves the config's database and store alone.`,
		Args: argCount(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			options.Progress = cmd.ErrOrStderr()
			options.Log = slog.New(slog.NewTextHandler(options.Progress, &slog.HandlerOptions{Level: slog.LevelWarn}))
			options.Config, err = config.Load(path, options.Log)
			if err != nil {
				return err
			}
			if err := agentcore.Check(cmd.Context(), options); err != nil {
				if cmd.Context().Err() != nil {
					return exitError{exitInterrupted, err.Error()}
				}
				return err
			}
			printf(cmd.OutOrStdout(), "Passed: a new microVM had the file and the conversation.\n")
			return nil
		},
	}
	cmd.Flags().StringVarP(&path, "config", "c", defaultConfig, "the config file")
	cmd.Flags().StringVar(&options.Agent, "agent", "", "the agent to check (default the first on AgentCore)")
	return cmd
}
