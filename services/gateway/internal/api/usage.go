package api

import (
	"cmp"
	"context"

	"github.com/turnstead/turnstead/internal/budget"
	"github.com/turnstead/turnstead/internal/failure"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/store"
)

// spender returns the user whose spending a request is about. An admin gets
// whomever the request names, which may be nobody. Any other caller gets its own subject.
func spender(caller *auth.Principal, named string) (string, error) {
	if caller.IsAdmin {
		return named, nil
	}
	if caller.Subject == "" || (named != "" && named != caller.Subject) {
		return "", failure.New(failure.PermissionDenied, "a token may read only the usage and budget of its own subject: any other needs the scope %s", auth.Admin)
	}
	return caller.Subject, nil
}

func (s tickets) GetUsageReport(ctx context.Context, req *apiv1.GetUsageReportRequest) (*apiv1.UsageReport, error) {
	caller := auth.From(ctx)
	user, err := spender(caller, req.GetUserId())
	if err != nil {
		return nil, err
	}
	groups, err := store.ParseGrouping(req.GetGroupBy())
	if err != nil {
		return nil, err
	}
	// Such a report lists the ids of all the user's sessions.
	if groups.Session {
		if err := caller.Require("", auth.SessionsRead); err != nil {
			return nil, err
		}
	}
	req.UserId = user
	return store.UsageReport(ctx, s.DB, req)
}

func (s tickets) GetBudget(ctx context.Context, req *apiv1.GetBudgetRequest) (*apiv1.Budget, error) {
	caller := auth.From(ctx)
	user, err := spender(caller, cmp.Or(req.GetUserId(), caller.Subject))
	if err != nil {
		return nil, err
	}
	return budget.Get(ctx, s.DB, s.Config, user)
}
