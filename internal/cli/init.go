package cli

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"
)

//go:embed starter.yaml
var starterConfig []byte

func newInit() *cobra.Command {
	var path string
	var force bool
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a commented " + defaultConfig,
		Args:  argCount(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			mode := os.O_EXCL
			if force {
				mode = os.O_TRUNC
			}
			file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o644)
			if errors.Is(err, fs.ErrExist) {
				return fmt.Errorf("%s already exists: edit it, or replace it with --force", path)
			} else if err != nil {
				return err
			}
			_, err = file.Write(starterConfig)
			if err := errors.Join(err, file.Close()); err != nil {
				return err
			}
			printf(cmd.OutOrStdout(), "Wrote %s. Next: export ANTHROPIC_API_KEY, and start `turnstead dev`.\n", path)
			return nil
		},
	}
	cmd.Flags().StringVarP(&path, "config", "c", defaultConfig, "the file to write")
	cmd.Flags().BoolVar(&force, "force", false, "replace the file if it exists")
	return cmd
}
