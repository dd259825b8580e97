package api

import (
	"cmp"
	"context"
	"strings"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/queuev1"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/validate"
)

// maxSentBytes bounds a message that is sent to a run. Each is also an event.
const maxSentBytes = 64 << 10

func (s runService) InterruptRun(ctx context.Context, req *apiv1.InterruptRunRequest) (*apiv1.Run, error) {
	id, err := s.findRunToSteer(ctx, req.GetRunId())
	if err != nil {
		return nil, err
	}
	if _, err := callPeer(ctx, s.Queue.Interrupt, &queuev1.InterruptRequest{RunId: id.String()}); err != nil {
		return nil, err
	}
	return s.readRunBack(ctx, id)
}

func (s runService) SendMessage(ctx context.Context, req *apiv1.SendMessageRequest) (*apiv1.Run, error) {
	id, err := s.findRunToSteer(ctx, req.GetRunId())
	if err != nil {
		return nil, err
	}
	if err := s.checkSent(req.GetMessage()); err != nil {
		return nil, err
	}
	// The queue knows a message by its key. Every message gets one, so that the call is safe to repeat.
	key := cmp.Or(req.GetIdempotencyKey(), uuid.NewString())
	if _, err := callPeer(ctx, s.Queue.Send, &queuev1.SendRequest{RunId: id.String(), Key: key, Message: req.GetMessage()}); err != nil {
		return nil, err
	}
	return s.readRunBack(ctx, id)
}

func (s runService) ResumeRun(ctx context.Context, req *apiv1.ResumeRunRequest) (*apiv1.Run, error) {
	// The earlier run's message is read, stored again and returned.
	size := maxConfigBytes + 3*s.Config.GetGateway().GetMaxMessageBytes()
	return submitWithin(ctx, size, req.GetIdempotencyKey(), func() (*apiv1.Run, error) { return s.Submitter.Resume(ctx, auth.From(ctx), req) })
}

// findRunToSteer is findRun for a call that changes what a session will keep.
// A token that names a session can do that in no other.
func (s runService) findRunToSteer(ctx context.Context, text string) (uuid.UUID, error) {
	id, state, err := s.findRunState(ctx, text, auth.Run)
	if err != nil {
		return id, err
	}
	if !auth.From(ctx).WorksIn(state.SessionID) {
		return id, runs.RunNotFound(id)
	}
	return id, nil
}

func (s runService) checkSent(message string) error {
	if strings.TrimSpace(message) == "" {
		return failure.Invalid("message", "is empty: say what the agent should know")
	}
	if len(message) > maxSentBytes {
		tooLarge := failure.New(failure.TooLarge, "message has %d bytes, over the limit of %s for one that is sent to a run: send less, or submit it as the session's next run",
			len(message), config.FormatBytes(maxSentBytes))
		tooLarge.Field = "message"
		return tooLarge
	}
	return validate.Size("message", len(message), s.Config.GetGateway().GetMaxMessageBytes(), "gateway.max_message_bytes")
}
