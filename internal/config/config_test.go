package config_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// agent takes lines 1 to 3.
const agent = "agents:\n  - id: coder\n    harness: claude\n"

func parse(t *testing.T, text string) *configv1.Config {
	t.Helper()
	cfg, err := config.Parse("t.yaml", []byte(text))
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return cfg
}

func TestComplaintsNameLineKeyAndRemedy(t *testing.T) {
	for _, c := range []struct{ text, where, remedy string }{
		{"", "1: agents:", "add one"},
		{"agents: coder", "1: agents:", "start each item with"},
		{"agents:\n  - harness: claude", "2: agents[0].id:", "give the agent an id"},
		{"agents:\n  - id: a\n    harness: gpt", "3: agents[0].harness:", "write claude"},
		{agent + "  - {id: coder, harness: claude}", "4: agents[1].id:", "line 2: choose another"},
		{agent + "    cwd: /src", "4: agents[0].cwd:", "host-only"},
		{agent + "    Retries: 3", "4: agents[0].Retries:", "queue.max_attempts"},
		{agent + "    env: {A: b}", "4: agents[0].env:", "sandbox.environment"},
		{agent + "    claude:\n      options: {}", "5: agents[0].claude.options:", "typed settings"},
		{agent + "    model: opus", "4: agents[0].model:", "move it under `claude`"},
		{agent + "    model_provider: nobody", "4: agents[0].model_provider:", "anthropic or openai"},
		{agent + "    sandbox:\n      memory_bytes: 4GiB", "5: agents[0].sandbox.memory_bytes:", "add up to 5GiB: raise it"},
		{agent + "    sandbox:\n      tmp_bytes: 512", "5: agents[0].sandbox.tmp_bytes:", "with its unit"},
		{agent + "    sandbox:\n      cpus: 1,5", "5: agents[0].sandbox.cpus:", "no commas"},
		{agent + "    sandbox:\n      network: host", "5: agents[0].sandbox.network:", "write none"},
		{agent + "    sandbox:\n      environment:\n        ANTHROPIC_API_KEY: hunter2", "6: agents[0].sandbox.environment.ANTHROPIC_API_KEY:", "under `models`"},
		{agent + "queue:\n  max_atempts: 2", "5: queue.max_atempts:", "did you mean `max_attempts`"},
		{agent + "queue:\n  max_attempts:2", "5: queue:", "a space after each colon"},
		{agent + "queue:\n  max_attempts: 1.5", "5: queue.max_attempts:", "whole number"},
		{agent + "queue:\n  max_concurrency: 0", "5: queue.max_concurrency:", "remove the key"},
		{agent + "queue:\n  max_concurrency: 9e12", "5: queue.max_concurrency:", "smaller number"},
		{agent + "queue:\n  timeout_seconds: -1", "5: queue.timeout_seconds:", "such as 5m"},
		{agent + "queue:\n  notify: maybe", "5: queue.notify:", "true or false"},
		{agent + "queue:\n  notify: true\n  Notify: false", "6: queue.Notify:", "line 5: keep one"},
		{agent + "models:\n  Own:\n    api_key_env: KEY\n    base_url: localhost", "7: models.own.base_url:", "https://"},
		{agent + "models:\n  openai: {}\n  OpenAI: {}", "6: models.OpenAI:", "keep one"},
		{agent + "models:\n  openai:\n    api_key: hunter2", "6: models.openai.api_key:", "api_key_env"},
		{agent + "models:\n  openai:\n    api_key_env: sk-hunter2", "6: models.openai.api_key_env:", "not its value"},
		{agent + "database_url: mysql://u:hunter2@db/x", "4: database_url:", "write postgres://"},
		{agent + "database_schema: pg_mine", "4: database_schema:", "choose another"},
		{agent + "services:\n  queue: queue", "5: services.queue:", "host:port"},
		{agent + "auth:", "4: auth:", "security_key_env or jwt"},
		{agent + "auth:\n  jwt: {audience: a}", "5: auth.jwt:", "exactly one of"},
		{agent + "gateway:\n  cors_origins:\n    - '*'", "6: gateway.cors_origins[0]:", "such as https://"},
		{agent + "queue:\n\tnotify: true", "5: YAML", "use spaces"},
		{"```yaml\n" + agent + "```", "1: a Markdown", "remove the lines"},
		{agent + "    sandbox:\n      image: “mine”", "5: agents[0].sandbox.image:", "use straight ones"},
		{agent + "---\nnamespace: a", "4: a second", "remove the `---`"},
	} {
		_, err := config.Parse("t.yaml", []byte(c.text))
		if err == nil {
			t.Errorf("%q was accepted", c.text)
		} else if got := err.Error(); !strings.HasPrefix(got, "t.yaml:"+c.where) || !strings.Contains(got, c.remedy) ||
			strings.Contains(got, "\n") || strings.Contains(got, "hunter2") {
			t.Errorf("%q gave %q, want one line with %q and %q, and no secret", c.text, got, c.where, c.remedy)
		}
	}
	if _, err := config.Load(filepath.Join(t.TempDir(), "absent.yaml"), slog.Default()); err == nil || !strings.Contains(err.Error(), "turnstead init") {
		t.Errorf("a missing file gave %v", err)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = agent + "    name: Zoë\n    sandbox:\n      workspace_bytes: 1610612736\nqueue:\n  timeout_seconds: 5400\n  notify: false\n"
	want := parse(t, clean)
	if want.GetAgents()[0].GetSandbox().GetWorkspaceBytes() != 1536*config.MiB || want.GetQueue().GetTimeoutSeconds() != 5400 || want.GetQueue().GetNotify() {
		t.Fatalf("the clean file gave %v", want)
	}
	texts := []string{"\uFEFF" + clean, "---\n" + clean + "...\n"}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, text)
	}
	for old, spellings := range map[string][]string{
		"\n":              {"\r\n", "\r", "  \n\n"},
		"    ":            {"\u00A0 \u00A0 "},
		": ":              {":\u00A0"},
		"claude":          {"Claude", "' claude '"},
		"timeout_seconds": {"timeoutSeconds", "TIMEOUT-SECONDS"},
		"1610612736":      {"1.5GiB", "1.5 GB", "1536m", "1_610_612_736"},
		"5400":            {"90m", "1h 30m", "1.5H", `"5400"`, "5400.0", "0.0625d"},
		"false":           {"No", "OFF"},
	} {
		for _, spelling := range spellings {
			texts = append(texts, strings.ReplaceAll(clean, old, spelling))
		}
	}
	for _, text := range texts {
		if got := parse(t, text); !proto.Equal(got, want) {
			t.Errorf("%q gave %v", text, got)
		}
	}
}

func TestZerosAnchorsAndVariablesAreKept(t *testing.T) {
	cfg := parse(t, `
x-base: &base {harness: claude, warm_computer_seconds: 0, id: base}
queue: {timeout_seconds: 0, max_queue_depth: 0, max_running_per_user: 0}
agents:
  - <<: *base
    id: coder
    sandbox: {environment: {Mode: no, MODE: 010, PAD: " a "}}`)
	coder := component.Agent(cfg, "coder")
	variables := coder.GetSandbox().GetEnvironment()
	if coder.GetHarness() != "claude" || coder.GetWarmComputerSeconds() != 0 || cfg.GetQueue().GetTimeoutSeconds() != 0 ||
		cfg.GetQueue().GetMaxQueueDepth() != 0 || variables["Mode"]+variables["MODE"]+variables["PAD"] != "no010 a " {
		t.Errorf("got %v", cfg)
	}
}

func TestEveryKeyIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/reference/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	var check func(protoreflect.MessageDescriptor)
	seen := map[protoreflect.FullName]bool{"turnstead.config.v1.Factory.template": true, "turnstead.config.v1.AgentSpec.git_access": true}
	check = func(message protoreflect.MessageDescriptor) {
		for i := range message.Fields().Len() {
			field := message.Fields().Get(i)
			if seen[field.FullName()] {
				continue
			}
			seen[field.FullName()] = true
			if field.IsMap() && field.MapValue().Message() != nil {
				check(field.MapValue().Message())
			} else if field.Message() != nil && !field.IsMap() {
				check(field.Message())
			} else if !strings.Contains(string(page), string(field.Name())+"` |") {
				t.Errorf("docs/reference/configuration.md has no row for %s", field.FullName())
			}
		}
	}
	check((&configv1.Config{}).ProtoReflect().Descriptor())
}
