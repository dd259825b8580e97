// Package claude drives Claude Code through its stream-json protocol.
package claude

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/jsonclip"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/workload"
)

// projects is the directory in which Claude Code keeps its conversations.
const projects = "projects"

type claude struct {
	harness.Place

	// The live program, and what it was started with.
	process      *workload.Process
	lines        *jsonclip.Reader
	settings     []string
	conversation string

	// The latest turn: where its lines begin in the transcript, and the ids that must be among them.
	offset   int64
	expected []string
}

// New is the harness.Driver for Claude Code.
func New(place harness.Place) harness.Harness { return &claude{Place: place} }

func (c *claude) Saved() []string { return []string{projects} }

func (c *claude) Processes() []int {
	if c.process == nil || !c.process.Alive() {
		return nil
	}
	return []int{c.process.PID}
}

func (c *claude) Close() { c.kill() }

// kill gives the program no chance to add to a transcript that has been saved.
func (c *claude) kill() (how string) {
	if c.process != nil {
		how = c.process.Kill()
		c.process, c.lines = nil, nil
	}
	return how
}

func settingsOf(agent *configv1.AgentSpec) []string {
	args := []string{
		"claude", "-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose", "--include-partial-messages",
		// The sandbox is the boundary.
		"--permission-mode", "bypassPermissions", "--permission-prompt-tool", "stdio",
		// Files in the workspace must not configure the harness.
		"--setting-sources", "", "--strict-mcp-config",
		"--system-prompt-snapshot", "off",
		// The other tools start turns of their own, or need a network.
		"--tools", "Bash,Read,Edit,Write,Glob,Grep",
		"--settings", `{"cleanupPeriodDays":36500}`,
	}
	if model := agent.GetClaude().GetModel(); model != "" {
		args = append(args, "--model="+model)
	}
	return args
}

func (c *claude) env() []string {
	return c.EnvWith(
		"CLAUDE_CONFIG_DIR="+c.State,
		"ANTHROPIC_BASE_URL="+c.RelayURL,
		"ANTHROPIC_API_KEY="+harness.PlaceholderKey,
		"DISABLE_AUTOUPDATER=1",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		// No work outside a turn.
		"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1",
		"CLAUDE_CODE_DISABLE_CRON=1",
		"CLAUDE_CODE_DISABLE_AUTO_MEMORY=1",
		// A failing model ends the turn in seconds, not minutes.
		"CLAUDE_CODE_MAX_RETRIES=2",
		"CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK=1",
		"CLAUDE_BYTE_STREAM_IDLE_TIMEOUT_MS=120000",
		// A live process would keep a `cd` and its first `git status`; a resumed one would not.
		"CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR=1",
		"CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS=1",
	)
}

func (c *claude) Run(turn harness.Turn, out *harness.Output) (string, error) {
	c.offset = 0
	if id := turn.ConversationID; id != "" {
		info, err := os.Lstat(c.transcript(id))
		if uuid.Validate(id) != nil || err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
			return "", harness.ConversationLost("the conversation's transcript is missing")
		}
		c.offset = info.Size()
	}
	settings := settingsOf(turn.Agent)
	if c.Processes() != nil && c.conversation == turn.ConversationID && slices.Equal(settings, c.settings) {
		c.process.Continue()
	} else if err := c.start(settings, turn.ConversationID); err != nil {
		return "", err
	}

	s := &stream{turn: turn, out: out, prompt: uuid.NewString(), conversation: c.conversation, send: c.send}
	s.send(map[string]any{
		"type": "user",
		"uuid": s.prompt,
		// Without this, a prompt such as /clear or @file would be a command.
		"client_composed": true,
		"message":         map[string]string{"role": "user", "content": turn.Prompt},
	})
	for {
		line, cut, err := c.lines.Line()
		if err != nil {
			return "", failure.New(failure.HarnessFailed, "Claude Code ended in the middle of the turn (%s); send the message again", c.kill())
		}
		if done, err := s.handle(line, cut); done {
			c.expected = []string{s.prompt, cmp.Or(s.lastMessage, s.prompt)}
			return c.conversation, err
		}
	}
}

// send writes in the background, since the program may be waiting to be read.
// A write fails only if the program has ended, which the reader reports.
func (c *claude) send(message any) {
	go func(stdin io.Writer) { _ = json.NewEncoder(stdin).Encode(message) }(c.process.Stdin)
}

func (c *claude) start(settings []string, conversation string) error {
	c.kill()
	// Only the conversations lie in the saved directory; keys and caches stay outside it.
	saved := filepath.Join(c.Conversations, projects)
	if err := cmp.Or(os.RemoveAll(c.State), os.MkdirAll(c.State, 0o700), os.MkdirAll(saved, 0o700),
		os.Symlink(saved, filepath.Join(c.State, projects))); err != nil {
		return fmt.Errorf("prepare the directory of Claude Code: %w", err)
	}
	flag := "--resume"
	if conversation == "" {
		flag, conversation = "--session-id", uuid.NewString()
	}
	process, err := c.Start(c.Workspace, c.env(), slices.Concat(settings, []string{flag, conversation}))
	if errors.Is(err, exec.ErrNotFound) {
		return failure.New(failure.GuestIncompatible, "the image has no `claude` on its PATH; make it with `turnstead image build`")
	} else if err != nil {
		return err
	}
	c.process, c.lines = process, jsonclip.NewReader(process.Stdout, harness.LineLimits)
	c.settings, c.conversation = settings, conversation
	return nil
}

func (c *claude) transcript(conversation string) string {
	return filepath.Join(c.Conversations, projects, strings.ReplaceAll(c.Workspace, "/", "-"), conversation+".jsonl")
}

// Verify exists because Claude Code reports success even if it could not write.
func (c *claude) Verify() error {
	lost := harness.ConversationLost("Claude Code did not write the whole turn to its transcript")
	file, err := os.OpenFile(c.transcript(c.conversation), os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return lost
	}
	defer file.Close()
	// A pipe in the transcript's place cannot seek.
	if _, err := file.Seek(c.offset, io.SeekStart); err != nil {
		return lost
	}
	missing := slices.Clone(c.expected)
	for lines := jsonclip.NewReader(file, jsonclip.Limits{String: 256, Total: 64 << 10}); ; {
		line, _, err := lines.Line()
		if errors.Is(err, io.EOF) && len(missing) == 0 {
			return nil
		}
		var entry struct {
			UUID string `json:"uuid"`
		}
		if err != nil || line != nil && json.Unmarshal(line, &entry) != nil {
			return lost
		}
		missing = slices.DeleteFunc(missing, func(id string) bool { return id == entry.UUID })
	}
}
