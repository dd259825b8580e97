//go:build integration

package examples

import (
	"slices"
	"testing"
)

// directions has a piece of each prompt, and what a model would do about it.
var directions = map[string]string{
	"Write the word blue to colour.txt.": "@run echo blue > colour.txt\n@say Done.",
	"What is in colour.txt?":             "@run cat colour.txt",
	"What is the password?":              "@recall",

	"Write the word saved to state.txt.":         "@run echo saved > state.txt\n@say Done.",
	"Run this in the foreground, as one command": "@run echo spoiled | tee state.txt; sleep 100",
	"What is in state.txt?":                      "@run cat state.txt",

	"Add up the sales in the attached file": "@run echo $(( $(tail -n +2 .agno/uploads/*/sales.csv | cut -d , -f 2 | paste -sd +) )) > total.txt\n@say Done.",

	"Create one.txt and then two.txt": "@run touch one.txt\n@run touch two.txt\n@say Done.",

	"Start menu.txt with the line: soup": "@run echo soup > menu.txt\n@say Done.",
	"Add the line: fish":                 "@run echo fish >> menu.txt\n@say Done.",
	"Add the line: pasta":                "@run echo pasta >> menu.txt\n@say Done.",

	// The first try lacks the comma.
	"greet.sh ignores its argument":  "@run echo 'echo Hello $1' > greet.sh\n" + proposal,
	"Fix that, and answer as before": "@run echo 'echo Hello, $1' > greet.sh\n" + proposal,
}

const proposal = `@tool StructuredOutput {"title": "Greet by name", "description": "The argument was ignored."}`

func TestExamples(t *testing.T) {
	w := newWorld(t, directions)
	for _, short := range []struct {
		name, input string
		want        []string
	}{
		{"recovery", "", []string{`On computer 2: What is in colour.txt? "blue"`, "The password is walrus"}},
		{"cancellation", "", []string{"RUN_STATUS_CANCELLED CANCELLATION_STAGE_EXECUTING", `The next run finds: "saved"`}},
		{"attachments", "", []string{`/sales.csv: "month,sales\nJan,120`, `total.txt: "345\n"`}},
		{"warm", "", []string{"Turn 1 was cold", "Turn 2 was warm", "Turn 3 was cold"}},
		{"approvals", "n\nY\r\n", []string{"touch one.txt", `Files changed: ["two.txt"]`}},
		{"forks", "", []string{`The original has "soup\nfish\n"`, `The fork has "soup\npasta\n"`}},
	} {
		t.Run(short.name, func(t *testing.T) {
			t.Parallel()
			contains(t, w.run(t, short.input, short.name), short.want...)
		})
	}
	t.Run("issuebot", w.testIssuebot)
}

func (w *world) testIssuebot(t *testing.T) {
	t.Parallel()
	team := w.gitea.User(t, "team")
	project := team.Create(t, "project", "echo 'echo Hello' > greet.sh")
	issuebot := func(want string, succeeds bool, more ...string) string {
		t.Helper()
		args := []string{"-remote", project.URL, "-forge", "gitea", "-number", "7", "-check", `mktemp checked.XXXX; bash greet.sh Ada | grep -x "Hello, Ada"`}
		cmd := w.command(t, "issuebot", slices.Concat(args, more, []string{"../../examples/issuebot/issue.md"})...)
		cmd.Env = slices.Concat(cmd.Env, []string{"GIT_TOKEN=" + team.Token})
		out, err := cmd.CombinedOutput()
		if (err == nil) != succeeds {
			t.Fatalf("it ended with %v:\n%s", err, out)
		}
		contains(t, string(out), want)
		return string(out)
	}

	issuebot("nothing was pushed", false, "-attempts", "1")
	out := issuebot("The check exited with 1", true)
	opened := project.PullRequests(t)[0]
	contains(t, out, opened.URL)
	contains(t, opened.Title+"\n"+opened.Body, "Greet by name\nThe argument was ignored.\n\nCloses #7")
	got := project.Look(t, `git log --format=%B main..origin/issue-7; git diff --name-only main origin/issue-7; git show origin/issue-7:greet.sh`)
	if want := "Greet by name\n\nThe argument was ignored.\n\nCloses #7\n\ngreet.sh\necho Hello, $1"; got != want {
		t.Errorf("the branch has:\n%s\nwant:\n%s", got, want)
	}
	issuebot("has commits that the session lacks", false)
}
