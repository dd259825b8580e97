package api

import (
	"context"
	"path"
	"strings"

	"github.com/google/uuid"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/memory"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/admission"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
)

// NewGate returns the budgets that follow from a gateway's settings.
func NewGate(cfg *configv1.Config) *admission.Gate {
	limits := cfg.GetGateway()
	return admission.NewGate(memory.OrDefault(cfg.GetMemory().GetGatewayBytes()), admission.Limits{
		// The factors leave room for the escapes of JSON and forms.
		TextBytes: 6*limits.GetMaxMessageBytes() + 18*limits.GetMaxMetadataBytes() + 6*(component.MaxArgumentBytes+maxConfigBytes),
		FileBytes: 3 * limits.GetMaxAttachmentBytes(),
		// A request has at most three objects of metadata and a config, and a value takes two bytes or more.
		Values: (3*limits.GetMaxMetadataBytes() + maxConfigBytes) / 2,
	})
}

// waitsElsewhere has the unary methods that wait for a run or for another service.
// They must not keep a place for reading meanwhile, so each sees to its own answer's share.
var waitsElsewhere = map[string]bool{
	apiv1.RunService_CreateRun_FullMethodName:    true,
	apiv1.RunService_ResumeRun_FullMethodName:    true,
	apiv1.RunService_WaitRun_FullMethodName:      true,
	apiv1.RunService_CancelRun_FullMethodName:    true,
	apiv1.RunService_ContinueRun_FullMethodName:  true,
	apiv1.RunService_InterruptRun_FullMethodName: true,
	apiv1.RunService_SendMessage_FullMethodName:  true,
	apiv1.RunService_PushBranch_FullMethodName:   true,

	apiv1.ScheduleService_RunSchedule_FullMethodName: true,

	apiv1.SecretService_PutSecret_FullMethodName:        true,
	apiv1.SecretService_RotateSecretsKey_FullMethodName: true,

	apiv1.SessionService_DeleteSession_FullMethodName:      true,
	apiv1.SessionService_DeleteUserSessions_FullMethodName: true,
	apiv1.TicketService_RequeueTicket_FullMethodName:       true,

	apiv1.ComputerService_RetireComputer_FullMethodName: true,
	apiv1.ComputerService_SweepWarm_FullMethodName:      true,
	apiv1.ComputerService_DrainNode_FullMethodName:      true,

	apiv1.WorkspaceService_ListCheckpoints_FullMethodName: true,
	apiv1.WorkspaceService_ListFiles_FullMethodName:       true,
	apiv1.WorkspaceService_ForkSession_FullMethodName:     true,
	apiv1.WorkspaceService_RewindSession_FullMethodName:   true,

	apiv1.PreviewService_WriteTerminal_FullMethodName: true,

	// This one waits for nothing and reads nothing.
	apiv1.AgentService_GetCaller_FullMethodName: true,
}

// fetchAnswer runs any other method once there is room for what it will read from Postgres.
func fetchAnswer(ctx context.Context, req any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
	if waitsElsewhere[info.FullMethod] || strings.HasPrefix(info.FullMethod, auth.HealthService) {
		return handler(ctx, req)
	}
	name := path.Base(info.FullMethod)
	return admission.Fetch(ctx, admission.Read[any]{
		Read:  func() (any, error) { return handler(ctx, req) },
		Weigh: func(answer any) int64 { return admission.Weigh(answer.(proto.Message)) },
		Once:  !strings.HasPrefix(name, "Get") && !strings.HasPrefix(name, "List"),
	})
}

// readBack reads the answer of a call that has done its work. It waits for room, since a refusal would hide that the work is done.
func readBack[Answer proto.Message](ctx context.Context, read func() (Answer, error)) (Answer, error) {
	return admission.Fetch(ctx, admission.Read[Answer]{Read: read, Weigh: func(answer Answer) int64 { return admission.Weigh(answer) }, Patient: true})
}

func (b *Backend) readRunBack(ctx context.Context, id uuid.UUID) (*apiv1.Run, error) {
	return readBack(ctx, func() (*apiv1.Run, error) { return runs.NewReader(b.DB).Under(b.Config.GetQueue()).GetRun(ctx, id) })
}

// submitWithin submits a run once there are size bytes of room for what that reads, such as a stored component.
//
// A new run is no larger than its request. But an idempotency key may find one that has ended
// with a large result. That answer is refused if there is no room, since the key makes the call safe to repeat.
func submitWithin(ctx context.Context, size int64, idempotencyKey string, submit func() (*apiv1.Run, error)) (*apiv1.Run, error) {
	account := admission.From(ctx)
	if err := account.Reserve(ctx, size); err != nil {
		return nil, err
	}
	run, err := submit()
	if err != nil {
		return nil, err
	}
	if idempotencyKey != "" && run.GetStatus() != apiv1.RunStatus_RUN_STATUS_PENDING {
		return run, account.HoldOrRefuse(admission.Weigh(run))
	}
	return run, nil
}

// listAtPeer asks checkpointd for a page of a list, which counts as a transfer.
func listAtPeer[Request any, Response proto.Message](ctx context.Context, call func(context.Context, Request, ...grpc.CallOption) (Response, error), req Request) (page Response, err error) {
	account := admission.From(ctx)
	if err := account.StartTransfer(ctx); err != nil {
		return page, err
	}
	page, err = callPeer(ctx, call, req)
	if err != nil {
		return page, err
	}
	return page, account.Hold(ctx, admission.Weigh(page))
}
