package previews

import (
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/component/providers"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const waitingForUser = "waiting for a computer: its user has as many runs, previews and terminals as previews.max_per_user and queue.max_running_per_user allow; end one of them"

var errTerminalLost = failure.New(failure.ComputerLost, "the terminal's computer was lost, or has given way to a run: open another terminal")

// IsOver reports whether it is a terminal that has lost its one computer.
func (p *Preview) IsOver() bool { return p.IsTerminal() && p.HadComputer && p.Computer == nil }

// HasProgram reports whether its computer is ready for a gateway's calls.
func (p *Preview) HasProgram() bool { return p.Computer != nil && p.Computer.Incarnation != "" }

// Proto returns it as the API shows it, without a URL.
func (p *Preview) Proto() *apiv1.Preview {
	shown := &apiv1.Preview{
		Id: p.UID.String(), SessionId: p.SessionID, Name: p.Name, PinnedId: Text(p.Pin), CreateTime: timestamppb.New(p.Created),
		Status: apiv1.PreviewStatus_PREVIEW_STATUS_STARTING,
	}
	if p.HasProgram() {
		shown.CheckpointId = Text(p.Shown)
	}
	switch {
	case !p.IsWanted:
		shown.Status = apiv1.PreviewStatus_PREVIEW_STATUS_ASLEEP
	case p.Report.GetFailure() != nil && p.Report.GetStarts() == p.Starts:
		shown.Status = apiv1.PreviewStatus_PREVIEW_STATUS_FAILED
		shown.Failure = p.Report.GetFailure()
		shown.LastOutput = p.Report.GetLastOutput()
	case p.IsOver():
		shown.Status = apiv1.PreviewStatus_PREVIEW_STATUS_FAILED
		shown.Failure = errTerminalLost.Proto()
	case p.Report.GetReady() && p.HasProgram():
		shown.Status = apiv1.PreviewStatus_PREVIEW_STATUS_READY
	case !p.Fits:
		shown.Status = apiv1.PreviewStatus_PREVIEW_STATUS_WAITING
		shown.WaitingFor = waitingForUser
	case p.Report.GetWaitingFor() != "":
		shown.Status = apiv1.PreviewStatus_PREVIEW_STATUS_WAITING
		shown.WaitingFor = p.Report.GetWaitingFor()
	}
	return shown
}

// Text is empty for nil.
func Text(id *uuid.UUID) string {
	if id == nil {
		return ""
	}
	return id.String()
}

// Names lists a sandbox's previews.
func Names(sandbox *configv1.Sandbox) []string {
	return slices.Sorted(maps.Keys(sandbox.GetPreviews()))
}

// Check fails unless a sandbox can run the named preview, or for an empty name a terminal.
func Check(sandbox *configv1.Sandbox, name string) error {
	if providers.Of(sandbox).Unsupported["previews"] != "" {
		return failure.New(failure.InvalidState, "the session's sandbox has `provider: %s`, which has no previews or terminals: use another provider", sandbox.GetProvider())
	}
	if name != "" && sandbox.GetPreviews()[name] == nil {
		return Unnamed(sandbox)
	}
	return nil
}

// Unnamed is the error of a request that names none of a sandbox's previews.
func Unnamed(sandbox *configv1.Sandbox) error {
	if len(sandbox.GetPreviews()) == 0 {
		return failure.New(failure.PreviewNotFound, "the session's sandbox has no previews: add one, such as `previews: {web: {command: npm run dev, port: 5173}}`")
	}
	return failure.New(failure.PreviewNotFound, "name one of the previews of the session's sandbox: %s", strings.Join(Names(sandbox), ", "))
}
