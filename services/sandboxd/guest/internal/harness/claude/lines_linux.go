package claude

import (
	"encoding/json"
	"strings"

	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
)

// line is the union of the output lines that matter.
type line struct {
	Type      string     `json:"type"`
	UUID      string     `json:"uuid"`
	Parent    string     `json:"parent_tool_use_id"`
	RequestID string     `json:"request_id"`
	Message   message    `json:"message"`
	Event     event      `json:"event"`
	Abandoned *abandoned `json:"abandoned_blocks"`
	// ToolResult names the models of a subagent that has had more than one.
	ToolResult struct{ ModelsUsed []string } `json:"tool_use_result"`

	Request  request  `json:"request"`
	Response response `json:"response"`
	// Command is the id of a prompt or a message, whose State has changed.
	Command string `json:"command_uuid"`
	State   string `json:"state"`

	// These belong to a line of type system.
	Subtype       string        `json:"subtype"`
	Servers       []serverState `json:"mcp_servers"`
	Tasks         []struct{}    `json:"tasks"`
	Trigger       string        `json:"trigger"`
	OriginalModel string        `json:"original_model"`
	FallbackModel string        `json:"fallback_model"`

	// The rest belongs to a result.
	Answer         json.RawMessage `json:"structured_output"`
	Prompt         string          `json:"user_message_uuid"`
	Conversation   string          `json:"session_id"`
	IsError        bool            `json:"is_error"`
	TerminalReason string          `json:"terminal_reason"`
	StartupFailure string          `json:"startup_failure_reason"`
	Status         int             `json:"api_error_status"`
	Result         string          `json:"result"`
	Errors         []string        `json:"errors"`
	Usage          usage           `json:"usage"`
	Prompts        []string        `json:"user_message_uuids"`
	Models         modelUsage      `json:"model_usage_since_last_result"`
	StopReason     string          `json:"stop_reason"`
	Origin         struct{ Kind string }
}

// serverState is that of an MCP server.
type serverState struct{ Name, Status, Error string }

// stopDetails say why the vendor has stopped an answer.
type stopDetails struct{ Category, Explanation string }

func (d stopDetails) String() string { return strings.Trim(d.Category+": "+d.Explanation, ": ") }

// response is Claude Code's answer to one of our requests.
type response struct {
	ID   string `json:"request_id"`
	Body struct {
		Session struct {
			Models modelUsage `json:"model_usage"`
		}
		Servers []serverState `json:"mcpServers"`
	} `json:"response"`
}

// request is a question from Claude Code.
type request struct {
	Subtype string          `json:"subtype"`
	Tool    string          `json:"tool_name"`
	ID      string          `json:"tool_use_id"`
	Input   json.RawMessage `json:"input"`
}

type message struct {
	ID      string `json:"id"`
	Model   string `json:"model"`
	Content blocks `json:"content"`
	Usage   usage  `json:"usage"`
}

type block struct {
	Type      string          `json:"type"`
	Text      string          `json:"text"`
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Input     json.RawMessage `json:"input"`
	ToolUseID string          `json:"tool_use_id"`
	Content   blocks          `json:"content"`
	IsError   bool            `json:"is_error"`
}

// blocks is content, which may also be written as one string.
type blocks []block

func (b *blocks) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*b = blocks{{Type: "text"}}
		return json.Unmarshal(data, &(*b)[0].Text)
	}
	return harness.Decode(data, (*[]block)(b))
}

// text leaves out images and documents, and so their base64.
func (b blocks) text() string {
	parts := make([]string, len(b))
	for i, part := range b {
		parts[i] = part.Text
		if part.Type != "text" {
			parts[i] = "[" + part.Type + "]"
		}
	}
	return strings.Join(parts, "\n")
}

type event struct {
	Type    string  `json:"type"`
	Index   int     `json:"index"`
	Message message `json:"message"`
	Usage   usage   `json:"usage"`
	Delta   struct {
		Text        string      `json:"text"`
		Thinking    string      `json:"thinking"`
		StopReason  string      `json:"stop_reason"`
		StopDetails stopDetails `json:"stop_details"`
	} `json:"delta"`
}

type abandoned struct {
	Call string `json:"api_message_id"`
	From int    `json:"from_block_index"`
}
