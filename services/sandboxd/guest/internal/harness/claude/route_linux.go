package claude

import (
	"slices"

	"github.com/turnstead/turnstead/internal/component/clouds"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/internal/relay"
)

// routeEnv returns the variables that send Claude Code's model calls to the relay.
//
// Each cloud needs Claude Code's mode for it, which decides the names of the models and
// leaves out the betas that the cloud would refuse. The relay adds the credentials.
func (c *claude) routeEnv(route *guestv1.ModelRoute) []string {
	switch route.GetCloud() {
	case clouds.Bedrock.Name:
		env := []string{"CLAUDE_CODE_USE_MANTLE=1", "CLAUDE_CODE_SKIP_MANTLE_AUTH=1", "ANTHROPIC_BEDROCK_MANTLE_BASE_URL=" + c.RelayURL + relay.BedrockPrefix}
		// The agent's own tools read this variable too, and any region serves Claude Code.
		if !slices.Contains(c.EnvNames(), "AWS_REGION") {
			env = append(env, "AWS_REGION="+route.GetRegion())
		}
		return env
	case clouds.Vertex.Name:
		return []string{
			"CLAUDE_CODE_USE_VERTEX=1", "CLAUDE_CODE_SKIP_VERTEX_AUTH=1", "ANTHROPIC_VERTEX_BASE_URL=" + c.RelayURL + "/v1",
			"ANTHROPIC_VERTEX_PROJECT_ID=" + route.GetProject(), "CLOUD_ML_REGION=" + route.GetRegion(),
		}
	case clouds.Foundry.Name:
		return []string{"CLAUDE_CODE_USE_FOUNDRY=1", "ANTHROPIC_FOUNDRY_BASE_URL=" + c.RelayURL, "ANTHROPIC_FOUNDRY_API_KEY=" + harness.PlaceholderKey}
	}
	return []string{"ANTHROPIC_BASE_URL=" + c.RelayURL, "ANTHROPIC_API_KEY=" + harness.PlaceholderKey}
}
