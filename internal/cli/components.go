package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// componentRef is one stored component, and perhaps one of its versions.
type componentRef struct {
	id, user string
	version  int32
}

func newComponents() *cobra.Command {
	cmd := newComponentList("components")
	cmd.Short = "List, show, roll back, delete and purge stored components"
	cmd.AddCommand(
		newComponentList("list"),
		onComponent("show ID [VERSION]", "Print a version, by default the current one, as apply reads it", showComponent),
		onComponent("versions ID", "List a component's versions", listVersions),
		onComponent("publish ID VERSION", "Publish a draft, and make it current", func(ctx context.Context, r *remote, n componentRef) error {
			_, err := r.Components.UpdateComponentVersion(ctx, &apiv1.UpdateComponentVersionRequest{ComponentId: n.id, UserId: n.user, Version: n.version, Stage: "published"})
			if err != nil {
				return err
			}
			return r.printComponent(r.Components.GetComponent(ctx, &apiv1.GetComponentRequest{ComponentId: n.id, UserId: n.user}))
		}),
		onComponent("rollback ID VERSION", "Make a published version the current one", func(ctx context.Context, r *remote, n componentRef) error {
			return r.printComponent(r.Components.SetCurrentVersion(ctx, &apiv1.SetCurrentVersionRequest{ComponentId: n.id, UserId: n.user, Version: n.version}))
		}),
		onComponent("delete ID [VERSION]", "Delete a component, or one of its drafts", deleteComponent),
		onComponent("purge ID [VERSION]", "Remove for good a deleted component, or a version that is not current", func(ctx context.Context, r *remote, n componentRef) error {
			_, err := r.Components.PurgeComponent(ctx, &apiv1.PurgeComponentRequest{ComponentId: n.id, UserId: n.user, Version: n.version})
			return err
		}),
		onComponent("restore ID", "Bring back a deleted component", func(ctx context.Context, r *remote, n componentRef) error {
			return r.printComponent(r.Components.RestoreComponent(ctx, &apiv1.RestoreComponentRequest{ComponentId: n.id, UserId: n.user}))
		}),
	)
	return cmd
}

// onComponent makes a subcommand that takes the arguments which its usage names.
func onComponent(use, short string, run func(context.Context, *remote, componentRef) error) *cobra.Command {
	var n componentRef
	most := strings.Count(use, " ")
	cmd := remoteCommand(&cobra.Command{Use: use, Short: short, Args: argCount(most-strings.Count(use, "["), most)},
		func(ctx context.Context, r *remote, args []string) error {
			n.id = args[0]
			if len(args) > 1 {
				version, err := strconv.ParseInt(strings.TrimLeft(args[1], "vV"), 10, 32)
				if err != nil || version < 1 {
					return exitError{exitUsage, fmt.Sprintf("%q is not a version: write a number that `turnstead components versions` lists", args[1])}
				}
				n.version = int32(version)
			}
			return run(ctx, r, n)
		})
	cmd.Flags().StringVar(&n.user, "user", "", "the component's owner")
	return cmd
}

func newComponentList(use string) *cobra.Command {
	req := &apiv1.ListComponentsRequest{}
	var limit int
	cmd := remoteCommand(&cobra.Command{Use: use, Short: "List stored components, newest first", Args: cobra.NoArgs},
		func(ctx context.Context, r *remote, _ []string) error {
			components, err := collect(limit, func(size int32, token string) ([]*apiv1.Component, string, error) {
				req.PageSize, req.PageToken = size, token
				page, err := r.Components.ListComponents(ctx, req)
				return page.GetComponents(), page.GetNextPageToken(), err
			})
			if err != nil {
				return err
			}
			return r.printComponents(components...)
		})
	cmd.Flags().StringVar(&req.ComponentType, "type", "", "only agent, team or workflow")
	cmd.Flags().StringVar(&req.UserId, "user", "", "only those that this user can run")
	cmd.Flags().BoolVar(&req.IncludeDeleted, "deleted", false, "include deleted ones")
	addLimit(cmd, &limit)
	return cmd
}

func showComponent(ctx context.Context, r *remote, n componentRef) error {
	c, err := r.Components.GetComponent(ctx, &apiv1.GetComponentRequest{ComponentId: n.id, UserId: n.user})
	if err != nil {
		return err
	}
	v, err := r.Components.GetComponentVersion(ctx, &apiv1.GetComponentVersionRequest{ComponentId: n.id, UserId: n.user, Version: n.version})
	if err != nil {
		return err
	} else if r.json {
		return printJSON(r.out, v)
	}
	document := v.GetConfig().AsMap()
	document["id"] = c.GetId()
	// The encoder escapes whatever could command a terminal.
	encoder := yaml.NewEncoder(r.out)
	encoder.SetIndent(2)
	return encoder.Encode(map[string]any{c.GetComponentType() + "s": []any{document}})
}

func deleteComponent(ctx context.Context, r *remote, n componentRef) error {
	if n.version > 0 {
		_, err := r.Components.DeleteComponentVersion(ctx, &apiv1.DeleteComponentVersionRequest{ComponentId: n.id, UserId: n.user, Version: n.version})
		return err
	}
	if _, err := r.Components.DeleteComponent(ctx, &apiv1.DeleteComponentRequest{ComponentId: n.id, UserId: n.user}); err != nil {
		return err
	}
	printf(r.err, "deleted %s; `turnstead components restore` brings it back\n", printable(n.id))
	return nil
}

func listVersions(ctx context.Context, r *remote, n componentRef) error {
	c, err := r.Components.GetComponent(ctx, &apiv1.GetComponentRequest{ComponentId: n.id, UserId: n.user})
	if err != nil {
		return err
	}
	versions, err := collect(0, func(size int32, token string) ([]*apiv1.ComponentVersion, string, error) {
		page, err := r.Components.ListComponentVersions(ctx, &apiv1.ListComponentVersionsRequest{ComponentId: n.id, UserId: n.user, PageSize: size, PageToken: token})
		return page.GetVersions(), page.GetNextPageToken(), err
	})
	if err != nil {
		return err
	}
	return printList(r, versions, "VERSION\tSTAGE\tCREATED\tLABEL\tNOTES", func(v *apiv1.ComponentVersion) []any {
		stage := v.GetStage()
		if v.GetVersion() == c.GetCurrentVersion() {
			stage = "current"
		}
		return []any{v.GetVersion(), stage, localTime(v.GetCreateTime()), v.GetLabel(), oneLine(v.GetNotes(), 60)}
	})
}

func versionText(version int32) string {
	if version == 0 {
		return ""
	}
	return strconv.Itoa(int(version))
}

func (r *remote) printComponent(c *apiv1.Component, err error) error {
	if err != nil {
		return err
	}
	return r.printComponents(c)
}

func (r *remote) printComponents(components ...*apiv1.Component) error {
	return printList(r, components, "ID\tTYPE\tUSER\tCURRENT\tLATEST\tUPDATED\tDELETED", func(c *apiv1.Component) []any {
		return []any{
			c.GetId(), c.GetComponentType(), c.GetUserId(), versionText(c.GetCurrentVersion()), versionText(c.GetLatestVersion()),
			localTime(c.GetUpdateTime()), localTime(c.GetDeleteTime()),
		}
	})
}
