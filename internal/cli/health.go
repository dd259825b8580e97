package cli

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

const healthTimeout = 5 * time.Second

func newHealth() *cobra.Command {
	return &cobra.Command{
		Use:     "health ADDRESS",
		Short:   "Exit with 0 if the service with this telemetry address is ready",
		Long:    "Ask a service's /readyz, at its telemetry.listen. It is for health checks in the service image, which has no other program.",
		Example: "  turnstead health 127.0.0.1:9464",
		Args:    argCount(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, cancel := context.WithTimeout(cmd.Context(), healthTimeout)
			defer cancel()
			address := strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(args[0]), "http://"), "/readyz"), "/")
			request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+"/readyz", nil)
			if err != nil || request.URL.Host != address {
				return exitError{exitUsage, fmt.Sprintf("%q is not an address: write host:port", args[0])}
			}
			// A transport of its own ignores HTTP_PROXY, which is meant for the service's calls.
			response, err := new(http.Transport).RoundTrip(request)
			if err != nil {
				return fmt.Errorf("nothing answers at %s (%w): give the service's telemetry.listen", address, err)
			}
			defer response.Body.Close()
			if response.StatusCode != http.StatusOK {
				reason, _ := io.ReadAll(io.LimitReader(response.Body, 512))
				return fmt.Errorf("%s is not ready: %s: %s", address, response.Status, strings.TrimSpace(string(reason)))
			}
			printf(cmd.OutOrStdout(), "ready\n")
			return nil
		},
	}
}
