//go:build integration && linux

package browser

import (
	"os"
	"testing"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/files"
	"github.com/turnstead/turnstead/test/visitor"
)

func TestVite(t *testing.T) {
	r := newRig(t, `
agents:
  - id: coder
    harness: claude
    savepoint_seconds: 0.05
    sandbox: {image: IMAGE, previews: {web: {command: OPENSSL_CONF=/dev/null .node/bin/node node_modules/vite/bin/vite.js, port: 5173}}}
`)
	// The image has no Node, so the workspace brings one. It would look for the settings of its OpenSSL where it was installed.
	archive := t.TempDir() + "/app.tar"
	files.Shell(t, ".", `. ../../scripts/lib.sh; node=$(HOME=`+os.Getenv("HOME")+` conda_prefix node); tar -cf `+archive+` -C app . &&
		cd "$node" && tar -rf `+archive+` --transform 's,^,.node/,S' bin/node lib/*.so*`)
	file := must(os.Open(archive))
	defer file.Close()
	must(r.Import(t.Context(), &apiv1.ImportWorkspaceRequest{SessionId: "s", AgentId: "coder"}, file))
	r.run("vite.js")
}

func TestHostile(t *testing.T) {
	app := visitor.BuildApp(t)
	// Below a domain, unlike below localhost, all previews are one site to a browser.
	for name, c := range map[string]struct{ settings, variable string }{
		"below localhost": {"{}", "STRICT="},
		"below a domain":  {`{domain: "http://previews.example.test:PORT"}`, "STRICT="},
		"strict":          {"{content_security_policy: strict}", "STRICT=1"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "previews: "+c.settings+"\nagents: [{id: coder, harness: claude, sandbox: {image: IMAGE, previews: {web: {command: ./app, port: 8000}}}}]\n")
			for _, session := range []string{"hostile", "victim"} {
				must(r.Import(t.Context(), &apiv1.ImportWorkspaceRequest{SessionId: session, AgentId: "coder"}, visitor.Archive(t, app)))
			}
			r.run("hostile.js", c.variable)
		})
	}
}
