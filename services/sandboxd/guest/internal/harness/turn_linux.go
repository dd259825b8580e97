package harness

import (
	"maps"
	"slices"

	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/internal/component/outputschema"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/paragraphs"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/caller"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/chart"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/delegation"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/modelcalls"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/uploads"
)

// Why a turn ends well but early.
const (
	Interrupted = "interrupted"
	MaxTurns    = "max_turns"
	MaxBudget   = "max_budget"
	MaxTokens   = "max_tokens"
)

// CompactedWarning tells of a compaction that nobody has asked for.
const CompactedWarning = "compacted: the conversation had grown too large for the model, so its earlier part is replaced with a summary"

const readOnlyInstructions = "The workspace is read-only, whatever you are told elsewhere about permissions. " +
	"Commands run, but must change nothing in it. Use /tmp for scratch files."

// Turn is one prompt.
type Turn struct {
	Agent  *configv1.AgentSpec
	Prompt string
	// Media are the attachments to give to the model directly, as far as the harness can.
	Media []uploads.Media
	// Schema is nil if the answer is free text.
	Schema *outputschema.Schema
	// SchemaOfRun says that Schema is not the agent's own.
	SchemaOfRun bool
	// ConversationID is empty for a new conversation.
	ConversationID string
	// KeyEnv names the variable of sandboxd that holds the model's key.
	KeyEnv string
	// Route is nil if sandboxd has not said how the model is reached.
	Route *guestv1.ModelRoute
	// ChartURL is empty unless the agent has that toolkit.
	ChartURL string
	// CallerURL is empty unless the agent has caller_tools, or may ask the user.
	CallerURL string
	// TeamURL is empty unless the agent has members.
	TeamURL   string
	Approvals *Approvals
	Steering  *Steering
	// Member says that the agent is a team's member, which the turn's messages are not for.
	Member bool
	// InPrompt has the messages that the prompt is made of, if it is.
	InPrompt []Message
	// Quiet adds the prompt to the conversation, and calls no model.
	Quiet bool
	// Compact replaces the conversation with a summary. The prompt is not used.
	Compact bool
	Trail   *Trail
	// Refusal returns the first refusal since one of the agent's model calls last succeeded, or nil.
	Refusal func() *modelcalls.Refusal
}

// Listen passes on the messages that are for this agent, and an interrupt, until stop has
// returned. A driver calls it once its program has taken up the prompt. Neither function may block.
func (t Turn) Listen(deliver func(Message), interrupt func()) (stop func()) {
	t.Trail.Start()
	if t.Quiet {
		return func() {}
	}
	l := Listener{Interrupt: interrupt}
	if !t.Member {
		l.Deliver = func(message Message) {
			if !slices.Contains(t.InPrompt, message) {
				deliver(message)
			}
		}
	}
	return t.Steering.Listen(l)
}

// Outcome is how a turn ended, if it ended well.
type Outcome struct {
	ConversationID string
	StopReason     string
	// Answer is set if the harness gave an answer for the schema apart from its messages.
	Answer string
}

// ReadOnly reports whether the turn must leave the workspace as it is.
func (t Turn) ReadOnly() bool { return harnesses.IsReadOnly(t.Agent) }

// Instructions are what the guest adds to the system prompt.
func (t Turn) Instructions() (text string) {
	if t.ChartURL != "" {
		text = chart.Instructions
	}
	if t.TeamURL != "" {
		text = paragraphs.Join(text, delegation.Instructions(t.Agent.GetMembers()))
	}
	if t.ReadOnly() {
		text = paragraphs.Join(text, readOnlyInstructions)
	}
	return text
}

// Servers adds the guest's MCP servers to the agent's own.
func (t Turn) Servers(own map[string]*configv1.McpServer) map[string]*configv1.McpServer {
	servers := map[string]*configv1.McpServer{}
	maps.Copy(servers, own)
	if t.ChartURL != "" {
		servers[chart.Server] = &configv1.McpServer{Url: t.ChartURL}
	}
	if t.CallerURL != "" {
		servers[caller.Server] = &configv1.McpServer{Url: t.CallerURL}
	}
	if t.TeamURL != "" {
		servers[delegation.Server] = &configv1.McpServer{Url: t.TeamURL}
	}
	return servers
}

// KeepsProgram reports whether a live program would take the next turn as a new
// one does. Its MCP servers end with the turn, and any file of a trusted workspace may configure it.
func (t Turn) KeepsProgram(ownServers map[string]*configv1.McpServer) bool {
	return len(ownServers) == 0 && !t.Agent.GetTrustWorkspace()
}

// Strings returns a map that is never null in JSON.
func Strings(values map[string]string) map[string]string {
	if values == nil {
		return map[string]string{}
	}
	return values
}
