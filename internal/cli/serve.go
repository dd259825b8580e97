package cli

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/memory"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/stack"
)

const (
	defaultConfig = "turnstead.yaml"
	defaultListen = "127.0.0.1:7777"
)

// serverFlags are common to dev and serve.
type serverFlags struct {
	config, logLevel string
	logJSON          bool
	telemetry        string
}

func (f *serverFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.config, "config", "c", defaultConfig, "the config file")
	cmd.Flags().StringVar(&f.logLevel, "log-level", "info", "debug, info, warn or error")
	cmd.Flags().BoolVar(&f.logJSON, "log-json", false, "write logs as JSON lines")
	cmd.Flags().StringVar(&f.telemetry, "telemetry-listen", "", "where to serve /metrics, /healthz and /readyz; empty for nowhere (default telemetry.listen)")
}

func (f *serverFlags) load(cmd *cobra.Command) (*configv1.Config, *slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(f.logLevel)) != nil {
		return nil, nil, fmt.Errorf("--log-level cannot be %q: write debug, info, warn or error", f.logLevel)
	}
	var handler slog.Handler = slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: level})
	if f.logJSON {
		handler = slog.NewJSONHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: level})
	}
	log := slog.New(handler)
	// Panics are reported through the default logger.
	slog.SetDefault(log)
	cfg, err := config.Load(f.config, log)
	return cfg, log, err
}

// start runs services that appear in traces under one name. stop ends them, and sends their last spans.
func (f *serverFlags) start(cmd *cobra.Command, name string, cfg *configv1.Config, log *slog.Logger, options stack.Options) (running *stack.Stack, stop func() error, err error) {
	if !cmd.Flags().Changed("telemetry-listen") {
		f.telemetry = cfg.GetTelemetry().GetListen()
	}
	if f.telemetry != "" {
		options.Listen[stack.Telemetry] = f.telemetry
	}
	stopTracing, err := telemetry.StartTracing(cmd.Context(), name, log)
	if err != nil {
		return nil, nil, err
	}
	running, err = stack.Start(cmd.Context(), cfg, log, options)
	if err != nil {
		stopTracing()
		return nil, nil, err
	}
	memory.LimitProcess(running.Memory())
	if f.telemetry != "" {
		log.Info("serving metrics and probes", "address", running.Address(stack.Telemetry))
	}
	return running, func() error {
		defer stopTracing()
		return running.Stop()
	}, nil
}

func newServe() *cobra.Command {
	var flags serverFlags
	var listen, grpcListen, advertise, keyFile string
	cmd := &cobra.Command{
		Use:       "serve SERVICE",
		Short:     "Run one service: " + strings.Join(stack.Services, ", "),
		Long:      "Run one service. It listens at its own address under `services` in the config, and finds its peers at theirs.",
		Args:      argCount(1, 1),
		ValidArgs: stack.Services,
		RunE: func(cmd *cobra.Command, args []string) error {
			name := strings.ToLower(args[0])
			if !slices.Contains(stack.Services, name) {
				return fmt.Errorf("there is no service %q: name one of %s", args[0], strings.Join(stack.Services, ", "))
			}
			cfg, log, err := flags.load(cmd)
			if err != nil {
				return err
			}
			addresses := map[string]string{name: cmp.Or(grpcListen, listen, stack.Configured(cfg, name))}
			if name == stack.Gateway {
				addresses = map[string]string{stack.HTTP: cmp.Or(listen, defaultListen), name: cmp.Or(grpcListen, stack.Configured(cfg, name))}
			}
			options := stack.Options{Listen: addresses, Advertise: advertise, Getenv: os.Getenv, SecretsKeyFile: keyFile}
			running, stop, err := flags.start(cmd, "turnstead-"+name, cfg, log, options)
			if err != nil {
				return err
			}
			attributes := []any{"service", name, "grpc", running.Address(name)}
			if name == stack.Gateway {
				attributes = append(attributes, "http", running.Address(stack.HTTP))
			}
			log.Info("ready", attributes...)
			return errors.Join(running.Wait(cmd.Context()), stop())
		},
	}
	flags.add(cmd)
	cmd.Flags().StringVar(&listen, "listen", "", "where to listen; for the gateway, its HTTP address (default "+defaultListen+")")
	cmd.Flags().StringVar(&grpcListen, "grpc-listen", "", "the gateway's gRPC address (default services.gateway)")
	cmd.Flags().StringVar(&advertise, "advertise", "", "where coordinators find this sandboxd (default where it listens)")
	cmd.Flags().StringVar(&keyFile, "secrets-key-file", "", "where this sandboxd keeps the key of the secrets if no variable has one; made if it is missing")
	return cmd
}
