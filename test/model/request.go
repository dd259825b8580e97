package model

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// Request is one that the model received. Its methods read either vendor's
// format, and find nothing in a body that is neither.
type Request struct {
	Method, Path, Query string
	Header              http.Header
	Body                []byte
}

func (r Request) conversation() conversation {
	c, _ := parseConversation(r.Body)
	return c
}

// Model is the name of the model that was asked for.
func (r Request) Model() string { return r.conversation().model }

// UserTexts are the user's prompts, oldest first, without the context that a harness adds in the user's name.
func (r Request) UserTexts() []string { return r.conversation().prompts }

// Prompt is the last of UserTexts.
func (r Request) Prompt() string { return r.conversation().prompt() }

// SystemPrompt joins all system and developer instructions.
func (r Request) SystemPrompt() string { return strings.Join(r.conversation().system, "\n") }

// ToolNames are the tools on offer.
func (r Request) ToolNames() []string { return r.conversation().tools }

// ToolOutputs are the results of the tool calls since the last prompt.
func (r Request) ToolOutputs() []string { return r.conversation().outputs }

type conversation struct {
	model                           string
	system, prompts, tools, outputs []string
}

func (c conversation) prompt() string {
	if len(c.prompts) == 0 {
		return ""
	}
	return c.prompts[len(c.prompts)-1]
}

// node is a message, an input item, a content block or a tool, of either vendor.
type node struct {
	Type, Role, Name, Text string
	Content, Output        nodes
	Tools                  []node
}

// nodes is a list, for which both vendors let a string stand.
type nodes []node

func (n *nodes) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		*n = nodes{{Type: "text"}}
		return json.Unmarshal(data, &(*n)[0].Text)
	case '[':
		return json.Unmarshal(data, (*[]node)(n))
	}
	return nil
}

func (n nodes) texts() (texts []string) {
	for _, block := range n {
		if block.Text != "" {
			texts = append(texts, block.Text)
		}
	}
	return texts
}

// harnessContext starts the texts that a harness sends in the user's name.
var harnessContext = []string{
	"<system-reminder>", "<environment_context>", "<user_instructions>", "<turn_aborted>", "# AGENTS.md instructions", "<image ", "</image>", "[Image",
}

func parseConversation(body []byte) (conversation, error) {
	var request struct {
		Model                                        string
		System, Instructions, Messages, Input, Tools nodes
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return conversation{}, fmt.Errorf("the body is not a model request: %w", err)
	}
	c := conversation{model: request.Model, system: append(request.System, request.Instructions...).texts()}
	c.addTools(request.Tools)
	for _, item := range append(request.Messages, request.Input...) {
		switch {
		case item.Type == "additional_tools":
			c.addTools(item.Tools)
		case strings.HasSuffix(item.Type, "_call_output"):
			c.outputs = append(c.outputs, withoutCodexHeader(strings.Join(item.Output.texts(), "\n")))
		case item.Role == "system" || item.Role == "developer":
			c.system = append(c.system, item.Content.texts()...)
		case item.Role == "user":
			c.addUserContent(item.Content)
		case item.Type == "text":
			c.addUserContent(nodes{item})
		}
	}
	return c, nil
}

func (c *conversation) addTools(tools []node) {
	for _, tool := range tools {
		switch {
		case len(tool.Tools) > 0:
			c.addTools(tool.Tools)
		case tool.Name != "":
			c.tools = append(c.tools, tool.Name)
		default:
			c.tools = append(c.tools, tool.Type)
		}
	}
}

func (c *conversation) addUserContent(blocks nodes) {
	for _, block := range blocks {
		isContext := slices.ContainsFunc(harnessContext, func(start string) bool { return strings.HasPrefix(strings.TrimSpace(block.Text), start) })
		if block.Type == "tool_result" {
			output, _, _ := strings.Cut(strings.Join(block.Content.texts(), "\n"), "<system-reminder>")
			c.outputs = append(c.outputs, strings.TrimSpace(output))
		} else if block.Text != "" && !isContext {
			c.prompts, c.outputs = append(c.prompts, block.Text), nil
		}
	}
}

// withoutCodexHeader drops the lines of timing and status that Codex puts before a command's output.
func withoutCodexHeader(output string) string {
	if header, rest, ok := strings.Cut(output, "\nOutput:\n"); ok && strings.Contains(header, "Wall time") {
		output = rest
	}
	return strings.TrimSpace(output)
}
