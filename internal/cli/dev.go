package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/coordinatorv1"
	"github.com/turnstead/turnstead/internal/stack"
	"github.com/turnstead/turnstead/internal/stack/devdb"
	"github.com/turnstead/turnstead/services/sandboxd"
)

const (
	sweepTimeout = 30 * time.Second
	// credentialsTimeout is how long the start waits for a cloud's credentials.
	credentialsTimeout = 10 * time.Second
)

func newDev() *cobra.Command {
	var flags serverFlags
	var dataDir, listen, grpcListen string
	cmd := &cobra.Command{
		Use:   "dev",
		Short: "Run all five services in one process",
		Long:  "Run all five services in one process. Unless the config names a database and a store, both are kept in the data directory.",
		Args:  argCount(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			ctx := cmd.Context()
			cfg, log, err := flags.load(cmd)
			if err != nil {
				return err
			}
			dataDir, err = filepath.Abs(dataDir)
			if err != nil {
				return err
			}
			if cfg.GetCheckpoints().GetUrl() == "" {
				store := filepath.Join(dataDir, "checkpoints")
				if err := os.MkdirAll(store, 0o700); err != nil {
					return fmt.Errorf("%w: choose another --data-dir", err)
				}
				cfg.Checkpoints.Url = (&url.URL{Scheme: "file", Path: store}).String()
			}
			embedded := cfg.GetDatabaseUrl() == "" && cfg.GetDatabaseUrlEnv() == ""
			if embedded {
				cluster, err := devdb.Start(ctx, devdb.Options{Dir: filepath.Join(dataDir, "postgres"), Log: log})
				if err != nil {
					return err
				}
				defer func() {
					if err := cluster.Stop(); err != nil {
						log.Error("the embedded Postgres did not stop", "error", err)
					}
				}()
				cfg.DatabaseUrl = cluster.URL()
			}

			addresses := stack.Everything()
			addresses[stack.HTTP] = listen
			addresses[stack.Gateway] = grpcListen
			options := stack.Options{Listen: addresses, Getenv: os.Getenv, SecretsKeyFile: filepath.Join(dataDir, "secrets.key")}
			running, stop, err := flags.start(cmd, "turnstead", cfg, log, options)
			if err != nil {
				return err
			}
			warnOfCredentials(ctx, cmd.ErrOrStderr(), cfg)
			printReady(cmd.ErrOrStderr(), cfg, running)
			err = running.Wait(ctx)
			if embedded {
				removeWarmComputers(context.WithoutCancel(ctx), running, log)
			}
			return errors.Join(err, stop())
		},
	}
	flags.add(cmd)
	cmd.Flags().StringVar(&dataDir, "data-dir", ".turnstead", "holds the embedded Postgres, the checkpoints and the key of the secrets")
	cmd.Flags().StringVar(&listen, "listen", defaultListen, "the address for HTTP, and gRPC too")
	cmd.Flags().StringVar(&grpcListen, "grpc-listen", "127.0.0.1:7778", "the address for gRPC alone")
	return cmd
}

// warnOfCredentials names the first agent of each entry of `models` whose credentials are missing.
func warnOfCredentials(ctx context.Context, w io.Writer, cfg *configv1.Config) {
	checked := map[string]bool{}
	for _, agent := range component.Users(cfg) {
		entry := agent.GetModelProvider()
		if agent.GetHarness() == "" || checked[entry] {
			continue
		}
		checked[entry] = true
		ctx, cancel := context.WithTimeout(ctx, credentialsTimeout)
		err := sandboxd.CheckCredentials(ctx, cfg, os.Getenv, entry)
		cancel()
		if err != nil {
			printf(w, "Runs of %s will fail: %v.\n", agent.GetId(), err)
		}
	}
}

func printReady(w io.Writer, cfg *configv1.Config, running *stack.Stack) {
	address := "http://" + running.Address(stack.HTTP)
	server := ""
	if cfg.GetGateway().GetTls() != nil {
		address = "https://" + running.Address(stack.HTTP)
	}
	if address != "http://"+defaultListen {
		server = " --server " + address
	}
	first := "ID"
	if components := component.All(cfg); len(components) > 0 {
		first = components[0].GetId()
	}
	printf(w, "Turnstead is ready on %s (gRPC on %s). Try:\n  turnstead run%s --agent %s --session first \"Write hello.sh and run it\"\n",
		address, running.Address(stack.Gateway), server, first)
	if !cfg.GetConsole().GetDisabled() {
		printf(w, "or open the console at %s/console/\n", address)
	}
}

// removeWarmComputers is for a database that stops with this process, after which nobody would remove them.
func removeWarmComputers(ctx context.Context, running *stack.Stack, log *slog.Logger) {
	ctx, cancel := context.WithTimeout(ctx, sweepTimeout)
	defer cancel()
	conn, err := running.Dial(running.Address(stack.Coordinator))
	if err == nil {
		defer func() { _ = conn.Close() }()
		_, err = coordinatorv1.NewCoordinatorServiceClient(conn).SweepWarm(ctx, &coordinatorv1.SweepWarmRequest{All: true, Previews: true, Disks: true})
	}
	if err != nil {
		log.Warn("warm computers and disks stay until the next start", "error", err)
	}
}
