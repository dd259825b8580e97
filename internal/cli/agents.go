package cli

import (
	"context"

	"github.com/spf13/cobra"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func newAgents() *cobra.Command {
	return remoteCommand(&cobra.Command{
		Use:   "agents",
		Short: "List the agents, teams and workflows that can be run",
		Args:  argCount(0, 0),
	}, func(ctx context.Context, r *remote, _ []string) error {
		agents, err := collect(0, func(size int32, token string) ([]*apiv1.Agent, string, error) {
			page, err := r.Agents.ListAgents(ctx, &apiv1.ListAgentsRequest{PageSize: size, PageToken: token})
			return page.GetAgents(), page.GetNextPageToken(), err
		})
		if err != nil {
			return err
		}
		return printList(r, agents, "ID\tTYPE\tUSER\tVERSION\tHARNESS\tMODEL\tDESCRIPTION", func(agent *apiv1.Agent) []any {
			kind := agent.GetComponentType()
			if agent.GetIsFactory() {
				kind += " factory"
			}
			return []any{agent.GetId(), kind, agent.GetUserId(), versionText(agent.GetVersion()), agent.GetHarness(), agent.GetModel(), oneLine(agent.GetDescription(), 60)}
		})
	})
}
