package rest

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/grpc-ecosystem/grpc-gateway/v2/utilities"
	"google.golang.org/grpc"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/sse"
)

// watches are the streams that follow something as it happens. Each comes as JSON lines or, to callers that accept them, as server-sent events.
type watches struct {
	queries  queries
	runs     apiv1.RunServiceClient
	feed     apiv1.FeedServiceClient
	previews apiv1.PreviewServiceClient
}

func (s watches) run(w http.ResponseWriter, r *http.Request, path map[string]string) {
	events, err := s.openRun(r, path["run_id"])
	serveWatch(w, r, events, err, func(event *apiv1.RunEvent) (string, int64) { return kindOf(event), int64(event.GetIndex()) })
}

func (s watches) openRun(r *http.Request, id string) (apiv1.RunService_WatchRunClient, error) {
	if err := s.queries.check(r, apiv1.RunService_WatchRun_FullMethodName); err != nil {
		return nil, err
	}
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
	return s.runs.WatchRun(r.Context(), req)
}

func (s watches) changes(w http.ResponseWriter, r *http.Request, _ map[string]string) {
	items, err := s.openFeed(r)
	serveWatch(w, r, items, err, func(item *apiv1.FeedItem) (string, int64) { return item.GetType(), item.GetCursor() })
}

func (s watches) openFeed(r *http.Request) (apiv1.FeedService_WatchFeedClient, error) {
	if err := s.queries.check(r, apiv1.FeedService_WatchFeed_FullMethodName); err != nil {
		return nil, err
	}
	query := r.URL.Query()
	if last := strings.TrimSpace(r.Header.Get("Last-Event-ID")); last != "" {
		query.Set("after", last)
	}
	req := &apiv1.WatchFeedRequest{}
	if err := runtime.PopulateQueryParameters(req, query, utilities.NewDoubleArray(nil)); err != nil {
		return nil, failure.New(failure.InvalidArgument, "the query cannot be read (%.200s): give each parameter once, and an item's cursor as `after`", err)
	}
	return s.feed.WatchFeed(r.Context(), req)
}

func (s watches) log(w http.ResponseWriter, r *http.Request, path map[string]string) {
	req := &apiv1.WatchPreviewLogRequest{}
	var pieces apiv1.PreviewService_WatchPreviewLogClient
	err := s.readQuery(r, apiv1.PreviewService_WatchPreviewLog_FullMethodName, r.URL.Query(), req)
	if err == nil {
		req.SessionId = path["session_id"]
		req.PreviewId = path["preview_id"]
		pieces, err = s.previews.WatchPreviewLog(r.Context(), req)
	}
	// A log cannot be resumed, so its ids only count.
	var count int64
	serveWatch(w, r, pieces, err, func(*apiv1.PreviewLog) (string, int64) {
		count++
		return "log", count
	})
}

func (s watches) terminal(w http.ResponseWriter, r *http.Request, path map[string]string) {
	query := r.URL.Query()
	if last := strings.TrimSpace(r.Header.Get("Last-Event-ID")); last != "" {
		query.Set("offset", last)
	}
	req := &apiv1.WatchTerminalRequest{}
	var pieces apiv1.PreviewService_WatchTerminalClient
	err := s.readQuery(r, apiv1.PreviewService_WatchTerminal_FullMethodName, query, req)
	if err == nil {
		req.SessionId = path["session_id"]
		req.TerminalId = path["terminal_id"]
		pieces, err = s.previews.WatchTerminal(r.Context(), req)
	}
	serveWatch(w, r, pieces, err, func(piece *apiv1.TerminalOutput) (string, int64) { return "output", piece.GetNextOffset() })
}

func (s watches) readQuery(r *http.Request, method string, query url.Values, into proto.Message) error {
	if err := s.queries.check(r, method); err != nil {
		return err
	}
	if err := runtime.PopulateQueryParameters(into, query, utilities.NewDoubleArray(nil)); err != nil {
		return failure.New(failure.InvalidArgument, "the query cannot be read (%.200s): /openapi3.json describes its parameters", err)
	}
	return nil
}

// serveWatch answers with a stream, or with the error that it was opened or refused with. label gives a message's event and id.
func serveWatch[Message any](w http.ResponseWriter, r *http.Request, stream grpc.ServerStreamingClient[Message], err error, label func(*Message) (string, int64)) {
	if err == nil {
		// A stream that is refused has no header.
		if header, _ := stream.Header(); header == nil {
			_, err = stream.Recv()
		}
	}
	if err != nil {
		writeError(w, r, err)
		return
	}
	send := jsonLines(w)
	if strings.Contains(r.Header.Get("Accept"), "text/event-stream") {
		events := sse.Open(w)
		defer events.Close()
		send = events.SendWithID
	} else {
		w.Header().Set("Content-Type", "application/x-ndjson")
		_ = http.NewResponseController(w).Flush()
	}
	for {
		message, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			data, _ := marshaler.Marshal(status.Convert(err).Proto())
			_ = send("error", "", data)
			return
		}
		name, id := label(message)
		data, err := marshaler.Marshal(any(message).(proto.Message))
		if err != nil || send(name, strconv.FormatInt(id, 10), data) != nil {
			return
		}
	}
}

func jsonLines(w http.ResponseWriter) func(name, id string, data []byte) error {
	return func(_, id string, data []byte) error {
		key := "result"
		if id == "" {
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
