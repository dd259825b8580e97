package relay

import (
	"context"
	"net/http"
	"time"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/background"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/execution"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

// readOnTime is how long an answer is still read after its sandbox has hung up, if its user has a budget.
// A vendor's count comes last, so a sandbox could otherwise take an answer and pay only for the estimate.
const readOnTime = 10 * time.Minute

// Ledger keeps each run's tokens, for every sandboxd.
type Ledger interface {
	// Admit adds tokens, unless the run has already reached its agent's limit.
	Admit(ctx context.Context, e execution.Execution, tokens int64) (bool, error)
	// Adjust corrects what Admit has added.
	Adjust(ctx context.Context, e execution.Execution, tokens int64) error
}

// Budgets keeps each user's spending, for every sandboxd. It is budget.Ledger, which has the
// contract. This package cannot import that, since the guest links it and has no Postgres.
type Budgets interface {
	Applies(user string) bool
	Charge(ctx context.Context, user, entry string, models []string, estimate *apiv1.Usage) (correct func(context.Context, *apiv1.Usage) error, err error)
}

func (r *Relay) hasBudget(user string) bool { return r.Budgets != nil && r.Budgets.Applies(user) }

// meteredExchange is exchange for a call that counts against its user's budget, its agent's max_tokens_per_run, or both.
func (c *caller) meteredExchange(ctx context.Context, w http.ResponseWriter, out call) *refusal {
	estimate := estimateInput(out.body.open())
	// The call is free until it has been sent, so if the second limit refuses it, the first gets its estimate back.
	m := &meter{estimate: estimate, recorded: estimate, free: true}
	defer func() {
		m.ended = true
		if err := execution.RetryQuery(context.WithoutCancel(ctx), m.record); err != nil {
			c.log.Warn("could not record a model call's tokens", "computer", c.computer, "error", err)
		}
	}()
	if c.hasBudget(out.User) {
		if refused := c.chargeUser(ctx, out, m); refused != nil {
			return refused
		}
		m.readsToEnd = true
	}
	if out.Agent.GetMaxTokensPerRun() > 0 {
		if refused := c.chargeRun(ctx, out, m); refused != nil {
			return refused
		}
	}
	if m.readsToEnd {
		var cancel context.CancelFunc
		ctx, cancel = outlast(ctx, readOnTime)
		defer cancel()
	}
	return c.exchange(ctx, w, out, m)
}

// outlast returns a context that ends so long after parent has.
func outlast(parent context.Context, by time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	stop := context.AfterFunc(parent, func() {
		background.Sleep(ctx, by)
		cancel()
	})
	return ctx, func() {
		stop()
		cancel()
	}
}

// chargeUser counts the call's estimate against its user's budget, and has the meter correct it.
func (c *caller) chargeUser(ctx context.Context, out call, m *meter) *refusal {
	var correct account
	var refused *failure.Error
	err := execution.RetryQuery(ctx, func(ctx context.Context) (err error) {
		correct, err = c.Budgets.Charge(ctx, out.User, out.Agent.GetModelProvider(), out.models, m.estimated())
		refused, _ = failure.From(err)
		if refused != nil {
			return nil
		}
		return err
	})
	switch {
	case err != nil:
		return refuse(http.StatusServiceUnavailable, "sandboxd cannot reach Postgres")
	case refused == nil:
		m.accounts = append(m.accounts, correct)
		return nil
	case refused.Reason == failure.BudgetExceeded:
		return refuse(out.api.finalStatus, "%s%s", layout.BudgetMarker, refused.Message)
	}
	return refuse(out.api.finalStatus, "%s", refused.Message)
}

// chargeRun does the same for the agent's max_tokens_per_run.
func (c *caller) chargeRun(ctx context.Context, out call, m *meter) *refusal {
	admitted := false
	err := execution.RetryQuery(ctx, func(ctx context.Context) (err error) {
		admitted, err = c.ledger.Admit(ctx, out.Execution, m.estimate)
		return err
	})
	if err != nil {
		return refuse(http.StatusServiceUnavailable, "sandboxd cannot reach Postgres")
	} else if !admitted {
		return refuse(out.api.finalStatus, "%s: the run has used its max_tokens_per_run of %d", layout.TokenLimitMarker, out.Agent.GetMaxTokensPerRun())
	}
	counted := m.estimate
	m.accounts = append(m.accounts, func(ctx context.Context, usage *apiv1.Usage) error {
		tokens := tokensOf(usage)
		if tokens == counted {
			return nil
		}
		err := c.ledger.Adjust(ctx, out.Execution, tokens-counted)
		if err == nil {
			counted = tokens
		}
		return err
	})
	return nil
}
