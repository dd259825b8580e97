package gateway_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// changed lists a session's changes, each as its path and its line counts.
func (g replica) changed(session, query string) string {
	_, body := g.fetch("/v1/sessions/" + session + "/changes?count_lines=true&" + query)
	var all []string
	for line := range strings.Lines(body) {
		var message struct{ Result json.RawMessage }
		must(0, json.Unmarshal([]byte(line), &message))
		change := g.parse("a change", message.Result)
		path := strings.ReplaceAll(change.get("after.path"), "<absent>", change.get("before.path"))
		all = append(all, fmt.Sprintf("%s +%s -%s %s", path, change.get("added_lines"), change.get("deleted_lines"), change.get("binary")))
	}
	return strings.ReplaceAll(strings.Join(all, "; "), "<absent>", "_")
}

func TestChangesAreCountedAndNarrowed(t *testing.T) {
	g := start(t, "")
	from := "comparison.from_id=" + g.put("?agent_id=coder", "src/a=1\n2\n3\n", "src/gone=-\n--\n", "src2=x\n").is(200).get("checkpoint.id")
	g.put("", "src/a=1\n+two\n3\n4", "src/blob=\x00\n", "src2=y\n").is(200)

	const inSrc = "src/a +2 -1 false; src/blob +0 -0 true; src/gone +0 -2 false"
	equal(t, "all", g.changed("s", from), inSrc+"; src2 +1 -1 false")
	for _, path := range []string{"src", "./src/", "/workspace/src"} {
		equal(t, path, g.changed("s", from+"&comparison.path="+path), inSrc)
	}
	equal(t, "one file", g.changed("s", from+"&comparison.path=src/a"), "src/a +2 -1 false")
	equal(t, "no such file", g.changed("s", from+"&comparison.path=src/a/b"), "")
	_, patch := g.fetch("/v1/sessions/s/diff?path=src2&" + strings.TrimPrefix(from, "comparison."))
	equal(t, "files in the patch", strings.Count(patch, "diff --git"), 1)
}

func TestForksAreListedAndComparedByThoseWhoMayReadThem(t *testing.T) {
	g := start(t, withJWT)
	scopes := []string{"agents:run", "sessions:read", "sessions:write", "sessions:delete"}
	ann, bob := g.user("ann", scopes...), g.user("bob", scopes...)
	at := ann.put("?agent_id=coder", "file=first\n").is(200).get("checkpoint.id")
	ann.call("POST /v1/sessions/s:fork", `{"new_session_id":"fork"}`).is(200)
	ann.put("", "file=second\n").is(200)
	ann.call("GET /v1/sessions/s/forks", "").is(200, "forks.#=1", "forks.0.session_id=fork", "forks.0.checkpoint_id="+at)
	ann.call("GET /v1/sessions/fork/forks", "").is(200, "origin.origin_id=s")
	_, patch := ann.fetch("/v1/sessions/s/diff?from_session_id=fork")
	equal(t, "the patch", strings.HasSuffix(patch, "-first\n+second\n"), true)

	bob.call("POST /v1/sessions/s:fork", `{"new_session_id":"stolen"}`).is(404)
	bob.submit("bobs")
	bob.call("GET /v1/sessions/s/forks", "").is(404)
	bob.call("GET /v1/sessions/bobs/diff?from_session_id=s", "").is(404)
	ann.sessionToken("fork", "{}").call("GET /v1/sessions/fork/diff?from_session_id=s", "").is(404)
	narrow := g.user("ann", "sessions:s:read")
	narrow.call("GET /v1/sessions/s/forks", "").is(200, "forks.#=0")
	narrow.call("GET /v1/sessions/s/diff?from_session_id=fork", "").is(403)

	ann.call("DELETE /v1/sessions/fork", "").is(200)
	ann.call("GET /v1/sessions/s/forks", "").is(200, "forks.#=0")
}
