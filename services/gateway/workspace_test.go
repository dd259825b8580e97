package gateway_test

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/snapshot/snapshottest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/checkpointd"
	"github.com/turnstead/turnstead/test/files"
)

const workspace = "/v1/sessions/s/workspace"

func (g replica) put(query string, entries ...string) document {
	return g.call("PUT "+workspace+query, string(files.Tar(entries...)))
}

func (g replica) fetch(path string, headers ...string) (*http.Response, string) {
	response := must(g.request("GET "+path, "", headers...))
	defer response.Body.Close()
	return response, string(must(io.ReadAll(response.Body)))
}

// names lists the tar at a path.
func (g replica) names(path string) string {
	_, body := g.fetch(path)
	var names []string
	for archive := tar.NewReader(strings.NewReader(body)); ; {
		h, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return strings.Join(names, " ")
		}
		names = append(names, must(h, err).Name)
	}
}

func TestWorkspaceInAndOut(t *testing.T) {
	g := start(t, "")
	first := g.put("?agent_id=coder&user_id=ann", "a/page.html=<p>0123456789", "a/\xff=raw", "z->/etc", ".agno/note=n").
		is(200, "checkpoint.origin=CHECKPOINT_ORIGIN_IMPORT", "checkpoint.recovery_point=true").get("checkpoint.id")
	g.call("GET /v1/sessions/s", "").is(200, "agent_id=coder", "user_id=ann")
	page := g.call("GET /v1/sessions/s/files?path=/workspace/a&page_size=1", "").is(200, "files.0.path=a/page.html", "files.0.size_bytes=13")

	g.put("?path=b/c&strip_components=1", "top/d=1").is(200)
	g.put("?merge=true", "b/e=2").is(200)
	equal(t, "merged", g.names(workspace+"?path=b"), "c/ c/d e")
	last := g.put("", "only=1\n").is(200).get("checkpoint.id")
	equal(t, "replaced", g.names(workspace), ".agno/ .agno/note only")
	g.call("GET /v1/sessions/s/files?path=a&page_token="+page.get("next_page_token"), "").is(200, "files.#=1", "files.0.raw_path=YS//")

	file := "/v1/sessions/s/file?checkpoint_id=" + first + "&path="
	response, body := g.fetch(file+"a/page.html", "Range", "bytes=4-6")
	equal(t, "range", response.Status+" "+body, "206 Partial Content 123")
	equal(t, "type", response.Header.Get("Content-Type"), "application/octet-stream")
	equal(t, "disposition", response.Header.Get("Content-Disposition"), "attachment; filename=page.html")
	for path, code := range map[string]int{"a": 400, "z": 400, "z/passwd": 404, "../x": 400, "only": 404} {
		g.call("GET "+file+path, "").is(code)
	}
	_, patch := g.fetch("/v1/sessions/s/diff?from_id=" + first)
	equal(t, "patch", strings.Contains(patch, "+++ b/only\n@@ -0,0 +1,1 @@\n+1\n"), true)

	log := g.call("GET /v1/sessions/s/checkpoints?page_size=3", "").is(200, "checkpoints.#=3", "checkpoints.0.id="+last)
	g.call("GET /v1/sessions/s/checkpoints?page_token="+log.get("next_page_token"), "").is(200, "checkpoints.#=1", "checkpoints.0.id="+first)
	g.call("POST /v1/sessions/s:fork", `{"new_session_id":"t"}`).is(200, "id=t", "user_id=ann", "agent_id=coder")
	g.call("POST /v1/sessions/s:fork", `{"new_session_id":"t"}`).is(409)
	g.call("POST /v1/sessions/t:rewind", `{"checkpoint_id":"`+first+`"}`).is(404)
	g.call("POST /v1/sessions/s:rewind", `{"checkpoint_id":"`+first+`"}`).is(200, "recovery_point=true")
	equal(t, "rewound", g.names(workspace+"?path=a"), "page.html \xff")

	g.call("POST /v1/runs", `{"agent_id":"coder","session_id":"s","user_id":"ann","message":"hi"}`).is(200)
	g.put("", "late=1").is(409)
	g.call("POST /v1/sessions/s:rewind", `{"checkpoint_id":"`+last+`"}`).is(409)
	g.call("DELETE /v1/sessions/s", "").is(200)
	equal(t, "the fork of a deleted session", g.names("/v1/sessions/t/workspace"), ".agno/ .agno/note only")
}

func TestRefusedImportsChangeNothing(t *testing.T) {
	g := start(t, "")
	g.cfg.Checkpoints.MaxEntries = 3
	g.cfg.Checkpoints.MaxPathBytes = 10
	g.cfg.Agents[0].Sandbox.WorkspaceBytes = 1 << 20
	g.put("", "a=1", "../b=2").is(400)
	g.put("", "a=1", "b=", "c=", "d=").is(413)
	g.put("", "12345/12345=").is(413)
	g.put("?agent_id=coder", "a="+strings.Repeat("x", 2<<20)).is(413)
	g.put("?agent_id=nobody", "a=1").is(404)
	g.call("GET /v1/sessions/s", "").is(404)

	g.put("?agent_id=coder", "a=1", "1234/12345=").is(200)
	g.put("?merge=true", "c=3").is(413)
	g.put("?marge=true", "c=3").is(400)
	g.put("?agent_id=other", "c=3").is(404)
	g.call("PUT "+workspace, string(files.Tar("b=2", "c=3")[:1024])).is(400)
	g.call("GET /v1/sessions/s/checkpoints", "").is(200, "checkpoints.#=1")
}

func TestAnImportMustFitTheMount(t *testing.T) {
	g := start(t, "")
	g.cfg.Agents[0].Sandbox.WorkspaceBytes = 16 << 20
	numbered := func(count int, format string) (entries []string) {
		for i := range count {
			entries = append(entries, fmt.Sprintf(format, i))
		}
		return entries
	}
	// The mount has 4,096 inodes, and its own directory takes one.
	g.put("?agent_id=coder", numbered(2048, "implied%d/empty=")...).is(413)
	g.put("?agent_id=coder", numbered(4095, "empty%d=")...).is(200)
	g.put("?merge=true", "another=").is(413)
	// It has 4,096 pages too, and a link with a long target takes one.
	links := numbered(300, "link%d->"+strings.Repeat("x", 128))
	g.put("", append(links, "large="+strings.Repeat("x", 15<<20))...).is(413)
	g.put("", append(links[:256], "large="+strings.Repeat("x", 15<<20))...).is(200)
}

func TestAnImportMayComeInMessagesLargerThanCheckpointdTakes(t *testing.T) {
	g := start(t, "")
	checkpoints := must(checkpointd.New(t.Context(), g.cfg, g.db.DB, pgtest.Log(t)))
	t.Cleanup(func() { _ = checkpoints.Close() })
	server := rpc.NewServer(checkpoints.ServerOptions()...)
	checkpoints.Register(server)
	listener := listen()
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	g.queue = dial(t, listener.Addr().String())
	g = g.another()

	content := "." + string(snapshottest.Random(1, 10<<20))
	archive := files.Tar("large=" + content)
	call := must(apiv1.NewWorkspaceServiceClient(g.conn).ImportWorkspace(t.Context()))
	equal(t, "the first message", call.Send(&apiv1.ImportWorkspaceRequest{SessionId: "s", Data: archive[:5<<20]}), nil)
	equal(t, "the second message", call.Send(&apiv1.ImportWorkspaceRequest{Data: archive[5<<20:]}), nil)
	must(call.CloseAndRecv())
	_, body := g.fetch("/v1/sessions/s/file?path=large")
	equal(t, "the file is whole", body == content, true)
}

func TestWorkspacesAreIsolated(t *testing.T) {
	g := start(t, withJWT)
	ann, bob := g.user("ann", userScopes...), g.user("bob", userScopes...)
	id := ann.put("?user_id=bob", "secret=1").is(200).get("checkpoint.id")
	ann.call("GET /v1/sessions/s", "").is(200, "user_id=ann")
	bob.put("?user_id=ann", "mine=1").is(404)
	bob.call("PUT /v1/sessions/b/workspace", string(files.Tar("mine=1"))).is(200)
	for _, route := range []string{
		"GET s/workspace", "GET s/files", "GET s/file?path=secret", "GET s/diff", "GET s/changes", "GET s/checkpoints", "POST s:fork", "POST s:rewind",
		"GET b/workspace?checkpoint_id=" + id, "GET b/diff?from_id=" + id,
	} {
		bob.call(strings.Replace(route, " ", " /v1/sessions/", 1), "").is(404)
	}
	g.user("ann", "sessions:read").put("", "a=1").is(403)
	g.user("ann", "sessions:write").call("POST /v1/sessions/s:fork", "").is(403)
	g.user("ann", "sessions:read", "sessions:s:write").call("POST /v1/sessions/s:fork", "").is(403)
}

func TestBrokenDownloadsDoNotLookWhole(t *testing.T) {
	g := start(t, "")
	g.put("", "big=."+string(snapshottest.Random(1, 3<<20))).is(200)
	pack := must(filepath.Glob(strings.TrimPrefix(g.cfg.GetCheckpoints().GetUrl(), "file://") + "/packs/*/*.pack"))[0]
	content := must(os.ReadFile(pack))
	copy(content[2<<20:], bytes.Repeat([]byte{0}, 8))
	equal(t, "damaging", os.WriteFile(pack, content, 0o600), nil)
	for _, path := range []string{workspace, "/v1/sessions/s/file?path=big"} {
		response := must(g.request("GET "+path, ""))
		_, err := io.Copy(io.Discard, response.Body)
		equal(t, path, errors.Join(response.Body.Close(), err) != nil && response.StatusCode == 200, true)
	}
}
