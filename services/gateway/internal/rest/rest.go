// Package rest serves turnstead.v1 as JSON under /v1/, by calling the gRPC services.
package rest

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"net/http"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/turnstead/turnstead/internal/failure"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/edge"
	restgen "github.com/turnstead/turnstead/services/gateway/internal/restgen/v1"
)

//go:embed openapi.swagger.json
var openAPI []byte

// A misspelt field is refused rather than ignored. False, 0 and "" are written out.
var marshaler = &runtime.JSONPb{MarshalOptions: protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true}}

// Register adds /v1/ and the OpenAPI document.
func Register(ctx context.Context, router *edge.Router, conn grpc.ClientConnInterface) error {
	runs := apiv1.NewRunServiceClient(conn)
	workspaces := apiv1.NewWorkspaceServiceClient(conn)
	mux := runtime.NewServeMux(
		runtime.WithMarshalerOption(runtime.MIMEWildcard, jsonMarshaler{marshaler}),
		runtime.WithMetadata(readBody),
		runtime.WithUnescapingMode(runtime.UnescapingModeAllExceptReserved),
		runtime.WithDisablePathLengthFallback(),
		runtime.WithIncomingHeaderMatcher(noHeader),
		runtime.WithOutgoingHeaderMatcher(noHeader),
		runtime.WithErrorHandler(func(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, r *http.Request, err error) {
			err = cmp.Or(exchangeOf(r.Context()).refusal, err)
			// The generated handlers' own complaints have no reason, and may quote the whole request.
			if _, typed := failure.From(err); !typed && status.Code(err) == codes.InvalidArgument {
				err = failure.New(failure.InvalidArgument, "the request cannot be read (%.200s): /openapi.json describes its fields", status.Convert(err).Message())
			}
			writeError(w, r, err)
		}),
		runtime.WithRoutingErrorHandler(func(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, _ *http.Request, code int) {
			write(w, code, status.New(codes.Unimplemented, "there is no such route: /openapi.json lists them"))
		}),
	)
	err := errors.Join(
		restgen.RegisterRunServiceHandlerClient(ctx, mux, keyedRuns{runs}),
		restgen.RegisterSessionServiceHandlerClient(ctx, mux, apiv1.NewSessionServiceClient(conn)),
		restgen.RegisterAgentServiceHandlerClient(ctx, mux, apiv1.NewAgentServiceClient(conn)),
		restgen.RegisterComponentServiceHandlerClient(ctx, mux, apiv1.NewComponentServiceClient(conn)),
		restgen.RegisterTicketServiceHandlerClient(ctx, mux, apiv1.NewTicketServiceClient(conn)),
		restgen.RegisterComputerServiceHandlerClient(ctx, mux, apiv1.NewComputerServiceClient(conn)),
		restgen.RegisterWorkspaceServiceHandlerClient(ctx, mux, workspaces),
		restgen.RegisterStoreServiceHandlerClient(ctx, mux, apiv1.NewStoreServiceClient(conn)),
		restgen.RegisterSecretServiceHandlerClient(ctx, mux, apiv1.NewSecretServiceClient(conn)),
		restgen.RegisterSetupCacheServiceHandlerClient(ctx, mux, apiv1.NewSetupCacheServiceClient(conn)),
		// This takes the place of the generated handler.
		mux.HandlePath(http.MethodGet, "/v1/runs/{run_id}:watch", watch(runs)),
	)
	router.Add(edge.Route{Pattern: "/v1/", Refuse: writeError, Handler: prepareRequest(mux)})
	workspaceRoutes{workspaces}.register(router)
	document := withRawPaths(openAPI)
	for _, pattern := range []string{"GET /openapi.json", "GET /v1/openapi.json"} {
		router.Add(edge.Route{Pattern: pattern, Refuse: writeError, Public: true, Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write(document)
		})})
	}
	return err
}

func noHeader(string) (string, bool) { return "", false }

// keyedRuns moves the Idempotency-Key header into the request.
type keyedRuns struct{ apiv1.RunServiceClient }

func (c keyedRuns) CreateRun(ctx context.Context, req *apiv1.CreateRunRequest, options ...grpc.CallOption) (*apiv1.Run, error) {
	req.IdempotencyKey = cmp.Or(req.GetIdempotencyKey(), exchangeOf(ctx).idempotencyKey)
	return c.RunServiceClient.CreateRun(ctx, req, options...)
}

func (c keyedRuns) SendMessage(ctx context.Context, req *apiv1.SendMessageRequest, options ...grpc.CallOption) (*apiv1.Run, error) {
	req.IdempotencyKey = cmp.Or(req.GetIdempotencyKey(), exchangeOf(ctx).idempotencyKey)
	return c.RunServiceClient.SendMessage(ctx, req, options...)
}

func (c keyedRuns) ResumeRun(ctx context.Context, req *apiv1.ResumeRunRequest, options ...grpc.CallOption) (*apiv1.Run, error) {
	req.IdempotencyKey = cmp.Or(req.GetIdempotencyKey(), exchangeOf(ctx).idempotencyKey)
	return c.RunServiceClient.ResumeRun(ctx, req, options...)
}

func (c keyedRuns) PushBranch(ctx context.Context, req *apiv1.PushBranchRequest, options ...grpc.CallOption) (*apiv1.Run, error) {
	req.IdempotencyKey = cmp.Or(req.GetIdempotencyKey(), exchangeOf(ctx).idempotencyKey)
	return c.RunServiceClient.PushBranch(ctx, req, options...)
}

func writeError(w http.ResponseWriter, _ *http.Request, err error) {
	write(w, edge.Status(w.Header(), err), status.Convert(err))
}

func write(w http.ResponseWriter, code int, s *status.Status) {
	body, err := marshaler.Marshal(s.Proto())
	if err != nil {
		http.Error(w, s.Message(), code)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_, _ = w.Write(append(body, '\n'))
}
