package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func newNodes() *cobra.Command {
	cmd := remoteCommand(&cobra.Command{Use: "nodes", Short: "List and drain the engines that hold computers", Args: cobra.NoArgs},
		func(ctx context.Context, r *remote, _ []string) error {
			nodes, err := r.listNodes(ctx)
			if err != nil {
				return err
			}
			return r.printNodes(nodes...)
		})
	req := &apiv1.DrainNodeRequest{}
	drain := remoteCommand(&cobra.Command{
		Use:   "drain NODE",
		Short: "Stop a node from taking computers, and give up its others as they fall idle",
		Long:  "Stop a node from taking computers, and give up its others as they fall idle. NODE is its name, or the start of its id.",
		Args:  argCount(1, 1),
	}, func(ctx context.Context, r *remote, args []string) error {
		nodes, err := r.listNodes(ctx)
		if err != nil {
			return err
		}
		nodes = slices.DeleteFunc(nodes, func(node *apiv1.Node) bool {
			return !strings.EqualFold(node.GetName(), args[0]) && !strings.HasPrefix(strings.ToLower(node.GetId()), strings.ToLower(args[0]))
		})
		if len(nodes) != 1 || args[0] == "" {
			return fmt.Errorf("%q matches %d nodes: give an id that `turnstead nodes` lists", args[0], len(nodes))
		}
		req.NodeId = nodes[0].GetId()
		node, err := r.Computers.DrainNode(ctx, req)
		if err != nil {
			return err
		}
		return r.printNodes(node)
	})
	drain.Flags().BoolVar(&req.Undo, "undo", false, "let it take computers again")
	cmd.AddCommand(drain)
	return cmd
}

func (r *remote) listNodes(ctx context.Context) ([]*apiv1.Node, error) {
	return collect(0, func(size int32, token string) ([]*apiv1.Node, string, error) {
		page, err := r.Computers.ListNodes(ctx, &apiv1.ListNodesRequest{PageSize: size, PageToken: token})
		return page.GetNodes(), page.GetNextPageToken(), err
	})
}

func (r *remote) printNodes(nodes ...*apiv1.Node) error {
	header := "NODE\tNAME\tSTATE\tCOMPUTERS\tBUSY\tSANDBOXDS"
	hasDisks := slices.ContainsFunc(nodes, func(node *apiv1.Node) bool { return node.GetParkedDisks() > 0 })
	if hasDisks {
		header += "\tPARKED"
	}
	return printList(r, nodes, header, func(node *apiv1.Node) []any {
		state := "up"
		if len(node.GetServers()) == 0 {
			state = "down"
		}
		if node.GetDraining() {
			state += ", draining"
		}
		columns := []any{
			node.GetId(), node.GetName(), state, fmt.Sprintf("%d/%d", node.GetComputers(), node.GetCapacity()),
			node.GetBusyComputers(), strings.Join(node.GetServers(), " "),
		}
		if hasDisks {
			columns = append(columns, fmt.Sprintf("%d (%s)", node.GetParkedDisks(), humanSize(node.GetParkedBytes())))
		}
		return columns
	})
}
