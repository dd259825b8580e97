package claude

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"syscall"

	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/instructions"
)

const (
	// schemaLog is saved with the conversation. It gains a line whenever a run's own
	// output schema differs from that of the run before: its hash, or agentsSchema.
	schemaLog    = projects + "/run-schemas"
	agentsSchema = "-"
)

// noteSchema warns if a run's own output schema changes the tools of a conversation.
// Claude Code offers a schema as a tool, and the vendor binds thinking and its cache to the tools.
func (c *claude) noteSchema(turn harness.Turn, out *harness.Output) {
	if turn.Compact {
		// A compaction has no schema, and leaves no thinking to lose.
		return
	}
	root, err := os.OpenRoot(c.Conversations)
	if err != nil {
		return
	}
	defer root.Close()
	earlier := strings.Fields(agentsSchema + " " + instructions.ReadText(root, schemaLog))
	now := agentsSchema
	if turn.SchemaOfRun {
		now = fmt.Sprintf("%.6x", sha256.Sum256(turn.Schema.JSON))
	}
	if now == earlier[len(earlier)-1] {
		return
	}
	if turn.ConversationID != "" {
		out.Warn("this run's output schema differs from that of the run before, so the model loses its earlier thinking and its prompt cache; " +
			"to keep them, use one schema for the whole session")
	}
	log, err := root.OpenFile(schemaLog, os.O_WRONLY|os.O_APPEND|os.O_CREATE|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return
	}
	defer log.Close()
	_, _ = fmt.Fprintln(log, now)
}
