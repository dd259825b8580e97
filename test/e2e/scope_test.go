//go:build integration

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/golang-jwt/jwt/v5"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/turnstead/turnstead/internal/stack"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/pkg/client"
	"github.com/turnstead/turnstead/test/launch"
	"github.com/turnstead/turnstead/test/model"
)

func TestAcceptedRunsOutliveTheReplicaThatAcceptedThem(t *testing.T) {
	t.Parallel()
	w := newWorld(t, profile+"auth: {jwt: {secret_env: SECRET}}\n")
	w.env["SECRET"] = strings.Repeat("s", 32)
	as := func(url, org string) *replica {
		claims := jwt.MapClaims{"sub": "ann", "org": org, "scopes": "components:write agents:run workflows:run"}
		token := must(jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(w.env["SECRET"])))(t)
		c := must(client.New(url, client.WithToken(token)))(t)
		t.Cleanup(func() { _ = c.Close() })
		return &replica{world: w, Client: c}
	}
	object := func(text string) *structpb.Struct {
		value := &structpb.Struct{}
		check(t, value.UnmarshalJSON([]byte(text)))
		return value
	}

	// The first replica has no coordinator, so it only accepts.
	config := writeFile(t, "turnstead.yaml", w.yaml+fmt.Sprintf("services: {gateway: %s, queue: %s}", launch.FreeAddress(t), launch.FreeAddress(t)))
	start := func(args ...string) *launch.Server {
		server := must(launch.Start(t.Context(), launch.Program(t), []string{"SECRET=" + w.env["SECRET"]}, append(args, "--config", config)...))(t)
		t.Cleanup(server.Kill)
		return server
	}
	queue, gateway := start("serve", stack.Queue), start("serve", stack.Gateway, "--listen", stack.AnyPort)
	first := as(gateway.URL, "acme")
	definitions := map[string]string{
		"agent": `{"harness": "claude", "claude": {"model": "model-%d"}}`,
		"workflow": `{"agents": [{"id": "a", "harness": "claude"}], "steps": [{"agent": "a", "prompt": "@say %d ${{ claims.org }} ${{ input.word }}"}],
			"factory": {"input_schema": {"type": "object"}, "settings": {"agents.a.claude.model": "claims.org + '-' + user_id"}}}`,
	}
	publish := func(version int) {
		for kind, definition := range definitions {
			document := object(fmt.Sprintf(definition, version))
			if version == 1 {
				must(first.Components.CreateComponent(t.Context(), &apiv1.CreateComponentRequest{ComponentId: kind, ComponentType: kind, Config: document, Stage: "published"}))(t)
			} else {
				must(first.Components.CreateComponentVersion(t.Context(), &apiv1.CreateComponentVersionRequest{ComponentId: kind, Config: document, Stage: "published"}))(t)
			}
		}
	}
	publish(1)
	publish(2)
	pinned := must(first.Submit(t.Context(), &apiv1.CreateRunRequest{AgentId: "agent", Version: 1, Message: "pinned"}))(t)
	made := must(first.Submit(t.Context(), &apiv1.CreateRunRequest{AgentId: "workflow", Message: "go", FactoryInput: object(`{"word": "${{ 1 }}"}`)}))(t)
	publish(3)
	gateway.Kill()
	queue.Kill()

	second := as(w.start().url, "elsewhere")
	equal(t, "the pinned version", second.await(pinned, statusCompleted).GetComponentVersion(), 1)
	equal(t, "the factory's answer", second.await(made, statusCompleted).GetContent(), "2 acme ${{ 1 }}")
	for prompt, want := range map[string]string{"pinned": "model-1", "@say 2": "acme-ann"} {
		equal(t, "the model", must(w.model.Next(t.Context(), model.PromptContains(prompt)))(t).Model(), want)
	}
}
