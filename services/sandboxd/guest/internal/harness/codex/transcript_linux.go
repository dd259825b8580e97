package codex

import (
	"path/filepath"
	"strings"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
)

// injectedPrefix starts the id of a message that is added without a turn, as the model's API requires.
const injectedPrefix = "msg_"

// transcript is empty unless the thread has exactly one.
func (c *codex) transcript(id string) string {
	found, _ := filepath.Glob(filepath.Join(c.Conversations, sessions, "*/*/*/rollout-*-"+id+".jsonl"))
	if uuid.Validate(id) != nil || len(found) != 1 {
		return ""
	}
	return found[0]
}

type entry struct {
	Payload struct {
		Type, ID string
		TurnID   string `json:"turn_id"`
		CallID   string `json:"call_id"`
		Item     struct {
			ClientID string `json:"client_id"`
		}
	}
}

// transcriptReader knows a prompt or a message by its sender's id. A new thread's file appears only with its first turn.
func (c *codex) transcriptReader(thread string, offset int64) harness.TranscriptReader {
	return func(found func(string)) (whole, callOpen bool) {
		open := map[string]bool{}
		whole = harness.ReadTranscript(c.transcript(thread), offset, func(e entry) {
			switch p := e.Payload; {
			case p.Item.ClientID != "":
				found(p.Item.ClientID)
			case p.Type == "message":
				found(strings.TrimPrefix(p.ID, injectedPrefix))
			case p.Type == "function_call" || p.Type == "custom_tool_call":
				open[p.CallID] = true
			case strings.HasSuffix(p.Type, "_call_output"):
				delete(open, p.CallID)
			}
		})
		return whole, len(open) > 0
	}
}

func (c *codex) Verify() error {
	if !harness.TranscriptHolds(c.transcript(c.thread.id), c.offset, c.expected, func(e entry) string { return e.Payload.Type + e.Payload.TurnID }) {
		return harness.ConversationLost("Codex did not write the whole turn to its transcript")
	}
	return nil
}
