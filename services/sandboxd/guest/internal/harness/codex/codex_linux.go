// Package codex drives Codex through the JSON-RPC of its app-server.
package codex

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
)

const (
	// sessions is the directory in which Codex keeps its conversations.
	sessions = "sessions"
	// helper runs the model's scripts. If it were killed, the next script would fail.
	helper = "codex-code-mode-host"
)

type codex struct {
	harness.Place

	// The live program, what it was started with, and whether it may take another turn.
	program  *harness.Program
	settings settings
	thread   thread
	reusable bool
	// summaryRefused is set once the vendor has refused a request for a summary of the reasoning.
	summaryRefused bool

	// The latest turn: where its lines begin in the transcript, and the entries that must be among them.
	offset   int64
	expected []string
}

// thread is what is known of the conversation in the live program.
type thread struct {
	id string
	// effort is sent with every turn, if it is set.
	effort string
	// total is the usage of all its turns, as last reported.
	total usage
}

// New is the harness.Driver for Codex.
func New(place harness.Place) harness.Harness { return &codex{Place: place} }

func (c *codex) Saved() []string { return []string{sessions} }

func (c *codex) Processes() []int {
	if !c.reusable || !c.program.Live() {
		return nil
	}
	return append(c.program.Children(helper), c.program.PID)
}

func (c *codex) Close() { c.kill() }

func (c *codex) kill() (how string) {
	if c.program != nil {
		how = c.program.Kill()
		c.program = nil
	}
	return how
}

func (c *codex) Run(turn harness.Turn, out *harness.Output) (_ harness.Outcome, err error) {
	c.offset = 0
	if id := turn.ConversationID; id != "" {
		c.offset, err = harness.TranscriptSize(c.transcript(id))
		if err != nil {
			return harness.Outcome{}, err
		}
	}
	s := newStream(turn, out, &c.thread)
	wanted := c.settingsFor(turn, out)
	if c.Processes() != nil && c.thread.id == turn.ConversationID && reflect.DeepEqual(wanted, c.settings) {
		c.program.Continue(c.program.Children(helper)...)
		s.send = c.program.Send
	} else if err := c.start(s, wanted); err != nil {
		return harness.Outcome{}, err
	}

	prompt := uuid.NewString()
	s.inputs.add(harness.Message{ID: prompt, Text: turn.Prompt})
	turn.Trail.Begin(c.thread.id, prompt, c.transcriptReader(c.thread.id, c.offset, &s.inputs))
	switch {
	case turn.Quiet:
		return c.inject(s, prompt)
	case turn.Compact:
		err = c.compact(s)
	default:
		err = c.converse(s, prompt)
	}
	if err != nil {
		return harness.Outcome{}, err
	}
	// An early interrupt, such as one during a compaction, can end the turn before Codex has written the prompt.
	// Codex has flushed the transcript by the time that it reports that end.
	if s.stopReason == harness.Interrupted && !turn.Trail.Read(nil).Prompted {
		outcome, err := c.inject(s, prompt)
		outcome.StopReason = harness.Interrupted
		return outcome, err
	}
	// A call that is still open would report its end in the next turn.
	c.expected = []string{"task_started" + s.id, "task_complete" + s.id}
	c.reusable = len(s.open) == 0 && s.stopReason == "" && turn.KeepsProgram(turn.Agent.GetCodex().GetMcpServers())
	return harness.Outcome{ConversationID: c.thread.id, StopReason: s.stopReason}, nil
}

// inject adds the prompt to the conversation without a turn.
func (c *codex) inject(s *stream, id string) (harness.Outcome, error) {
	s.turn.Trail.Start()
	c.reusable = false
	c.expected = nil
	message := harness.Object{"type": "message", "id": injectedPrefix + id, "role": "user", "content": []harness.Object{{"type": "input_text", "text": s.turn.Prompt}}}
	err := c.call(s, "thread/inject_items", harness.Object{"threadId": c.thread.id, "items": []harness.Object{message}}, new(json.RawMessage))
	if r, refused := errors.AsType[*refusal](err); refused {
		err = r.failure()
	}
	return harness.Outcome{ConversationID: c.thread.id}, err
}

// next gives the stream one line.
func (c *codex) next(s *stream) (l *line, done bool, err error) {
	data, cut, err := c.program.Line()
	if err != nil {
		return nil, true, failure.New(failure.HarnessFailed, "Codex ended in the middle of the turn (%s); send the message again", c.kill())
	}
	l = parse(data, cut)
	done, err = s.handle(l)
	return l, done, err
}

// call waits for the answer to a request. Its error may be a *refusal.
func (c *codex) call(s *stream, method string, params harness.Object, result any) error {
	s.request(method, params)
	for {
		switch l, _, err := c.next(s); {
		case err != nil:
			return err
		case l.answers(method) && l.Error != nil:
			return l.Error
		case l.answers(method):
			return harness.Decode(l.Result, result)
		}
	}
}

func (c *codex) start(s *stream, wanted settings) (err error) {
	c.kill()
	c.settings = wanted
	c.thread = thread{effort: wanted.effort}
	c.program, err = c.Launch(wanted.launch)
	if err != nil {
		return err
	}
	s.send = c.program.Send
	err = c.call(s, "initialize", harness.Object{
		"clientInfo":   harness.Object{"name": "turnstead", "version": "1"},
		"capabilities": harness.Object{"experimentalApi": true},
	}, new(json.RawMessage))
	if err == nil {
		s.send(harness.Object{"method": "initialized"})
		err = c.openThread(s, s.turn.ConversationID)
	}
	if err == nil {
		err = c.awaitServers(s)
	}
	r, refused := errors.AsType[*refusal](err)
	switch {
	case !refused:
		return err
	case s.turn.ConversationID != "" && (strings.Contains(r.Message, "rollout") || strings.Contains(r.Message, "is empty")):
		return harness.Unresumable("Codex cannot read the conversation's transcript")
	}
	return r.failure()
}

// awaitServers returns once each of the agent's MCP servers has started or failed. Codex would not wait for them.
func (c *codex) awaitServers(s *stream) error {
	own := s.turn.Agent.GetCodex().GetMcpServers()
	for _, name := range slices.Sorted(maps.Keys(own)) {
		reason, settled := s.servers[name]
		for !settled {
			if _, _, err := c.next(s); err != nil {
				return err
			}
			reason, settled = s.servers[name]
		}
		if reason == "" {
			continue
		}
		if err := c.ServerFailed(s.turn, s.out, name, own[name], reason); err != nil {
			return err
		}
	}
	return nil
}

func (c *codex) openThread(s *stream, id string) error {
	method := "thread/start"
	params := c.settings.threadParams()
	var models catalog
	if id != "" {
		// A resumed thread would keep a model and an effort that the agent no longer names.
		if err := c.call(s, "model/list", harness.Object{"includeHidden": true}, &models); err != nil {
			return err
		}
		method = "thread/resume"
		params["threadId"] = id
		params["excludeTurns"] = true
		if model := cmp.Or(c.settings.model, models.defaultModel()); model != "" {
			params["model"] = model
		}
	}
	var opened struct {
		Thread                 struct{ ID string }
		Model, ReasoningEffort string
	}
	if err := c.call(s, method, params, &opened); err != nil {
		return err
	}
	c.thread.id = opened.Thread.ID
	if id != "" && id != c.thread.id {
		return harness.Unresumable("Codex went on in another conversation")
	}
	if opened.ReasoningEffort != "" && !s.turn.Agent.GetTrustWorkspace() {
		c.thread.effort = cmp.Or(c.thread.effort, models.defaultEffort(opened.Model))
	}
	return nil
}

// catalog lists the models that Codex knows.
type catalog struct {
	Data []struct {
		Model, DefaultReasoningEffort string
		IsDefault                     bool
	}
}

func (c catalog) defaultModel() string {
	for _, m := range c.Data {
		if m.IsDefault {
			return m.Model
		}
	}
	return ""
}

func (c catalog) defaultEffort(model string) string {
	for _, m := range c.Data {
		if m.Model == model {
			return m.DefaultReasoningEffort
		}
	}
	return ""
}
