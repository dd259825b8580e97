package cli

import (
	"runtime"

	"github.com/spf13/cobra"

	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/internal/platform/version"
)

func newVersion() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version, and those of the pinned harnesses",
		Args:  argCount(0, 0),
		Run: func(cmd *cobra.Command, _ []string) {
			printf(cmd.OutOrStdout(), "turnstead %s %s/%s\n%s\n",
				version.Version, runtime.GOOS, runtime.GOARCH, harnesses.Releases("\n"))
		},
	}
}
