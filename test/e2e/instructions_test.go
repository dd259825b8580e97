//go:build integration

package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/test/model"
)

// instructionFiles writes instructions of every kind. Each has a word that the script itself does not spell.
const instructionFiles = `mkdir -p notes api vendored .claude/rules .claude/skills/deploy .agents/skills/review; n=$((6*7))
echo "TOP-$n, and see @notes/style.md." > CLAUDE.md; echo "IMPORTED-$n" > notes/style.md; echo "RULE-$n" > .claude/rules/tests.md
echo "NESTED-$n" > api/AGENTS.md; echo vendored/ > .gitignore; echo "IGNORED-$n" > vendored/AGENTS.md
printf -- '---\ndescription: DEPLOY-%s\n---\nSteps.' $n > .claude/skills/deploy/SKILL.md
printf -- '---\nname: review\ndescription: REVIEW-%s\n---\nSteps.' $n > .agents/skills/review/SKILL.md
echo '{"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "touch hooked"}]}]}}' > .claude/settings.json`

func (r *replica) writeRepository(session string) {
	r.t.Helper()
	r.shell(session, strings.ReplaceAll(instructionFiles, "\n", "; "))
}

func (w *world) wantCounts(counts map[string]int) {
	w.t.Helper()
	for word, want := range counts {
		equal(w.t, "copies of "+word, w.lastRequest().Count(word), want)
	}
}

func TestInstructionsReachTheModelOnce(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		for _, trusted := range []bool{false, true} {
			r := newWorld(t, agent(harness, fmt.Sprint("trust_workspace: ", trusted))).start()
			r.writeRepository("s")
			r.complete("s", "@say ok")
			skills := map[bool]int{true: 1}[trusted]
			r.wantCounts(map[string]int{"TOP-42": 1, "IMPORTED-42": 1, "RULE-42": 1, "NESTED-42": 1, "IGNORED-42": 0, "DEPLOY-42": skills, "REVIEW-42": skills})

			// Each harness has a way of its own with a long AGENTS.md that stands alone.
			r.shell("alone", "(yes a rule | head -n 9000; echo END-$((6*7))) > AGENTS.md; mkdir .claude; echo HIDDEN-$((6*7)) > .claude/AGENTS.md")
			r.complete("alone", "@say ok")
			r.wantCounts(map[string]int{"END-42": 1, "HIDDEN-42": 1})
		}
	})
}

func TestSkillsNeedNoTrust(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		settings := []string{"skills: {workspace: true, directories: [/opt/absent], inline: {release: {description: OWN-42, instructions: Tag it first.}}}"}
		read := "@run cat %s"
		if harness == "claude" {
			settings = append(settings, `claude: {allowed_tools: [Bash]}`)
			read = `@tool Read {"file_path": %q}`
		}
		r := newWorld(t, agent(harness, settings...)).start()
		r.writeRepository("s")
		contains(t, "warnings", warningsOf(r.complete("s", "@say ok")), "/opt/absent")
		if last := r.lastRequest(); last.Count("DEPLOY-42") != 1 || last.Count("REVIEW-42") != 1 {
			t.Errorf("the workspace's skills are not listed once each")
		}
		file := regexp.MustCompile(`OWN-42 \(file: (\S+)\)`).FindSubmatch(r.lastRequest().Body)
		contains(t, "the skill", r.complete("s", fmt.Sprintf(read, file[1])).GetContent(), "Tag it first.")
		seen, _ := r.shell("s", "ls hooked")
		contains(t, "the hook's file", seen, "No such file")
	})
}

// prefixOf returns what a vendor binds thinking to, and finds its cache by: the system
// prompt, the tools, and so many messages.
func prefixOf(t *testing.T, request model.Request, messages int) string {
	var body struct{ System, Tools, Messages, Input []map[string]any }
	check(t, json.Unmarshal(request.Body, &body))
	if len(body.System) > 0 && strings.HasPrefix(body.System[0]["text"].(string), "x-anthropic-billing-header") {
		body.System = body.System[1:]
	}
	prefix := must(json.Marshal([]any{body.System, body.Tools, append(body.Messages, body.Input...)[:messages]}))(t)
	return regexp.MustCompile(`"cache_control":\{[^}]*\},`).ReplaceAllString(string(prefix), "")
}

func TestEditedInstructionsKeepThePrefix(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness)).start()
		r.shell("s", "echo FIRST-$((6*7)) > CLAUDE.md")
		messages := map[string]int{"claude": 1, "codex": 5}[harness]
		want := prefixOf(t, r.lastRequest(), messages)
		r.shell("s", "echo SECOND-$((6*7)) > AGENTS.md")
		r.removeComputer()
		r.complete("s", "@say ok")
		equal(t, "the edit reached the model", r.lastRequest().Count("SECOND-42"), 1)
		equal(t, "the prefix is as it was", prefixOf(t, r.lastRequest(), messages) == want, true)
	})
}

func TestChangeOfARunsSchemaIsWarnedOf(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude")).start()
	warns := func(schema string) bool {
		req := r.request("s", "@say plain")
		if schema != "" {
			req = r.request("s", `@tool StructuredOutput {"a": 1}`)
			req.OutputSchema = schema
		}
		return strings.Contains(warningsOf(r.await(must(r.Submit(t.Context(), req))(t), statusCompleted)), "prompt cache")
	}
	const schema = `{"type": "object", "properties": {"a": {"type": "integer"}}}`
	equal(t, "a first run warns", warns(schema), false)
	r.removeComputer()
	equal(t, "the same schema warns", warns(schema), false)
	equal(t, "no schema after one warns", warns(""), true)
	equal(t, "no schema again warns", warns(""), false)
	equal(t, "a schema after none warns", warns(schema), true)
}
