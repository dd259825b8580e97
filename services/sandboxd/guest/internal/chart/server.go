package chart

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/mcp"
)

const (
	// Server is the name under which a harness knows the server.
	Server = "chart_tools"
	// Tool is the tool's name on the server and in events.
	Tool = "create_chart"
	// QualifiedTool is its name in a harness.
	QualifiedTool = "mcp__" + Server + "__" + Tool
)

type message = mcp.Object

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

// ServeHTTP serves the tool.
func ServeHTTP(w http.ResponseWriter, r *http.Request) {
	mcp.Server{Name: Server, Tools: []mcp.Tool{{Description: describe(), Call: func(_ context.Context, arguments json.RawMessage) (string, bool) {
		return Create(arguments), false
	}}}}.ServeHTTP(w, r)
}
