// Package delegation is the tool through which a team's leader gives work to its members.
package delegation

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/mcp"
)

const (
	// Server is the name under which a harness knows the server.
	Server = "team_tools"
	// Tool is the tool's name on the server and in events.
	Tool = "delegate_task_to_member"
	// QualifiedTool is its name in a harness.
	QualifiedTool = "mcp__" + Server + "__" + Tool
	// TimeoutSeconds replaces a harness's own limit on a tool call. The run's timeout still applies.
	TimeoutSeconds = 20 * 24 * 3600
)

// Instructions tell the leader of its members.
func Instructions(members []*configv1.AgentSpec) string {
	var text strings.Builder
	text.WriteString("You lead a team. Give a member a task with the tool " + Tool + ", which returns the member's answer. " +
		"Members work in your workspace, one at a time. Each remembers its own earlier tasks, and sees nothing of your conversation, " +
		"so put all that it needs in the task. The members are:")
	for _, member := range members {
		fmt.Fprintf(&text, "\n- %s", member.GetId())
		if about := strings.Join(strings.Fields(member.GetDescription()), " "); about != "" {
			text.WriteString(": " + about)
		}
	}
	return text.String()
}

// NewServer returns the tool. It has run do each task, and gives the leader what that returns.
func NewServer(members []*configv1.AgentSpec, run func(ctx context.Context, member *configv1.AgentSpec, task string) (answer string, failed bool)) mcp.Server {
	var ids []string
	for _, member := range members {
		ids = append(ids, member.GetId())
	}
	return mcp.Server{Name: Server, Slow: true, Tools: []mcp.Tool{{Description: mcp.Object{
		"name": Tool, "description": "Give a task to a member of your team, wait until it is done, and return the member's answer.",
		"inputSchema": mcp.Object{"type": "object", "required": []string{"member_id", "task"}, "properties": mcp.Object{
			"member_id": mcp.Object{"type": "string", "enum": ids},
			"task":      mcp.Object{"type": "string", "description": "What to do and what to report, with all the context that this needs."},
		}},
	}, Call: func(ctx context.Context, arguments json.RawMessage) (string, bool) {
		var call struct {
			Member string `json:"member_id"`
			Task   string
		}
		err := json.Unmarshal(arguments, &call)
		at := slices.Index(ids, strings.TrimSpace(call.Member))
		if err != nil || at < 0 || strings.TrimSpace(call.Task) == "" {
			return "Call it with a task, and with one of these as member_id: " + strings.Join(ids, ", "), true
		}
		return run(ctx, members[at], call.Task)
	}}}}
}
