//go:build integration

package tutorial

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/test/markdown"
)

const (
	root     = "../.."
	pagePath = root + "/docs/start/tutorial.md"

	withKey    = "with-key"
	withoutKey = "without-key"
)

// step is a block of commands, and what the page says that they print.
type step struct {
	labels []string
	script string
	output string
}

func (s step) has(label string) bool { return slices.Contains(s.labels, label) }

// replacement changes a piece of the page, which must be there, wherever it stands.
type replacement struct{ old, new string }

// readSteps returns the steps that a reader takes, who is withKey or withoutKey.
func readSteps(t *testing.T, reader string, replacements []replacement) []step {
	t.Helper()
	source, err := os.ReadFile(pagePath)
	if err != nil {
		t.Fatal(err)
	}
	var pairs []string
	for _, r := range replacements {
		if !strings.Contains(string(source), r.old) {
			t.Fatalf("the page no longer has %q, which this test must replace", r.old)
		}
		pairs = append(pairs, r.old, r.new)
	}
	page := markdown.Parse([]byte(strings.NewReplacer(pairs...).Replace(string(source))))

	var steps []step
	for _, block := range page.Blocks {
		switch block.Language {
		case "sh":
			next := step{labels: block.Labels, script: block.Text}
			forBoth := !next.has(withKey) && !next.has(withoutKey)
			if forBoth || next.has(reader) {
				steps = append(steps, next)
			}
		case "text":
			if len(steps) == 0 || steps[len(steps)-1].output != "" {
				t.Fatalf("this output follows no command:\n%s", block.Text)
			}
			steps[len(steps)-1].output = block.Text
		default:
			t.Fatalf("this block is neither sh nor text, so nothing would check it:\n%s", block.Text)
		}
	}
	return steps
}

// printed reports whether output has the lines that the page shows for the step, one after another.
func (s step) printed(output string) bool {
	pattern := "(?m)^"
	for line := range strings.Lines(s.output) {
		if line == "…\n" {
			pattern += `(?:.*\n)*`
		} else {
			pattern += strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*")
		}
	}
	return regexp.MustCompile(pattern).MatchString(output)
}
