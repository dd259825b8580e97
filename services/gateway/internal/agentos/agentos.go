// Package agentos serves the routes of Agno's AgentOS, so that its clients
// work unchanged. It only translates: every decision is the gRPC server's.
package agentos

import (
	"net/http"
	"strings"
	"time"

	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/admission"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/edge"
)

// Info is what the routes know of the server without asking it.
type Info struct {
	Config *configv1.Config
	Auth   *auth.Authenticator
	Gate   *admission.Gate
}

// object is a JSON object.
type object = map[string]any

type server struct {
	info       Info
	started    time.Time
	runs       apiv1.RunServiceClient
	sessions   apiv1.SessionServiceClient
	agents     apiv1.AgentServiceClient
	tickets    apiv1.TicketServiceClient
	components apiv1.ComponentServiceClient
	workspaces apiv1.WorkspaceServiceClient
}

// handler returns an error only if it has written nothing.
type handler func(http.ResponseWriter, *http.Request) error

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := h(w, r); err != nil {
		writeError(w, r, err)
	}
}

// Register adds the routes, which call the gateway's gRPC server through conn.
func Register(router *edge.Router, conn grpc.ClientConnInterface, info Info) {
	s := &server{
		info: info, started: time.Now(),
		runs: apiv1.NewRunServiceClient(conn), sessions: apiv1.NewSessionServiceClient(conn),
		agents: apiv1.NewAgentServiceClient(conn), tickets: apiv1.NewTicketServiceClient(conn), components: apiv1.NewComponentServiceClient(conn),
		workspaces: apiv1.NewWorkspaceServiceClient(conn),
	}
	for pattern, h := range map[string]handler{
		"GET /health": s.health,
		"GET /info":   s.getInfo,
		// A socket authenticates in its first message.
		"GET /workflows/ws": s.serveSocket,
	} {
		router.Add(edge.Route{Pattern: pattern, Handler: h, Refuse: writeError, Public: true})
	}
	for _, kind := range component.Types {
		for pattern, h := range map[string]handler{
			"GET /*":         s.listAgents,
			"GET /*/{agent}": s.getAgent,

			"POST /*/{agent}/runs":                s.createRun,
			"GET /*/{agent}/runs":                 s.listAgentRuns,
			"GET /*/{agent}/runs/{run}":           s.getRun,
			"POST /*/{agent}/runs/{run}/cancel":   s.cancelRun,
			"POST /*/{agent}/runs/{run}/resume":   s.resumeRun,
			"POST /*/{agent}/runs/{run}/continue": s.continueRun,

			"POST /*/{agent}/sessions/{session}/fork": s.forkSession,
		} {
			router.Add(edge.Route{Pattern: strings.Replace(pattern, "*", kind+"s", 1), Handler: h, Refuse: writeError})
		}
	}
	for pattern, h := range map[string]handler{
		"GET /config": s.getConfig,

		"GET /components":                                            s.listComponents,
		"POST /components":                                           s.createComponent,
		"GET /components/{component}":                                s.getComponent,
		"PATCH /components/{component}":                              s.updateComponent,
		"DELETE /components/{component}":                             s.deleteComponent,
		"POST /components/{component}/restore":                       s.restoreComponent,
		"GET /components/{component}/configs":                        s.listVersions,
		"POST /components/{component}/configs":                       s.createVersion,
		"GET /components/{component}/configs/{version}":              s.getVersion,
		"PATCH /components/{component}/configs/{version}":            s.updateVersion,
		"DELETE /components/{component}/configs/{version}":           s.deleteVersion,
		"POST /components/{component}/configs/{version}/set-current": s.setCurrentVersion,

		"GET /sessions":                         s.listSessions,
		"POST /sessions":                        s.createSession,
		"DELETE /sessions":                      s.deleteSessions,
		"GET /sessions/{session}":               s.getSession,
		"PATCH /sessions/{session}":             s.updateSession,
		"DELETE /sessions/{session}":            s.deleteSession,
		"POST /sessions/{session}/rename":       s.renameSession,
		"GET /sessions/{session}/runs":          s.listSessionRuns,
		"GET /sessions/{session}/runs/previews": s.listPreviews,
		"GET /sessions/{session}/run-previews":  s.listPreviews,
		"GET /sessions/{session}/runs/{run}":    s.getSessionRun,

		"GET /queue/jobs":                s.listJobs,
		"GET /queue/jobs/{run}":          s.getJob,
		"POST /queue/jobs/{run}/requeue": s.requeueJob,
		"GET /queue/stats":               s.getQueueStats,
	} {
		router.Add(edge.Route{Pattern: pattern, Handler: h, Refuse: writeError})
	}
}

// kindOf returns the type of component that a route under /agents, /teams or /workflows is for, or else "".
func kindOf(r *http.Request) string {
	for _, kind := range component.Types {
		if strings.HasPrefix(r.URL.Path, "/"+kind+"s") {
			return kind
		}
	}
	return ""
}

func reply(w http.ResponseWriter, body any) error {
	edge.WriteJSON(w, http.StatusOK, body)
	return nil
}

// mapped converts a list. It is never nil: clients reject null for an empty list.
func mapped[T any](items []T, convert func(T) object) []object {
	objects := make([]object, len(items))
	for i, item := range items {
		objects[i] = convert(item)
	}
	return objects
}
