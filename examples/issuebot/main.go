// Issuebot turns an issue into a pull request, over Turnstead's REST API.
//
//	GIT_TOKEN=... issuebot -remote https://github.com/team/project -number 12 -check "make test" issue.md
package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/url"
	"os"
	"strings"
	"time"
	"unicode"
)

const instructions = "Resolve the issue below in the repository in /workspace. Answer with a title and a description for the pull request.\n\n"

// proposal is the agent's answer, which Turnstead checks against proposalSchema.
type proposal struct{ Title, Description string }

const proposalSchema = `{
	"type": "object",
	"properties": {"title": {"type": "string"}, "description": {"type": "string"}},
	"required": ["title", "description"],
	"additionalProperties": false
}`

// tokenLifetime outlasts any work on one issue.
const tokenLifetime = 24 * time.Hour

type bot struct {
	gateway                     gateway
	agent, remote, forge, check string
	attempts                    int
}

func main() {
	log.SetFlags(0)
	b := bot{gateway: gateway{url: cmp.Or(os.Getenv("TURNSTEAD_SERVER"), "http://localhost:7777"), token: os.Getenv("TURNSTEAD_KEY")}}
	flag.StringVar(&b.remote, "remote", "", "the URL of the repository to clone, and to push to; $GIT_TOKEN holds its token")
	flag.StringVar(&b.forge, "forge", "", "github, gitlab or gitea, for a host that is not one of their own")
	flag.StringVar(&b.agent, "agent", "coder", "the agent that does the work")
	flag.StringVar(&b.check, "check", "", "a shell command that must succeed in the sandbox before anything is pushed")
	flag.IntVar(&b.attempts, "attempts", 3, "how many turns the agent gets to pass the check")
	number := flag.Uint("number", 0, "the issue's number, which names the branch")
	flag.Parse()
	token := os.Getenv("GIT_TOKEN")
	if token == "" || b.remote == "" || *number == 0 || flag.NArg() != 1 {
		log.Fatal("usage: GIT_TOKEN=TOKEN issuebot -remote URL -number N [-forge KIND] [-check COMMAND] ISSUE-FILE")
	}
	issue, err := os.ReadFile(flag.Arg(0))
	if err == nil {
		err = b.resolve(context.Background(), token, *number, string(bytes.TrimPrefix(issue, []byte("\ufeff"))))
	}
	if err != nil {
		log.Fatal(printable(err.Error()))
	}
}

// resolve runs no git. Turnstead clones and pushes, with a token that the agent never sees.
func (b bot) resolve(ctx context.Context, token string, number uint, issue string) error {
	from, err := b.storeToken(ctx, token)
	if err != nil {
		return err
	}
	branch := fmt.Sprintf("issue-%d", number)
	session := branch + "-" + rand.Text()
	log.Printf("Working in the session %s", session)
	answer, err := b.work(ctx, session, from, instructions+issue)
	if err != nil {
		return err
	}
	var p proposal
	if err := json.Unmarshal([]byte(answer.StructuredOutput), &p); err != nil {
		return fmt.Errorf("read the agent's answer: %w", err)
	}
	if changed, err := b.gateway.hasChanges(ctx, session); !changed {
		return cmp.Or(err, errors.New("the agent changed nothing, and said: "+p.Description))
	}
	body := fmt.Sprintf("%s\n\nCloses #%d", p.Description, number)
	pushed, err := b.gateway.push(ctx, session, pushRequest{
		Branch: branch, Message: p.Title + "\n\n" + body, PullRequest: pullRequest{Title: p.Title, Body: body, Forge: b.forge},
	})
	if err == nil {
		fmt.Println(printable(pushed.Pushed.PullRequestURL))
	}
	return err
}

// storeToken returns the source that uses the token. Each repository has a secret of its own, since their tokens may differ.
func (b bot) storeToken(ctx context.Context, token string) (*source, error) {
	remote, err := url.Parse(b.remote)
	if err != nil || remote.Host == "" {
		return nil, errors.New("-remote is not a URL: write one such as https://github.com/team/project")
	}
	hosts := []string{remote.Scheme + "://" + remote.Host}
	if remote.Host == "github.com" {
		hosts = append(hosts, "api.github.com")
	}
	name := fmt.Sprintf("issuebot-%.8x", sha256.Sum256([]byte(b.remote)))
	return &source{GitURL: b.remote, Secret: name}, b.gateway.putSecret(ctx, name, token, hosts, tokenLifetime)
}

// work returns the agent's first run after which the check passes.
func (b bot) work(ctx context.Context, session string, from *source, message string) (run, error) {
	for attempt := 1; ; attempt++ {
		// Only the session's first run clones.
		answer, err := b.gateway.run(ctx, runRequest{AgentID: b.agent, SessionID: session, Source: from, Message: message, OutputSchema: proposalSchema})
		if err != nil || b.check == "" {
			return answer, err
		}
		// The check runs the agent's code, so it belongs in the sandbox too.
		check, err := b.gateway.run(ctx, runRequest{AgentID: b.agent, SessionID: session, Command: &command{Script: b.check, TimeoutSeconds: 900}})
		if err != nil {
			return run{}, err
		}
		// This keeps what the check wrote out of the next turn, and so out of the branch.
		err = b.gateway.rewind(ctx, session, answer.ID)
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
