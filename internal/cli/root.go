// Package cli is the turnstead command, with one file for each subcommand.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/status"

	"github.com/turnstead/turnstead/internal/platform/version"
)

const (
	// exitUsage is for a command line that cannot be right.
	exitUsage = 2
	// exitInterrupted is what shells report for a program ended by Ctrl-C.
	exitInterrupted = 130
)

// exitError ends the program with a code of its own, and with no message if it has none.
type exitError struct {
	code    int
	message string
}

func (e exitError) Error() string { return e.message }

// Main runs the command line and returns its exit code.
func Main(args []string) int {
	// The first signal asks for an orderly end; a second one ends the program.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)

	root := newRoot()
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if message := status.Convert(err).Message(); message != "" {
		fmt.Fprintln(os.Stderr, "turnstead:", printable(message))
	}
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code
	}
	return 1
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           "turnstead",
		Short:         "Run coding agents in durable, isolated sessions",
		Version:       version.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return exitError{exitUsage, fmt.Sprintf("%v: see `%s --help`", err, cmd.CommandPath())}
	})
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Serve:", newInit(), newImage(), newDev(), newServe(), newCerts(), newAgentCore())
	group("Work:", newRun(), newExec(), newAttach(), newApprove(), newDeny(), newAnswer(), newSend(), newInterrupt(), newCancel(), newResume(), newCompact(), newRuns(), newSessions(), newUsage(), newBudget())
	group("Agents, teams and workflows:", newAgents(), newApply(), newComponents())
	group("Files and history:", newPush(), newPull(), newDiff(), newLs(), newCat(), newDownload(), newLog(), newFork(), newRewind())
	group("Previews and terminals:", newPreview(), newPreviews(), newShell())
	group("Repositories and secrets:", newBranch(), newSecrets(), newCache())
	group("Products:", newFeed(), newWebhooks(), newSchedules(), newToken())
	group("Operate:", newDoctor(), newQueue(), newNodes(), newRetire(), newSweep(), newCheckpoints(), newHealth())
	root.AddCommand(newVersion())
	return root
}

// optionalArg returns the argument at an index, or fallback if there are fewer.
func optionalArg(args []string, index int, fallback string) string {
	if index < len(args) {
		return args[index]
	}
	return fallback
}

// parent returns a command that only holds others, and refuses an unknown one.
func parent(use, short string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(children...)
	return cmd
}

// argCount is cobra.RangeArgs with the usage line as the remedy. most is -1 for no limit.
func argCount(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || (most >= 0 && len(args) > most) {
			return exitError{exitUsage, fmt.Sprintf("wrong number of arguments: use `%s`", cmd.UseLine())}
		}
		return nil
	}
}
