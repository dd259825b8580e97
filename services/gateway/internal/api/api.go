// Package api implements turnstead.v1. REST, the AgentOS routes and the
// WebSocket are all clients of it.
package api

import (
	"context"
	"errors"
	"log/slog"
	"runtime/debug"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/coordinatorv1"
	"github.com/turnstead/turnstead/internal/gen/queuev1"
	"github.com/turnstead/turnstead/internal/gen/sandboxdv1"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/postgres"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/admission"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/feed"
	"github.com/turnstead/turnstead/services/gateway/internal/inprocess"
	"github.com/turnstead/turnstead/services/gateway/internal/intercept"
	"github.com/turnstead/turnstead/services/gateway/internal/native"
	"github.com/turnstead/turnstead/services/gateway/internal/submit"
	"github.com/turnstead/turnstead/services/gateway/internal/tail"
	"github.com/turnstead/turnstead/services/gateway/internal/visits"
)

// peerPatience lets a request outlast the restart of an inner service.
const peerPatience = 10 * time.Second

var errInternal = status.Error(codes.Internal, "internal error: the gateway's log has the cause")

// Backend is what the methods work with.
type Backend struct {
	Config      *configv1.Config
	DB          *postgres.DB
	Queue       queuev1.QueueServiceClient
	Coordinator coordinatorv1.CoordinatorServiceClient
	Workspaces  checkpointdv1.WorkspaceServiceClient
	Store       checkpointdv1.StoreServiceClient
	Vault       sandboxdv1.VaultServiceClient
	Submitter   *submit.Submitter
	Tailer      *tail.Tailer
	Feed        *feed.Feed
	Visits      *visits.Directory
	Origins     visits.Origins
	Auth        *auth.Authenticator
	Log         *slog.Logger
}

// NewServers returns the whole public API twice, behind the same interceptors: for gRPC clients, and for the HTTP routes.
func (b *Backend) NewServers(gate *admission.Gate) (*grpc.Server, *inprocess.Conn) {
	spans, countUnary, countStream := telemetry.PublicServer()
	outer := intercept.Chain(
		intercept.Pair{Unary: countUnary, Stream: countStream},
		intercept.Pair{Unary: b.explainUnary, Stream: b.explainStream},
		intercept.Pair{Unary: b.Auth.Unary, Stream: b.Auth.Stream},
	)
	inner := intercept.Pair{Unary: b.checkAndFetch, Stream: b.checkStream}

	server := native.NewServer(gate, spans, outer, inner)
	rpc.RegisterStandard(server)
	b.register(server)

	all := intercept.Chain(outer, inner)
	self := inprocess.New(spans, all.Unary, all.Stream)
	b.register(self)
	return server.Server, self
}

func (b *Backend) register(server grpc.ServiceRegistrar) {
	apiv1.RegisterRunServiceServer(server, runService{Backend: b})
	apiv1.RegisterSessionServiceServer(server, sessions{Backend: b})
	apiv1.RegisterAgentServiceServer(server, agents{Backend: b})
	apiv1.RegisterComponentServiceServer(server, components{Backend: b})
	apiv1.RegisterTicketServiceServer(server, tickets{Backend: b})
	apiv1.RegisterComputerServiceServer(server, computers{Backend: b})
	apiv1.RegisterWorkspaceServiceServer(server, workspaces{Backend: b})
	apiv1.RegisterStoreServiceServer(server, checkpointStore{Backend: b})
	apiv1.RegisterSecretServiceServer(server, secretService{Backend: b})
	apiv1.RegisterSetupCacheServiceServer(server, setupCaches{Backend: b})
	apiv1.RegisterFeedServiceServer(server, feedService{Backend: b})
	apiv1.RegisterWebhookServiceServer(server, webhookService{Backend: b})
	apiv1.RegisterScheduleServiceServer(server, scheduleService{Backend: b})
	apiv1.RegisterPreviewServiceServer(server, previewService{Backend: b})
}

func (b *Backend) explainUnary(ctx context.Context, req any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (response any, err error) {
	defer b.recoverCall(ctx, info.FullMethod, &err)
	response, err = handler(ctx, req)
	return response, b.publicError(ctx, info.FullMethod, err)
}

func (b *Backend) explainStream(server any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) (err error) {
	defer b.recoverCall(stream.Context(), info.FullMethod, &err)
	return b.publicError(stream.Context(), info.FullMethod, handler(server, stream))
}

// recoverCall stops a panic in a call, and must be deferred directly. It differs
// from panics.Recover in that its error has no reason: the API answers a panic
// with a plain Internal, and clients repeat such a call.
func (b *Backend) recoverCall(ctx context.Context, method string, err *error) {
	if cause := recover(); cause != nil {
		telemetry.Log(ctx, b.Log).Error("request panicked", "method", method, "panic", cause, "stack", string(debug.Stack()))
		*err = errInternal
	}
}

// publicError is the one place where errors become statuses. Only those with a
// reason are meant for callers; the rest go to the log.
func (b *Backend) publicError(ctx context.Context, method string, err error) error {
	if err == nil {
		return nil
	}
	if cause, ok := failure.From(err); ok {
		return cause.GRPCStatus().Err()
	}
	if ctx.Err() != nil {
		return status.FromContextError(ctx.Err()).Err()
	}
	if slices.Contains([]codes.Code{codes.NotFound, codes.ResourceExhausted, codes.Unimplemented}, status.Code(err)) {
		return err // This is gRPC's own answer, such as to a message over the limit.
	}
	telemetry.Log(ctx, b.Log).Error("request failed", "method", method, "error", err)
	// These classes of SQLSTATE are faults in a statement, which no retry will mend.
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && slices.Contains([]string{"22", "23", "42"}, pgErr.Code[:2]) {
		return errInternal
	}
	return status.Error(codes.Unavailable, "the database or an inner service cannot be reached: try again; the gateway's log has the cause")
}

// callPeer repeats a call that is safe to repeat.
func callPeer[Request, Response any](ctx context.Context, call func(context.Context, Request, ...grpc.CallOption) (Response, error), req Request) (response Response, err error) {
	err = rpc.Retry(ctx, peerPatience, func() (err error) {
		response, err = call(ctx, req)
		return err
	})
	return response, err
}

// visibleOwner returns the only user whose things the caller may list, or "" for all.
func visibleOwner(ctx context.Context) string {
	if caller := auth.From(ctx); caller.Isolated {
		return caller.Subject
	}
	return ""
}
