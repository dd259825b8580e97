//go:build integration

package clients

import "testing"

func TestAISDKReadsTheAdapter(t *testing.T) {
	t.Parallel()
	p := installTypeScript(t)
	run(t, p.dir, newRig(t).env, "node", "chat.js")
}

func TestOpenAPITypeScriptMakesAWorkingClient(t *testing.T) {
	t.Parallel()
	p, r := installTypeScript(t), newRig(t)
	tools := root + "/sdk/typescript/node_modules/.bin/"
	run(t, p.dir, nil, tools+"openapi-typescript", r.env["TURNSTEAD_SERVER"]+"/openapi3.json", "--output", "openapi3.d.ts")
	run(t, p.dir, nil, tools+"tsc", "--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2022", "openapi.ts")
	sameJSON(t, run(t, p.dir, r.env, "node", "openapi.js"), `["hello", [{"depth": 2}], "session_not_found"]`)
}
