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
var openAPI2 []byte

//go:embed openapi3.json
var openAPI3 []byte

// A misspelt field is refused rather than ignored. False, 0 and "" are written out.
var marshaler = &runtime.JSONPb{MarshalOptions: protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true}}

// Register adds /v1/ and the OpenAPI documents.
func Register(ctx context.Context, router *edge.Router, conn grpc.ClientConnInterface) error {
	known, err := queriesIn(openAPI3)
	if err != nil {
		return err
	}
	streams := watches{known, apiv1.NewRunServiceClient(conn), apiv1.NewFeedServiceClient(conn), apiv1.NewPreviewServiceClient(conn)}
	terminalSockets{router, apiv1.NewPreviewServiceClient(conn)}.register()
	workspaceRoutes{apiv1.NewWorkspaceServiceClient(conn), known}.register(router)
	registerDocuments(router)
	conn = exchangeConn{conn}
	mux := runtime.NewServeMux(
		runtime.WithMarshalerOption(runtime.MIMEWildcard, jsonMarshaler{marshaler}),
		runtime.WithMetadata(known.readRequest),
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
	err = errors.Join(
		restgen.RegisterRunServiceHandlerClient(ctx, mux, apiv1.NewRunServiceClient(conn)),
		restgen.RegisterSessionServiceHandlerClient(ctx, mux, apiv1.NewSessionServiceClient(conn)),
		restgen.RegisterAgentServiceHandlerClient(ctx, mux, apiv1.NewAgentServiceClient(conn)),
		restgen.RegisterComponentServiceHandlerClient(ctx, mux, apiv1.NewComponentServiceClient(conn)),
		restgen.RegisterTicketServiceHandlerClient(ctx, mux, apiv1.NewTicketServiceClient(conn)),
		restgen.RegisterComputerServiceHandlerClient(ctx, mux, apiv1.NewComputerServiceClient(conn)),
		restgen.RegisterWorkspaceServiceHandlerClient(ctx, mux, apiv1.NewWorkspaceServiceClient(conn)),
		restgen.RegisterStoreServiceHandlerClient(ctx, mux, apiv1.NewStoreServiceClient(conn)),
		restgen.RegisterSecretServiceHandlerClient(ctx, mux, apiv1.NewSecretServiceClient(conn)),
		restgen.RegisterSetupCacheServiceHandlerClient(ctx, mux, apiv1.NewSetupCacheServiceClient(conn)),
		restgen.RegisterWebhookServiceHandlerClient(ctx, mux, apiv1.NewWebhookServiceClient(conn)),
		restgen.RegisterScheduleServiceHandlerClient(ctx, mux, apiv1.NewScheduleServiceClient(conn)),
		restgen.RegisterPreviewServiceHandlerClient(ctx, mux, apiv1.NewPreviewServiceClient(conn)),
		// These take the place of the generated handlers.
		mux.HandlePath(http.MethodGet, "/v1/runs/{run_id}:watch", streams.run),
		mux.HandlePath(http.MethodGet, "/v1/feed", streams.changes),
		mux.HandlePath(http.MethodGet, "/v1/sessions/{session_id}/previews/{preview_id}/log", streams.log),
		mux.HandlePath(http.MethodGet, "/v1/sessions/{session_id}/terminals/{terminal_id}/output", streams.terminal),
	)
	router.Add(edge.Route{Pattern: "/v1/", Refuse: writeError, Handler: prepareRequest(mux)})
	return err
}

func registerDocuments(router *edge.Router) {
	for name, document := range map[string][]byte{"openapi.json": withRawPaths(openAPI2), "openapi3.json": openAPI3} {
		for _, dir := range []string{"/", "/v1/"} {
			router.Add(edge.Route{Pattern: "GET " + dir + name, Refuse: writeError, Public: true, Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", "application/json")
				_, _ = w.Write(document)
			})})
		}
	}
}

func noHeader(string) (string, bool) { return "", false }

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
