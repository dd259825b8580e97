package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/platform/doctor"
	"github.com/turnstead/turnstead/internal/stack"
)

func newDoctor() *cobra.Command {
	var path string
	var services []string
	var asJSON bool
	subject := &doctor.Subject{Getenv: os.Getenv}
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the config, Postgres, the store, the providers, the images and the keys",
		Long: `Check all that the services need, and name the remedy for what is wrong. Run it
where they run, with their variables. It needs no server and leaves nothing
behind. It exits with 1 if a check fails; warnings do not count.`,
		Example: "  turnstead doctor\n  turnstead doctor --service sandboxd --call-models",
		Args:    argCount(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			for i, name := range services {
				services[i] = strings.ToLower(strings.TrimSpace(name))
				if !slices.Contains(stack.Services, services[i]) {
					return exitError{exitUsage, fmt.Sprintf("there is no service %q: name one of %s", name, strings.Join(stack.Services, ", "))}
				}
			}
			subject.Serving = len(services) > 0
			if !subject.Serving {
				services = stack.Services
			}
			if subject.Patience <= 0 {
				return exitError{exitUsage, "--timeout must be above 0: write one such as 30s"}
			}
			checks := []doctor.Check{readConfig(path, subject)}
			if subject.Config != nil {
				checks = append(checks, stack.Checks(subject, services)...)
			}
			return printFindings(cmd, doctor.Run(cmd.Context(), subject, checks), asJSON)
		},
	}
	cmd.Flags().StringVarP(&path, "config", "c", defaultConfig, "the config file")
	cmd.Flags().StringSliceVar(&services, "service", nil, "check only what these services need: "+strings.Join(stack.Services, ", "))
	cmd.Flags().BoolVar(&subject.CallModels, "call-models", false, "ask each model's API whether its key is valid, which uses no tokens")
	cmd.Flags().DurationVar(&subject.Patience, "timeout", 5*time.Second, "how long each thing has to answer")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, one object a line")
	return cmd
}

// readConfig gives the subject its config, if that is valid, and returns the check that tells how it went.
func readConfig(path string, subject *doctor.Subject) doctor.Check {
	cfg, warnings, err := config.Read(path)
	subject.Config = cfg
	return doctor.Check{Name: "config", Run: func(_ context.Context, r *doctor.Report) {
		if err == nil {
			r.Pass("%s is valid", path)
		} else {
			for problem := range strings.Lines(err.Error()) {
				r.Fail("%s", strings.TrimSpace(problem))
			}
		}
		for _, warning := range warnings {
			r.Warn("%s", warning)
		}
	}}
}
