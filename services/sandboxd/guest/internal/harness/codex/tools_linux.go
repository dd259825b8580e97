package codex

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
)

// item is the union of the messages and tool calls that matter.
type item struct {
	Type, ID, Text, Status         string
	Command, Cwd, AggregatedOutput string
	ExitCode, DurationMs           int
	Questions                      []json.RawMessage
	Changes, Arguments             json.RawMessage
	Server, Tool, Path, Query      string
	Result                         struct {
		Content           []struct{ Type, Text string }
		StructuredContent json.RawMessage
	}
	Error refusal
}

// question is what a request for approval adds to a line.
type question struct {
	ApprovalID, Command, Cwd, ServerName string
	Meta                                 struct {
		Kind      string          `json:"codex_approval_kind"`
		Tool      string          `json:"tool_name"`
		Arguments json.RawMessage `json:"tool_params"`
	} `json:"_meta"`
}

type openCall struct {
	id, name  string
	arguments []byte
	asked     bool
}

// encode leaves <, > and & readable, for whoever approves a command.
func encode(arguments harness.Object) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(arguments)
	return bytes.TrimSpace(text.Bytes())
}

// call returns nil for an item that is not a tool call.
func (i item) call() *openCall {
	switch i.Type {
	case "commandExecution":
		return &openCall{id: i.ID, name: "shell", arguments: encode(harness.Object{"command": i.Command, "cwd": i.Cwd})}
	case "fileChange":
		return &openCall{id: i.ID, name: "apply_patch", arguments: encode(harness.Object{"changes": i.Changes})}
	case "mcpToolCall":
		return &openCall{id: i.ID, name: "mcp__" + i.Server + "__" + i.Tool, arguments: i.Arguments}
	case "imageView":
		return &openCall{id: i.ID, name: "view_image", arguments: encode(harness.Object{"path": i.Path})}
	case "webSearch":
		return &openCall{id: i.ID, name: "web_search", arguments: encode(harness.Object{"query": i.Query})}
	}
	return nil
}

// result leaves out images, and so their base64.
func (i item) result() string {
	var parts []string
	for _, part := range i.Result.Content {
		if part.Type != "text" {
			part.Text = "[" + part.Type + "]"
		}
		parts = append(parts, part.Text)
	}
	switch {
	case i.Type == "commandExecution" && i.ExitCode != 0:
		return strings.TrimSuffix(fmt.Sprintf("Exit code %d\n%s", i.ExitCode, i.AggregatedOutput), "\n")
	case i.Type == "commandExecution":
		return strings.TrimSuffix(i.AggregatedOutput, "\n")
	case i.Type == "imageView":
		return "[image]"
	case len(parts) == 0 && bytes.HasPrefix(i.Result.StructuredContent, []byte("{")):
		return string(i.Result.StructuredContent)
	}
	return cmp.Or(i.Error.Message, strings.Join(parts, "\n"), i.Status)
}

func (s *stream) find(id string) int {
	return slices.IndexFunc(s.open, func(c *openCall) bool { return c.id == id })
}

func (s *stream) toolStarted(i item) {
	if call := i.call(); call != nil && s.find(i.ID) < 0 {
		s.open = append(s.open, call)
		s.worked = true
		s.out.ToolStarted(call.id, call.name, call.arguments)
	}
}

func (s *stream) toolCompleted(i item) {
	s.toolStarted(i)
	at := s.find(i.ID)
	if at < 0 {
		return
	}
	s.open = slices.Delete(s.open, at, at+1)
	if denial, denied := s.denials.LoadAndDelete(i.ID); denied {
		s.out.ToolCompleted(i.ID, denial.(string), true)
		return
	}
	s.out.ToolCompleted(i.ID, i.result(), i.Status == "failed" || i.Status == "declined")
}

// subject returns the call that a request asks about, and the field of its answer.
func (s *stream) subject(l *line) (call *openCall, field string) {
	p := &l.Params
	switch at := s.find(p.ItemID); {
	// This may be about one part of the item's command.
	case l.Method == "item/commandExecution/requestApproval" && p.Command != "":
		return item{Type: "commandExecution", ID: cmp.Or(p.ApprovalID, p.ItemID), Command: p.Command, Cwd: p.Cwd}.call(), "decision"
	case strings.HasSuffix(l.Method, "/requestApproval") && l.Method != "item/permissions/requestApproval" && at >= 0:
		return s.open[at], "decision"
	// This request names no item.
	case l.Method == "mcpServer/elicitation/request" && p.Meta.Kind == "mcp_tool_call":
		call = item{Type: "mcpToolCall", ID: "request-" + string(l.ID), Server: p.ServerName, Tool: p.Meta.Tool, Arguments: p.Meta.Arguments}.call()
		for _, open := range s.open {
			if !open.asked && open.name == call.name && harness.SameJSON(open.arguments, call.arguments) {
				return open, "action"
			}
		}
		return call, "action"
	}
	return nil, ""
}

// question handles a request from Codex, which would hang the turn if it got no answer.
func (s *stream) question(l *line, ours bool) {
	call, field := s.subject(l)
	if call == nil || !ours {
		s.send(harness.Object{"id": l.ID, "error": harness.Object{"code": -32601, "message": "nobody can be asked during this run"}})
		return
	}
	call.asked = true
	request := l.ID
	thread := s.thread.id
	// Otherwise a script that waits for its approval would yield, and the model would go on without it.
	s.request("thread/increment_elicitation", harness.Object{"threadId": thread})
	answer := func(decision *apiv1.Decision) {
		verdict := harness.Object{field: "accept"}
		if field == "action" {
			verdict["content"] = harness.Object{}
		}
		refusal := refusalOf(decision)
		if refusal != "" {
			verdict = harness.Object{field: "decline"}
			s.denials.Store(call.id, refusal)
		}
		// Codex's own answer has no room for a reason.
		if refusal != "" && decision.GetNote()+decision.GetArguments() != "" {
			s.request("thread/inject_items", harness.Object{"threadId": thread, "items": []harness.Object{{
				"type": "message", "role": "developer", "content": []harness.Object{{"type": "input_text", "text": refusal}},
			}}})
		}
		s.request("thread/decrement_elicitation", harness.Object{"threadId": thread})
		s.send(harness.Object{"id": request, "result": verdict})
	}
	s.turn.Approvals.Ask(harness.Question{Request: string(request), ID: call.id, Tool: call.name, Arguments: call.arguments, Answer: answer})
}

// refusalOf returns what the model is told of a call that must not run, or "". Codex takes no other arguments for a call, so the model must make it anew.
func refusalOf(decision *apiv1.Decision) string {
	switch {
	case !decision.GetApproved():
		return harness.Denial(decision)
	case decision.GetArguments() != "":
		return "This tool call did not run, since the user has edited it. Make it again with exactly these arguments: " + decision.GetArguments()
	}
	return ""
}
