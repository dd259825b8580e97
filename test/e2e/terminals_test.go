//go:build integration && linux

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/docker/docker/api/types/container"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/sys/unix"

	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/pkg/client"
)

func TestAShellIsARealTerminalOnACopy(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude", "savepoint_seconds: 0.05")).start()
	_, first := r.shell("s", "echo published > file")
	run := r.submit("s", "@run echo saved-on-the-way > file; touch marker", "@hold middle")
	r.awaitSavedFile(run, "marker")

	term := r.shellOnTerminal(`"$0" shell s; echo "exit $?"; stty -a`)
	term.Await("Changes are not saved")
	term.Await("/workspace$ ")
	term.Type("cat file; echo changed > file\r")
	term.Await("saved-on-the-way")
	check(t, unix.IoctlSetWinsize(int(term.Device.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: 33, Col: 111}))
	term.Type("until [ \"$(stty size)\" = '33 111' ]; do sleep 0.05; done; echo size-$((1+1))\r")
	term.Await("size-2")
	term.Type("bash -c 'echo sleeping-$((1+2)); exec sleep 1d'\r")
	term.Await("sleeping-3")
	term.Type("\x03")
	term.Await("/workspace$ ")
	term.Type("sleep 1d & exit 7\r")
	term.Await("exit 7\r\nspeed")
	term.Await(" icanon")
	r.holds("s")

	r.model.Release("middle")
	r.await(run, statusCompleted)
	equal(t, "the session's file", r.exec("s", "cat file"), "saved-on-the-way")

	piped := r.cli("shell", "s", "--at", first.GetId())
	piped.Stdin = strings.NewReader("seq 500000; cat file; false")
	got := piped.result()
	equal(t, "the exit code of a script on a pipe", got.code, 1)
	equal(t, "its output is whole", strings.Count(got.stdout, "\r\n") > 500000 && strings.Contains(got.stdout, "\n500000\r\npublished\r\n"), true)
}

func TestATerminalNeedsExecAndWorksOverAWebSocket(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "auth: {jwt: {secret_env: JWT}}\n"+agent("claude"))
	w.env["JWT"] = "a secret of at least thirty-two bytes"
	r := w.start()
	tokenOf := func(user, scopes string) string {
		return must(jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{"sub": user, "scopes": scopes}).SignedString([]byte(w.env["JWT"])))(t)
	}
	const all = "agents:run agents:read agents:exec sessions:read"
	r.Client = must(client.New(r.url, client.WithToken(tokenOf("ann", all))))(t)
	defer func() { _ = r.Close() }()
	r.exec("s", "echo anns > file")
	terminal := must(r.OpenTerminal(t.Context(), &apiv1.CreateTerminalRequest{SessionId: "s"}))(t)
	browsers := must(r.Sessions.CreateSessionToken(t.Context(), &apiv1.CreateSessionTokenRequest{SessionId: "s"}))(t).GetToken()

	connect := func(greeting string) *websocket.Conn {
		socket, _, err := websocket.Dial(t.Context(), r.url+"/v1/sessions/s/terminals/"+terminal.GetId()+"/socket", nil) //nolint:bodyclose // The library closes it.
		check(t, err)
		t.Cleanup(func() { _ = socket.CloseNow() })
		check(t, socket.Write(t.Context(), websocket.MessageText, []byte(greeting)))
		return socket
	}
	readUntil := func(socket *websocket.Conn, want string) (text string) {
		for !strings.Contains(text, want) {
			_, frame, err := socket.Read(t.Context())
			if err != nil {
				t.Fatalf("want %q, got %q and %v", want, text, err)
			}
			text += string(frame)
		}
		return text
	}
	for token, refused := range map[string]struct {
		status int
		reason string
	}{
		"wrong":  {http.StatusUnauthorized, "unauthenticated"},
		browsers: {http.StatusForbidden, "permission_denied"},
		tokenOf("ann", "agents:run sessions:read"): {http.StatusForbidden, "agents:exec"},
		tokenOf("bob", all):                        {http.StatusNotFound, "session_not_found"},
	} {
		status, _ := fetch(t, "POST", r.url+"/v1/sessions/s/terminals", "{}", "Authorization", "Bearer "+token)
		equal(t, "the status for "+refused.reason, status, refused.status)
		readUntil(connect(fmt.Sprintf(`{"token": %q}`, token)), refused.reason)
	}

	socket := connect(fmt.Sprintf(`{"token": %q, "columns": 90, "rows": 20}`, tokenOf("ann", all)))
	check(t, socket.Write(t.Context(), websocket.MessageBinary, []byte("echo $(cat file) $(stty size)\r")))
	seen := readUntil(socket, "anns 20 90")
	check(t, socket.CloseNow())

	socket = connect(fmt.Sprintf(`{"token": %q, "offset": %d}`, tokenOf("ann", all), len(seen)))
	check(t, socket.Write(t.Context(), websocket.MessageText, []byte(`{"columns": 70, "rows": 10}`)))
	check(t, socket.Write(t.Context(), websocket.MessageBinary, []byte("stty size; exit 4\r")))
	rest := readUntil(socket, `{"exit_code":4}`)
	contains(t, "what a second socket gets", rest, "10 70")
	equal(t, "it repeats what the first has had", strings.Contains(rest, "anns"), false)
}

func TestATerminalEndsWithItsComputer(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude")).start()
	must(r.Sessions.CreateSession(t.Context(), &apiv1.CreateSessionRequest{Session: &apiv1.Session{Id: "empty", AgentId: "coder"}}))(t)
	terminal := must(r.OpenTerminal(t.Context(), &apiv1.CreateTerminalRequest{SessionId: "empty"}))(t)
	check(t, terminal.Write(t.Context(), []byte("true\r")))
	check(t, r.docker.ContainerRemove(t.Context(), r.containersOf(terminal.GetId())[0], container.RemoveOptions{Force: true}))
	var last error
	for _, err := range terminal.Output(t.Context()) {
		last = err
	}
	equal(t, "why its output ends", client.Reason(last), "computer_lost")
	equal(t, "why a write fails", client.Reason(terminal.Write(t.Context(), []byte("true\r"))), "computer_lost")
	r.holds()
}

func TestAUsersPreviewGivesWayBeforeTheirTerminal(t *testing.T) {
	t.Parallel()
	r := newWorld(t, "queue: {max_running_per_user: 2}\n"+agent("claude", withFileServer)).start()
	r.await(must(r.submitFor("ann", "hello"))(t), statusCompleted)
	older, _ := r.previewOf("ann")
	r.awaitPreview(older, previewReady)
	terminal := must(r.OpenTerminal(t.Context(), &apiv1.CreateTerminalRequest{SessionId: "ann"}))(t)
	check(t, terminal.Write(t.Context(), []byte("true\r")))

	must(r.submitFor("ann", "@hold running"))(t)
	r.arrival("running")
	pgtest.Eventually(t, "one of the two has given way", func() bool {
		return len(r.containersOf(older.GetId()))+len(r.containersOf(terminal.GetId())) == 1
	})
	check(t, terminal.Write(t.Context(), []byte("true\r")))
	r.awaitPreview(older, previewWaiting)
}

func TestAWaitingTerminalKeepsItsSavepoint(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "previews: {max_per_user: 1}\n"+agent("claude", "savepoint_seconds: 0.05", withFileServer))
	w.cfg.Checkpoints.CollectIntervalSeconds = 0.05
	r := w.start()
	run := must(r.submitFor("ann", "@run echo one > page", "@hold one", "@run echo two > page", "@hold two", "@run echo three > page"))(t)
	blocker, v := r.previewOf("ann")
	v.Await("/page", "one")
	terminal := must(r.OpenTerminal(t.Context(), &apiv1.CreateTerminalRequest{SessionId: "ann"}))(t)

	r.model.Release("one")
	v.Await("/page", "two")
	later := must(r.OpenTerminal(t.Context(), &apiv1.CreateTerminalRequest{SessionId: "ann"}))(t)
	check(t, later.Close(t.Context()))
	r.model.Release("two")
	r.await(run, statusCompleted)
	pgtest.Eventually(t, "the later savepoint has been collected", func() bool {
		_, err := r.Workspaces.ListFiles(t.Context(), &apiv1.ListFilesRequest{SessionId: "ann", CheckpointId: later.GetCheckpointId()})
		return client.Reason(err) == "checkpoint_not_found"
	})

	must(r.Previews.DeletePreview(t.Context(), &apiv1.DeletePreviewRequest{SessionId: "ann", PreviewId: blocker.GetId()}))(t)
	check(t, terminal.Write(t.Context(), []byte("grep -q one page; exit\r")))
	for piece, err := range terminal.Output(t.Context()) {
		check(t, err)
		equal(t, "the exit code", piece.GetExitCode(), 0)
	}
}
