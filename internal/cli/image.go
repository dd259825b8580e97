package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/turnstead/turnstead/internal/cli/image"
	"github.com/turnstead/turnstead/internal/component/harnesses"
)

func newImage() *cobra.Command {
	return parent("image", "Build and check sandbox images, and build the service image", newImageBuild(), newImageCheck(), newImageService())
}

func newImageBuild() *cobra.Command {
	var options image.Options
	cmd := &cobra.Command{
		Use:     "build",
		Short:   "Add the guest and the harnesses to an image",
		Example: "  turnstead image build --base golang:1.26 --tag turnstead-sandbox:go\n  turnstead image build --claude-version latest --tag turnstead-sandbox:next",
	}
	cmd.Flags().StringVar(&options.Base, "base", "", "any image with glibc and bash (default Debian with git)")
	cmd.Flags().StringVar(&options.Guest, "guest", "", "the Linux guest (default the one beside this program)")
	options.Versions = addVersionFlags(cmd)
	return buildCommand(cmd, image.DefaultTag, func(ctx context.Context, tag, platform string, progress io.Writer) error {
		options.Tag = tag
		options.Platform = platform
		options.Progress = progress
		return image.Build(ctx, options)
	})
}

// addVersionFlags gives cmd a flag for each harness's version. The map that it returns is filled when the flags are parsed.
func addVersionFlags(cmd *cobra.Command) map[string]string {
	versions := map[string]string{}
	for _, h := range harnesses.All {
		usage := fmt.Sprintf("the `version` of %s, or latest (default %s, which this release was tested with)", h.Title, h.Version)
		cmd.Flags().Func(h.Name+"-version", usage, func(typed string) (err error) {
			versions[h.Name], err = image.ParseVersion(h, typed)
			return err
		})
	}
	return versions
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
