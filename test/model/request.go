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

// Count says how often text occurs in the request's strings, whoever is said to have written them.
func (r Request) Count(text string) int {
	var body any
	_ = json.Unmarshal(r.Body, &body)
	return countIn(body, text)
}

func countIn(value any, text string) (n int) {
	switch value := value.(type) {
	case string:
		return strings.Count(value, text)
	case []any:
		for _, element := range value {
			n += countIn(element, text)
		}
	case map[string]any:
		for _, member := range value {
			n += countIn(member, text)
		}
	}
	return n
}

type conversation struct {
	model                           string
	system, prompts, tools, outputs []string
	// messages has the prompts, and also what Claude Code was sent in mid-turn.
	messages []message
	// midTask is set while a user's text would join the task at hand.
	midTask bool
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
	"[Your previous response had no visible output", "Your response above was stopped",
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
			c.addOutput(withoutCodexHeader(strings.Join(item.Output.texts(), "\n")))
			// Codex does not mark a message that is sent in mid-turn. It comes straight after a result.
			c.midTask = true
		case item.Role == "assistant":
			c.midTask = false
		case item.Role == "system" || item.Role == "developer":
			c.system = append(c.system, item.Content.texts()...)
			c.addWrapped(strings.Join(item.Content.texts(), "\n"))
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
		switch {
		case block.Type == "tool_result":
			output, reminder, _ := strings.Cut(strings.Join(block.Content.texts(), "\n"), "<system-reminder>")
			c.addOutput(strings.TrimSpace(output))
			c.addWrapped(reminder)
		case isContext:
			c.addWrapped(block.Text)
		case block.Text != "":
			c.addPrompt(block.Text)
		}
	}
}

func (c *conversation) addPrompt(text string) {
	c.prompts = append(c.prompts, text)
	c.outputs = nil
	// A user's message may follow the notice, and then joins the task too.
	c.midTask = c.midTask || strings.HasPrefix(text, resumeNotice)
	c.messages = append(c.messages, message{text: text, joins: c.midTask})
}

func (c *conversation) addOutput(output string) {
	c.outputs = append(c.outputs, output)
	if len(c.messages) > 0 {
		last := &c.messages[len(c.messages)-1]
		last.outputs = append(last.outputs, output)
	}
}

// addWrapped reads a text that a harness has written itself.
func (c *conversation) addWrapped(wrapped string) {
	if strings.HasPrefix(strings.TrimSpace(wrapped), "<turn_aborted>") {
		c.midTask = false
	}
	if text, found := sentMessage(wrapped); found {
		c.messages = append(c.messages, message{text: text, joins: true})
	}
}

// withoutCodexHeader drops the lines of timing and status that Codex puts before a command's output.
func withoutCodexHeader(output string) string {
	if header, rest, ok := strings.Cut(output, "\nOutput:\n"); ok && strings.Contains(header, "Wall time") {
		output = rest
	}
	return strings.TrimSpace(output)
}
