package claude

import (
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
)

// routeEnv returns the variables that send Claude Code's model calls to the relay.
func (c *claude) routeEnv(*guestv1.ModelRoute) []string {
	return []string{"ANTHROPIC_BASE_URL=" + c.RelayURL, "ANTHROPIC_API_KEY=" + harness.PlaceholderKey}
}
