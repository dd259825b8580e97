package execution

import (
	"context"

	"github.com/turnstead/turnstead/internal/platform/memory"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// copiesOfAttachment is how often an attachment is in memory: in the driver's buffer, in the request, and encoded.
const copiesOfAttachment = 3

// readAttachments waits until there is memory for the run's attachments, and reads them.
// The caller releases the share when it has let go of them.
func (x *execution) readAttachments(ctx context.Context) ([]*apiv1.Attachment, *memory.Share, error) {
	attachments := x.claimed.Submission.GetAttachments()
	if len(attachments) == 0 {
		return nil, nil, nil
	}
	var size int64
	for _, attachment := range attachments {
		size += attachment.GetSizeBytes()
	}
	share, err := x.Attachments.Take(ctx, x.claimed.UserID, copiesOfAttachment*size)
	if err != nil {
		return nil, nil, err
	}
	err = persist(ctx, func() (err error) {
		attachments, err = x.Holder.Attachments(ctx, x.lease.Run, x.claimed.Submission)
		return err
	})
	if err != nil {
		share.Release()
		return nil, nil, err
	}
	return attachments, share, nil
}
