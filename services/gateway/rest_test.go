package gateway_test

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/structpb"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const invalid = "details.0.reason=invalid_argument"

func TestRESTRuns(t *testing.T) {
	g := start(t, "")
	run := "/v1/runs/" + g.call("POST /v1/runs", "\uFEFF"+`{"agentId":"coder","message":"a;b%"}`).is(200, "status=RUN_STATUS_PENDING").get("id")
	g.call("GET "+run+":wait?timeout=0.01s", "").is(200, "status=RUN_STATUS_PENDING", "message=a;b%")
	g.call("POST "+run+":cancel", "").is(200, "cancellation_stage=CANCELLATION_STAGE_PENDING")
	g.call("GET "+run+":wait", "").is(200, "status=RUN_STATUS_CANCELLED")
	g.call("GET /v1/runs?statuses=RUN_STATUS_PENDING", "").is(200, "runs.#=0")
	g.call("GET /v1/runs/"+noSuchID+":watch", "").is(404, "code=5", "details.0.reason=run_not_found", "details.0.domain=turnstead")
	g.call("POST /v1/runs", `{"agent_id":"coder"}`).is(400, invalid, "details.1.field_violations.0.field=message")
	g.call("POST /v1/runs", `{"agent_id":"coder","mesage":"hi"}`).is(400, invalid)
	g.call("GET /v1/nowhere", "").is(404)
	g.call("PUT /v1/runs", "").is(405)
}

func TestPageTokens(t *testing.T) {
	g := start(t, "")
	var runs []string
	for _, session := range []string{"c", "a", "b", "a", "a"} {
		runs = append(runs, g.submit(session))
	}
	newest := slices.Clone(runs)
	slices.Reverse(newest)
	for _, c := range []struct {
		list, field string
		want        []string
	}{
		{"runs?oldest_first=true", "runs.0.id", runs},
		{"runs?session_id=a", "runs.0.id", []string{runs[4], runs[3], runs[1]}},
		{"tickets?", "tickets.0.run_id", newest},
		{"sessions?", "sessions.0.id", []string{"b", "a", "c"}},
		{"sessions?order_by=id", "sessions.0.id", []string{"a", "b", "c"}},
		{"agents?", "agents.0.id", []string{"coder", "other"}},
	} {
		token := ""
		for i, want := range c.want {
			token = g.call("GET /v1/"+c.list+"&page_size=1&page_token="+token, "").is(200, c.field+"="+want).get("next_page_token")
			equal(t, c.list+" has ended", token == "", i == len(c.want)-1)
		}
		g.call("GET /v1/"+c.list+"&page_token=junk", "").is(400, invalid)
	}
	token := g.call("GET /v1/runs?page_size=1", "").get("next_page_token")
	g.call("GET /v1/runs?oldest_first=true&page_token="+token, "").is(400, "details.1.field_violations.0.field=page_token")
}

func TestOddSessionIDs(t *testing.T) {
	g := start(t, "")
	for _, id := range []string{"a/b", "a//../b/", "a:b", "a:", "x:watch", "a b", "100%", "a%2Fb", "a+b?c#d", "žluť/会话", `'; --"`} {
		g.call("POST /v1/sessions", fmt.Sprintf(`{"id":%q}`, id)).is(200, "id="+id)
		for _, path := range []string{url.PathEscape(id), strings.ReplaceAll(url.QueryEscape(id), "+", "%20")} {
			g.call("GET /v1/sessions/"+path, "").is(200, "id="+id)
			g.call("PATCH /v1/sessions/"+path, `{"name":"n"}`).is(200, "id="+id, "name=n")
			g.call("GET /sessions/"+path, "").is(200, "session_id="+id)
		}
		g.call(createRun, background+"&session_id="+url.QueryEscape(id)).is(202, "session_id="+id)
		g.call("GET /sessions/"+url.PathEscape(id)+"/runs", "").is(200, "#=1")
		g.call("DELETE /v1/sessions/"+url.PathEscape(id), "").is(200)
	}
	g.call("GET /v1/sessions", "").is(200, "total_size=0")
	for _, id := range []string{".", "..", "/"} {
		g.call(createRun, background+"&session_id="+id).is(422)
	}
}

func TestPatchSession(t *testing.T) {
	g := start(t, "")
	g.call("POST /v1/sessions", `{"id":"s","name":"n","metadata":{"a":1},"state":{"b":2}}`).is(200)
	g.call("PATCH /v1/sessions/s", `{"metadata":{"c":{"d":3}}}`).is(200, "metadata=map[c:map[d:3]]", "name=n", "state.b=2")
	g.call("PATCH /v1/sessions/s", `{}`).is(200, "name=n", "state.b=2")
	g.call("PATCH /v1/sessions/s", `{"name":"","metadata":{}}`).is(200, "name=", "metadata=map[]", "state.b=2")
	g.call("PATCH /v1/sessions/s?update_mask=state", `{"name":"ignored"}`).is(200, "name=", "state=<absent>")
	g.call("PATCH /v1/sessions/s", `{"user_id":"bob"}`).is(400, invalid)
	g.call("PATCH /v1/sessions/none", `{"name":"n"}`).is(404)
}

func TestOpenAPIOrder(t *testing.T) {
	g := start(t, "")
	response := must(g.request("GET /openapi.json", ""))
	defer response.Body.Close()
	text := must(io.ReadAll(response.Body))
	var spec struct {
		Tags  []struct{ Name string }
		Paths map[string]any
	}
	equal(t, "decoding", json.Unmarshal(text, &spec), nil)
	var tags, groups, operations []string
	for _, tag := range spec.Tags {
		tags = append(tags, tag.Name)
	}
	for _, match := range regexp.MustCompile(`"operationId": "(\w+)"(?s:.*?)"tags": \[\s*"(\w+)"`).FindAllStringSubmatch(string(text), -1) {
		operations = append(operations, match[1])
		groups = append(groups, match[2])
	}
	shapes := map[string]bool{}
	for path := range spec.Paths {
		shapes[wildcard.ReplaceAllString(path, "{}")] = true
	}
	equal(t, "paths that differ in more than a parameter's name", len(shapes), len(spec.Paths))
	equal(t, "each service's routes are together, in the order of the tags", fmt.Sprint(slices.Compact(groups)), fmt.Sprint(tags))
	create := slices.Index(operations, "CreateRun")
	equal(t, "creating comes before watching", create >= 0 && create < slices.Index(operations, "WatchRun"), true)
	for name, service := range g.service.Services() {
		for _, method := range service.Methods {
			if strings.HasPrefix(name, "turnstead.") && !method.IsServerStream && !method.IsClientStream {
				equal(t, method.Name+" is described", slices.Contains(operations, method.Name), true)
			}
		}
	}
}

func TestSizeLimits(t *testing.T) {
	g := start(t, "gateway: {max_attachment_bytes: 1000, max_message_bytes: 1000, max_metadata_bytes: 100}")
	x := func(n int) string { return strings.Repeat("x", n) }
	names := func(d document, setting string) {
		t.Helper()
		equal(t, d.label+" names "+setting, strings.Contains(d.label, setting), true)
	}
	const queued = "stream=false&background=true&message="
	g.call(createRun, queued+x(1000)+"&session_id="+strings.Repeat("é", 256), "Idempotency-Key", x(512)).is(202)
	g.call("POST /v1/runs", `{"agent_id":"coder","message":"`+strings.Repeat(`\u0001`, 1000)+`"}`).is(200)
	names(g.call(createRun, queued+x(1001)).is(413, "error_type=too_large"), "gateway.max_message_bytes")
	names(g.call(createRun, background+`&metadata={"a":"`+x(100)+`"}`).is(413), "gateway.max_metadata_bytes")
	names(g.call("PATCH /sessions/s", `{"session_state":{"a":"`+x(100)+`"}}`).is(413), "gateway.max_metadata_bytes")
	names(g.call(createRun, background+"&session_id="+x(257)).is(422), "256")
	names(g.call(createRun, background+"&user_id="+x(257)).is(422), "256")
	names(g.call(createRun, background, "Idempotency-Key", x(513)).is(422), "512")
	names(g.call("POST /v1/sessions", `{"name":"`+x(1025)+`"}`).is(400), "1024")
	g.call(createRun, queued+x(4<<20)).is(413, "error_type=too_large")
	g.call("POST /v1/runs", x(4<<20)).is(413, "details.0.reason=too_large")
	_, err := g.runs.CreateRun(g.ctx, &apiv1.CreateRunRequest{AgentId: "coder", Message: x(4 << 20)})
	equal(t, "gRPC", status.Code(err), codes.ResourceExhausted)
	g.socket().ask(`{"action":"start-agent","agent_id":"coder","message":%q}`, x(1001)).has("error_type=too_large")
	g.call("GET /queue/jobs", "").is(200, "meta.total_count=2")
}

func TestBadInputIsNeverTheServersFault(t *testing.T) {
	g := start(t, "")
	id := g.submit("s")
	g.call("POST /v1/runs/"+id+":cancel", "").is(200)
	check := func(route, body string, headers ...string) {
		t.Helper()
		if d := g.call(route, body, headers...); d.code >= 500 {
			t.Errorf("status %d: %s", d.code, d.label)
		}
	}
	deep := strings.Repeat(`{"a":`, 4000) + "1" + strings.Repeat("}", 4000)
	for _, bad := range []string{"\xff", "\x00", "-1", "2147483647", "99999999999999999999", "1e999", `\ud800`, `\u0000`, deep} {
		escaped := url.QueryEscape(bad)
		if bad != deep {
			for _, route := range g.routes() {
				if strings.Contains(route, "{") {
					check(wildcard.ReplaceAllLiteralString(route, escaped), "")
				}
			}
			for path, keys := range map[string]string{
				"/sessions": "limit page sort_by user_id session_name", "/sessions/s/runs": "status created_after created_before user_id",
				"/queue/jobs": "page session_id", "/v1/runs": "page_size page_token session_id run_ids statuses created_after",
				"/v1/sessions": "skip order_by name_contains", "/v1/usage": "period user_id", "/v1/runs/" + id + ":watch": "start_index",
				"/v1/runs/" + id + ":wait": "timeout",
			} {
				for key := range strings.FieldsSeq(keys) {
					check("GET "+path+"?"+key+"="+escaped, "")
				}
			}
		}
		for _, field := range []string{"message", "session_id", "user_id", "metadata"} {
			check(createRun, field+"="+escaped+"&"+background)
			check("POST /v1/runs", `{"agent_id":"coder","`+field+`":"`+bad+`"}`)
		}
		check("POST /agents/coder/runs/"+id+"/resume", "last_event_index="+escaped)
		for _, route := range []string{"POST /sessions", "PATCH /sessions/s", "POST /v1/sessions", "PATCH /v1/sessions/s"} {
			for _, body := range []string{bad, `{"metadata":{"a":` + bad + `}}`, `{"metadata":{"` + bad + `":1}}`, `{"name":"` + bad + `"}`, `{"session_name":"` + bad + `"}`} {
				check(route, body)
			}
		}
	}
	g.call(createRun, "message=%C3&message=%A9").is(422)
	g.call("POST /sessions", "{\"session_id\":\"\xff\"}").is(422)
	for _, header := range []string{"Authorization", "Idempotency-Key", "X-Forwarded-For", "X-Forwarded-Host", "Grpc-Metadata-A", "Grpc-Timeout", "Cookie"} {
		check("POST /v1/runs", `{"agent_id":"coder","message":"hi"}`, header, "\xff")
		check(createRun, background, header, "\xff")
	}
	for _, value := range []*structpb.Value{structpb.NewNumberValue(math.NaN()), {}} {
		metadata := &structpb.Struct{Fields: map[string]*structpb.Value{"a": value}}
		_, err := g.runs.CreateRun(g.ctx, &apiv1.CreateRunRequest{AgentId: "coder", Message: "hi", Metadata: metadata})
		equal(t, "metadata that JSON cannot hold", status.Code(err), codes.InvalidArgument)
	}
	for _, list := range []string{"/v1/runs?page_size=1000", "/v1/sessions?page_size=1000", "/sessions?limit=1000", "/queue/jobs?limit=1000"} {
		g.call("GET "+list, "").is(200)
	}
}
