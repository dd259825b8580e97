//go:build integration && linux

package browser

import (
	"flag"
	"fmt"
	"testing"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/giteatest"
	"github.com/turnstead/turnstead/test/launch"
	"github.com/turnstead/turnstead/test/showcase"
	"github.com/turnstead/turnstead/test/tlstest"
	"github.com/turnstead/turnstead/test/visitor"
)

var screenshots = flag.String("screenshots", "", "save a picture of each of the console's views in this `directory`, which must be an absolute path")

func TestConsoleViews(t *testing.T) {
	r := newRig(t, "deliveries: {allow_hosts: ['127.0.0.1:9']}\n"+showcase.Config("IMAGE"))
	showcase.Direct(r.model.Model)
	must(r.Webhooks.CreateWebhook(t.Context(), &apiv1.CreateWebhookRequest{Url: "http://127.0.0.1:9/hooks/turnstead"}))
	must(r.PutSecret(t.Context(), &apiv1.PutSecretRequest{Name: "github", Value: "a-dummy-token", Hosts: []string{"git.example.test"}}))
	must(0, showcase.Seed(t.Context(), r.Client))
	r.run("console/views.js", "SCREENSHOTS="+*screenshots)
}

var agents = fmt.Sprintf(`
sandboxes: {default: {image: IMAGE}}
agents:
  - id: coder
    harness: claude
    savepoint_seconds: 0.05
    toolkits: [ask]
    sandbox: {image: IMAGE, previews: {web: {command: %q, port: 8000}}}
  - {id: careful, harness: claude, claude: {permission_mode: default}, sandbox: {image: IMAGE}}
`, visitor.FileServer)

func TestConsoleWork(t *testing.T) {
	for _, name := range []string{"steering", "reviewing", "staleness", "hostile-text"} {
		t.Run(name, func(t *testing.T) { newRig(t, agents).run("console/" + name + ".js") })
	}
}

func TestConsoleOperating(t *testing.T) {
	receiver := launch.FreeAddress(t)
	newRig(t, fmt.Sprintf("deliveries: {allow_hosts: [%q]}", receiver)+agents).run("console/operating.js", "RECEIVER="+receiver)
}

func TestConsoleFromRepositoryToPullRequest(t *testing.T) {
	certificate := tlstest.Write(t, t.TempDir())
	team := giteatest.Start(t, certificate).User(t, "team")
	repository := team.Create(t, "app", "echo one > file")
	r := newRig(t, fmt.Sprintf("proxy: {ca_file: %q}\nagents: [{id: coder, harness: claude, sandbox: {image: IMAGE, git_hosts: [%q]}}]", certificate.Cert, team.Address))
	r.run("console/repository.js", "GIT_URL="+repository.URL, "GIT_HOST="+team.Address, "GIT_TOKEN="+team.Token)

	if requests := repository.PullRequests(t); len(requests) != 1 || requests[0].Title != "Count to two" {
		t.Errorf("the pull requests are %+v", requests)
	}
	if got := repository.Look(t, "git show origin/two:file"); got != "one\ntwo" {
		t.Errorf("the branch has %q", got)
	}
}

func TestConsoleSignIn(t *testing.T) {
	t.Run("key", func(t *testing.T) {
		newRig(t, "auth: {security_key_env: TURNSTEAD_KEY}"+agents).run("console/key.js", "KEY="+sharedKey)
	})
	t.Run("provider", func(t *testing.T) {
		issuer := "http://" + launch.FreeAddress(t)
		r := newRigWithoutGateway(t, fmt.Sprintf(`
auth: {jwt: {issuer: %[1]s, jwks_url: %[1]s/jwks, audience: turnstead, scopes_claim: permissions}}
console: {oidc: {client_id: console}}`, issuer)+agents)
		r.run("console/provider.js", "ISSUER="+issuer)
	})
}
