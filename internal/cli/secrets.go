package cli

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"google.golang.org/protobuf/types/known/timestamppb"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const ownerFlag = "the secret's owner, for an admin (default the token's user)"

func newSecrets() *cobra.Command {
	cmd := newSecretList("secrets")
	cmd.Short = "Store tokens that agents can use and never read"
	cmd.AddCommand(newSecretList("list"), newSecretPut(), newSecretDelete(), newKeyRotation())
	return cmd
}

func newSecretList(use string) *cobra.Command {
	req := &apiv1.ListSecretsRequest{}
	cmd := remoteCommand(&cobra.Command{Use: use, Short: "List a user's secrets, without their values", Args: cobra.NoArgs},
		func(ctx context.Context, r *remote, _ []string) error {
			list, err := r.Secrets.ListSecrets(ctx, req)
			if err != nil {
				return err
			}
			return r.printSecrets(list.GetSecrets()...)
		})
	cmd.Flags().StringVar(&req.UserId, "user", "", ownerFlag)
	return cmd
}

func (r *remote) printSecrets(secrets ...*apiv1.Secret) error {
	return printList(r, secrets, "NAME\tHOSTS\tUPDATED\tEXPIRES", func(s *apiv1.Secret) []any {
		expires := localTime(s.GetExpireTime())
		if s.GetExpireTime() != nil && s.GetExpireTime().AsTime().Before(time.Now()) {
			expires += " (expired)"
		}
		return []any{s.GetName(), strings.Join(s.GetHosts(), ", "), localTime(s.GetUpdateTime()), expires}
	})
}

func newSecretPut() *cobra.Command {
	req := &apiv1.PutSecretRequest{}
	var lifetime time.Duration
	cmd := remoteCommand(&cobra.Command{
		Use:   "put NAME --host HOST",
		Short: "Store a secret, or replace it",
		Long: `Store the value that stdin has, or that you type unseen on a terminal. It is sent
only to its hosts. Running turns use a new value from their next request on.`,
		Example: `  printenv GITHUB_TOKEN | turnstead secrets put git --host github.com --host api.github.com`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 || len(args) == 1 && strings.Contains(args[0], "=") {
				return exitError{exitUsage, "give only the name, and the value on stdin, where other programs and your shell's history do not see it"}
			}
			return argCount(1, 1)(cmd, args)
		},
	}, func(ctx context.Context, r *remote, args []string) (err error) {
		req.Name = args[0]
		req.Value, err = r.readSecret(req.GetName())
		if err != nil {
			return err
		}
		if lifetime != 0 {
			req.ExpireTime = timestamppb.New(time.Now().Add(lifetime))
		}
		secret, err := r.PutSecret(ctx, req)
		if err != nil {
			return err
		}
		for _, warning := range secret.GetWarnings() {
			printf(r.err, "! %s\n", printable(warning))
		}
		return r.printSecrets(secret)
	})
	cmd.Flags().StringSliceVar(&req.Hosts, "host", nil, "a host that may get it, with http:// if that has no TLS; may be repeated")
	cmd.Flags().DurationVar(&lifetime, "expires-in", 0, "stop sending it after this long, such as 55m or 720h")
	cmd.Flags().StringVar(&req.UserId, "user", "", ownerFlag)
	return cmd
}

func (r *remote) readSecret(name string) (string, error) {
	source := r.in
	if file, ok := r.in.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		printf(r.err, "The value of %s: ", printable(name))
		typed, err := term.ReadPassword(int(file.Fd()))
		printf(r.err, "\n")
		if err != nil {
			return "", err
		}
		source = strings.NewReader(string(typed))
	}
	return readText("the value", source)
}

func newSecretDelete() *cobra.Command {
	var user string
	cmd := remoteCommand(&cobra.Command{Use: "delete NAME...", Short: "Delete secrets", Args: argCount(1, -1)},
		func(ctx context.Context, r *remote, names []string) error {
			for _, name := range names {
				if _, err := r.Secrets.DeleteSecret(ctx, &apiv1.DeleteSecretRequest{Name: name, UserId: user}); err != nil {
					return err
				}
			}
			return nil
		})
	cmd.Flags().StringVar(&user, "user", "", ownerFlag)
	return cmd
}

func newKeyRotation() *cobra.Command {
	return remoteCommand(&cobra.Command{Use: "rotate-key", Short: "Encrypt every secret under sandboxd's first key", Args: argCount(0, 0)},
		func(ctx context.Context, r *remote, _ []string) error {
			done, err := r.Secrets.RotateSecretsKey(ctx, &apiv1.RotateSecretsKeyRequest{})
			if err != nil {
				return err
			}
			if r.json {
				err = printJSON(r.out, done)
			} else {
				printf(r.out, "secrets moved to the first key: %d\n", done.GetRotated())
			}
			if done.GetUnreadable() > 0 {
				return fmt.Errorf("%d secrets are under a key that sandboxd does not have: add that key after the first, and rotate again", done.GetUnreadable())
			}
			return err
		})
}
