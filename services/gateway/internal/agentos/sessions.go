package agentos

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"google.golang.org/protobuf/types/known/fieldmaskpb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/failure"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

var sessionOrders = map[string]string{"created_at": "create_time", "updated_at": "update_time", "session_name": "name", "session_id": "id"}

var errSessionNotFound = failure.New(failure.SessionNotFound, "there is no such session of this user: check both ids")

// sessionBody is the JSON that creates, edits or renames a session.
type sessionBody struct {
	ID         string           `json:"session_id"`
	AgentID    string           `json:"agent_id"`
	TeamID     string           `json:"team_id"`
	WorkflowID string           `json:"workflow_id"`
	UserID     string           `json:"user_id"`
	Name       *string          `json:"session_name"`
	State      *structpb.Struct `json:"session_state"`
	Metadata   *structpb.Struct `json:"metadata"`
	Summary    *structpb.Struct `json:"summary"`
}

// session also returns the fields that the body sets.
func (b sessionBody) session(id string) (session *apiv1.Session, mask []string) {
	session = &apiv1.Session{Id: id, AgentId: cmp.Or(b.AgentID, b.TeamID, b.WorkflowID), UserId: b.UserID, State: b.State, Metadata: b.Metadata, Summary: b.Summary}
	if b.Name != nil {
		session.Name = *b.Name
	}
	for field, set := range map[string]bool{"name": b.Name != nil, "state": b.State != nil, "metadata": b.Metadata != nil, "summary": b.Summary != nil} {
		if set {
			mask = append(mask, field)
		}
	}
	return session, mask
}

func sessionRow(session *apiv1.Session) object {
	o := object{
		"session_id": session.GetId(), "session_name": session.GetName(), "session_type": session.GetComponentType(), idKey(session): session.GetAgentId(),
		"created_at": rfc3339(session.GetCreateTime()), "updated_at": rfc3339(session.GetUpdateTime()),
	}
	setText(o, "user_id", session.GetUserId())
	setStruct(o, "metadata", session.GetMetadata())
	setStruct(o, "session_state", session.GetState())
	return o
}

// replySession adds the history that the agent remembers: that of the completed runs.
func (s *server) replySession(ctx context.Context, w http.ResponseWriter, code int, session *apiv1.Session) error {
	id := session.GetId()
	about := sessionRow(session)
	about["agent_session_id"] = id
	setStruct(about, "session_summary", session.GetSummary())
	out := newLongReply(w, code)
	if err := out.members(about); err != nil {
		return out.end(err)
	}
	usage := &apiv1.Usage{}
	out.member("chat_history")
	err := out.list(func(add func(object) error) error {
		return eachItem(s.runPages(ctx, &apiv1.ListRunsRequest{SessionId: id}), func(run *apiv1.Run) error {
			usage.Add(run.GetUsage())
			return addHistory(run, add)
		})
	})
	// A token that may write sessions and not read them gets no history.
	if err != nil && !failure.Is(err, failure.PermissionDenied) {
		return out.end(err)
	}
	totals := metrics(usage)
	return out.end(out.members(object{"metrics": totals, "total_tokens": totals["total_tokens"]}))
}

func addHistory(run *apiv1.Run, add func(object) error) error {
	if run.GetStatus() != apiv1.RunStatus_RUN_STATUS_COMPLETED {
		return nil
	}
	run.ToolCalls = nil
	for _, message := range messages(run) {
		if err := add(message); err != nil {
			return err
		}
	}
	return nil
}

func sessionType(p *params) string {
	kind := strings.ToLower(p.text("type"))
	if kind != "" && titles[kind] == "" {
		p.addError("enum", "type", "Input should be agent, team or workflow")
	}
	return kind
}

func (s *server) listSessions(w http.ResponseWriter, r *http.Request) error {
	p := query(r)
	paging := p.paging(sessionOrders)
	kind := sessionType(p)
	if p.err != nil {
		return p.err
	}
	return replyPage(w, paging, sessionRow, func(size, skip int32, token string) ([]*apiv1.Session, string, int32, error) {
		list, err := s.sessions.ListSessions(r.Context(), &apiv1.ListSessionsRequest{
			AgentId: p.text("component_id"), UserId: p.text("user_id"), NameContains: p.text("session_name"),
			ComponentType: kind, OrderBy: paging.orderBy, PageSize: size, Skip: skip, PageToken: token,
		})
		return list.GetSessions(), list.GetNextPageToken(), list.GetTotalSize(), err
	})
}

func (s *server) createSession(w http.ResponseWriter, r *http.Request) error {
	var body sessionBody
	p := query(r)
	kind := sessionType(p)
	if err := cmp.Or(p.err, readJSON(r, apiv1.SessionService_CreateSession_FullMethodName, &body)); err != nil {
		return err
	}
	session, _ := body.session(body.ID)
	if kind != "" && kind != component.AgentType && session.GetAgentId() == "" {
		return badRequest("a session has the type of its component: give the %s_id", kind)
	}
	session, err := s.sessions.CreateSession(r.Context(), &apiv1.CreateSessionRequest{Session: session})
	if err != nil {
		return err
	}
	return s.replySession(r.Context(), w, http.StatusCreated, session)
}

// checkUser applies the `user_id` parameter, with which a caller that sees every session can narrow a request.
func (s *server) checkUser(r *http.Request, id string) error {
	user := query(r).text("user_id")
	if user == "" || s.isIsolated(r.Context()) {
		return nil
	}
	session, err := s.sessions.GetSession(r.Context(), &apiv1.GetSessionRequest{SessionId: id})
	if err == nil && session.GetUserId() != user {
		return errSessionNotFound
	}
	return err
}

func (s *server) getSession(w http.ResponseWriter, r *http.Request) error {
	session, err := s.sessions.GetSession(r.Context(), &apiv1.GetSessionRequest{SessionId: r.PathValue("session")})
	if err := cmp.Or(err, s.checkUser(r, r.PathValue("session"))); err != nil {
		return err
	}
	return s.replySession(r.Context(), w, http.StatusOK, session)
}

func (s *server) updateSession(w http.ResponseWriter, r *http.Request) error {
	var body sessionBody
	if err := readJSON(r, apiv1.SessionService_UpdateSession_FullMethodName, &body); err != nil {
		return err
	}
	return s.editSession(w, r, body)
}

func (s *server) renameSession(w http.ResponseWriter, r *http.Request) error {
	var body sessionBody
	if err := readJSON(r, apiv1.SessionService_UpdateSession_FullMethodName, &body); err != nil {
		return err
	}
	if body.Name == nil {
		return missingField("body", "session_name")
	}
	return s.editSession(w, r, sessionBody{Name: body.Name})
}

func (s *server) editSession(w http.ResponseWriter, r *http.Request, body sessionBody) error {
	session, mask := body.session(r.PathValue("session"))
	if err := s.checkUser(r, session.GetId()); err != nil {
		return err
	}
	session, err := s.sessions.UpdateSession(r.Context(), &apiv1.UpdateSessionRequest{Session: session, UpdateMask: &fieldmaskpb.FieldMask{Paths: mask}})
	if err != nil {
		return err
	}
	return s.replySession(r.Context(), w, http.StatusOK, session)
}

func (s *server) deleteSession(w http.ResponseWriter, r *http.Request) error {
	return s.deleteAll(w, r, []string{r.PathValue("session")})
}

func (s *server) deleteSessions(w http.ResponseWriter, r *http.Request) error {
	var body struct {
		IDs []string `json:"session_ids"`
	}
	if err := readJSON(r, apiv1.SessionService_DeleteSession_FullMethodName, &body); err != nil {
		return err
	}
	if body.IDs == nil {
		return missingField("body", "session_ids")
	}
	return s.deleteAll(w, r, body.IDs)
}

// deleteAll deletes those that exist. Only to an isolated caller is a missing one an error.
func (s *server) deleteAll(w http.ResponseWriter, r *http.Request, ids []string) error {
	var missing error
	for _, id := range ids {
		err := s.checkUser(r, id)
		if err == nil {
			_, err = s.sessions.DeleteSession(r.Context(), &apiv1.DeleteSessionRequest{SessionId: id})
		}
		if failure.Is(err, failure.SessionNotFound) {
			missing = err
		} else if err != nil {
			return err
		}
	}
	if missing != nil && s.isIsolated(r.Context()) {
		return missing
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

func (s *server) forkSession(w http.ResponseWriter, r *http.Request) error {
	id := r.PathValue("session")
	original, err := s.sessions.GetSession(r.Context(), &apiv1.GetSessionRequest{SessionId: id})
	if err := cmp.Or(err, s.checkUser(r, id)); err != nil {
		return err
	}
	if original.GetAgentId() != r.PathValue("agent") {
		return failure.New(failure.SessionNotFound, "the session belongs to %q: name that one in the path", original.GetAgentId())
	}
	fork, err := s.workspaces.ForkSession(r.Context(), &apiv1.ForkSessionRequest{SessionId: id})
	if err != nil {
		return err
	}
	return reply(w, object{"session_id": fork.GetId(), "forked_from_session_id": id})
}
