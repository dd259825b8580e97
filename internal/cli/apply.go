package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/failure"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

type applyFlags struct {
	user, label, notes string
	draft              bool
}

func newApply() *cobra.Command {
	var flags applyFlags
	var file string
	cmd := remoteCommand(&cobra.Command{
		Use:   "apply -f FILE",
		Short: "Store the agents, teams and workflows of a file",
		Long: `Store the components that a YAML or JSON file lists under agents, teams and
workflows, as the config file would. Each that is new or has changed gets a new
version, which is published. A FILE of "-" is read from stdin.`,
		Example: "  turnstead apply -f components.yaml --label v2",
		Args: func(cmd *cobra.Command, args []string) error {
			if file == "" {
				return exitError{exitUsage, "which file? Name it with -f"}
			}
			return argCount(0, 0)(cmd, args)
		},
	}, func(ctx context.Context, r *remote, _ []string) error {
		read := func() ([]byte, error) { return os.ReadFile(file) }
		if file == "-" {
			read = func() ([]byte, error) { return io.ReadAll(r.in) }
		}
		data, err := read()
		if err != nil {
			return fmt.Errorf("%w: name another with -f", err)
		}
		documents, err := component.ReadDocuments(file, data)
		if err != nil {
			return err
		}
		caller, err := r.Agents.GetCaller(ctx, &apiv1.GetCallerRequest{})
		if err != nil {
			return err
		}
		if flags.user == "" || caller.GetIsolated() {
			flags.user = caller.GetUserId()
		}
		for _, d := range documents {
			version, what, err := r.apply(ctx, d, flags)
			switch {
			case err != nil:
				return fmt.Errorf("%s:%d: %s %s was not applied, nor any after it:\n%s", file, d.Line, d.Type, d.ID, status.Convert(err).Message())
			case r.json:
				if err := printJSON(r.out, version); err != nil {
					return err
				}
			default:
				printf(r.out, "%s %s: version %d %s\n", d.Type, printable(d.ID), version.GetVersion(), what)
			}
		}
		return nil
	})
	cmd.Flags().StringVarP(&file, "file", "f", "", "the file to apply")
	cmd.Flags().StringVar(&flags.user, "user", "", "the owner (default the token's subject; with none, all users share it)")
	cmd.Flags().StringVar(&flags.label, "label", "", "a label for the new versions")
	cmd.Flags().StringVar(&flags.notes, "notes", "", "notes on the new versions")
	cmd.Flags().BoolVar(&flags.draft, "draft", false, "store drafts, which only `run --version` can run")
	return cmd
}

// apply makes one component what its document says, and returns the version that has it.
func (r *remote) apply(ctx context.Context, d component.Document, flags applyFlags) (_ *apiv1.ComponentVersion, what string, err error) {
	document, err := structpb.NewStruct(d.Config)
	if err != nil {
		return nil, "", err
	}
	stage := "published"
	what = "published"
	if flags.draft {
		stage = "draft"
		what = "saved as a draft"
	}
	version := func(number int32) (*apiv1.ComponentVersion, error) {
		return r.Components.GetComponentVersion(ctx, &apiv1.GetComponentVersionRequest{ComponentId: d.ID, UserId: flags.user, Version: number})
	}
	c, err := r.Components.GetComponent(ctx, &apiv1.GetComponentRequest{ComponentId: d.ID, UserId: flags.user})
	// An id may also find a component that all share.
	if failure.Is(err, failure.ComponentNotFound) || err == nil && c.GetUserId() != flags.user {
		_, err := r.Components.CreateComponent(ctx, &apiv1.CreateComponentRequest{
			ComponentId: d.ID, UserId: flags.user, ComponentType: d.Type, Config: document, Stage: stage, Label: flags.label, Notes: flags.notes,
		})
		if err != nil {
			return nil, "", err
		}
		first, err := version(1)
		return first, what, err
	} else if err != nil {
		return nil, "", err
	} else if c.GetComponentType() != d.Type {
		return nil, "", fmt.Errorf("a %s has this id: choose another", c.GetComponentType())
	}

	compared := c.GetCurrentVersion()
	if flags.draft {
		compared = c.GetLatestVersion()
	}
	if same, err := version(compared); err == nil && proto.Equal(same.GetConfig(), document) {
		return same, "is unchanged", nil
	}
	added, err := r.Components.CreateComponentVersion(ctx, &apiv1.CreateComponentVersionRequest{
		ComponentId: d.ID, UserId: flags.user, Config: document, Stage: stage, Label: flags.label, Notes: flags.notes,
		Guard: &apiv1.Guard{LatestVersion: new(c.GetLatestVersion())},
	})
	if err == nil && !flags.draft {
		_, err = r.Components.UpdateComponent(ctx, &apiv1.UpdateComponentRequest{
			ComponentId: d.ID, UserId: flags.user, Name: new(cmp.Or(d.Name, d.ID)), Description: &d.Description,
		})
	}
	return added, what, err
}
