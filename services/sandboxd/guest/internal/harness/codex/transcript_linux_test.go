package codex

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
)

// An interrupt can leave a text in the transcript without the line that has its id.
func TestInputsAreKnownByTheirText(t *testing.T) {
	long := strings.Repeat("\x01é and more ", 100)
	line := func(role, text string) string {
		content := []harness.Object{{"type": "input_text", "text": text}}
		data, err := json.Marshal(harness.Object{"payload": harness.Object{"type": "message", "id": "codex's own", "role": role, "content": content}})
		if err != nil {
			t.Fatal(err)
		}
		return string(data) + "\n"
	}
	given := &inputs{}
	given.add(harness.Message{ID: "prompt", Text: long})
	given.add(harness.Message{ID: "first", Text: "go on"})
	given.add(harness.Message{ID: "second", Text: "go on"})

	for name, test := range map[string]struct {
		transcript string
		want       []string
	}{
		"Codex's own context":       {line("user", "<environment_context>"), nil},
		"a prompt that is clipped":  {line("user", long), []string{"prompt"}},
		"one of two equal messages": {line("user", long) + line("user", "go on"), []string{"prompt", "first"}},
		"both of them":              {line("user", long) + line("user", "go on") + line("user", "go on"), []string{"prompt", "first", "second"}},
		"the model's own words":     {line("user", long) + line("assistant", "go on"), []string{"prompt"}},
		"a short start":             {line("user", long) + line("user", "go"), []string{"prompt"}},
	} {
		c := &codex{Place: harness.Place{Conversations: t.TempDir()}}
		thread := uuid.NewString()
		path := filepath.Join(c.Conversations, sessions, "2027/01/01/rollout-0-"+thread+".jsonl")
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(test.transcript), 0o600); err != nil {
			t.Fatal(err)
		}
		var got []string
		whole, _ := c.transcriptReader(thread, 0, given)(func(id string) {
			if id != "codex's own" {
				got = append(got, id)
			}
		})
		if !whole || !slices.Equal(got, test.want) {
			t.Errorf("%s: found %q and not %q; whether the lines are whole is %v", name, got, test.want, whole)
		}
	}
}
