//go:build integration

package e2e

import (
	"bufio"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"net/textproto"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/docker/docker/api/types/container"

	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/secrets"
	"github.com/turnstead/turnstead/internal/snapshot/snapshottest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/pkg/client"
	"github.com/turnstead/turnstead/test/tlstest"
	"github.com/turnstead/turnstead/test/visitor"
)

const (
	previewAsleep  = apiv1.PreviewStatus_PREVIEW_STATUS_ASLEEP
	previewWaiting = apiv1.PreviewStatus_PREVIEW_STATUS_WAITING
	previewReady   = apiv1.PreviewStatus_PREVIEW_STATUS_READY

	// withApp is the sandbox of an agent whose preview is test/previewapp.
	withApp = "sandbox: {image: IMAGE, previews: {web: {command: ./app, port: 8000}}}"
)

// withFileServer is the sandbox of an agent whose preview needs nothing in the workspace.
var withFileServer = fmt.Sprintf("sandbox: {image: IMAGE, previews: {web: {command: %q, port: 8000}}}", visitor.FileServer)

// importApp gives a user's session test/previewapp.
func (r *replica) importApp(session, user string) {
	r.t.Helper()
	req := &apiv1.ImportWorkspaceRequest{SessionId: session, AgentId: "coder", UserId: user}
	must(r.Import(r.t.Context(), req, visitor.Archive(r.t, visitor.BuildApp(r.t))))(r.t)
}

func (r *replica) preview(req *apiv1.StartPreviewRequest) (*apiv1.Preview, *visitor.Visitor) {
	r.t.Helper()
	started := must(r.StartPreview(r.t.Context(), req))(r.t)
	return started, visitor.New(r.t, started.GetUrl())
}

func (r *replica) previewOf(session string) (*apiv1.Preview, *visitor.Visitor) {
	r.t.Helper()
	return r.preview(&apiv1.StartPreviewRequest{SessionId: session})
}

func (r *replica) awaitPreview(p *apiv1.Preview, want apiv1.PreviewStatus) (now *apiv1.Preview) {
	r.t.Helper()
	pgtest.Eventually(r.t, "the preview is "+want.String(), func() bool {
		now = must(r.Previews.GetPreview(r.t.Context(), &apiv1.GetPreviewRequest{SessionId: p.GetSessionId(), PreviewId: p.GetId()}))(r.t)
		return now.GetStatus() == want
	})
	return now
}

// containersOf lists those of a preview or a terminal, which have its id in their names.
func (w *world) containersOf(id string) (ids []string) {
	for _, c := range w.containers() {
		if strings.Contains(c.Names[0], strings.ReplaceAll(id, "-", "")) {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

func inPreview(v *visitor.Visitor, script string) string {
	return strings.TrimSpace(v.Do(http.MethodPost, "/run", script).Body)
}

func TestAPreviewFollowsItsSessionInPlace(t *testing.T) {
	t.Parallel()
	// The collector takes every savepoint and checkpoint that it may, as soon as it can.
	w := newWorld(t, agent("claude", "savepoint_seconds: 0.05", withApp))
	w.cfg.Checkpoints.CollectIntervalSeconds = 0.05
	r := w.start()
	r.importApp("s", "")
	_, first := r.shell("s", "mkdir old; echo one > page; echo gone > old/tracked")
	started, v := r.previewOf("s")
	_, pinned := r.preview(&apiv1.StartPreviewRequest{SessionId: "s", RunId: first.GetId()})
	v.Await("/page", "one")
	server := v.Get("/started").Body
	inPreview(v, "mkdir .cache; echo mine | tee .cache/built old/built")

	run := r.submit("s", "@run echo two > page; rm -r old", "@hold middle", "@run echo three > page", "@say done")
	r.arrival("middle")
	v.Await("/page", "two")
	equal(t, "what is left after the savepoint", inPreview(v, "ls old; cat .cache/built"), "built\nmine")
	r.model.Release("middle")
	r.await(run, statusCompleted)
	v.Await("/page", "three")
	pinned.Await("/page", "one")

	cancelled := r.submit("s", "@run echo lost > page", "@hold cancelled")
	v.Await("/page", "lost")
	must(r.Cancel(t.Context(), cancelled.GetId()))(t)
	v.Await("/page", "three")
	must(r.Workspaces.RewindSession(t.Context(), &apiv1.RewindSessionRequest{SessionId: "s", RunId: first.GetId()}))(t)
	v.Await("/page", "one")
	equal(t, "the server's start", v.Get("/started").Body, server)
	equal(t, "what the session has of the preview's files", r.exec("s", "ls -A . old | tr '\\n' ' '"), ".: app old page  old: tracked")

	again, _ := r.preview(&apiv1.StartPreviewRequest{SessionId: "s", Name: " Web "})
	equal(t, "the preview that a second start finds", again.GetId(), started.GetId())
	must(r.Sessions.DeleteSession(t.Context(), &apiv1.DeleteSessionRequest{SessionId: "s"}))(t)
	v.AwaitStatus("/", http.StatusNotFound, "gone")
	r.holds()
}

func TestAPreviewDropsTheFilesOfACancelledFirstRun(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude", "savepoint_seconds: 0.05", withFileServer)).start()
	run := r.submit("s", "@run echo lost > page", "@hold cancelled")
	started, v := r.previewOf("s")
	v.Await("/page", "lost")
	must(r.Cancel(t.Context(), run.GetId()))(t)
	pgtest.Eventually(t, "the preview shows no checkpoint", func() bool { return r.awaitPreview(started, previewReady).GetCheckpointId() == "" })
	equal(t, "the page", v.Await("/page", ""), "")
}

func TestAPreviewCarriesHTTPEventsAndSocketsThroughAnyGateway(t *testing.T) {
	t.Parallel()
	w := newWorld(t, agent("claude", withApp))
	r, other := w.start(), w.start()
	r.importApp("s", "")
	started := must(r.StartPreview(t.Context(), &apiv1.StartPreviewRequest{SessionId: "s"}))(t)
	v := visitor.Through(t, started.GetUrl(), strings.TrimPrefix(other.url, "http://"))

	// This request is no page, so it waits for the server.
	large := string(snapshottest.Random(1, 5<<20))
	equal(t, "a large body came back whole", v.Do(http.MethodPost, "/echo", large).Body == large, true)

	events := must(v.Client.Do(must(http.NewRequestWithContext(t.Context(), http.MethodGet, v.Origin+"/events", nil))(t)))(t)
	defer events.Body.Close()
	equal(t, "the first event of an open stream", must(bufio.NewReader(events.Body).ReadString('\n'))(t), "data: first\n")

	socket, _, err := websocket.Dial(t.Context(), v.Origin+"/socket", &websocket.DialOptions{HTTPClient: v.Client, HTTPHeader: http.Header{"Origin": {v.Origin}}}) //nolint:bodyclose // The library closes it.
	check(t, err)
	defer func() { _ = socket.CloseNow() }()
	check(t, socket.Write(t.Context(), websocket.MessageText, []byte("there and back")))
	_, echoed, err := socket.Read(t.Context())
	equal(t, "the socket's echo", string(must(echoed, err)(t)), "there and back")

	following := must(other.Previews.WatchPreviewLog(t.Context(), &apiv1.WatchPreviewLogRequest{SessionId: "s", PreviewId: started.GetId(), Follow: true}))(t)
	contains(t, "the log so far", must(following.Recv())(t).GetText(), "listening on")
	v.Get("/request?later")
	for text := ""; !strings.Contains(text, "request later"); {
		text += must(following.Recv())(t).GetText()
	}
	contains(t, "the command line's log", r.cli("previews", "log", "s").result().stdout, "listening on", "request later")
}

func TestAPreviewSeesNoCredentialAndActsOnlyOnItsOwnOrigin(t *testing.T) {
	t.Parallel()
	const key = "the-shared-key-of-this-test-installation"
	w := newWorld(t, "auth: {security_key_env: KEY}\npreviews: {content_security_policy: strict}\n"+agent("claude", withApp))
	w.env["KEY"] = key
	r := w.start()
	r.Client = must(client.New(r.url, client.WithToken(key)))(t)
	defer func() { _ = r.Close() }()
	r.importApp("s", "")
	must(r.Workspaces.ForkSession(t.Context(), &apiv1.ForkSessionRequest{SessionId: "s", NewSessionId: "fork"}))(t)
	started, v := r.previewOf("s")
	other, _ := r.previewOf("fork")
	gateway := strings.TrimPrefix(r.url, "http://")
	_, token, _ := strings.Cut(started.GetUrl(), "=")
	_, othersToken, _ := strings.Cut(other.GetUrl(), "=")
	v.Await("/started", "")

	stranger := visitor.Stranger(t, v.Origin, gateway)
	for what, answer := range map[string]visitor.Answer{
		"no cookie":               stranger.Get("/"),
		"the API's key":           stranger.Get("/v1/agents", "Authorization", "Bearer "+key),
		"another preview's token": stranger.Get("/?turnstead_token=" + othersToken),
		"the token as a cookie":   stranger.Get("/", "Cookie", "turnstead-preview="+token),
	} {
		equal(t, what, answer.Status, http.StatusUnauthorized)
	}
	status, _ := fetch(t, "GET", r.url+"/v1/agents", "", "Authorization", "Bearer "+token)
	equal(t, "the token at the API", status, http.StatusUnauthorized)
	equal(t, "the API's path at the preview's host", v.Get("/v1/agents", "Authorization", "Bearer "+key).Status, http.StatusNotFound)
	equal(t, "where the token leads", stranger.Get("//elsewhere.test/a?raw&turnstead_token="+token).Header.Get("Location"), "/elsewhere.test/a?raw")

	seen := v.Do(http.MethodPost, "/request?raw&turnstead_token="+token, "", "Authorization", "Bearer "+key, "Cookie", `own={"a": 1}`, "Origin", v.Origin, "Referer", v.Origin+"/page").Body
	contains(t, "what the server sees", seen, `"Cookie":["own={\"a\": 1}"]`, `"Host":["localhost:8000"]`, `"Origin":["http://localhost:8000"]`, `"Referer":["http://localhost:8000/page"]`, `"Query":["raw"]`)
	equal(t, "it sees a credential: "+seen, strings.Contains(seen, key) || strings.Contains(seen, "turnstead"), false)
	contains(t, "the app's own token", v.Get("/request", "Authorization", "Bearer own").Body, "Bearer own")

	for what, headers := range map[string][]string{
		"a sibling's fetch":  {"Sec-Fetch-Site", "same-site", "Sec-Fetch-Mode", "no-cors"},
		"a sibling's socket": {"Origin", "http://" + other.GetId() + ".localhost"},
		"a service worker":   {"Service-Worker", "script"},
	} {
		equal(t, what, v.Get("/request", headers...).Status, http.StatusForbidden)
	}

	answer := v.Get("/headers?" + url.Values{
		"Set-Cookie": {"own=1; Domain=localhost; HttpOnly", "turnstead-preview=forged"}, "Location": {"http://127.0.0.1:8000/next?a#b"},
		"Nel": {"{}"}, "Clear-Site-Data": {`"cookies"`}, "Access-Control-Allow-Origin": {"*"},
	}.Encode()).Header
	equal(t, "its cookies", fmt.Sprint(answer["Set-Cookie"]), "[own=1; HttpOnly]")
	equal(t, "its redirect", answer.Get("Location"), "/next?a#b")
	equal(t, "what would act elsewhere", answer.Get("Nel")+answer.Get("Clear-Site-Data")+answer.Get("Access-Control-Allow-Origin"), "")
	contains(t, "its policy", answer.Get("Content-Security-Policy"), "default-src 'self'")

	tracing := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{Got1xxResponse: func(status int, header textproto.MIMEHeader) error {
		return fmt.Errorf("an interim answer has passed: %d %v", status, header)
	}})
	hinted := must(v.Client.Do(must(http.NewRequestWithContext(tracing, http.MethodGet, v.Origin+"/hints", nil))(t)))(t)
	check(t, hinted.Body.Close())
	equal(t, "the answer after early hints", hinted.StatusCode, http.StatusOK)

	equal(t, "delete", turnstead(t, []string{"TURNSTEAD_SERVER=" + r.url, "TURNSTEAD_KEY=" + key}, "previews", "delete", "s").result().code, 0)
	equal(t, "the cookie of a deleted preview", v.Get("/").Status, http.StatusNotFound)
}

func TestAPreviewHasOnlyItsOwnSecretsAndNoModel(t *testing.T) {
	t.Parallel()
	certificate := tlstest.Write(t, t.TempDir())
	echo := newSite(t, certificate)
	sandbox := fmt.Sprintf("sandbox: {image: IMAGE, allow_hosts: [%q], previews: {web: {command: ./app, port: 8000, secrets: [OWN]}}}", echo.address)
	w := newWorld(t, fmt.Sprintf("proxy: {ca_file: %q}\n", certificate.Cert)+agent("claude", "secrets: [AGENTS]", sandbox))
	w.env[secrets.DefaultKeyVariable] = secretsKey
	r := w.start()
	r.putSecret("", "OWN", "the-previews-value", echo.address)
	r.putSecret("", "AGENTS", "the-agents-value", echo.address)
	r.importApp("s", "")
	r.complete("s", "@say a private conversation")
	// A run of the session is live meanwhile, so the relay would take its computer's calls.
	r.submit("s", "@hold live")
	r.arrival("live")
	calls := len(r.model.Requests())

	_, v := r.previewOf("s")
	inPreview(v, fmt.Sprintf(`curl -s -H "X-Token: $OWN" %s; curl -s -H "X-Token: %s$AGENTS" %[1]s`, echo.URL, secrets.Placeholder("AGENTS")))
	equal(t, "what the host got", fmt.Sprint(echo.received()), fmt.Sprint([]string{"the-previews-value", secrets.Placeholder("AGENTS")}))
	contains(t, "a call to the relay", inPreview(v, `curl -s -d '{"model": "m", "messages": []}' 127.0.0.1:17421/v1/messages`), "no run is executing")
	equal(t, "model calls", len(r.model.Requests()), calls)
	equal(t, "files with the conversation", inPreview(v, "grep -rl 'private conversation' /runtime | wc -l"), "0")
}

func TestAPreviewSaysThatItStartsAndWhyItFails(t *testing.T) {
	t.Parallel()
	previews := fmt.Sprintf(`{web: {command: bash serve, port: 8000}, mute: {command: "echo on the wrong port; sleep 1d", port: 8000, start_seconds: 0.2},
		restarts: {command: %q, port: 8000, restart_on_change: true}}`, "cp serve /tmp/copy; cd /tmp; exec "+visitor.FileServer)
	r := newWorld(t, agent("claude", "sandbox: {image: IMAGE, previews: "+previews+"}")).start()
	r.exec("s", `printf '%s\n' 'until [ -e go ]; do sleep 0.05; done' "printf '\\033[31m<b>no such module\\033[0m \\377\\n' >&2; exit 3" > serve`)
	refusal(t, r.cli("preview", "s"), "mute, restarts, web")
	refusal(t, r.cli("preview", "s", "web", "--at", "0199e000-0000-7000-8000-000000000000"), "has no checkpoint")

	_, v := r.preview(&apiv1.StartPreviewRequest{SessionId: "s", Name: "web"})
	page := v.Get("/", "Accept", "text/html")
	equal(t, "the status while it starts", page.Status, http.StatusServiceUnavailable)
	contains(t, "the page while it starts", page.Body, "is starting", `http-equiv="refresh"`)

	r.exec("s", "touch go")
	v.AwaitStatus("/", http.StatusBadGateway, "exited with code 3")
	contains(t, "the page of a failure", v.Get("/", "Accept", "text/html").Body, "<pre>&lt;b&gt;no such module \uFFFD")
	contains(t, "the log, without colours", r.cli("previews", "log", "s", "web").result().stdout, "<b>no such module \uFFFD")
	failed := r.cli("preview", "s", "mute").result()
	equal(t, "the command line's exit code", failed.code, 1)
	contains(t, "its complaint", failed.stderr, "on the wrong port", "has not listened on port 8000")

	_, restarts := r.preview(&apiv1.StartPreviewRequest{SessionId: "s", Name: "restarts"})
	restarts.Await("/copy", "no such module")
	r.exec("s", "cat > serve <<'EOF'\n"+visitor.FileServer+"\nEOF")
	v.Await("/serve", "perl")
	restarts.Await("/copy", "perl")
}

func TestAPreviewSleepsWakesAndOutlastsLosses(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "previews: {idle_seconds: 2}\n"+agent("claude", "warm_computer_seconds: 0", withApp))
	r := w.start()
	r.importApp("s", "")
	started, v := r.previewOf("s")
	servers := map[string]bool{v.Await("/started", ""): true}
	r.awaitPreview(started, previewAsleep)
	r.holds()
	r.exec("s", "echo while asleep > page")
	v.Await("/page", "while asleep")
	servers[v.Get("/started").Body] = true

	check(t, r.docker.ContainerRemove(t.Context(), r.containersOf(started.GetId())[0], container.RemoveOptions{Force: true}))
	servers[v.Await("/started", "")] = true
	equal(t, "starts of the server", len(servers), 3)

	// The next services keep it awake for long, so a new start could only be their doing.
	w.cfg.Previews.IdleSeconds = 600
	next := w.start()
	r.stop()
	_, v = next.previewOf("s")
	before := v.Await("/started", "")
	last := w.start()
	next.stop()
	_, v = last.previewOf("s")
	last.exec("s", "echo after the restart > page")
	v.Await("/page", "after the restart")
	equal(t, "the server's start", v.Get("/started").Body, before)
}

func TestAPreviewStaysAwakeWhileTheCommandLineWaitsForIt(t *testing.T) {
	t.Parallel()
	slow := fmt.Sprintf("sandbox: {image: IMAGE, previews: {web: {command: %q, port: 8000}}}", "sleep 4; exec "+visitor.FileServer)
	r := newWorld(t, "previews: {idle_seconds: 2}\n"+agent("claude", slow)).start()
	r.exec("s", "true")
	contains(t, "the preview", r.cli("preview", "s", "--json").result().stdout, previewReady.String())
}

func TestAPreviewNeverKeepsARunFromAComputer(t *testing.T) {
	t.Parallel()
	for name, limit := range map[string]string{"of the node": "nodes: {max_computers: 1}", "of the user": "queue: {max_running_per_user: 1}"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newWorld(t, limit+"\n"+agent("claude", withFileServer)).start()
			r.await(must(r.submitFor("ann", "@run echo one > page"))(t), statusCompleted)
			started, v := r.previewOf("ann")
			v.Await("/page", "one")

			run := must(r.submitFor("ann", "@run echo two > page", "@hold running"))(t)
			r.arrival("running")
			contains(t, "what the preview waits for", r.awaitPreview(started, previewWaiting).GetWaitingFor(), strings.Trim(strings.Fields(limit)[1], "{:"))
			v.AwaitStatus("/", http.StatusServiceUnavailable, "waiting")
			r.holds("ann")
			r.model.Release("running")
			r.await(run, statusCompleted)
			v.Await("/page", "two")
		})
	}
}

func TestAUsersPreviewsAreLimited(t *testing.T) {
	t.Parallel()
	r := newWorld(t, "previews: {max_per_user: 1}\n"+agent("claude", withFileServer)).start()
	run := r.await(must(r.submitFor("ann", "hello"))(t), statusCompleted)
	r.await(must(r.submitFor("bob", "hello"))(t), statusCompleted)
	first, _ := r.previewOf("ann")
	second, _ := r.preview(&apiv1.StartPreviewRequest{SessionId: "ann", RunId: run.GetId()})
	bobs, _ := r.previewOf("bob")
	r.awaitPreview(first, previewReady)
	r.awaitPreview(bobs, previewReady)
	contains(t, "why the second waits", second.GetWaitingFor(), "previews.max_per_user")
	contains(t, "the list", r.cli("previews", "list", "ann").result().stdout, first.GetId()+"  web", "ready", "waiting", run.GetId())

	must(r.Previews.DeletePreview(t.Context(), &apiv1.DeletePreviewRequest{SessionId: "ann", PreviewId: first.GetId()}))(t)
	r.awaitPreview(second, previewReady)
}

func TestDevLeavesNoPreviewSpareOrDiskBehind(t *testing.T) {
	t.Parallel()
	w := newWorld(t, agent("claude", strings.Replace(withFileServer, "IMAGE", "IMAGE, workspace_storage: disk, spare_computers: 1", 1)))
	embedded := strings.Replace(w.yaml, fmt.Sprintf("database_url: %q", w.cfg.GetDatabaseUrl()), "", 1)
	dir := must(os.MkdirTemp("", "turnstead-dev-"))(t)
	defer func() { _ = os.RemoveAll(dir) }()
	server := serve(t, nil, "dev", "--config", writeFile(t, "turnstead.yaml", embedded), "--data-dir", dir, "--listen", "127.0.0.1:0", "--grpc-listen", "127.0.0.1:0")
	r := w.connect(server.URL)
	r.exec("s", "true")
	started, _ := r.previewOf("s")
	r.awaitPreview(started, previewReady)
	check(t, server.Stop())
	equal(t, "containers", len(w.containers()), 0)
	equal(t, "volumes", len(w.volumes()), 0)
}
