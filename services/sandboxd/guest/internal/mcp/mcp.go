// Package mcp serves tools over MCP's streamable HTTP. It keeps no session,
// so a harness that has been stopped or replaced has nothing to lose.
package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/turnstead/turnstead/internal/platform/panics"
)

const (
	maxRequest = 1 << 20
	// heartbeat is well within the time after which a harness gives up on a silent server.
	heartbeat = 10 * time.Second
)

// versions of MCP that the server speaks, the latest first.
var versions = []string{"2025-11-25", "2025-06-18", "2025-03-26"}

// Object is a JSON object.
type Object = map[string]any

// Tool is one of a server's.
type Tool struct {
	// Description has its name too.
	Description Object
	Call        func(ctx context.Context, arguments json.RawMessage) (text string, failed bool)
}

// Server has some tools.
type Server struct {
	Name  string
	Tools []Tool
	// Slow is set if their calls take long. An answer is then streamed, after heartbeats.
	Slow bool
}

// find returns nil if there is no such tool.
func (s Server) find(name string) *Tool {
	if at := slices.IndexFunc(s.Tools, func(tool Tool) bool { return tool.Description["name"] == name }); at >= 0 {
		return &s.Tools[at]
	}
	return nil
}

type request struct {
	ID     json.RawMessage
	Method string
	Params struct {
		ProtocolVersion, Name string
		Arguments             json.RawMessage
		Meta                  struct{ ProgressToken json.RawMessage } `json:"_meta"`
	}
}

func (s Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	}
	var req request
	if json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequest)).Decode(&req) != nil {
		http.Error(w, "send one JSON-RPC message of at most 1 MiB", http.StatusBadRequest)
		return
	}
	answer := Object{"jsonrpc": "2.0", "id": req.ID}
	switch params := req.Params; {
	case req.ID == nil:
		w.WriteHeader(http.StatusAccepted)
		return
	case req.Method == "initialize":
		answer["result"] = Object{
			"protocolVersion": versions[max(0, slices.Index(versions, params.ProtocolVersion))],
			"capabilities":    Object{"tools": Object{}},
			"serverInfo":      Object{"name": s.Name, "version": "1"},
		}
	case req.Method == "ping":
		answer["result"] = Object{}
	case req.Method == "tools/list":
		described := []Object{}
		for _, tool := range s.Tools {
			described = append(described, tool.Description)
		}
		answer["result"] = Object{"tools": described}
	case req.Method != "tools/call" || s.find(params.Name) == nil:
		answer["error"] = Object{"code": -32601, "message": "this server has no such method or tool"}
	case s.Slow:
		s.stream(r.Context(), w, req)
		return
	default:
		answer = s.call(r.Context(), req)
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(answer)
}

// call runs the tool. A panic is a failed call, so that the harness still gets an answer.
func (s Server) call(ctx context.Context, req request) Object {
	var text string
	var failed bool
	err := panics.Catch(func() error {
		text, failed = s.find(req.Params.Name).Call(ctx, req.Params.Arguments)
		return nil
	})
	if err != nil {
		text = err.Error()
		failed = true
	}
	return Object{"jsonrpc": "2.0", "id": req.ID, "result": Object{"content": []Object{{"type": "text", "text": text}}, "isError": failed}}
}

func (s Server) stream(ctx context.Context, w http.ResponseWriter, req request) {
	done := make(chan Object, 1)
	go func() { done <- s.call(ctx, req) }()
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(message Object) {
		data, _ := json.Marshal(message)
		_, _ = fmt.Fprintf(w, "event: message\ndata: %s\n\n", data)
	}
	for beats := 1; ; beats++ {
		_, _ = fmt.Fprint(w, ": working\n\n")
		_ = http.NewResponseController(w).Flush()
		select {
		case answer := <-done:
			send(answer)
			return
		case <-time.After(heartbeat):
		}
		if token := req.Params.Meta.ProgressToken; token != nil {
			send(Object{"jsonrpc": "2.0", "method": "notifications/progress", "params": Object{"progressToken": token, "progress": beats}})
		}
	}
}
