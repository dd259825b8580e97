package store

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/postgres"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// wantPages checks that a list, read page by page, has the values that a plain statement selects.
func wantPages[Item any](t *testing.T, db *postgres.DB, statement string, value func(Item) string, page func(token string) ([]Item, string)) {
	t.Helper()
	want := must(pgx.CollectRows(must(db.Query(t.Context(), statement)), pgx.RowTo[string]))
	var got []string
	token := ""
	for len(got) <= len(want) {
		var items []Item
		items, token = page(token)
		for _, item := range items {
			got = append(got, value(item))
		}
		if token == "" {
			break
		}
	}
	if len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("%s:\n got %q\nwant %q", statement, got, want)
	}
}

func TestSessionsAndTicketsInEveryOrder(t *testing.T) {
	db, _ := filled(t, 30, 3)
	for _, direction := range []string{"asc", "desc"} {
		for _, user := range []string{"", "u1"} {
			for field, column := range map[string]string{"create_time": "created_at", "update_time": "updated_at", "name": "name", "id": "id"} {
				statement := fmt.Sprintf("SELECT id FROM turnstead.sessions WHERE component_id = 'a0' AND user_id LIKE '%s%%' ORDER BY %s %s, uid %[3]s", user, column, direction)
				wantPages(t, db, statement, (*apiv1.Session).GetId, func(token string) ([]*apiv1.Session, string) {
					req := &apiv1.ListSessionsRequest{AgentId: "a0", NameContains: "NAME", OrderBy: field + " " + direction, PageSize: 3, PageToken: token}
					list := must(ListSessions(t.Context(), db, req, user))
					return list.GetSessions(), list.GetNextPageToken()
				})
			}
			for field, column := range map[string]string{"create_time": "created_at", "update_time": "updated_at"} {
				statement := fmt.Sprintf("SELECT run_id::text FROM turnstead.tickets WHERE status = 'failed' AND user_id LIKE '%s%%' ORDER BY %s %s, run_id %[3]s", user, column, direction)
				wantPages(t, db, statement, (*apiv1.Ticket).GetRunId, func(token string) ([]*apiv1.Ticket, string) {
					list := must(ListTickets(t.Context(), db, &apiv1.ListTicketsRequest{
						UserId: user, Statuses: []apiv1.RunStatus{apiv1.RunStatus_RUN_STATUS_FAILED}, OrderBy: field + " " + direction, PageSize: 3, PageToken: token,
					}))
					return list.GetTickets(), list.GetNextPageToken()
				})
			}
		}
	}
}

func TestRunsByEveryQuery(t *testing.T) {
	db, _ := filled(t, 30, 3)
	ctx := t.Context()
	session := must(GetSession(ctx, db, "s1"))
	failedIDs := must(pgx.CollectRows(must(db.Query(ctx, "SELECT id::text FROM turnstead.runs WHERE status = 'failed'")), pgx.RowTo[string]))
	hoursAgo := func(hours float64) *timestamppb.Timestamp {
		return timestamppb.New(time.Now().Add(-time.Duration(hours * float64(time.Hour))))
	}
	for _, direction := range []string{"asc", "desc"} {
		for condition, req := range map[string]*apiv1.ListRunsRequest{
			"true":                  {},
			"s.component_id = 'a1'": {AgentId: "a1", ComponentType: "agent"},
			"s.user_id = 'u1' AND r.status = 'failed'":            {UserId: "u1", Statuses: []apiv1.RunStatus{apiv1.RunStatus_RUN_STATUS_FAILED}},
			"s.user_id = 'u2' AND r.status = 'failed'":            {UserId: "u2", RunIds: append(failedIDs, "not an id")},
			"now() - r.created_at BETWEEN '90 min' AND '210 min'": {CreatedAfter: hoursAgo(3.5), CreatedBefore: hoursAgo(1.5)},
		} {
			statement := fmt.Sprintf("SELECT r.id::text FROM turnstead.runs r JOIN turnstead.sessions s ON s.uid = r.session_uid WHERE %s ORDER BY r.created_at %s, r.id %[2]s", condition, direction)
			req.OldestFirst = direction == "asc"
			wantPages(t, db, statement, (*apiv1.Run).GetId, func(token string) ([]*apiv1.Run, string) {
				req.PageSize, req.PageToken = 3, token
				list := must(ListRuns(ctx, db, req, nil, ""))
				return list.GetRuns(), list.GetNextPageToken()
			})
		}
		statement := fmt.Sprintf("SELECT id::text FROM turnstead.runs WHERE session_uid = '%s' ORDER BY session_seq %s", session.UID, direction)
		wantPages(t, db, statement, (*apiv1.Run).GetId, func(token string) ([]*apiv1.Run, string) {
			list := must(ListRuns(ctx, db, &apiv1.ListRunsRequest{OldestFirst: direction == "asc", PageSize: 1, PageToken: token}, &session.UID, "u1"))
			return list.GetRuns(), list.GetNextPageToken()
		})
	}
	for what, list := range map[string]*apiv1.ListRunsResponse{
		"another user than the owner": must(ListRuns(ctx, db, &apiv1.ListRunsRequest{UserId: "u1"}, nil, "u2")),
		"another owner's session":     must(ListRuns(ctx, db, &apiv1.ListRunsRequest{}, &session.UID, "u2")),
		"an id that is no UUID":       must(ListRuns(ctx, db, &apiv1.ListRunsRequest{RunIds: []string{"x"}}, nil, "")),
		"a status that is unknown":    must(ListRuns(ctx, db, &apiv1.ListRunsRequest{Statuses: []apiv1.RunStatus{99}}, nil, "")),
	} {
		if len(list.GetRuns()) > 0 {
			t.Errorf("%s gave %d runs", what, len(list.GetRuns()))
		}
	}
}

func TestComponentsNodesAndUsageByPages(t *testing.T) {
	db, _ := filled(t, 30, 3)
	ctx := t.Context()
	for _, viewer := range []Viewer{{All: true}, {User: "u1"}} {
		statement := fmt.Sprintf("SELECT name FROM turnstead.components WHERE user_id LIKE '%s%%' ORDER BY ", viewer.User)
		wantPages(t, db, statement+"created_at DESC, uid DESC", (*apiv1.Component).GetName, func(token string) ([]*apiv1.Component, string) {
			list := must(ListComponents(ctx, db, &apiv1.ListComponentsRequest{PageSize: 3, PageToken: token}, viewer))
			return list.GetComponents(), list.GetNextPageToken()
		})
		wantPages(t, db, statement+"created_at, uid", (*apiv1.Agent).GetName, func(token string) ([]*apiv1.Agent, string) {
			agents, next, err := ListPublished(ctx, db, "", viewer, nil, Page{Size: 3, Token: token})
			return must(agents, err), next
		})
	}

	must(db.Exec(ctx, "INSERT INTO turnstead.nodes (id, provider, name, capacity) SELECT id, 'docker', name, 1 FROM turnstead.sessions"))
	must(db.Exec(ctx, "INSERT INTO turnstead.node_servers (node_id, address, expires_at) SELECT id, 'address', now() FROM turnstead.nodes"))
	wantPages(t, db, "SELECT id FROM turnstead.nodes ORDER BY name, id", (*apiv1.Node).GetId, func(token string) ([]*apiv1.Node, string) {
		list := must(ListNodes(ctx, db, Page{Size: 4, Token: token}, ""))
		return list.GetNodes(), list.GetNextPageToken()
	})

	userAndRuns := func(total *apiv1.UsageTotal) string { return fmt.Sprint(total.GetUserId(), " ", total.GetRuns()) }
	statement := "SELECT user_id || ' ' || count(*) FROM turnstead.usage GROUP BY ended_at, user_id ORDER BY ended_at, user_id"
	wantPages(t, db, statement, userAndRuns, func(token string) ([]*apiv1.UsageTotal, string) {
		report := must(UsageReport(ctx, db, &apiv1.GetUsageReportRequest{Period: "hour", PageSize: 2, PageToken: token}))
		return report.GetTotals(), report.GetNextPageToken()
	})
}

func TestAPageOfPreviewsIsWholeHoweverLargeItsRunsAre(t *testing.T) {
	db, _ := filled(t, 10, 1)
	large := must(proto.Marshal(&storedv1.Submission{Message: strings.Repeat("x", maxReadBytes/6)}))
	must(db.Exec(t.Context(), "UPDATE turnstead.runs SET submission = $1", large))
	for _, c := range []struct {
		preview bool
		want    []int
	}{
		{preview: true, want: []int{15, 5}},
		{preview: false, want: slices.Repeat([]int{2}, 10)},
	} {
		var sizes []int
		wantPages(t, db, "SELECT id::text FROM turnstead.runs ORDER BY created_at DESC, id DESC", (*apiv1.Run).GetId, func(token string) ([]*apiv1.Run, string) {
			list := must(ListRuns(t.Context(), db, &apiv1.ListRunsRequest{Preview: c.preview, PageSize: 15, PageToken: token}, nil, ""))
			sizes = append(sizes, len(list.GetRuns()))
			return list.GetRuns(), list.GetNextPageToken()
		})
		if !slices.Equal(sizes, c.want) {
			t.Errorf("with preview %v, the pages had %v runs", c.preview, sizes)
		}
	}
}

func TestAPageTokenOfTheFirstReleaseGoesOn(t *testing.T) {
	db, _ := filled(t, 10, 1)
	for order, column := range map[string]string{"create_time": "created_at", "name": "name"} {
		sorted := " FROM turnstead.sessions ORDER BY " + column + ", uid"
		var token []byte
		must(0, db.QueryRow(t.Context(), "SELECT json_build_object('Key', "+column+"::text, 'ID', uid::text, 'List', '0123456789ab')"+sorted+" OFFSET 2 LIMIT 1").Scan(&token))
		wantPages(t, db, "SELECT id"+sorted+" OFFSET 3", (*apiv1.Session).GetId, func(next string) ([]*apiv1.Session, string) {
			req := &apiv1.ListSessionsRequest{OrderBy: order + " asc", PageSize: 3, PageToken: cmp.Or(next, base64.RawURLEncoding.EncodeToString(token))}
			list := must(ListSessions(t.Context(), db, req, ""))
			return list.GetSessions(), list.GetNextPageToken()
		})
	}
}
