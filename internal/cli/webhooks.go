package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func newWebhooks() *cobra.Command {
	cmd := newWebhookList("webhooks")
	cmd.Short = "Have an HTTP endpoint told when runs end or pause"
	cmd.AddCommand(
		newWebhookList("list"), newWebhookAdd(), newDeliveries(),
		newWebhookSwitch("disable", "Hold back an endpoint's deliveries", true),
		newWebhookSwitch("enable", "Send an endpoint's deliveries again", false),
		remoteCommand(&cobra.Command{Use: "rotate WEBHOOK", Short: "Make a new signing secret; the old one signs too for a day", Args: argCount(1, 1)},
			func(ctx context.Context, r *remote, args []string) error {
				return r.printWebhook(r.Webhooks.RotateWebhookSecret(ctx, &apiv1.RotateWebhookSecretRequest{WebhookId: args[0]}))
			}),
		remoteCommand(&cobra.Command{Use: "replay WEBHOOK [DELIVERY]", Short: "Send a delivery again, or all that have failed", Args: argCount(1, 2)},
			func(ctx context.Context, r *remote, args []string) error {
				done, err := r.Webhooks.ReplayDeliveries(ctx, &apiv1.ReplayDeliveriesRequest{WebhookId: args[0], DeliveryId: optionalArg(args, 1, "")})
				if err != nil {
					return err
				} else if r.json {
					return printJSON(r.out, done)
				}
				printf(r.out, "deliveries that will be sent again: %d\n", done.GetReplayed())
				return nil
			}),
		remoteCommand(&cobra.Command{Use: "delete WEBHOOK", Short: "Remove an endpoint with its deliveries", Args: argCount(1, 1)},
			func(ctx context.Context, r *remote, args []string) error {
				_, err := r.Webhooks.DeleteWebhook(ctx, &apiv1.DeleteWebhookRequest{WebhookId: args[0]})
				return err
			}),
	)
	return cmd
}

func newWebhookList(use string) *cobra.Command {
	req := &apiv1.ListWebhooksRequest{}
	var limit int
	cmd := remoteCommand(&cobra.Command{Use: use, Short: "List endpoints, newest first", Args: cobra.NoArgs},
		func(ctx context.Context, r *remote, _ []string) error {
			webhooks, err := collect(limit, func(size int32, token string) ([]*apiv1.Webhook, string, error) {
				req.PageSize, req.PageToken = size, token
				page, err := r.Webhooks.ListWebhooks(ctx, req)
				return page.GetWebhooks(), page.GetNextPageToken(), err
			})
			if err != nil {
				return err
			}
			return r.printWebhooks(webhooks...)
		})
	cmd.Flags().StringVar(&req.UserId, "user", "", "only this user's")
	addLimit(cmd, &limit)
	return cmd
}

func newWebhookAdd() *cobra.Command {
	req := &apiv1.CreateWebhookRequest{}
	cmd := remoteCommand(&cobra.Command{Use: "add URL", Short: "Add an endpoint, and show its signing secret once", Args: argCount(1, 1)},
		func(ctx context.Context, r *remote, args []string) error {
			req.Url = args[0]
			return r.printWebhook(r.Webhooks.CreateWebhook(ctx, req))
		})
	cmd.Flags().StringSliceVar(&req.Events, "event", nil, "run.completed, run.failed, run.cancelled or run.paused (default all)")
	cmd.Flags().StringVar(&req.UserId, "user", "", "the user whose runs it is told of (default the token's user)")
	return cmd
}

func newWebhookSwitch(name, short string, disabled bool) *cobra.Command {
	return remoteCommand(&cobra.Command{Use: name + " WEBHOOK", Short: short, Args: argCount(1, 1)},
		func(ctx context.Context, r *remote, args []string) error {
			return r.printWebhook(r.Webhooks.UpdateWebhook(ctx, &apiv1.UpdateWebhookRequest{WebhookId: args[0], Disabled: &disabled}))
		})
}

func newDeliveries() *cobra.Command {
	req := &apiv1.ListDeliveriesRequest{}
	var limit int
	cmd := remoteCommand(&cobra.Command{Use: "deliveries WEBHOOK", Short: "List an endpoint's deliveries, newest first", Args: argCount(1, 1)},
		func(ctx context.Context, r *remote, args []string) error {
			req.WebhookId = args[0]
			deliveries, err := collect(limit, func(size int32, token string) ([]*apiv1.Delivery, string, error) {
				req.PageSize, req.PageToken = size, token
				page, err := r.Webhooks.ListDeliveries(ctx, req)
				return page.GetDeliveries(), page.GetNextPageToken(), err
			})
			if err != nil {
				return err
			}
			return printList(r, deliveries, "DELIVERY\tEVENT\tRUN\tSTATUS\tATTEMPTS\tNEXT\tERROR", func(d *apiv1.Delivery) []any {
				return []any{d.GetId(), d.GetType(), d.GetRunId(), d.GetStatus(), d.GetAttempts(), localTime(d.GetNextTime()), oneLine(d.GetError(), lineWidth)}
			})
		})
	cmd.Flags().StringVar(&req.Status, "status", "", "only those that are pending, delivered or failed")
	addLimit(cmd, &limit)
	return cmd
}

func (r *remote) printWebhook(webhook *apiv1.Webhook, err error) error {
	if err != nil {
		return err
	}
	err = r.printWebhooks(webhook)
	if webhook.GetSecret() != "" && !r.json {
		printf(r.out, "\nIts signing secret, which is not shown again: %s\n", webhook.GetSecret())
	}
	return err
}

func (r *remote) printWebhooks(webhooks ...*apiv1.Webhook) error {
	return printList(r, webhooks, "WEBHOOK\tUSER\tSTATE\tEVENTS\tURL", func(w *apiv1.Webhook) []any {
		user, state := w.GetUserId(), "enabled"
		if w.GetFromConfig() {
			user = "(all)"
		}
		if w.GetDisabled() {
			state = "disabled"
		}
		return []any{w.GetId(), user, state, strings.Join(w.GetEvents(), ","), w.GetUrl()}
	})
}
