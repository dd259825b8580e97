package budget

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/turnstead/turnstead/internal/budget/internal/sql"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/postgres"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// Get returns a user's limits, with what is left of each.
func Get(ctx context.Context, conn postgres.Conn, cfg *configv1.Config, user string) (*apiv1.Budget, error) {
	limits, _, err := readLimits(ctx, conn, cfg, user)
	return &apiv1.Budget{UserId: user, Limits: limits}, err
}

// Check fails with budget_exceeded if the user could not make a model call now.
func Check(ctx context.Context, conn postgres.Conn, cfg *configv1.Config, user string) error {
	if !Applies(cfg, user) {
		return nil
	}
	limits, now, err := readLimits(ctx, conn, cfg, user)
	if err != nil {
		return err
	}
	return refusal(limits, now)
}

// readLimits also returns the time by the database's clock.
func readLimits(ctx context.Context, conn postgres.Conn, cfg *configv1.Config, user string) ([]*apiv1.BudgetLimit, time.Time, error) {
	spent, err := sql.New(conn).SpendingSum(ctx, user)
	if err != nil {
		return nil, time.Time{}, fmt.Errorf("read the user's spending: %w", err)
	}
	return limitsOf(cfg, user, spent), spent.Now, nil
}

// Ledger charges model calls to their users. It keeps nothing in memory, so all replicas agree.
type Ledger struct {
	Config *configv1.Config
	DB     *postgres.DB
}

// Applies reports whether a user's calls must be charged.
func (l Ledger) Applies(user string) bool { return Applies(l.Config, user) }

// Charge admits a call to an entry of `models` while something remains of each of the user's
// limits, and counts its estimate. It fails with budget_exceeded, or with model_error if the
// user has a limit in dollars and the call no price. Any other error comes from Postgres.
//
// correct replaces what has been counted for the call with its usage so far. It may be
// called any number of times, by one goroutine. The call stays in the day on which it began.
func (l Ledger) Charge(ctx context.Context, user, entry string, models []string, estimate *apiv1.Usage) (correct func(context.Context, *apiv1.Usage) error, err error) {
	rates, priced := ratesFor(l.Config.GetModels()[entry], models)
	c := &charge{db: l.DB, user: user, rates: rates, counted: rates.amountOf(estimate)}
	err = l.DB.Tx(ctx, "charge a model call", func(tx *postgres.Tx) error {
		// The lock has each of a user's calls see the estimates of those before it.
		if err := tx.Lock(ctx, "budget "+user); err != nil {
			return err
		}
		limits, now, err := readLimits(ctx, tx, l.Config, user)
		if err != nil {
			return err
		}
		if err := refusal(limits, now); err != nil {
			return err
		}
		inDollars := slices.ContainsFunc(limits, func(limit *apiv1.BudgetLimit) bool { return limit.GetUnit() == Dollars })
		if inDollars && !priced {
			return failure.New(failure.ModelError,
				"the model %.100q has no price, and the user's budget is in dollars: use another model, or ask the operator to add it to models.%s.prices", strings.Join(models, " or "), entry)
		}
		c.began = now
		return c.add(ctx, tx, c.counted)
	})
	if failure.Is(err, failure.BudgetExceeded) {
		telemetry.BudgetRefusals.WithLabelValues("model_call").Inc()
	}
	if err != nil {
		return nil, err
	}
	return c.correct, nil
}

// charge is one call's part of its user's spending.
type charge struct {
	db      *postgres.DB
	user    string
	rates   rates
	began   time.Time
	counted amount
}

func (c *charge) correct(ctx context.Context, usage *apiv1.Usage) error {
	total := c.rates.amountOf(usage)
	if total == c.counted {
		return nil
	}
	difference := amount{tokens: total.tokens - c.counted.tokens, microdollars: total.microdollars - c.counted.microdollars}
	if err := c.add(ctx, c.db, difference); err != nil {
		return err
	}
	c.counted = total
	return nil
}

func (c *charge) add(ctx context.Context, conn postgres.Conn, more amount) error {
	return sql.New(conn).SpendingAdd(ctx, sql.SpendingAddParams{UserID: c.user, Began: c.began, Tokens: more.tokens, Microdollars: more.microdollars})
}
