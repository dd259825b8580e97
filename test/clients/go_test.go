//go:build integration

package clients

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/structpb"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/pkg/client"
	"github.com/turnstead/turnstead/test/visitor"
)

// goSide has the Go client's side of each scenario.
type goSide struct {
	*client.Client
	t                *testing.T
	env              map[string]string
	session, message string
}

var goScenarios = map[string]func(goSide, context.Context) any{
	"conversation": goSide.conversation, "gateway_killed": goSide.gatewayKilled, "retraction": goSide.retraction, "lost_answer": goSide.lostAnswer,
	"handlers": goSide.handlers, "no_handler": goSide.noHandler, "steering": goSide.steering, "cancel_and_resume": goSide.cancelAndResume,
	"errors": goSide.errors, "pages": goSide.pages, "feed": goSide.feed, "repository": goSide.repository, "publish": goSide.publish,
	"preview": goSide.preview, "terminal": goSide.terminal,
}

func playInGo(t *testing.T, r *rig, scenario, session, message string) []byte {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	g := goSide{t: t, env: r.env, session: session, message: message}
	g.Client = g.connect(r.env["TURNSTEAD_SERVER"], key)
	return must(json.Marshal(goScenarios[scenario](g, ctx)))
}

func (g goSide) connect(server, token string) *client.Client {
	c := must(client.New(server, client.WithToken(token)))
	g.t.Cleanup(func() { _ = c.Close() })
	return c
}

func (g goSide) control(ctx context.Context, action string) {
	response := must(http.DefaultClient.Do(must(http.NewRequestWithContext(ctx, http.MethodGet, g.env["CONTROL"]+"/"+action, nil))))
	must(0, response.Body.Close())
}

func (g goSide) request(agent string) *apiv1.CreateRunRequest {
	return &apiv1.CreateRunRequest{AgentId: agent, SessionId: g.session, Message: g.message}
}

func (g goSide) submit(ctx context.Context, agent string) string {
	return must(g.Submit(ctx, g.request(agent))).GetId()
}

func (g goSide) conversation(ctx context.Context) any {
	first := must(g.Run(ctx, g.request("coder")))
	g.message = "@recall"
	second := must(g.Run(ctx, g.request("coder")))
	session := must(g.Sessions.GetSession(ctx, &apiv1.GetSessionRequest{SessionId: g.session}))
	return []string{first.GetContent(), second.GetContent(), session.GetStatus()}
}

func (g goSide) gatewayKilled(ctx context.Context) any {
	id := g.submit(ctx, "coder")
	var content client.Content
	numbered, count, killed := true, int32(0), false
	for event, err := range g.Watch(ctx, id, 0) {
		content.Add(must(event, err))
		numbered = numbered && event.GetIndex() == count
		count++
		if event.GetText() != nil && !killed {
			killed = true
			g.control(ctx, "kill-gateway")
			g.control(ctx, "release/killed")
		}
	}
	run := must(g.Wait(ctx, id))
	return map[string]any{"numbered": numbered && count == run.GetEventCount(), "text": content.String(), "content": run.GetContent()}
}

func (g goSide) retraction(ctx context.Context) any {
	var content client.Content
	retracted := false
	for event, err := range g.Watch(ctx, g.submit(ctx, "coder"), 0) {
		content.Add(must(event, err))
		if event.GetText() != nil {
			g.control(ctx, "release/cut")
		}
		retracted = retracted || event.GetTextRetracted() != nil
	}
	return map[string]any{"retracted": retracted, "text": content.String()}
}

func (g goSide) lostAnswer(ctx context.Context) any {
	must(g.connect(g.env["LOSSY"], key).Run(ctx, g.request("coder")))
	var contents []string
	for run, err := range g.ListRuns(ctx, &apiv1.ListRunsRequest{SessionId: g.session}) {
		contents = append(contents, must(run, err).GetContent())
	}
	return contents
}

func (g goSide) handlers(ctx context.Context) any {
	lookup := func(_ context.Context, arguments json.RawMessage) (string, error) {
		var asked struct{ Key string }
		must(0, json.Unmarshal(arguments, &asked))
		switch asked.Key {
		case "bad":
			return "", errors.New("no such key")
		case "huge":
			return strings.Repeat("é", 35000), nil
		}
		return "found " + asked.Key, nil
	}
	run := must(g.Finish(ctx, g.submit(ctx, "asker"), client.Handlers{
		Tools: map[string]client.Tool{"lookup": lookup},
		Answer: func(_ context.Context, question string, options []string) (string, error) {
			return question + " " + options[1], nil
		},
		Approve: func(context.Context, *apiv1.ToolCall) (*apiv1.Decision, error) {
			return &apiv1.Decision{Approved: true, Arguments: `{"command": "echo edited"}`}, nil
		},
	}))
	var results [][]any
	for _, call := range run.GetToolCalls() {
		results = append(results, []any{call.GetResult(), call.GetIsError()})
	}
	return results
}

func statusOf(run *apiv1.Run) string {
	return strings.ToLower(strings.TrimPrefix(run.GetStatus().String(), "RUN_STATUS_"))
}

func (g goSide) noHandler(ctx context.Context) any {
	paused := must(g.Finish(ctx, g.submit(ctx, "asker"), client.Handlers{}))
	decision := &apiv1.Decision{ToolCallId: paused.GetAwaitingApproval()[0].GetId(), Result: new("by hand")}
	must(g.Runs.ContinueRun(ctx, &apiv1.ContinueRunRequest{RunId: paused.GetId(), Decisions: []*apiv1.Decision{decision}}))
	return []string{statusOf(paused), must(g.Wait(ctx, paused.GetId())).GetContent()}
}

func (g goSide) steering(ctx context.Context) any {
	id := g.submit(ctx, "coder")
	g.control(ctx, "await/steering")
	must(g.Send(ctx, &apiv1.SendMessageRequest{RunId: id, Message: "and this"}))
	must(g.Interrupt(ctx, id))
	var sent []string
	for event, err := range g.Watch(ctx, id, 0) {
		if message := must(event, err).GetMessageSent(); message != nil {
			sent = append(sent, message.GetText())
		}
	}
	return map[string]any{"sent": sent, "stop_reason": must(g.Wait(ctx, id)).GetStopReason()}
}

func (g goSide) cancelAndResume(ctx context.Context) any {
	id := g.submit(ctx, "coder")
	g.control(ctx, "await-savepoint/"+id)
	must(g.Cancel(ctx, id))
	ended := must(g.Wait(ctx, id))
	g.control(ctx, "release/cancelled")
	must(g.Wait(ctx, must(g.Resume(ctx, &apiv1.ResumeRunRequest{RunId: id})).GetId()))
	var file strings.Builder
	must(0, g.ReadFile(ctx, &apiv1.ReadFileRequest{SessionId: g.session, Path: "file"}, &file))
	return []string{statusOf(ended), file.String()}
}

func (g goSide) errors(ctx context.Context) any {
	g.message = "hello"
	_, unknown := g.Submit(ctx, g.request("nobody"))
	_, refused := g.connect(g.env["TURNSTEAD_SERVER"], "wrong").Submit(ctx, g.request("coder"))
	return [][]any{{client.Reason(unknown), client.Retryable(unknown)}, {client.Reason(refused), client.Retryable(refused)}}
}

func (g goSide) exec(ctx context.Context, script string, metadata map[string]any) {
	req := g.request("coder")
	req.Message = ""
	req.Command = &apiv1.Command{Script: script}
	req.Metadata = must(structpb.NewStruct(metadata))
	must(g.Run(ctx, req))
}

func (g goSide) pages(ctx context.Context) any {
	for i := range 3 {
		g.exec(ctx, fmt.Sprint("echo ", i), map[string]any{"is even": i%2 == 0})
	}
	var scripts []string
	for run, err := range g.ListRuns(ctx, &apiv1.ListRunsRequest{SessionId: g.session, PageSize: 1, Metadata: map[string]string{"is even": "true"}}) {
		scripts = append(scripts, must(run, err).GetMessage())
	}
	return scripts
}

func (g goSide) feed(ctx context.Context) any {
	var types []string
	started := false
	for item, err := range g.WatchFeed(ctx, &apiv1.WatchFeedRequest{SessionId: g.session}) {
		if kind := must(item, err).GetType(); kind != "cursor" && kind != "session.updated" {
			types = append(types, kind)
		}
		if !started {
			started = true
			g.control(ctx, "kill-gateway")
			g.exec(ctx, "true", nil)
		}
		if item.GetType() == "run.completed" {
			break
		}
	}
	return types
}

func (g goSide) repository(ctx context.Context) any {
	req := g.request("coder")
	req.Source = &apiv1.Source{GitUrl: g.env["GIT_URL"], Secret: "git", Username: "deploy"}
	must(g.Run(ctx, req))
	var patch strings.Builder
	must(0, g.Diff(ctx, &apiv1.DiffWorkspaceRequest{SessionId: g.session}, &patch))
	return slices.DeleteFunc(strings.Split(patch.String(), "\n"), func(line string) bool { return !strings.HasPrefix(line, "+") })
}

func (g goSide) publish(ctx context.Context) any {
	settings := must(structpb.NewStruct(map[string]any{"id": "stored", "harness": "claude", "approval_timeout_seconds": "5m"}))
	first := must(g.Components.CreateComponent(ctx, &apiv1.CreateComponentRequest{ComponentType: "agent", Config: settings, Stage: "published"}))
	second := must(g.Components.CreateComponentVersion(ctx, &apiv1.CreateComponentVersionRequest{ComponentId: "stored", Config: settings, Stage: "published"}))
	return []int32{first.GetCurrentVersion(), second.GetVersion()}
}

func (g goSide) preview(ctx context.Context) any {
	g.exec(ctx, g.message, nil)
	preview := must(g.StartPreview(ctx, &apiv1.StartPreviewRequest{SessionId: g.session}))
	return []string{preview.GetName(), visitor.New(g.t, preview.GetUrl()).Await("/index.html", "")}
}

func (g goSide) terminal(ctx context.Context) any {
	g.exec(ctx, g.message, nil)
	terminal := must(g.OpenTerminal(ctx, &apiv1.CreateTerminalRequest{SessionId: g.session}))
	must(0, terminal.Resize(ctx, 100, 30))
	must(0, terminal.Write(ctx, []byte("printf '<%s>' \"$(stty size)\" $(cat file)\r")))
	var screen string
	var code int32
	hasKilled := false
	for piece, err := range terminal.Output(ctx) {
		screen += string(must(piece, err).GetData())
		code = piece.GetExitCode()
		if strings.Contains(screen, "<kept>") && !hasKilled {
			hasKilled = true
			g.control(ctx, "kill-gateway")
			must(0, terminal.Write(ctx, []byte("printf '<%s>' after; exit 3\r")))
		}
	}
	must(0, terminal.Close(ctx))
	var printed []string
	for _, match := range regexp.MustCompile(`<([\w ]+)>`).FindAllStringSubmatch(screen, -1) {
		printed = append(printed, match[1])
	}
	return []any{printed, code}
}
