// Issuebot turns an issue into a pull request, over Turnstead's REST API.
//
//	issuebot -remote /srv/git/project.git -number 12 -check "make test" issue.md
package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"strings"
	"unicode"
)

const instructions = "Resolve the issue below in the repository in /workspace. Do not commit. Answer with a title and a description for the pull request.\n\n"

// proposal is the agent's answer, which Turnstead checks against proposalSchema.
type proposal struct{ Title, Description string }

const proposalSchema = `{
	"type": "object",
	"properties": {"title": {"type": "string"}, "description": {"type": "string"}},
	"required": ["title", "description"],
	"additionalProperties": false
}`

type bot struct {
	gateway              gateway
	agent, remote, check string
	attempts             int
}

func main() {
	log.SetFlags(0)
	b := bot{gateway: gateway{url: cmp.Or(os.Getenv("TURNSTEAD_SERVER"), "http://localhost:7777"), token: os.Getenv("TURNSTEAD_KEY")}}
	flag.StringVar(&b.remote, "remote", "", "the git repository to clone, and to push to")
	flag.StringVar(&b.agent, "agent", "coder", "the agent that does the work")
	flag.StringVar(&b.check, "check", "", "a shell command that must succeed in the sandbox before anything is pushed")
	flag.IntVar(&b.attempts, "attempts", 3, "how many turns the agent gets to pass the check")
	number := flag.Uint("number", 0, "the issue's number, which names the branch")
	flag.Parse()
	if b.remote == "" || *number == 0 || flag.NArg() != 1 {
		log.Fatal("usage: issuebot -remote REPOSITORY -number N [-check COMMAND] ISSUE-FILE")
	}
	issue, err := os.ReadFile(flag.Arg(0))
	if err == nil {
		err = b.resolve(context.Background(), *number, string(bytes.TrimPrefix(issue, []byte("\ufeff"))))
	}
	if err != nil {
		log.Fatal(printable(err.Error()))
	}
}

// resolve keeps git and its credentials here. The agent gets only files, and gives back only a patch.
func (b bot) resolve(ctx context.Context, number uint, issue string) error {
	dir, err := os.MkdirTemp("", "issuebot-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	repo, err := clone(ctx, b.remote, dir)
	if err != nil {
		return err
	}
	branch := fmt.Sprintf("issue-%d", number)
	if taken, err := repo.git(ctx, "", "ls-remote", "--heads", repo.remote, branch); err != nil || taken != "" {
		return cmp.Or(err, fmt.Errorf("the branch %s exists: merge or delete it first", branch))
	}

	session := branch + "-" + rand.Text()
	log.Printf("Working in the session %s", session)
	if err := b.gateway.upload(ctx, b.agent, session, dir); err != nil {
		return err
	}
	answer, err := b.work(ctx, session, instructions+issue)
	if err != nil {
		return err
	}
	var p proposal
	if err := json.Unmarshal([]byte(answer.StructuredOutput), &p); err != nil {
		return fmt.Errorf("read the agent's answer: %w", err)
	}
	// The patch ends at the agent's last run, so that what the last check wrote is left out.
	patch, err := b.gateway.diff(ctx, session, answer.ID)
	if err != nil {
		return err
	} else if patch == "" {
		return errors.New("the agent changed nothing, and said: " + p.Description)
	}
	message := printable(fmt.Sprintf("%s\n\n%s\n\nCloses #%d\n", p.Title, p.Description, number))
	request, err := repo.propose(ctx, branch, message, patch)
	if err == nil {
		fmt.Printf("%s\n%s", message, printable(request))
	}
	return err
}

// work returns the agent's first run after which the check passes.
func (b bot) work(ctx context.Context, session, message string) (run, error) {
	for attempt := 1; ; attempt++ {
		answer, err := b.gateway.run(ctx, runRequest{AgentID: b.agent, SessionID: session, Message: message, OutputSchema: proposalSchema})
		if err != nil || b.check == "" {
			return answer, err
		}
		// The check runs the agent's code, so it belongs in the sandbox too.
		check, err := b.gateway.run(ctx, runRequest{AgentID: b.agent, SessionID: session, Command: &command{Script: b.check, TimeoutSeconds: 900}})
		if err != nil || check.ExitCode == 0 {
			return answer, err
		}
		output := strings.ToValidUTF8(check.Content[max(0, len(check.Content)-8000):], "")
		if attempt >= b.attempts {
			return run{}, fmt.Errorf("nothing was pushed, since the check still fails:\n%s", output)
		}
		log.Printf("The check exited with %d; asking again", check.ExitCode)
		message = fmt.Sprintf("The check `%s` fails. Fix that, and answer as before. It printed:\n\n%s", b.check, output)
	}
}

// printable drops what would let a model's text control a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}
