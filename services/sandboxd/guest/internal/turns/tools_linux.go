package turns

import (
	"net/http"
	"sync/atomic"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/caller"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/chart"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/delegation"
)

const (
	chartPath  = "/mcp"
	teamPath   = "/team"
	callerPath = "/caller/"
)

// Tools are the MCP servers that the guest itself offers to harnesses. They run
// in the guest's process, so the end of a turn does not end them.
type Tools struct {
	url string
	// team is set while a leader has its turn.
	team atomic.Pointer[team]
	// prompt is set while a turn's harnesses are at work.
	prompt atomic.Pointer[Turn]
}

// NewTools returns Tools whose Handler the caller serves at url.
func NewTools(url string) *Tools { return &Tools{url: url} }

// Handler serves the tools.
func (t *Tools) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc(chartPath, chart.ServeHTTP)
	mux.HandleFunc(teamPath, t.serveTeam)
	mux.HandleFunc(callerPath+"{agent}/{tools}", t.serveCaller)
	return mux
}

func (t *Tools) serveTeam(w http.ResponseWriter, r *http.Request) {
	current := t.team.Load()
	if current == nil {
		http.Error(w, "no team is at work on this computer", http.StatusServiceUnavailable)
		return
	}
	delegation.NewServer(current.turn.req.GetAgent().GetMembers(), current.delegate).ServeHTTP(w, r)
}

func (t *Tools) serveCaller(w http.ResponseWriter, r *http.Request) {
	if turn := t.prompt.Load(); turn != nil {
		own := turn.req.GetAgent()
		for _, agent := range append([]*configv1.AgentSpec{own}, own.GetMembers()...) {
			if agent.GetId() == r.PathValue("agent") {
				caller.NewServer(agent, turn.awaitCaller).ServeHTTP(w, r)
				return
			}
		}
	}
	http.Error(w, "that agent is not at work on this computer", http.StatusServiceUnavailable)
}
