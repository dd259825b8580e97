package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func newCache() *cobra.Command {
	cmd := newCacheList("cache")
	cmd.Short = "List and clear the cached results of setups"
	cmd.AddCommand(newCacheList("list"), newCacheClear())
	return cmd
}

func newCacheList(use string) *cobra.Command {
	req := &apiv1.ListSetupCachesRequest{}
	var limit int
	cmd := remoteCommand(&cobra.Command{Use: use, Short: "List the cached setups, newest first", Args: cobra.NoArgs},
		func(ctx context.Context, r *remote, _ []string) error {
			entries, err := collect(limit, func(size int32, token string) ([]*apiv1.SetupCache, string, error) {
				req.PageSize = size
				req.PageToken = token
				page, err := r.SetupCaches.ListSetupCaches(ctx, req)
				return page.GetSetupCaches(), page.GetNextPageToken(), err
			})
			if err != nil {
				return err
			}
			return printList(r, entries, "ID\tUSER\tAGENT\tSOURCES\tSIZE\tUSES\tEXPIRES", func(e *apiv1.SetupCache) []any {
				var sources []string
				for _, source := range e.GetSources() {
					sources = append(sources, strings.TrimSuffix(source.GetGitUrl()+"#"+source.GetRef(), "#"))
				}
				return []any{e.GetId(), e.GetUserId(), e.GetAgentId(), strings.Join(sources, ", "), humanSize(e.GetSizeBytes()), e.GetUses(), localTime(e.GetExpireTime())}
			})
		})
	cmd.Flags().StringVar(&req.UserId, "user", "", "only this user's")
	addLimit(cmd, &limit)
	return cmd
}

func newCacheClear() *cobra.Command {
	req := &apiv1.ClearSetupCachesRequest{}
	cmd := remoteCommand(&cobra.Command{Use: "clear [ID]", Short: "Remove one cached setup, or all, so that the setup runs again", Args: argCount(0, 1)},
		func(ctx context.Context, r *remote, args []string) error {
			req.Id = optionalArg(args, 0, "")
			done, err := r.SetupCaches.ClearSetupCaches(ctx, req)
			switch {
			case err != nil:
				return err
			case r.json:
				return printJSON(r.out, done)
			}
			printf(r.out, "cached setups removed: %d\n", done.GetCleared())
			return nil
		})
	cmd.Flags().StringVar(&req.UserId, "user", "", "only this user's")
	return cmd
}
