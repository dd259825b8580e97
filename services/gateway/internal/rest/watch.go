package rest

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/grpc-ecosystem/grpc-gateway/v2/utilities"
	"google.golang.org/grpc/status"

	"github.com/turnstead/turnstead/internal/failure"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/sse"
)

// watch streams events as JSON lines or, to callers that accept them, as server-sent events.
func watch(runs apiv1.RunServiceClient) runtime.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request, path map[string]string) {
		events, err := openWatch(r, runs, path["run_id"])
		if err != nil {
			writeError(w, r, err)
			return
		}
		send := jsonLines(w)
		if strings.Contains(r.Header.Get("Accept"), "text/event-stream") {
			stream := sse.Open(w)
			defer stream.Close()
			send = stream.Send
		} else {
			w.Header().Set("Content-Type", "application/x-ndjson")
			_ = http.NewResponseController(w).Flush()
		}
		for {
			event, err := events.Recv()
			if errors.Is(err, io.EOF) {
				return
			} else if err != nil {
				data, _ := marshaler.Marshal(status.Convert(err).Proto())
				_ = send("error", nil, data)
				return
			}
			data, err := marshaler.Marshal(event)
			if err != nil || send(kindOf(event), &event.Index, data) != nil {
				return
			}
		}
	}
}

// openWatch returns once the server has accepted or refused the watch.
func openWatch(r *http.Request, runs apiv1.RunServiceClient, id string) (apiv1.RunService_WatchRunClient, error) {
	req := &apiv1.WatchRunRequest{}
	if err := runtime.PopulateQueryParameters(req, r.URL.Query(), utilities.NewDoubleArray(nil)); err != nil {
		return nil, failure.Invalid("start_index", "must be a whole number")
	}
	req.RunId = id
	// A browser that reconnects repeats its first URL, so the header wins.
	if last, err := sse.LastEventID(r); err != nil {
		return nil, err
	} else if last >= 0 {
		req.StartIndex = last + 1
	}
	events, err := runs.WatchRun(r.Context(), req)
	if err != nil {
		return nil, err
	}
	if header, _ := events.Header(); header == nil {
		_, err = events.Recv()
	}
	return events, err
}

func jsonLines(w http.ResponseWriter) func(string, *int32, []byte) error {
	return func(_ string, index *int32, data []byte) error {
		key := "result"
		if index == nil {
			key = "error"
		}
		if _, err := fmt.Fprintf(w, "{%q:%s}\n", key, data); err != nil {
			return err
		}
		return http.NewResponseController(w).Flush()
	}
}

func kindOf(event *apiv1.RunEvent) string {
	m := event.ProtoReflect()
	if field := m.WhichOneof(m.Descriptor().Oneofs().ByName("kind")); field != nil {
		return string(field.Name())
	}
	return "unknown"
}
