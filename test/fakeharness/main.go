// Command fakeharness stands in for Claude Code under load. It speaks enough of
// stream-json, and writes enough of a transcript, for the real guest.
//
// A prompt is two numbers: how many deltas to stream, and how many a second.
// Each delta is the Unix time of its writing, in nanoseconds, and a space.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/google/uuid"
)

type object = map[string]any

type prompt struct {
	Type, UUID string
	Message    struct{ Content string }
}

func main() {
	// The load should be the product's, not that of idle threads looking for work.
	runtime.GOMAXPROCS(1)
	// The guest ends the arguments with --session-id or --resume, and the id.
	conversation := os.Args[len(os.Args)-1]
	for input := json.NewDecoder(os.Stdin); ; {
		var p prompt
		err := input.Decode(&p)
		if errors.Is(err, io.EOF) {
			return
		}
		// Control requests, such as the one for usage, get no answer.
		if err == nil && p.Type == "user" {
			err = answer(conversation, p)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}

func answer(conversation string, p prompt) error {
	var deltas, rate int
	if _, err := fmt.Sscan(p.Message.Content, &deltas, &rate); err != nil || rate < 1 {
		return fmt.Errorf("the prompt %q is not a number of deltas and a rate", p.Message.Content)
	}
	output, gap := json.NewEncoder(os.Stdout), time.Second/time.Duration(rate)
	// Runs that start together must not stay in step.
	due := time.Now().Add(rand.N(gap))
	var text strings.Builder
	for range deltas {
		time.Sleep(time.Until(due))
		due = due.Add(gap)
		stamp := fmt.Sprint(time.Now().UnixNano(), " ")
		text.WriteString(stamp)
		if _, err := os.Stdout.WriteString(`{"type":"stream_event","event":{"type":"content_block_delta","delta":{"text":"` + stamp + "\"}}}\n"); err != nil {
			return err
		}
	}
	reply := object{"type": "assistant", "uuid": uuid.NewString(), "message": object{"content": text.String()}}
	if err := transcribe(conversation, object{"type": "user", "uuid": p.UUID}, reply); err != nil {
		return err
	}
	return errors.Join(output.Encode(reply),
		output.Encode(object{"type": "result", "user_message_uuid": p.UUID, "session_id": conversation, "terminal_reason": "completed"}))
}

func transcribe(conversation string, lines ...object) error {
	workspace, err := os.Getwd()
	if err != nil {
		return err
	}
	dir := filepath.Join(os.Getenv("CLAUDE_CONFIG_DIR"), "projects", strings.ReplaceAll(workspace, "/", "-"))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(dir, conversation+".jsonl"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	for _, line := range lines {
		err = errors.Join(err, json.NewEncoder(file).Encode(line))
	}
	return errors.Join(err, file.Close())
}
