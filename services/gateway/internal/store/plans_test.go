package store

import (
	"context"
	"regexp"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/turnstead/turnstead/internal/postgres"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// explainer notes the generic plan of each query for rows that it passes on.
type explainer struct {
	postgres.Conn
	// generic is a connection on which every plan is generic.
	generic *pgx.Conn
	schema  string
	plan    string
}

func (e *explainer) Query(ctx context.Context, statement string, args ...any) (pgx.Rows, error) {
	// A list of runs then looks up their savepoints by key, and that plan must not replace the list's own.
	if strings.HasPrefix(statement, "-- name: SavepointList ") {
		return e.Conn.Query(ctx, statement, args...)
	}
	must(e.generic.Exec(ctx, "PREPARE list AS\n"+strings.ReplaceAll(statement, "turnstead.", pgx.Identifier{e.schema}.Sanitize()+".")))
	nulls := strings.TrimSuffix(strings.Repeat("NULL,", len(args)), ",")
	lines := must(pgx.CollectRows(must(e.generic.Query(ctx, "EXPLAIN EXECUTE list("+nulls+")", pgx.QueryExecModeSimpleProtocol)), pgx.RowTo[string]))
	must(e.generic.Exec(ctx, "DEALLOCATE list"))
	e.plan = strings.Join(lines, "\n")
	return e.Conn.Query(ctx, statement, args...)
}

func TestListsUseTheirIndexesUnderAGenericPlan(t *testing.T) {
	db, cfg := filled(t, 10_000, 1000)
	ctx := t.Context()
	conn := &explainer{Conn: db, generic: must(pgx.Connect(ctx, cfg.GetDatabaseUrl())), schema: cfg.GetDatabaseSchema()}
	defer func() { _ = conn.generic.Close(ctx) }()
	must(conn.generic.Exec(ctx, "SET plan_cache_mode = force_generic_plan"))

	// The table of versions is left out: it is only joined by its key, which a hash join may do faster.
	wholeTable := regexp.MustCompile(`Seq Scan on (runs|sessions|tickets|usage|components c)\b`)
	uses := func(index string) {
		t.Helper()
		if !strings.Contains(conn.plan, index) || wholeTable.MatchString(conn.plan) {
			t.Errorf("the plan does not rest on %s:\n%s", index, conn.plan)
		}
	}
	for _, oldestFirst := range []bool{false, true} {
		must(ListRuns(ctx, conn, &apiv1.ListRunsRequest{OldestFirst: oldestFirst}, nil, ""))
		uses("using runs_by_age")
	}
	must(ListRuns(ctx, conn, &apiv1.ListRunsRequest{}, nil, "u1"))
	uses("sessions_by_user")
	must(ListRuns(ctx, conn, &apiv1.ListRunsRequest{}, new(uuid.New()), ""))
	uses("runs_session_uid_session_seq_key")
	must(ListRuns(ctx, conn, &apiv1.ListRunsRequest{RunIds: []string{uuid.NewString()}}, nil, ""))
	uses("runs_pkey")

	for order, index := range map[string]string{"create_time": "sessions_by_age", "update_time": "sessions_by_use", "id": "sessions_id_key"} {
		for _, direction := range []string{" asc", " desc"} {
			must(ListSessions(ctx, conn, &apiv1.ListSessionsRequest{OrderBy: order + direction}, ""))
			uses("using " + index)
		}
	}
	must(ListSessions(ctx, conn, &apiv1.ListSessionsRequest{}, "u1"))
	uses("sessions_by_user")

	must(ListComponents(ctx, conn, &apiv1.ListComponentsRequest{}, Viewer{User: "u1"}))
	uses("components_by_user")
	if _, _, err := ListPublished(ctx, conn, "", Viewer{User: "u1"}, nil, Page{}); err != nil {
		t.Fatal(err)
	}
	uses("components_by_user")
	must(UsageReport(ctx, conn, &apiv1.GetUsageReportRequest{}))
	uses("usage_by_age")
	must(UsageReport(ctx, conn, &apiv1.GetUsageReportRequest{UserId: "u1"}))
	uses("usage_by_user")
}
