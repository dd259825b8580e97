package chart

import (
	"encoding/json"
	"net/http"
	"slices"
)

const (
	// Server is the name under which a harness knows the server.
	Server = "chart_tools"
	// Tool is the tool's name on the server and in events.
	Tool = "create_chart"
	// QualifiedTool is its name in a harness.
	QualifiedTool = "mcp__" + Server + "__" + Tool

	maxRequest = 1 << 20
)

// versions of MCP that the server speaks, the latest first.
var versions = []string{"2025-11-25", "2025-06-18", "2025-03-26"}

type message = map[string]any

func describe() message {
	text := func(description string) message { return message{"type": "string", "description": description} }
	return message{
		"name":        Tool,
		"description": "Check a chart's data, and return a fenced chart block to paste unchanged into the answer.",
		"annotations": message{"readOnlyHint": true, "openWorldHint": false},
		"inputSchema": message{
			"type": "object", "required": []string{"chart_type", "data", "config"},
			"properties": message{
				"chart_type":  message{"type": "string", "enum": kinds},
				"data":        message{"type": "array", "items": message{"type": "object", "additionalProperties": true}, "description": `Flat rows of strings and numbers, such as [{"month": "Jan", "sales": 3}].`},
				"config":      message{"type": "object", "additionalProperties": message{"type": "string"}, "description": `Each series key and its label, such as {"sales": "Sales"}.`},
				"title":       text("The chart's heading."),
				"description": text("A line below the heading."),
				"x_key":       text("The column of the category axis. Required for every type but pie."),
				"y_keys":      message{"type": "array", "items": message{"type": "string"}, "description": "The numeric columns to draw, in order. By default the keys of config, less x_key."},
				"name_key":    text("The column that names each slice. Required for pie."),
				"value_key":   text("The numeric column that sizes each slice. Required for pie."),
			},
		},
	}
}

// ServeHTTP speaks MCP's streamable HTTP with no session and no stream, so a
// harness that has been stopped or replaced has nothing to lose.
func ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	}
	var request struct {
		ID     json.RawMessage
		Method string
		Params struct {
			ProtocolVersion, Name string
			Arguments             json.RawMessage
		}
	}
	if json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequest)).Decode(&request) != nil {
		http.Error(w, "send one JSON-RPC message of at most 1 MiB; a chart needs fewer rows", http.StatusBadRequest)
		return
	}
	answer := message{"jsonrpc": "2.0", "id": request.ID}
	switch params := request.Params; {
	case request.ID == nil:
		w.WriteHeader(http.StatusAccepted)
		return
	case request.Method == "initialize":
		answer["result"] = message{
			"protocolVersion": versions[max(0, slices.Index(versions, params.ProtocolVersion))],
			"capabilities":    message{"tools": message{}},
			"serverInfo":      message{"name": Server, "version": "1"},
		}
	case request.Method == "ping":
		answer["result"] = message{}
	case request.Method == "tools/list":
		answer["result"] = message{"tools": []message{describe()}}
	case request.Method == "tools/call" && params.Name == Tool:
		answer["result"] = message{"content": []message{{"type": "text", "text": Create(params.Arguments)}}}
	default:
		answer["error"] = message{"code": -32601, "message": "this server has only the tool " + Tool}
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(answer)
}
