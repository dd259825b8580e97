package agentcore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/bedrockagentcore"
	statuspb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/component/providers"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/invocation"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
	"github.com/turnstead/turnstead/services/sandboxd/internal/untrusted"
)

// silenceLimit is how long an answer may go without even a heartbeat.
const silenceLimit = 4 * invocation.Heartbeat

var errForeign = errors.New("the guest was claimed by someone else")

// session holds what is needed to invoke one computer.
type session struct {
	client         *bedrockagentcore.Client
	runtime        providers.Runtime
	id, credential string
	// claimed is set once its guest has been seen to be ours, and lost once it is known to be gone.
	claimed, lost atomic.Bool
}

func (s *session) inRegion(o *bedrockagentcore.Options) { o.Region = s.runtime.Region }

func (s *session) stop(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	var retry backoff
	for {
		_, err := s.client.StopRuntimeSession(ctx, &bedrockagentcore.StopRuntimeSessionInput{
			AgentRuntimeArn: &s.runtime.ARN, Qualifier: &s.runtime.Endpoint, RuntimeSessionId: &s.id,
		}, s.inRegion)
		if err == nil || statusOf(err) == http.StatusNotFound {
			return nil
		}
		if !retry.wait(ctx, err) {
			return fmt.Errorf("stop the runtime session: %w", err)
		}
	}
}

// ask makes an invocation that has no method.
func (s *session) ask(ctx context.Context, in *guestv1.Invocation) error {
	x := &exchange{session: s, ctx: ctx, in: in}
	defer x.hangUp()
	_, err := x.next()
	if errors.Is(err, io.EOF) {
		return nil
	} else if _, fromGuest := status.FromError(err); fromGuest && !provider.IsLost(err) {
		return untrusted.Violation("an answer that fits no claim")
	}
	return err
}

// exchange is one call to the guest, over as many invocations as it takes. AWS
// bounds the size and the time of an answer, so the guest ends a long one with
// More. The next invocation then says how many messages have arrived, and the
// guest goes on from there. The same happens after a broken connection.
type exchange struct {
	*session
	ctx context.Context
	in  *guestv1.Invocation

	// These belong to the invocation that is open, if frames is set.
	frames *invocation.Frames
	body   io.ReadCloser
	cancel context.CancelFunc
}

// next returns the call's next message, or io.EOF or the guest's error after the last.
func (x *exchange) next() ([]byte, error) {
	var retry backoff
	for {
		if x.lost.Load() {
			return nil, &provider.Lost{}
		}
		frame, err := x.read()
		if err != nil {
			x.hangUp()
			if errors.Is(err, invocation.ErrMalformed) || errors.Is(err, invocation.ErrTooLarge) {
				return nil, untrusted.Violation("an answer that is malformed or too large")
			} else if !retry.wait(x.ctx, err) {
				return nil, err
			}
			continue
		}
		retry = backoff{}
		switch kind := frame.GetKind().(type) {
		case *guestv1.InvocationFrame_Message:
			x.in.Received++
			return kind.Message, nil
		case *guestv1.InvocationFrame_More:
			x.finish()
		case *guestv1.InvocationFrame_Status:
			x.finish()
			return nil, outcome(kind.Status)
		case *guestv1.InvocationFrame_Foreign:
			return nil, errForeign
		case *guestv1.InvocationFrame_Vacant:
			// This very request has started a microVM. If the stop fails, Destroy repeats it.
			x.finish()
			x.lost.Store(true)
			_ = x.stop(context.WithoutCancel(x.ctx))
		}
	}
}

func outcome(encoded []byte) error {
	var ended statuspb.Status
	if len(encoded) > maxStatus || proto.Unmarshal(encoded, &ended) != nil {
		return untrusted.Violation("a malformed status")
	}
	if err := status.ErrorProto(&ended); err != nil {
		return err
	}
	return io.EOF
}

func (x *exchange) read() (*guestv1.InvocationFrame, error) {
	if x.frames == nil {
		if err := x.open(); err != nil {
			return nil, err
		}
	}
	defer time.AfterFunc(silenceLimit, x.cancel).Stop()
	return x.frames.Next()
}

func (x *exchange) open() error {
	payload, err := invocation.Encode(x.credential, x.in)
	if err != nil {
		return err
	}
	var ctx context.Context
	ctx, x.cancel = context.WithCancel(x.ctx)
	defer time.AfterFunc(startTimeout, x.cancel).Stop()
	answer, err := x.client.InvokeAgentRuntime(ctx, &bedrockagentcore.InvokeAgentRuntimeInput{
		AgentRuntimeArn: &x.runtime.ARN, Qualifier: &x.runtime.Endpoint, RuntimeSessionId: &x.id,
		ContentType: new("application/json"), Accept: new("text/event-stream"), Payload: payload,
	}, x.inRegion)
	if err == nil {
		x.body = answer.Response
		x.frames = invocation.NewFrames(answer.Response)
	}
	return err
}

// finish reads to the end of an answer that has had its last frame, so that its connection is used again.
func (x *exchange) finish() {
	defer time.AfterFunc(time.Second, x.cancel).Stop()
	_, _ = io.CopyN(io.Discard, x.body, 1<<10)
	x.hangUp()
}

func (x *exchange) hangUp() {
	if x.frames != nil {
		_ = x.body.Close()
		x.frames = nil
	}
	if x.cancel != nil {
		x.cancel()
	}
}
