//go:build integration

package e2e

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/turnstead/turnstead/internal/component"
	descriptors "github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/stack"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/agentcore"
	"github.com/turnstead/turnstead/test/cloudtest"
	"github.com/turnstead/turnstead/test/dockertest"
	"github.com/turnstead/turnstead/test/launch"
	"github.com/turnstead/turnstead/test/model"
)

const routesConfig = `
models:
  anthropic: {base_url: FRONT/own, api_key_env: KEY, headers: {anthropic-workspace-id: wrkspc_01}}
  openai: {base_url: FRONT/own/v1, api_key_env: KEY}
  bedrock: {cloud: bedrock, region: eu-west-1, base_url: FRONT/bedrock, api_key_env: KEY, headers_env: {x-team: TEAM}}
  signed: {cloud: bedrock, region: eu-west-1, base_url: FRONT/signed}
  vertex: {cloud: vertex, project: our-project, region: us-east5, base_url: FRONT/vertex/v1}
  foundry: {cloud: foundry, base_url: FRONT/foundry, api_key_file: FILE}
  azure: {cloud: azure, base_url: FRONT/azure/openai/v1, api_key_env: KEY}
  older: {cloud: azure, base_url: "FRONT/older/openai?api-version=2025-04-01-preview", api_key_env: KEY}
sandboxes:
  default: {image: IMAGE}
agents:
  - {id: claude, harness: claude}
  - {id: codex, harness: codex}
  - {id: bedrock, harness: claude, model_provider: bedrock, allowed_models: [anthropic.claude-*]}
  - {id: signed, harness: claude, model_provider: signed}
  - {id: vertex, harness: claude, model_provider: vertex, allowed_models: [claude-opus-*], max_tokens_per_run: 1000}
  - {id: foundry, harness: claude, model_provider: foundry}
  - {id: azure, harness: codex, model_provider: azure, codex: {model: our-deployment}}
  - {id: older, harness: codex, model_provider: older, codex: {model: our-deployment}}
teams:
  - {id: microvm, leader: older, members: [bedrock], ` + onAgentCore + `}
`

const teamHeader = "a-secret-of-the-team"

var vertexURI = regexp.MustCompile(`^/v1/projects/our-project/locations/us-east5/publishers/anthropic/models/(claude-[a-z0-9-]+):streamRawPredict$`)

// front stands before the scripted model as each cloud. The first part of a path says which.
type front struct {
	t      *testing.T
	model  *model.Server
	issuer *cloudtest.Issuer
	// fileKey is the one that Foundry takes now.
	fileKey atomic.Value
}

func (f *front) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	body, _ := io.ReadAll(req.Body)
	route, uri, _ := strings.Cut(req.RequestURI[1:], "/")
	uri = "/" + uri
	if strings.Contains(uri, "count") || req.Method == http.MethodGet {
		http.Error(w, "doctor gets no further", http.StatusUnauthorized)
		return
	}
	if !f.accepts(route, uri, req, body) {
		f.t.Errorf("%s refuses %s with %v", route, uri, req.Header)
		http.Error(w, "refused", http.StatusUnauthorized)
		return
	}
	if match := vertexURI.FindStringSubmatch(uri); match != nil {
		body = fmt.Appendf(nil, `{"model":%q,%s`, match[1], body[1:])
	}
	req.URL.Path = "/" + route + "/v1/messages"
	if strings.Contains(uri, "/responses") {
		req.URL.Path = "/" + route + "/v1/responses"
	}
	req.Header.Set("X-Api-Key", launch.Key)
	req.Body = io.NopCloser(bytes.NewReader(body))
	f.model.ServeHTTP(w, req)
}

func (f *front) accepts(route, uri string, req *http.Request, body []byte) bool {
	header := req.Header.Get
	messages := uri == "/v1/messages?beta=true"
	// Claude Code sends this beta unless it is in its mode for Bedrock or Vertex.
	withheld := !strings.Contains(header("Anthropic-Beta"), "advanced-tool-use")
	onBedrock := messages && withheld && bytes.Contains(body, []byte(`"model":"anthropic.claude-`))
	switch route {
	case "own":
		return uri == "/v1/responses" || messages && header("Anthropic-Workspace-Id") == "wrkspc_01"
	case "bedrock":
		return onBedrock && header("X-Api-Key") == launch.Key && header("X-Team") == teamHeader
	case "signed":
		return onBedrock && cloudtest.AWSKey{ID: agentcore.AccessKeyID, Secret: agentcore.SecretAccessKey}.Signed(req, body, "bedrock-mantle", "eu-west-1")
	case "vertex":
		return vertexURI.MatchString(uri) && withheld && slices.Contains(f.issuer.Tokens(), strings.TrimPrefix(header("Authorization"), "Bearer "))
	case "foundry":
		return messages && header("X-Api-Key") == f.fileKey.Load()
	case "azure":
		return uri == "/openai/v1/responses" && header("Authorization") == "Bearer "+launch.Key
	case "older":
		return uri == "/openai/responses?api-version=2025-04-01-preview" && header("Api-Key") == launch.Key && header("Authorization") == ""
	}
	return false
}

func variables(sets ...map[string]string) (env []string) {
	for _, set := range sets {
		for _, name := range slices.Sorted(maps.Keys(set)) {
			env = append(env, name+"="+set[name])
		}
	}
	return env
}

// The services run as a program of their own, so that the clouds' libraries see only what the test gives them.
func TestEachRouteToAModel(t *testing.T) {
	t.Parallel()
	w := newWorld(t, agent("claude"))
	f := &front{t: t, model: w.model, issuer: cloudtest.Start(t)}
	f.fileKey.Store("first-key")
	server := httptest.NewServer(f)
	t.Cleanup(server.Close)
	w.model = &model.Server{Model: w.model.Model, URL: server.URL}
	w.withAgentCore(agentcore.Options{})
	keyFile := writeFile(t, "key", "first-key\n")
	installation, _, _ := strings.Cut(w.yaml, "models:")
	w.yaml = installation + strings.NewReplacer("FRONT", server.URL, "KEY", launch.KeyVariable, "FILE", keyFile, "IMAGE", dockertest.Image(t)).Replace(routesConfig)
	w.cfg = must(config.Parse("routes.yaml", []byte(w.yaml)))(t)
	sealed := variables(f.issuer.Sealed(), w.aws.Env(), map[string]string{"DOCKER_HOST": w.docker.DaemonHost()})
	env := slices.Concat(sealed, variables(f.issuer.Accounts()), []string{"TEAM=" + teamHeader})
	dev := serve(t, env, "dev", "--config", writeFile(t, "turnstead.yaml", w.yaml), "--data-dir", t.TempDir(), "--listen", stack.AnyPort, "--grpc-listen", stack.AnyPort)
	if strings.Contains(dev.Log(), "will fail") {
		t.Errorf("dev has warned:\n%s", dev.Log())
	}
	r := w.connect(dev.URL)

	for _, agent := range w.cfg.GetAgents() {
		id := agent.GetId()
		run := r.await(r.submitTo(id, id, "@run env", "@say answered"), statusCompleted)
		equal(t, id+"'s answer", run.GetContent(), "answered")
		equal(t, id+"'s input tokens", run.GetUsage().GetInputTokens(), 2*model.DefaultInputTokens)
		for _, secret := range append([]string{launch.Key, teamHeader, "first-key", agentcore.SecretAccessKey}, f.issuer.Tokens()...) {
			if strings.Contains(run.GetToolCalls()[0].GetResult(), secret) {
				t.Errorf("the sandbox of %s has the secret %s", id, secret)
			}
		}
	}
	for _, id := range []string{"claude", "codex"} {
		asked := must(w.model.Next(t.Context(), func(r model.Request) bool { return strings.HasPrefix(r.Path, "/own/") && len(r.ToolOutputs()) > 0 }))(t)
		equal(t, "the default model that configs are checked for", descriptors.ExpectModel(component.Agent(w.cfg, id), nil).Name, asked.Model())
	}

	// The guest knows these paths as model calls, and so it is the guest that repeats one.
	for _, id := range []string{"signed", "vertex"} {
		run := r.await(r.submitTo(id, id, "@status 503 1", "@say "+id), statusCompleted)
		waited := slices.ContainsFunc(r.events(run), func(event *apiv1.RunEvent) bool { return event.GetWaiting() != nil })
		equal(t, id+" has reported a wait", waited, true)
	}
	limited := r.await(r.submitTo("vertex", "vertex", "@usage 600 0", "@run true", "@run true", "@run true", "@say never"), statusCompleted)
	equal(t, "stop reason on Vertex", limited.GetStopReason(), "max_tokens")

	rotated := r.submitTo("foundry", "foundry", "@hold rotation", "@run true", "@say rotated")
	w.arrival("rotation")
	f.fileKey.Store("second-key")
	check(t, os.WriteFile(keyFile, []byte("second-key\r\n"), 0o600))
	w.model.Release("rotation")
	equal(t, "a turn during which the key changed", r.await(rotated, statusCompleted).GetContent(), "rotated")

	team := r.await(r.submitTo("microvm", "microvm", delegate("bedrock", "@say from a microVM"), "@say done"), statusCompleted)
	equal(t, "answers on AgentCore", fmt.Sprint(answers(team)), "[from a microVM]")

	// Without the agents' sandboxes, doctor has little else to check.
	onlyModels := strings.ReplaceAll(strings.Split(w.yaml, "teams:")[0], dockertest.Image(t), "turnstead-absent:none")
	contains(t, "doctor with credentials", examine(t, 1, onlyModels, env, "--service", "sandboxd"),
		"ok models.signed sandboxd's AWS credentials were found", "ok models.vertex", "ok models.foundry the file "+keyFile+" holds a key")
	contains(t, "doctor without some", examine(t, 1, onlyModels, sealed, "--service", "sandboxd", "--call-models"),
		"fail models.bedrock TEAM is not set", "fail models.vertex sandboxd could not get Google credentials", "refuses sandboxd's AWS credentials")
}
