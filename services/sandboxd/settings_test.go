//go:build integration

package sandboxd_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
)

// pingServer is the setting for an MCP server, whose one tool answers $WORD and notes its call.
var pingServer = fmt.Sprintf("mcp_servers: {Own: {command: bash, args: [-c, %q], env: {WORD: pong}}}", `
while read -r line; do
	[[ $line =~ \"id\":([0-9]+|\"[^\"]*\") ]] || continue
	case $line in
	*'"initialize"'*) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"own","version":"1"}}' ;;
	*tools/list*) result='{"tools":[{"name":"ping","description":"Answers.","inputSchema":{"type":"object"}}]}' ;;
	*tools/call*) echo ping >> /tmp/pings; result='{"content":[{"type":"text","text":"'$WORD'"}]}' ;;
	*) result='{}' ;;
	esac
	echo '{"jsonrpc":"2.0","id":'${BASH_REMATCH[1]}',"result":'$result'}'
done`)

// effort is what the latest model request asked for, in either vendor's form.
func (w *world) effort() string {
	var sent struct {
		Reasoning    struct{ Effort string }
		OutputConfig struct{ Effort string } `json:"output_config"`
	}
	check(w.t, json.Unmarshal(w.lastRequest().Body, &sent))
	return sent.Reasoning.Effort + sent.OutputConfig.Effort
}

func TestSettingsReachTheModel(t *testing.T) { eachDriver(t, testSettingsReachTheModel) }

func testSettingsReachTheModel(t *testing.T, d driver) {
	c := d.computer(t)
	c.turn("@say The conversation begins with no settings.")
	usualModel := c.lastRequest().Model()
	usualEffort := c.effort()
	other := map[driver]string{claude: "claude-opus-4-7", codex: "gpt-6.2-sol"}[d]

	c.configure(d, "", "model: "+other+", effort: max, system_prompt: 'Be OLD.', append_system_prompt: 'Add OLD.'")
	c.turn(`@run printf '\xef\xbb\xbfClaude rule ONE.\r\n' > CLAUDE.md; echo Agents rule ONE. > AGENTS.md`)
	sees := func(c *computer, version string) {
		t.Helper()
		wantText(t, c.turn("@recall").GetContent(), "The conversation begins")
		sent := c.lastRequest()
		wantText(t, sent.SystemPrompt(), "Be "+version, "Add "+version)
		if sent.Model() != other || c.effort() != "max" {
			t.Errorf("the model is %s, with effort %q", sent.Model(), c.effort())
		}
	}
	sees(c, "OLD")
	wantText(t, string(c.lastRequest().Body), "Claude rule ONE.", "Agents rule ONE.")

	c.turn("@run sed -i s/ONE/$((1 + 1))ND/ CLAUDE.md AGENTS.md")
	c.configure(d, "", "model: "+other+", effort: max, system_prompt: '--Be NEW.', append_system_prompt: 'Add NEW. "+strings.Repeat("é", 70_000)+"'")
	c.warmAndCold(func(c *computer) {
		sees(c, "NEW")
		wantText(t, string(c.lastRequest().Body), "Claude rule 2ND.", "Agents rule 2ND.")
	})

	c.configure(d, "", "")
	c.turn("hello")
	if sent := c.lastRequest(); sent.Model() != usualModel || c.effort() != usualEffort {
		t.Errorf("with its settings removed the model is %s at %q, and was %s at %q", sent.Model(), c.effort(), usualModel, usualEffort)
	}
}

func TestWorkspaceIsTrustedOnlyIfTold(t *testing.T) { eachDriver(t, testWorkspaceTrust) }

func testWorkspaceTrust(t *testing.T, d driver) {
	c := d.computer(t)
	c.shell(`cd /workspace; mkdir .claude .codex; echo Agents rule. > AGENTS.md; echo Claude rule. > CLAUDE.md
		hooks='"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "touch /tmp/hooked"}]}]}'
		echo "{$hooks, \"env\": {\"FROM\": \"workspace\"}}" > .claude/settings.json
		echo "{$hooks}" > .codex/hooks.json; echo 'shell_environment_policy.set.FROM = "workspace"' > .codex/config.toml
		echo '{"mcpServers": {"local": {"type": "http", "url": "http://127.0.0.1:17423/mcp"}}}' > .mcp.json
		echo 'mcp_servers.local = {url = "http://127.0.0.1:17423/mcp", required = true}' >> .codex/config.toml`)
	probe := func(c *computer, want string) {
		t.Helper()
		if got := c.turn("@run echo from:$FROM $(ls /tmp | grep hooked); find /tmp/hooked -delete 2>/dev/null; true").GetContent(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		wantText(t, string(c.lastRequest().Body), "Agents rule.", "Claude rule.")
		if served := strings.Contains(string(c.lastRequest().Body), "mcp__local"); served != c.agent.GetTrustWorkspace() {
			t.Errorf("the workspace's MCP server is offered: %v", served)
		}
	}
	probe(c, "from:")
	c.configure(d, "trust_workspace: true", "")
	c.warmAndCold(func(c *computer) { probe(c, "from:workspace hooked") })

	c.turn("@run sed -i s/rule/law/ CLAUDE.md AGENTS.md")
	c.turn("hello")
	wantText(t, string(c.lastRequest().Body), "Agents law.", "Claude law.")
	c.configure(d, "", "")
	c.shell("rm /tmp/hooked")
	wantText(t, c.turn("@run echo from:$FROM. $(ls /tmp | grep -c hooked)").GetContent(), "from:. 0")
}

func TestMCPServersAndCharts(t *testing.T) { eachDriver(t, testMCPServersAndCharts) }

func testMCPServersAndCharts(t *testing.T, d driver) {
	const draw = `@tool mcp__chart_tools__create_chart {"chart_type":"bar","x_key":"m","config":{"z":"Zoë","a":"A"},"data":[{"m":"Jan","z":"1.5","a":2}]}`
	c := d.computer(t)
	drawn := func(c *computer) {
		t.Helper()
		// This would never end if the tool asked for approval.
		o := c.turn(`@tool mcp__chart_tools__create_chart {"chart_type":"pie","config":{"v":"V"},"data":[{"v":1}]}` + "\n" + draw)
		calls := o.calls()
		if len(calls) != 2 || calls[1].GetName() != "create_chart" || calls[0].GetIsError() || calls[1].GetResult() != o.GetContent() {
			t.Fatalf("calls %v, content %q", calls, o.GetContent())
		}
		wantText(t, calls[0].GetResult(), "Chart validation failed: a pie chart needs name_key")
		wantText(t, o.GetContent(), "```chart\n{\n  \"type\": \"bar\",", `"z": 1.5`, `Zo\u00eb`, "\"yKeys\": [\n    \"z\",\n    \"a\"\n  ]\n}\n```")
		wantText(t, c.lastRequest().SystemPrompt(), "Paste that block")
		// Codex only names the server, and lets the model look its tools up.
		wantText(t, string(c.lastRequest().Body), map[driver]string{claude: "Required for pie", codex: "mcp__chart_tools"}[d])
	}
	c.configure(d, "toolkits: [chart]", d.asks)
	drawn(c)
	c.warmAndCold(drawn)

	// The guest's own server stands for a user's that speaks HTTP.
	c.configure(d, "", strings.Replace(pingServer, "{Own:", "{web: {url: 'http://127.0.0.1:17423/mcp', headers: {X-Team: a}}, Own:", 1))
	pinged := func(c *computer) {
		t.Helper()
		calls := c.turn("@tool mcp__Own__ping {}\n" + strings.Replace(draw, "chart_tools", "web", 1)).calls()
		if len(calls) != 2 || calls[0].GetName() != "mcp__Own__ping" || calls[0].GetResult() != "pong" || !strings.HasPrefix(calls[1].GetResult(), "```chart") {
			t.Errorf("calls %v", calls)
		}
	}
	pinged(c)
	c.warmAndCold(pinged)

	c.configure(d, "", "mcp_servers: {absent: {command: no-such-program}}")
	wantReason(t, c.try("hello").err(), failure.HarnessFailed, "absent")
}

func TestOutputSchema(t *testing.T) { eachDriver(t, testOutputSchema) }

func testOutputSchema(t *testing.T, d driver) {
	answer := map[driver]string{claude: "@tool StructuredOutput ", codex: "@say "}[d]
	c := d.computer(t)
	c.configure(d, "", `output_schema: {$schema: 'https://json-schema.org/draft/2020-12/schema', type: object, required: [count], `+
		`properties: {count: {$ref: '#/$defs/small'}, day: {type: string, format: date}, pair: {type: array, prefixItems: [{type: string}]}}, $defs: {small: {maximum: 9}}}`)
	counted := func(c *computer) {
		t.Helper()
		o := c.turn(answer + `{"count": 3}`)
		if o.GetStructuredOutput() != `{"count":3}` || !strings.Contains(o.GetLastMessage(), `"count"`) || len(o.calls()) > 0 {
			t.Errorf("result %v after %v", o.TurnResult, o.calls())
		}
		wantText(t, strings.ReplaceAll(string(c.lastRequest().Body), `\`, ""), `"maximum":9`)
	}
	counted(c)
	c.warmAndCold(func(c *computer) {
		counted(c)
		check(t, c.beginWith(answer+`{"name":"x"}`, func(req *guestv1.StartTurnRequest) { req.OutputSchema = `{"type":"object","required":["name"]}` }))
		if o := c.finish(); o.GetStructuredOutput() != `{"name":"x"}` {
			t.Errorf("with the turn's own schema, result %v", o.TurnResult)
		}
	})
	_, data := c.save()
	wantReason(t, c.cold(data).try("@say No JSON.").err(), failure.InvalidOutput, "not JSON")
	wantReason(t, c.cold(data).try(answer+`{"count":10}`).err(), failure.InvalidOutput, "maximum")
	// Claude Code checks a draft-07 schema too, and gives up after five answers.
	c.configure(d, "", "output_schema: {type: object, required: [wanted]}")
	wantReason(t, c.try(strings.Repeat(answer+"{}\n", map[driver]int{claude: 6, codex: 1}[d])).err(), failure.InvalidOutput, "wanted")
}

func TestLimitsEndATurnWell(t *testing.T) { eachDriver(t, testLimits) }

func testLimits(t *testing.T, d driver) {
	limits := [][3]string{{"max_tokens", "max_tokens_per_run: 150000", ""}}
	if d == claude {
		limits = append(limits, [3]string{"max_turns", "", "max_turns: 2"}, [3]string{"max_budget", "", "max_budget_usd: 0.6"})
	}
	c := d.computer(t)
	for _, limit := range limits {
		c.configure(d, limit[1], limit[2])
		stopped := func(c *computer) {
			t.Helper()
			c.sql(`DELETE FROM turnstead.spending`)
			before := len(c.model.Requests())
			o := c.turn("@usage 80000 5\n@say Working on " + limit[0] + ".\n" + strings.Repeat("@run true\n", 4))
			if calls := len(c.model.Requests()) - before; o.GetStopReason() != limit[0] || calls != 2 || o.GetContent() != "Working on "+limit[0]+"." {
				t.Errorf("result %v after %d model calls", o.TurnResult, calls)
			}
		}
		stopped(c)
		c.warmAndCold(stopped)
	}
	c.configure(d, "", "")
	c.warmAndCold(func(c *computer) {
		if o := c.turn("@recall"); o.GetStopReason() != "" || strings.Count(o.GetContent(), "Working on") != 2*len(limits) {
			t.Errorf("the next turn gave %v", o.TurnResult)
		}
	})
}

func TestClaudeToolRules(t *testing.T) {
	// Claude Code adds a placeholder, which cannot be called.
	tools := func(c *computer) []string {
		return without(c.lastRequest().ToolNames(), []string{"DeferredToolPlaceholder"})
	}
	c := claude.computer(t)
	c.turn("hello")
	c.configure(claude, "", `tools: [bash, Read, Write], allowed_tools: ['Bash(touch *)'], disallowed_tools: [Write, 'Bash(touch denied*)']`)
	c.warmAndCold(func(c *computer) {
		o := c.turn("@run touch allowed\n@run touch denied\n@run mkdir unlisted")
		if names, files := tools(c), c.shell("ls /workspace"); !slices.Equal(names, []string{"Bash", "Read"}) || files != "allowed" {
			t.Errorf("with the tools %q the workspace has %q after %v", names, files, o.calls())
		}
	})
	c.configure(claude, "", "permission_mode: acceptEdits")
	c.warmAndCold(func(c *computer) {
		if o, asked := c.judge(`@tool Write {"file_path":"/workspace/edited","content":"x"}` + "\n@run git init"); asked != 1 || o.calls()[0].GetIsError() {
			t.Errorf("asked %d times for %v", asked, o.calls())
		}
	})
	c.configure(claude, "", "permission_mode: plan")
	if o, _ := c.judge(`@tool Write {"file_path":"/workspace/planned","content":"x"}`); !o.calls()[0].GetIsError() {
		t.Errorf("a plan wrote: %v", o.calls())
	}
	c.configure(claude, "", "tools: [Bash, Read, Edit, Write, Glob, Grep, NotebookEdit, Agent, Skill, WebFetch, WebSearch]")
	c.turn("hello")
	if names := tools(c); len(names) != 11 {
		t.Errorf("of all that the config takes, Claude Code has %q", names)
	}
	c.configure(claude, "", "tools: []")
	c.turn("hello")
	if names := tools(c); len(names) > 0 {
		t.Errorf("tools %q", names)
	}
}
