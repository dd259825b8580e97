package sandboxd

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/services/sandboxd/internal/execution"
	"github.com/turnstead/turnstead/services/sandboxd/internal/proxy"
	"github.com/turnstead/turnstead/services/sandboxd/internal/relay"
	"github.com/turnstead/turnstead/services/sandboxd/internal/store"
)

// executions is what Postgres knows of the turns that are running. It is the relay's ledger.
type executions struct{ queries *store.Queries }

func (x executions) lookup(ctx context.Context, computer string) (execution.Execution, error) {
	row, err := x.queries.ComputerExecution(ctx, computer)
	if postgres.NoRows(err) {
		return execution.Execution{}, execution.ErrNotLive
	} else if err != nil {
		return execution.Execution{}, fmt.Errorf("read the binding: %w", err)
	}
	e := execution.Execution{Session: row.SessionUID, Run: *row.RunID, User: row.UserID, Agent: &configv1.AgentSpec{}, Secret: row.Secret}
	return e, proto.Unmarshal(row.Agent, e.Agent)
}

// lookupForProxy also counts a preview or a terminal as running. The relay does not, so neither can call a model.
func (x executions) lookupForProxy(ctx context.Context, computer string) (execution.Execution, error) {
	e, err := x.lookup(ctx, computer)
	if !errors.Is(err, execution.ErrNotLive) {
		return e, err
	}
	row, err := x.queries.ComputerPreview(ctx, computer)
	if postgres.NoRows(err) {
		return execution.Execution{}, execution.ErrNotLive
	} else if err != nil {
		return execution.Execution{}, fmt.Errorf("read the preview: %w", err)
	}
	e = execution.Execution{Session: row.SessionUID, Run: row.UID, User: row.UserID, Agent: &configv1.AgentSpec{}, Secret: row.Secret}
	return e, proto.Unmarshal(row.Agent, e.Agent)
}

func (x executions) Admit(ctx context.Context, e execution.Execution, tokens int64) (bool, error) {
	rows, err := x.queries.SpendingAdmit(ctx, store.SpendingAdmitParams{
		SessionUID: e.Session, RunID: e.Run, Tokens: tokens, MaxTokens: e.Agent.GetMaxTokensPerRun(),
	})
	return rows > 0, err
}

func (x executions) Adjust(ctx context.Context, e execution.Execution, tokens int64) error {
	return x.queries.SpendingAdjust(ctx, store.SpendingAdjustParams{SessionUID: e.Session, RunID: e.Run, Tokens: tokens})
}

// tunnelHandler serves all that a computer sends through its tunnel. A request that names a host is for the proxy, and any other is a model call.
func tunnelHandler(models *relay.Relay, hosts *proxy.Proxy) func(computer string) http.Handler {
	return func(computer string) http.Handler {
		toModel := models.For(computer)
		return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			if req.URL.Host != "" {
				hosts.Serve(w, req, computer)
			} else {
				toModel.ServeHTTP(w, req)
			}
		})
	}
}
