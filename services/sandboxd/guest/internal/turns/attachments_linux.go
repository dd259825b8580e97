package turns

import (
	"errors"
	"fmt"
	"syscall"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/uploads"
)

// stageAttachments writes the attachments to the workspace, and returns a note of them for the prompt.
func (r *Runner) stageAttachments(req *guestv1.StartTurnRequest) (note string, media []uploads.Media, err error) {
	workspace := r.opts.Workspace
	execution := req.GetKey().GetExecutionId()
	// Each step of a workflow brings the same attachments. They are written only
	// once, since an earlier step may have changed them, and that change must stay.
	if execution == r.stagedBy {
		note, media = uploads.Describe(workspace, req.GetRunId(), req.GetAttachments())
		return note, media, nil
	}
	if len(req.GetAttachments()) > 0 {
		r.stagedBy = execution
	}
	note, media, err = uploads.Stage(workspace, req.GetRunId(), req.GetAttachments())
	if errors.Is(err, syscall.ENOSPC) {
		return "", nil, failure.New(failure.WorkspaceFull, "the attachments do not fit in %s; remove files from it, or raise sandbox.workspace_bytes", workspace)
	}
	if err != nil {
		return "", nil, fmt.Errorf("stage the attachments: %w", err)
	}
	return note, media, nil
}
