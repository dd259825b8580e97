package agentos

import (
	"cmp"
	"context"
	"maps"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/turnstead/turnstead/internal/failure"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/edge"
	"github.com/turnstead/turnstead/services/gateway/internal/sse"
)

var runFields = []string{
	"message", "stream", "background", "session_id", "user_id", "metadata", "output_schema", "stream_events", "version", "factory_input",
	"files", "files_metadata", "images", "input_files", "audio", "videos",
}

// stateFailures end a run before its turn, yet are the run's own result and no fault of the server.
var stateFailures = []failure.Reason{failure.NativeStateMissing, failure.CheckpointDamaged, failure.ComponentDeleted}

var errRunNotFound = failure.New(failure.RunNotFound, "there is no such run in this session of this agent: check all three ids")

func (s *server) createRun(w http.ResponseWriter, r *http.Request) error {
	p := form(r, apiv1.RunService_CreateRun_FullMethodName)
	req := &apiv1.CreateRunRequest{
		AgentId: r.PathValue("agent"), Message: p.required("message"), SessionId: p.text("session_id"), UserId: p.text("user_id"),
		Attachments: p.attachments(), OutputSchema: p.text("output_schema"),
		Metadata: p.jsonObject("metadata"), IdempotencyKey: strings.TrimSpace(r.Header.Get("Idempotency-Key")),
		ComponentType: kindOf(r), Version: int32(p.integer("version", 0, 1, math.MaxInt32)), FactoryInput: p.jsonObject("factory_input"),
	}
	stream := p.boolean("stream", true)
	background := p.boolean("background", false)
	p.boolean("stream_events", true)
	isMember := p.text("run_id") != ""
	dropLocalFields(p)
	if err := cmp.Or(p.err, unsupportedField(p, runFields)); err != nil {
		return err
	}
	var run *apiv1.Run
	var err error
	if isMember {
		run, err = s.createMemberRun(r.Context(), req)
	} else {
		run, err = s.runs.CreateRun(r.Context(), req)
	}
	if err != nil {
		return err
	}
	run = outline(run)
	return s.answerRun(w, r, run, stream, background, func(send sender) {
		switch {
		case isMember:
			s.stream(r.Context(), run, 0, withoutCustomEvents(send))
		case s.info.Config.GetGateway().GetAgentosStrict():
			// Agno's client logs an error for each frame that is not one of the run's events.
			s.stream(r.Context(), run, 0, send)
		default:
			s.tail(r.Context(), run, -1, firstFrame(run), send)
		}
	})
}

// answerRun answers for a run that is under way, in the mode that the caller chose.
func (s *server) answerRun(w http.ResponseWriter, r *http.Request, run *apiv1.Run, stream, background bool, tail func(sender)) (err error) {
	w.Header().Set("X-Run-Id", run.GetId())
	w.Header().Set("X-Session-Id", url.PathEscape(run.GetSessionId()))
	switch {
	case stream:
		events := sse.Open(w)
		defer events.Close()
		tail(sendTo(events))
		return nil
	case background:
		edge.WriteJSON(w, http.StatusAccepted, object{"run_id": run.GetId(), "session_id": run.GetSessionId(), "status": runStatuses[run.GetStatus()]})
		return nil
	}
	run, err = s.runs.WaitRun(r.Context(), &apiv1.WaitRunRequest{RunId: run.GetId()})
	if err != nil {
		return err
	}
	if cause := run.GetFailure(); cause != nil && run.GetStartTime() == nil && !slices.Contains(stateFailures, failure.Reason(cause.GetReason())) {
		edge.WriteJSON(w, http.StatusInternalServerError, object{
			"detail": cause.GetMessage(), "error_type": cause.GetReason(), "run_id": run.GetId(), "session_id": run.GetSessionId(),
		})
		return nil
	}
	return reply(w, runObject(run))
}

// unsupportedField refuses an option rather than run without it.
func unsupportedField(p *params, supported []string) error {
	for _, name := range slices.Sorted(maps.Keys(p.values)) {
		if !slices.Contains(supported, name) && !slices.Contains([]string{"", "null", "[]", "{}", "false"}, strings.ToLower(p.text(name))) {
			return badRequest("the field %.60q is not supported for a sandboxed agent: leave it out", name)
		}
	}
	return nil
}

// outline returns what a stream needs to know of a run, without the text that it would otherwise hold for hours.
func outline(run *apiv1.Run) *apiv1.Run {
	return &apiv1.Run{
		Id: run.GetId(), SessionId: run.GetSessionId(), AgentId: run.GetAgentId(), UserId: run.GetUserId(),
		ComponentType: run.GetComponentType(), ComponentName: run.GetComponentName(), ComponentVersion: run.GetComponentVersion(),
		Status: run.GetStatus(), EventCount: run.GetEventCount(), CreateTime: run.GetCreateTime(), EndTime: run.GetEndTime(),
	}
}

// currentRun returns the outline of a run as it is now, if it belongs to the agent and session, where those are given.
func (s *server) currentRun(ctx context.Context, id, agent, session string) (*apiv1.Run, error) {
	run, err := s.runs.WaitRun(ctx, &apiv1.WaitRunRequest{RunId: id, Timeout: &durationpb.Duration{}})
	if err != nil {
		return nil, err
	}
	return outline(run), checkBelongs(run, agent, session)
}

func checkBelongs(run *apiv1.Run, agent, session string) error {
	if (agent != "" && agent != run.GetAgentId()) || (session != "" && session != run.GetSessionId()) {
		return errRunNotFound
	}
	return nil
}

// isIsolated reports whether the caller is isolated. To such a caller an unknown
// run and another user's must look alike: both are 404.
func (s *server) isIsolated(ctx context.Context) bool {
	caller, err := s.agents.GetCaller(ctx, &apiv1.GetCallerRequest{})
	return err != nil || caller.GetIsolated()
}

func (s *server) getRun(w http.ResponseWriter, r *http.Request) error {
	p := query(r)
	session := p.required("session_id")
	if p.err != nil {
		return p.err
	}
	run, err := s.runs.GetRun(r.Context(), &apiv1.GetRunRequest{RunId: r.PathValue("run")})
	if err := cmp.Or(err, checkBelongs(run, r.PathValue("agent"), session)); err != nil {
		return err
	}
	return reply(w, runObject(run))
}

func (s *server) cancelRun(w http.ResponseWriter, r *http.Request) error {
	run, err := s.currentRun(r.Context(), r.PathValue("run"), r.PathValue("agent"), query(r).text("session_id"))
	if err == nil {
		_, err = s.runs.CancelRun(r.Context(), &apiv1.CancelRunRequest{RunId: run.GetId()})
	} else if run == nil && failure.Is(err, failure.RunNotFound) && !s.isIsolated(r.Context()) {
		err = nil
	}
	if err != nil {
		return err
	}
	return reply(w, object{})
}

func (s *server) resumeRun(w http.ResponseWriter, r *http.Request) error {
	header, err := sse.LastEventID(r)
	p := form(r, apiv1.RunService_WatchRun_FullMethodName)
	last := max(header, int32(p.integer("last_event_index", -1, -1, math.MaxInt32-1)))
	if err := cmp.Or(err, p.err); err != nil {
		return err
	}
	run, err := s.currentRun(r.Context(), r.PathValue("run"), r.PathValue("agent"), p.text("session_id"))
	if err != nil && (!failure.Is(err, failure.RunNotFound) || s.isIsolated(r.Context())) {
		return err
	}
	events := sse.Open(w)
	defer events.Close()
	if err != nil {
		_ = sendTo(events)(controlFrame("error", errorText(err)))
	} else {
		s.resume(r.Context(), run, last, sendTo(events))
	}
	return nil
}

func (s *server) listAgentRuns(w http.ResponseWriter, r *http.Request) error {
	p := query(r)
	req := &apiv1.ListRunsRequest{ComponentType: kindOf(r), AgentId: r.PathValue("agent"), SessionId: p.required("session_id"), Statuses: p.statuses(runStatuses)}
	if p.err != nil {
		return p.err
	}
	return replyList(w, rowsOf(s.runPages(r.Context(), req), runRow))
}

// runPages reads the page of a list that a token names, and returns the next page's token.
type runPages = func(token string) ([]*apiv1.Run, string, error)

// runPages lists the oldest run first.
func (s *server) runPages(ctx context.Context, req *apiv1.ListRunsRequest) runPages {
	return func(token string) ([]*apiv1.Run, string, error) {
		req.OldestFirst = true
		req.PageSize = maxPage
		req.PageToken = token
		page, err := s.runs.ListRuns(ctx, req)
		return page.GetRuns(), page.GetNextPageToken(), err
	}
}
