//go:build integration

package clients

import (
	"encoding/json"
	"reflect"
	"testing"
)

// A client's side of a scenario is given the message, and reports what it has seen as JSON.
var scenarios = []struct{ name, message, want string }{
	{"conversation", "@say één", `["één", "@say één", "idle"]`},
	{
		// Python takes both of these characters for the end of a line.
		"gateway_killed", "@say be\u2028fo\u0085re\n@hold killed\n@say after",
		`{"numbered": true, "text": "be\u2028fo\u0085re\nafter", "content": "be\u2028fo\u0085re\nafter"}`,
	},
	{"retraction", "@say once only\n@hold cut\n@cut 1", `{"retracted": true, "text": "once only"}`},
	{"lost_answer", "@say once", `["once"]`},
	{
		"handlers", `@tool mcp__caller_tools__lookup {"key": "good"}
@tool mcp__caller_tools__lookup {"key": "bad"}
@tool mcp__caller_tools__lookup {"key": "huge"}
@tool mcp__caller_tools__ask_user {"question": "Which?", "options": ["left", "right"]}
@run touch file`,
		`[["found good", false], ["no such key", true], ["The result has 70000 bytes, and the limit is 65536. Ask for less.", true], ["Which? right", false], ["edited", false]]`,
	},
	{"no_handler", `@tool mcp__caller_tools__lookup {"key": "k"}`, `["paused", "by hand"]`},
	{"steering", "@hold steering", `{"sent": ["and this"], "stop_reason": "interrupted"}`},
	{"cancel_and_resume", "@run echo kept > file\n@hold cancelled\n@say done", `["cancelled", "kept\n"]`},
	{"errors", "", `[["agent_not_found", false], ["unauthenticated", false]]`},
	{"pages", "", `["echo 2", "echo 0"]`},
	{"feed", "", `["session.created", "run.pending", "run.running", "run.completed"]`},
	{"repository", "@run echo two >> file", `["+++ b/file", "+two"]`},
	{"publish", "", `[1, 2]`},
	{"preview", "echo shown > index.html", `["web", "shown\n"]`},
	{"terminal", "echo kept > file", `[["30 100", "kept", "after"], 3]`},
}

// side plays a scenario in the session of this id.
type side func(t *testing.T, r *rig, scenario, session, message string) []byte

func TestScenarios(t *testing.T) {
	t.Parallel()
	for name, prepare := range map[string]func(*testing.T) side{
		"Go":             func(*testing.T) side { return playInGo },
		"TypeScript":     func(t *testing.T) side { return installTypeScript(t).side("scenarios.js") },
		"Python":         func(t *testing.T) side { return installPython(t).side("scenarios.py", "blocking") },
		"Python asyncio": func(t *testing.T) side { return installPython(t).side("scenarios.py", "asyncio") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			play, r := prepare(t), newRig(t)
			for _, s := range scenarios {
				// The id has what a path or a query must escape.
				t.Run(s.name, func(t *testing.T) { sameJSON(t, play(t, r, s.name, s.name+" a/b:é?#%&+", s.message), s.want) })
			}
		})
	}
}

func sameJSON(t *testing.T, got []byte, want string) {
	t.Helper()
	var gotValue, wantValue any
	must(0, json.Unmarshal([]byte(want), &wantValue))
	if json.Unmarshal(got, &gotValue) != nil || !reflect.DeepEqual(gotValue, wantValue) {
		t.Errorf("got %s\nwant %s", got, want)
	}
}
