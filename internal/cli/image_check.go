package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/turnstead/turnstead/internal/cli/image"
	"github.com/turnstead/turnstead/internal/platform/doctor"
	"github.com/turnstead/turnstead/services/sandboxd"
)

func newImageCheck() *cobra.Command {
	var patience time.Duration
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "check [IMAGE]",
		Short: "Try an image's harnesses against a scripted model",
		Long: `Start the image (by default ` + image.DefaultTag + `) in a sandbox with no network,
and take each harness through a short session with a scripted model. It needs
Docker, but no config, key or server, and leaves nothing behind. It exits with 1
if a check fails; warnings do not count.`,
		Example: "  turnstead image check turnstead-sandbox:next",
		Args:    argCount(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if patience <= 0 {
				return exitError{exitUsage, "--timeout must be above 0: write one such as 30s"}
			}
			name := cmp.Or(strings.TrimSpace(optionalArg(args, 0, "")), image.DefaultTag)
			return printFindings(cmd, sandboxd.CheckImage(cmd.Context(), name, patience), asJSON)
		},
	}
	cmd.Flags().DurationVar(&patience, "timeout", time.Minute, "how long each check may take")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, one object a line")
	return cmd
}

// printFindings prints a line for each finding, and returns an error if any is a failure.
func printFindings(cmd *cobra.Command, findings iter.Seq[doctor.Finding], asJSON bool) error {
	failures := 0
	for finding := range findings {
		if finding.Status == doctor.Failed {
			failures++
		}
		switch {
		case cmd.Context().Err() != nil:
			// The command was interrupted. The checks still clean up, but their findings only report the interruption.
		case asJSON:
			_ = json.NewEncoder(cmd.OutOrStdout()).Encode(finding)
		default:
			printf(cmd.OutOrStdout(), "%-4s  %-16s  %s\n", finding.Status, printable(finding.Check), strings.Join(strings.Fields(printable(finding.Message)), " "))
		}
	}
	if cmd.Context().Err() != nil {
		return exitError{exitInterrupted, "interrupted"}
	} else if failures > 0 {
		return fmt.Errorf("%d of the checks failed", failures)
	}
	return nil
}
