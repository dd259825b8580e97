package cli

import (
	"github.com/spf13/cobra"

	"github.com/turnstead/turnstead/internal/image"
)

func newImage() *cobra.Command {
	var options image.Options
	build := &cobra.Command{
		Use:     "build",
		Short:   "Add the guest and the pinned harnesses to an image",
		Example: "  turnstead image build --base golang:1.26 --tag turnstead-sandbox:go",
		Args:    argCount(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			options.Progress = cmd.ErrOrStderr()
			return image.Build(cmd.Context(), options)
		},
	}
	build.Flags().StringVar(&options.Base, "base", "", "any image with glibc and bash (default Debian with git)")
	build.Flags().StringVarP(&options.Tag, "tag", "t", image.DefaultTag, "the name of the result")
	build.Flags().StringVar(&options.Guest, "guest", "", "the Linux guest (default the one beside this program)")
	build.Flags().StringVar(&options.Platform, "platform", "", "linux/amd64 or linux/arm64 (default the engine's)")
	return parent("image", "Build sandbox images", build)
}
