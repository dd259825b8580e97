package codex

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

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
		Type, ID, Role string
		Content        []struct{ Text string }
		TurnID         string `json:"turn_id"`
		CallID         string `json:"call_id"`
		Item           struct {
			ClientID string `json:"client_id"`
		}
	}
}

// minClippedText is less than is left of any text that the reading of a transcript has shortened.
const minClippedText = 32

// isUserText reports whether the entry is a user's message with this text.
func (e entry) isUserText(text string) bool {
	if e.Payload.Type != "message" || e.Payload.Role != "user" {
		return false
	}
	for _, part := range e.Payload.Content {
		if part.Text == text || (len(part.Text) >= minClippedText && strings.HasPrefix(text, part.Text)) {
			return true
		}
	}
	return false
}

// inputs has a turn's prompt and messages, in the order in which Codex was given them.
// Its methods may be called from any goroutine.
type inputs struct {
	mu    sync.Mutex
	given []harness.Message
}

// add reports whether the input is new.
func (i *inputs) add(input harness.Message) bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	if slices.Contains(i.given, input) {
		return false
	}
	i.given = append(i.given, input)
	return true
}

func (i *inputs) keepFirst(count int) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.given = i.given[:count]
}

func (i *inputs) all() []harness.Message {
	i.mu.Lock()
	defer i.mu.Unlock()
	return slices.Clone(i.given)
}

// transcriptReader knows a prompt or a message by its sender's id, or else by its text.
// Codex writes the text first, which is what the model gets, and the id in a later line.
// An interrupt can come between the two. A new thread's file appears only with its first turn.
func (c *codex) transcriptReader(thread string, offset int64, given *inputs) harness.TranscriptReader {
	return func(found func(string)) (whole, callOpen bool) {
		unseen := given.all()
		open := map[string]bool{}
		whole = harness.ReadTranscript(c.transcript(thread), offset, func(e entry) {
			switch p := e.Payload; {
			case len(unseen) > 0 && e.isUserText(unseen[0].Text):
				found(unseen[0].ID)
				unseen = unseen[1:]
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
