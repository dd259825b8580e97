// Package claude drives Claude Code through its stream-json protocol.
package claude

import (
	"cmp"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/uploads"
)

// projects is the directory in which Claude Code keeps its conversations.
const projects = "projects"

type claude struct {
	harness.Place

	// The live program, what it was started with, and whether it may take another turn.
	program      *harness.Program
	launch       harness.Launch
	conversation string
	reusable     bool
	// refusedSchema is the latest output schema with which the program would not start.
	refusedSchema string

	// The latest turn: where its lines begin in the transcript, and the ids that must be among them.
	offset   int64
	expected []string
}

// New is the harness.Driver for Claude Code.
func New(place harness.Place) harness.Harness { return &claude{Place: place} }

func (c *claude) Saved() []string { return []string{projects} }

func (c *claude) Processes() []int {
	if !c.reusable || !c.program.Live() {
		return nil
	}
	return []int{c.program.PID}
}

func (c *claude) Close() { c.kill() }

// kill gives the program no chance to add to a transcript that has been saved.
func (c *claude) kill() (how string) {
	if c.program != nil {
		how = c.program.Kill()
		c.program = nil
	}
	return how
}

func (c *claude) Run(turn harness.Turn, out *harness.Output) (_ harness.Outcome, err error) {
	c.offset = 0
	if id := turn.ConversationID; id != "" {
		c.offset, err = harness.TranscriptSize(c.transcript(id))
		if err != nil {
			return harness.Outcome{}, err
		}
	}
	launch := c.launchFor(turn, out)
	if c.Processes() != nil && c.conversation == turn.ConversationID && reflect.DeepEqual(launch, c.launch) {
		c.program.Continue()
	} else if err := c.start(launch, turn.ConversationID); err != nil {
		return harness.Outcome{}, err
	} else if slices.Contains(toolsOf(turn.Agent), subagentTool) {
		c.program.Send(subagentHook)
	}
	c.pruneSpills()
	stopPruning := c.keepPruningTasks()
	defer stopPruning()
	c.noteSchema(turn, out)

	s := newStream(c, turn, out)
	defer s.steering.stop()
	turn.Trail.Begin(c.conversation, s.prompt, transcriptReader(c.transcript(c.conversation), c.offset))
	s.askUsage()
	s.send(promptLine(s.prompt, turn))
	for {
		line, cut, err := c.program.Line()
		if err != nil {
			how := c.kill()
			// Claude Code exits at once if it dislikes the schema. The second try gives it the schema in words.
			refusedSchema := turn.Schema != nil && s.call == "" && strings.Contains(how, "--json-schema")
			if refusedSchema && c.refusedSchema != string(turn.Schema.JSON) {
				c.refusedSchema = string(turn.Schema.JSON)
				return c.Run(turn, out)
			}
			return harness.Outcome{}, failure.New(failure.HarnessFailed, "Claude Code ended in the middle of the turn (%s); send the message again", how)
		}
		if done, err := s.handle(line, cut); done {
			c.finish(s)
			return s.outcome, err
		}
	}
}

// finish notes what the transcript must hold of a turn, and whether the program may take another.
func (c *claude) finish(s *stream) {
	c.expected = []string{s.prompt, cmp.Or(s.lastMessage, s.prompt), cmp.Or(s.lastResult, s.prompt), cmp.Or(s.compaction, s.prompt)}
	// A process counts its budget from its start, and a limit may leave a call half done.
	settings := s.turn.Agent.GetClaude()
	c.reusable = settings.GetMaxBudgetUsd() == 0 && s.outcome.StopReason == "" && !s.steering.wasInterrupted() && s.turn.KeepsProgram(settings.GetMcpServers())
	// One that may have left plan mode would not start its next turn in it.
	c.reusable = c.reusable && !handsInPlan(settings)
	// An interrupted turn's last lines may still be on their way to the transcript.
	if s.mustRestart && s.outcome.StopReason != harness.Interrupted {
		c.kill()
	}
}

func promptLine(id string, turn harness.Turn) harness.Object {
	if turn.Compact {
		return compactLine(id)
	}
	prompt := userLine(id, content(turn))
	if turn.Quiet {
		prompt["shouldQuery"] = false
	}
	return prompt
}

func content(turn harness.Turn) any {
	if len(turn.Media) == 0 {
		return turn.Prompt
	}
	var blocks []harness.Object
	for _, media := range turn.Media {
		kind := "image"
		if media.Type == uploads.PDF {
			kind = "document"
		}
		blocks = append(blocks, harness.Object{"type": kind, "source": harness.Object{"type": "base64", "media_type": media.Type, "data": media.Data}})
	}
	return append(blocks, harness.Object{"type": "text", "text": turn.Prompt})
}

func (c *claude) start(launch harness.Launch, conversation string) (err error) {
	c.kill()
	flag := "--resume"
	if conversation == "" {
		flag = "--session-id"
		conversation = uuid.NewString()
	}
	c.launch = launch
	c.conversation = conversation
	launch.Argv = slices.Concat(launch.Argv, []string{flag, conversation})
	c.program, err = c.Launch(launch)
	return err
}

func (c *claude) transcript(conversation string) string {
	if uuid.Validate(conversation) != nil {
		return ""
	}
	return filepath.Join(c.Conversations, projects, c.project(), conversation+".jsonl")
}

// project is Claude Code's name for the workspace.
func (c *claude) project() string { return strings.ReplaceAll(c.Workspace, "/", "-") }

// transcriptReader knows a message that has joined a running turn by its sender's id.
func transcriptReader(path string, offset int64) harness.TranscriptReader {
	type entry struct {
		UUID       string
		Attachment struct {
			Source string `json:"source_uuid"`
		}
	}
	return func(found func(string)) (whole, callOpen bool) {
		return harness.ReadTranscript(path, offset, func(e entry) { found(cmp.Or(e.Attachment.Source, e.UUID)) }), false
	}
}

func (c *claude) Verify() error {
	if !harness.TranscriptHolds(c.transcript(c.conversation), c.offset, c.expected, func(e struct{ UUID string }) string { return e.UUID }) {
		return harness.ConversationLost("Claude Code did not write the whole turn to its transcript")
	}
	return nil
}
