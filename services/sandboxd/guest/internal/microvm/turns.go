package microvm

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/execution"
	"github.com/turnstead/turnstead/services/sandboxd/internal/relay"
)

// turns runs sandboxd's relay for each turn. There is no Postgres here, so it asks the
// supervisor whether the turn is live, and counts the run's tokens in memory.
type turns struct {
	running func(context.Context) (bool, error)

	// mu makes a model call wait until the start of its turn has been noted.
	mu      sync.Mutex
	started map[string]bool
	relay   *relay.Relay
	handler http.Handler
	spent   *ledger
}

// models is what a turn may call: the entries of `models`, and the secrets of each.
type models struct {
	entries map[string]*configv1.Model
	keys    relay.FixedKeyring
}

// takeModels moves the secrets out of a request.
func takeModels(req *guestv1.StartTurnRequest) models {
	m := models{map[string]*configv1.Model{}, relay.FixedKeyring{}}
	take := func(agent *configv1.AgentSpec, route *guestv1.ModelRoute, access **guestv1.ModelAccess) {
		if *access != nil {
			name := agent.GetModelProvider()
			m.entries[name], m.keys[name] = relay.TakeOver(*access, route)
			*access = nil
		}
	}
	take(req.GetAgent(), req.GetRoute(), &req.Model)
	for _, agent := range req.GetAgent().GetMembers() {
		if member := req.GetMembers()[agent.GetId()]; member != nil {
			take(agent, member.GetRoute(), &member.Model)
		}
	}
	if agent := req.GetAgent(); agent != nil {
		agent.Harness = strings.TrimSuffix(agent.Harness, relay.NeedsRoutes)
	}
	return m
}

// begin calls start, and takes up the turn unless that fails or is a repeat.
func (t *turns) begin(req *guestv1.StartTurnRequest, m models, start func() error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	key := fmt.Sprint(req.GetKey().GetExecutionId(), " ", req.GetKey().GetTurn())
	if err := start(); err != nil || t.started[key] {
		return err
	}
	if t.started == nil {
		t.started = map[string]bool{}
	} else {
		t.relay.Close()
	}
	t.started[key] = true
	run, _ := uuid.Parse(req.GetRunId())
	if t.spent == nil || t.spent.run != run {
		t.spent = &ledger{run: run}
	}
	live := execution.Execution{Run: run, Agent: req.GetAgent()}
	t.relay = relay.New(
		m.entries, m.keys,
		func(ctx context.Context, _ string) (execution.Execution, error) {
			running, err := t.running(ctx)
			if err == nil && (!running || len(m.entries) == 0) {
				err = execution.ErrNotLive
			}
			return live, err
		}, t.spent, slog.Default())
	t.handler = t.relay.For("microvm")
	return nil
}

func (t *turns) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	t.mu.Lock()
	handler := t.handler
	t.mu.Unlock()
	if handler == nil {
		http.Error(w, execution.ErrNotLive.Error(), http.StatusForbidden)
		return
	}
	handler.ServeHTTP(w, req)
}

// ledger implements relay.Ledger for one run.
type ledger struct {
	run    uuid.UUID
	mu     sync.Mutex
	tokens int64
}

func (l *ledger) Admit(_ context.Context, e execution.Execution, tokens int64) (bool, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.tokens >= e.Agent.GetMaxTokensPerRun() {
		return false, nil
	}
	l.tokens += tokens
	return true, nil
}

func (l *ledger) Adjust(_ context.Context, _ execution.Execution, tokens int64) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tokens += tokens
	return nil
}
