//go:build helm

package helm

import (
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/pkg/client"
	"github.com/turnstead/turnstead/test/githttp"
	"github.com/turnstead/turnstead/test/kubetest"
	"github.com/turnstead/turnstead/test/launch"
	"github.com/turnstead/turnstead/test/model"
	"github.com/turnstead/turnstead/test/s3test"
	"github.com/turnstead/turnstead/test/visitor"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// values leaves the replicas, the certificates and the gateway's key to the chart.
const values = `
image: {tag: %q}
database: {existingSecret: postgres}
store: {url: "s3://%s/helm?region=us-east-1&endpoint=http://%s", existingSecret: store}
models: {keys: {%s: %q}}
defaults:
  # One small node holds the old pods and the new.
  resources: {requests: {cpu: 10m}}
  env: [{name: AWS_EC2_METADATA_DISABLED, value: "true"}]
services:
  gateway: {autoscaling: {enabled: true}}
sandbox:
  defaults:
    kubernetes: {image: %q, pod: {request_cpus: 0.01}}
config:
  # The schema is made by the services, all starting at once.
  database_schema: installed
  previews: {domain: "http://previews.test"}
  models:
    anthropic: {base_url: "http://%s", api_key_env: %[4]s}
    openai: {base_url: "http://%[7]s/v1", api_key_env: %[4]s}
  agents:
    - {id: claude, harness: claude}
    - {id: codex, harness: codex}
    - {id: keeper, harness: claude, savepoint_seconds: 0.5, max_resumes: 1}
    - {id: small, harness: claude, sandbox: {workspace_bytes: 4MiB, runtime_bytes: 16MiB, tmp_bytes: 16MiB, home_bytes: 4MiB}}
    - {id: cloner, harness: claude, setup: {script: echo once >> installed}, sandbox: {git_hosts: [%[9]q]}}
    - {id: shown, harness: claude, sandbox: {previews: {web: {command: %[10]q, port: 8000}}}}
    - {id: roomy, harness: claude, sandbox: {workspace_storage: disk, workspace_bytes: 32MiB, spare_computers: 1}}
    - {id: isolated, harness: claude, sandbox: {network: isolated}}
    - {id: unpullable, harness: claude, sandbox: {image: "%[8]s/absent:1"}}
`

// release is the chart installed, with Postgres, S3 and the model outside the cluster.
type release struct {
	kubetest.Namespace
	*client.Client
	model  *model.Server
	values string
	// git is reached by pods at gitAddress.
	git        githttp.Server
	gitAddress string
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// expose returns an address at which pods reach a server on loopback.
func expose(t *testing.T, nodeIP, loopback string) string {
	listener := must(net.Listen("tcp", nodeIP+":0"))(t)
	t.Cleanup(func() { _ = listener.Close() })
	pump := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}
	go func() {
		for {
			pod, err := listener.Accept()
			if err != nil {
				return
			}
			if server, err := net.Dial("tcp", loopback); err == nil {
				go pump(pod, server)
				go pump(server, pod)
			} else {
				_ = pod.Close()
			}
		}
	}()
	return listener.Addr().String()
}

func install(t *testing.T) *release {
	node := kubetest.Cluster(t, "NODE_IP")
	database, store, scripted := must(url.Parse(pgtest.URL(t)))(t), s3test.Start(t), model.Start(t)
	database.Host = expose(t, node, database.Host)
	scripted.RequireKey(launch.Key)
	registry := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(registry.Close)
	r := &release{model: scripted, git: githttp.Start(t)}
	r.gitAddress = expose(t, node, r.git.Address)
	r.values = fmt.Sprintf(values, kubetest.ImageTag, s3test.Bucket, expose(t, node, store.Address),
		launch.KeyVariable, launch.Key, kubetest.SandboxImage, expose(t, node, strings.TrimPrefix(scripted.URL, "http://")), registry.Listener.Addr(), r.gitAddress, visitor.FileServer)

	r.Namespace = kubetest.NewNamespace(t)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(kubetest.Try("", "kubectl", "get", "pods", "--all-namespaces", "-o", "wide"))
			t.Log(kubetest.Try("", "kubectl", "logs", "-n", string(r.Namespace), "-l", "app.kubernetes.io/name=turnstead", "--prefix", "--tail=20"))
		}
	})
	r.Kubectl(t, "create", "secret", "generic", "postgres", "--from-literal=url="+database.String())
	kubetest.Run(t, strings.Join(s3test.Environment, "\n"), "kubectl", "-n", string(r.Namespace), "create", "secret", "generic", "store", "--from-env-file=/dev/stdin")
	r.helm(t, "install")

	r.Client = must(client.New(r.gateway(t), client.WithToken(r.secret(t, "turnstead-auth", "key"))))(t)
	t.Cleanup(func() { _ = r.Close() })
	return r
}

func (r *release) helm(t *testing.T, verb string, args ...string) {
	t.Helper()
	kubetest.Run(t, r.values, "helm", append([]string{verb, "turnstead", kubetest.Chart(), "--namespace", string(r.Namespace), "--values", "-", "--wait", "--timeout", "8m"}, args...)...)
}

func (r *release) gateway(t *testing.T) string {
	return r.Kubectl(t, "get", "service", "turnstead-gateway", "-o", "jsonpath={.spec.clusterIP}") + ":7777"
}

func (r *release) secret(t *testing.T, name, key string) string {
	return string(must(base64.StdEncoding.DecodeString(r.Kubectl(t, "get", "secret", name, "-o", fmt.Sprintf("go-template={{index .data %q}}", key))))(t))
}

// pods returns one field of each pod of a service, or of all if it is empty.
func (r *release) pods(t *testing.T, service, field string) []string {
	selector := strings.TrimSuffix("app.kubernetes.io/component="+service, "=")
	return strings.Fields(r.Kubectl(t, "get", "pods", "-l", selector, "-o", "jsonpath={.items[*]."+field+"}"))
}

// sandbox returns one field of a session's pod.
func (r *release) sandbox(t *testing.T, session, field string) string {
	return r.Sandboxes().Kubectl(t, "get", "pods", "-l", "turnstead.session="+session, "-o", "jsonpath={.items[*]."+field+"}")
}

// submit starts a run in a session, which is named after its agent up to any dash.
func (r *release) submit(t *testing.T, session string, lines ...string) *apiv1.Run {
	t.Helper()
	agent, _, _ := strings.Cut(session, "-")
	return must(r.Submit(t.Context(), &apiv1.CreateRunRequest{AgentId: agent, SessionId: session, Message: strings.Join(lines, "\n")}))(t)
}

// await fails the test unless the run fails for this reason, or completes if there is none.
func (r *release) await(t *testing.T, run *apiv1.Run, reason string) *apiv1.Run {
	t.Helper()
	run = must(r.Wait(t.Context(), run.GetId()))(t)
	if run.GetFailure().GetReason() != reason || (reason == "") != (run.GetStatus() == apiv1.RunStatus_RUN_STATUS_COMPLETED) {
		t.Fatalf("want the failure %q, got %v", reason, run)
	}
	t.Logf("%s: %v %s", run.GetSessionId(), run.GetMetadata().GetTiming(), run.GetFailure().GetMessage())
	return run
}

func (r *release) command(t *testing.T, session, script string) *apiv1.Run {
	t.Helper()
	agent, _, _ := strings.Cut(session, "-")
	return must(r.Submit(t.Context(), &apiv1.CreateRunRequest{AgentId: agent, SessionId: session, Command: &apiv1.Command{Script: script}}))(t)
}

// shell runs a script in a session's sandbox, and returns what it printed.
func (r *release) shell(t *testing.T, session, script string) string {
	t.Helper()
	return strings.TrimSpace(r.await(t, r.command(t, session, script), "").GetContent())
}

// arrival waits for a model request to reach "@hold name".
func (r *release) arrival(t *testing.T, name string) {
	t.Helper()
	kubetest.Eventually(t, "the model is called", func() bool {
		select {
		case <-r.model.Held(name):
			return true
		default:
			return false
		}
	})
}
