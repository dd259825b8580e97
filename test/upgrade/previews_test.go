//go:build integration

package upgrade

import (
	"bytes"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/files"
	"github.com/turnstead/turnstead/test/visitor"
)

const (
	previewedSession = "previewed"
	previewedPage    = "Shown before the upgrade."
)

// leavePreview returns the id of a preview that is still awake, with its lease and its computer.
func (in *installation) leavePreview() string {
	archive := bytes.NewReader(files.Tar("page=" + previewedPage))
	_, err := in.Import(in.t.Context(), &apiv1.ImportWorkspaceRequest{SessionId: previewedSession, AgentId: "shown", UserId: "user-1"}, archive)
	must(in.t, err)
	return in.openPreview()
}

// openPreview starts the preview or finds it, waits for its page, and returns its id.
func (in *installation) openPreview() string {
	preview, err := in.StartPreview(in.t.Context(), &apiv1.StartPreviewRequest{SessionId: previewedSession})
	must(in.t, err)
	visitor.New(in.t, preview.GetUrl()).Await("/page", previewedPage)
	return preview.GetId()
}
