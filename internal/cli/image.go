package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/turnstead/turnstead/internal/cli/image"
)

func newImage() *cobra.Command {
	return parent("image", "Build sandbox images and the service image", newImageBuild(), newImageService())
}

func newImageBuild() *cobra.Command {
	var options image.Options
	cmd := &cobra.Command{
		Use:     "build",
		Short:   "Add the guest and the pinned harnesses to an image",
		Example: "  turnstead image build --base golang:1.26 --tag turnstead-sandbox:go",
	}
	cmd.Flags().StringVar(&options.Base, "base", "", "any image with glibc and bash (default Debian with git)")
	cmd.Flags().StringVar(&options.Guest, "guest", "", "the Linux guest (default the one beside this program)")
	return buildCommand(cmd, image.DefaultTag, func(ctx context.Context, tag, platform string, progress io.Writer) error {
		options.Tag = tag
		options.Platform = platform
		options.Progress = progress
		return image.Build(ctx, options)
	})
}

func newImageService() *cobra.Command {
	var options image.ServiceOptions
	cmd := &cobra.Command{
		Use:     "service",
		Short:   "Make the image in which the five services run",
		Example: "  turnstead image service --tag registry.example.com/team/turnstead:1 --push",
	}
	cmd.Flags().StringVar(&options.Program, "program", "", "a static turnstead for Linux (default this program)")
	return buildCommand(cmd, image.DefaultServiceTag, func(ctx context.Context, tag, platform string, progress io.Writer) error {
		options.Tag = tag
		options.Platform = platform
		options.Progress = progress
		return image.BuildService(ctx, options)
	})
}

// buildCommand makes cmd one that builds an image, and gives it the flags for that.
func buildCommand(cmd *cobra.Command, defaultTag string, build func(ctx context.Context, tag, platform string, progress io.Writer) error) *cobra.Command {
	tag := cmd.Flags().StringP("tag", "t", defaultTag, "the name of the result")
	platform := cmd.Flags().String("platform", "", "linux/amd64 or linux/arm64 (default the engine's)")
	push := cmd.Flags().Bool("push", false, "then push it to the repository that the tag names, with docker's logins")
	cmd.Args = argCount(0, 0)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *push {
			if err := image.CheckPushable(*tag); err != nil {
				return err
			}
		}
		if err := build(cmd.Context(), *tag, *platform, cmd.ErrOrStderr()); err != nil || !*push {
			return err
		}
		return image.PushTag(cmd.Context(), *tag, cmd.ErrOrStderr())
	}
	return cmd
}
