package submit

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/component/resolver"
	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/platform/bom"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/validate"
)

const (
	maxCommandSeconds = 30 * 24 * 3600
	// compactionLabel stands as the message of a run that compacts.
	compactionLabel = "Compact the conversation."
)

// newSubmission checks all that a request asks for. It returns what is stored with the run, and its attachments' bytes.
func (s *Submitter) newSubmission(ctx context.Context, caller *auth.Principal, target Target, req *apiv1.CreateRunRequest, userID string) (*storedv1.Submission, [][]byte, error) {
	if err := checkPriority(caller, req.GetPriority()); err != nil {
		return nil, nil, err
	}
	submission := &storedv1.Submission{Message: req.GetMessage(), Priority: req.GetPriority(), OutputSchema: strings.TrimSpace(bom.Strip(req.GetOutputSchema()))}
	submission.Model = strings.TrimSpace(req.GetModel())
	submission.PermissionMode = strings.TrimSpace(req.GetPermissionMode())
	if len(req.GetMetadata().GetFields()) > 0 {
		submission.Metadata = req.GetMetadata()
	}
	resolved, err := s.stampScope(ctx, caller, target, req, resolver.Run{ComponentID: target.ID, UserID: userID, Submission: submission})
	if err != nil {
		return nil, nil, err
	}
	// A team resolves to its leader, so agent is nil only for a workflow.
	agent, _ := resolved.(*configv1.AgentSpec)
	if agent == nil && submission.GetOutputSchema() != "" {
		return nil, nil, failure.Invalid("output_schema", "does not apply to a workflow: give it to the agent of the last step")
	}
	switch {
	case req.GetCompact():
		if err := checkCompaction(agent, cmp.Or(caller.SessionID, req.GetSessionId()), req); err != nil {
			return nil, nil, err
		}
		submission.Compact = true
		submission.Message = compactionLabel
	case req.GetCommand() != nil:
		if err := cmp.Or(caller.RequireOn(target.Type, target.ID, auth.Exec), checkCommand(agent, req)); err != nil {
			return nil, nil, err
		}
		// The script is stored once, as the run's message.
		submission.Message = req.GetCommand().GetScript()
		submission.Command = proto.CloneOf(req.GetCommand())
		submission.Command.Script = ""
	case strings.TrimSpace(submission.GetMessage()) == "":
		return nil, nil, failure.Invalid("message", "is empty: say what the agent should do")
	}
	limits := s.Config.GetGateway()
	messageBytes := len(submission.GetMessage()) + proto.Size(submission.GetCommand())
	err = cmp.Or(
		validate.Size("message", messageBytes, limits.GetMaxMessageBytes(), "gateway.max_message_bytes"),
		validate.Metadata(s.Config, "metadata", req.GetMetadata()),
		checkSchema(submission.GetOutputSchema()),
	)
	if err != nil {
		return nil, nil, err
	}
	attachments, data, err := acceptAttachments(req.GetAttachments(), limits.GetMaxAttachmentBytes())
	if err != nil {
		return nil, nil, err
	}
	submission.Attachments = attachments
	submission.Sources, err = acceptSources(req, resolved.GetSandbox())
	if err != nil {
		return nil, nil, err
	}
	if callsModel(resolved, submission) {
		if err := s.checkBudget(ctx, userID, req.GetIdempotencyKey()); err != nil {
			return nil, nil, err
		}
	}
	return submission, data, nil
}

func checkSchema(schema string) error {
	if schema == "" {
		return nil
	}
	if err := component.CheckOutputSchema(schema); err != nil {
		return failure.Invalid("output_schema", "%.500s", err)
	}
	return nil
}

func checkCompaction(agent *configv1.AgentSpec, sessionID string, req *apiv1.CreateRunRequest) error {
	switch {
	case agent == nil:
		return failure.Invalid("compact", "does not apply to a workflow, whose agents compact by themselves when they must")
	case sessionID == "":
		return failure.Invalid("compact", "needs a conversation: give the session_id")
	case req.GetMessage() != "" || req.GetOutputSchema() != "" || req.GetCommand() != nil || len(req.GetAttachments()) > 0:
		return failure.Invalid("compact", "is a run of its own: leave out the message, the command, the attachments and the output schema")
	}
	return nil
}

func checkCommand(agent *configv1.AgentSpec, req *apiv1.CreateRunRequest) error {
	command := req.GetCommand()
	switch timeout := command.GetTimeoutSeconds(); {
	case req.GetMessage() != "" || req.GetOutputSchema() != "":
		return failure.Invalid("command", "runs no agent: leave out the message and the output schema")
	case strings.TrimSpace(command.GetScript()) == "":
		return failure.Invalid("command.script", "is empty: give a shell command")
	case strings.ContainsRune(command.GetScript(), 0):
		return failure.Invalid("command.script", "holds a NUL character: remove it")
	case len(command.GetScript()) > component.MaxArgumentBytes:
		return failure.Invalid("command.script", "is over %s: attach it as a file, and run that", config.FormatBytes(component.MaxArgumentBytes))
	case !(timeout >= 0 && timeout <= maxCommandSeconds):
		return failure.Invalid("command.timeout_seconds", "must be from 0 to %d", maxCommandSeconds)
	}
	if err := component.CheckArguments(command.GetArgs()); err != nil {
		return failure.Invalid("command.args", "%v", err)
	}
	for _, name := range command.GetSecrets() {
		if !slices.Contains(agent.GetCommandSecrets(), name) {
			return failure.Invalid("command.secrets", "names %.64q, which %s may not use: only an agent's command_secrets can allow it", name, req.GetAgentId())
		}
	}
	return nil
}
