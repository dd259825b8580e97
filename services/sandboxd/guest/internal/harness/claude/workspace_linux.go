package claude

import (
	"cmp"
	"encoding/json"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/instructions"
)

// instructionsFile lies in the state, in a directory that Claude Code is given beside the
// workspace. When such a file changes, Claude Code adds the new text to the conversation.
// In the system prompt, a change would cost the prompt cache and all earlier thinking.
const instructionsFile = "instructions/CLAUDE.md"

// nativeInstructions describes what Claude Code reads of a workspace by itself.
func nativeInstructions(turn harness.Turn, tools []string) instructions.Native {
	if !turn.Agent.GetTrustWorkspace() {
		return instructions.Native{}
	}
	reads := func(name string) bool {
		if name == instructions.ClaudeSkills {
			return slices.Contains(tools, skillTool)
		}
		return strings.HasPrefix(path.Base(name), "CLAUDE.") || strings.HasPrefix(name, ".claude/rules/")
	}
	return instructions.Native{Reads: reads, FollowsImports: true}
}

// modelFor returns the model to start with, or "" to leave that to a variable. Without
// either, a resumed conversation would keep its last model: one that the agent no longer
// names, or one that Claude Code has fallen back on.
func (c *claude) modelFor(turn harness.Turn) string {
	const variable = "ANTHROPIC_MODEL"
	if model := turn.Agent.GetClaude().GetModel(); model != "" || slices.Contains(c.EnvNames(), variable) {
		return model
	}
	var trusted struct {
		Model string
		Env   map[string]any
	}
	if turn.Agent.GetTrustWorkspace() {
		c.readSettings(&trusted)
	}
	if trusted.Env[variable] != nil {
		return ""
	}
	return cmp.Or(trusted.Model, "default")
}

// readSettings decodes the workspace's settings, and then its local ones over them.
func (c *claude) readSettings(into any) {
	root, err := os.OpenRoot(c.Workspace)
	if err != nil {
		return
	}
	defer root.Close()
	for _, name := range []string{".claude/settings.json", ".claude/settings.local.json"} {
		// Claude Code passes over settings that it cannot read, too.
		_ = json.Unmarshal([]byte(instructions.ReadText(root, name)), into)
	}
}
