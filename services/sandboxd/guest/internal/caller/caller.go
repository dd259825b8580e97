// Package caller offers a model the tools that the guest cannot run: the agent's
// caller_tools, and a question to the user. A call to one pauses the run until a decision answers it.
package caller

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/component/outputschema"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/mcp"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

const (
	// Server is the MCP server's name, and Prefix what a harness puts before the names of its tools.
	Server = "caller_tools"
	Prefix = "mcp__" + Server + "__"
	// AskTool is the one that the toolkit `ask` adds.
	AskTool = "ask_user"
)

var askTool = &configv1.CallerTool{
	Name: AskTool,
	Description: "Ask the user one question, and wait for the answer. Use it only for a decision or a fact that you need and cannot find out yourself. " +
		"This is the only way to get an answer before your turn ends.",
	InputSchema: `{"type": "object", "required": ["question"], "additionalProperties": false, "properties": {
		"question": {"type": "string", "minLength": 1},
		"options": {"type": "array", "items": {"type": "string"}, "maxItems": 9, "description": "Likely answers. The user may give another."}}}`,
}

// CanAsk reports whether an agent may ask the user.
func CanAsk(agent *configv1.AgentSpec) bool { return slices.Contains(agent.GetToolkits(), "ask") }

// ToolsOf returns those that the server has for an agent.
func ToolsOf(agent *configv1.AgentSpec) []*configv1.CallerTool {
	if CanAsk(agent) {
		return append([]*configv1.CallerTool{askTool}, agent.GetCallerTools()...)
	}
	return agent.GetCallerTools()
}

// Await returns the decision on a call, or nil if the call has been dropped.
type Await func(ctx context.Context, name, kind string, arguments []byte) *apiv1.Decision

// NewServer returns an agent's tools.
func NewServer(agent *configv1.AgentSpec, await Await) mcp.Server {
	server := mcp.Server{Name: Server, Slow: true}
	for _, tool := range ToolsOf(agent) {
		schema, err := outputschema.Parse(tool.GetInputSchema())
		if err != nil {
			// The gateway has checked it, so only another release can differ.
			continue
		}
		server.Tools = append(server.Tools, mcp.Tool{
			Description: mcp.Object{"name": tool.GetName(), "description": tool.GetDescription(), "inputSchema": schema.JSON},
			Call: func(ctx context.Context, arguments json.RawMessage) (string, bool) {
				return call(ctx, tool, schema, arguments, await)
			},
		})
	}
	return server
}

// call lets no arguments reach the caller that are cut short or do not fit the schema.
func call(ctx context.Context, tool *configv1.CallerTool, schema *outputschema.Schema, arguments json.RawMessage, await Await) (result string, failed bool) {
	if !strings.HasPrefix(string(arguments), "{") {
		arguments = json.RawMessage("{}")
	}
	if len(arguments) > layout.MaxField {
		return fmt.Sprintf("The arguments are over %d KiB. Send less.", layout.MaxField>>10), true
	}
	if _, err := schema.Accept(string(arguments)); err != nil {
		return fmt.Sprintf("The arguments were refused: %v", err), true
	}
	kind := apiv1.AwaitsResult
	if tool == askTool {
		kind = apiv1.AwaitsAnswer
	}
	decision := await(ctx, tool.GetName(), kind, arguments)
	switch {
	case decision == nil:
		return "The call was abandoned.", true
	case decision.Result == nil:
		return strings.TrimSpace("This call got no result. " + decision.GetNote()), true
	}
	return decision.GetResult(), decision.GetIsError()
}
