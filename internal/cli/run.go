package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/turnstead/turnstead/internal/config"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const cancelTimeout = 15 * time.Second

func newRun() *cobra.Command {
	req := &apiv1.CreateRunRequest{}
	var flags followFlags
	var detach bool
	cmd := calling(&cobra.Command{
		Use:   "run MESSAGE",
		Short: "Run an agent and stream its answer",
		Long: `Run an agent. Its answer goes to stdout and its tool calls to stderr, and the
exit code is 0 only if the run completed. Ctrl-C cancels the run. A MESSAGE of
"-" is read from stdin. With --json, stdout has each event of the run.`,
		Example: `  turnstead run --agent coder --session first "Write hello.sh and run it"`,
		Args:    argCount(1, -1),
	}, func(ctx context.Context, r *remote, args []string) (err error) {
		if req.Message, err = readMessage(r.in, args); err != nil {
			return err
		}
		if req.AgentId, err = r.chooseAgent(ctx, req.GetAgentId(), req.GetSessionId()); err != nil {
			return err
		}
		return r.submit(ctx, req, detach, flags)
	})
	cmd.Flags().StringVarP(&req.AgentId, "agent", "a", "", "the agent (default the session's, or the server's only one)")
	cmd.Flags().StringVarP(&req.SessionId, "session", "s", "", "the session to continue or create (default a new one)")
	cmd.Flags().StringVar(&req.UserId, "user", "", "the user who owns the session")
	cmd.Flags().StringVar(&req.IdempotencyKey, "idempotency-key", "", "a repeat with this key follows the first run")
	cmd.Flags().BoolVarP(&detach, "detach", "d", false, "print the run's id and return at once")
	flags.add(cmd)
	return cmd
}

// submit queues a run and follows it. An interrupt cancels it.
func (r *remote) submit(ctx context.Context, req *apiv1.CreateRunRequest, detach bool, flags followFlags) error {
	// Once sent, a request may be accepted, and only its answer says what to cancel.
	steady, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(cancelTimeout, giveUp) })()
	run, err := r.Submit(steady, req)
	switch {
	case err != nil:
		return err
	case detach && r.json:
		return printJSON(r.out, run)
	case detach:
		printf(r.out, "%s\n", run.GetId())
		return nil
	case run.GetWaitingOn() != "" && !r.json:
		printf(r.err, "waiting for run %s, which is ahead in this session\n", run.GetWaitingOn())
	}
	defer context.AfterFunc(ctx, func() {
		if _, err := r.Runs.CancelRun(steady, &apiv1.CancelRunRequest{RunId: run.GetId()}); err != nil && steady.Err() == nil {
			printf(r.err, "The run could not be cancelled: try `turnstead cancel %s`.\n", run.GetId())
			giveUp()
		}
	})()
	if err = r.follow(steady, run.GetId(), 0, flags); err != nil && ctx.Err() != nil {
		return exitError{exitInterrupted, err.Error()}
	}
	return err
}

func readMessage(stdin io.Reader, args []string) (string, error) {
	message := strings.Join(args, " ")
	if message == "-" {
		// A byte order mark is dropped, and UTF-16, which PowerShell writes, is converted.
		text, err := io.ReadAll(io.LimitReader(transform.NewReader(stdin, unicode.BOMOverride(transform.Nop)), config.MaxMessageLimit+1))
		if err != nil {
			return "", fmt.Errorf("read the message: %w", err)
		}
		if len(text) > config.MaxMessageLimit {
			return "", fmt.Errorf("the message is over %s: send less", config.FormatBytes(config.MaxMessageLimit))
		}
		message = string(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")))
	}
	if !utf8.ValidString(message) {
		return "", errors.New("the message is not UTF-8 text: convert it, for example with iconv")
	}
	return message, nil
}

// chooseAgent returns the one that was named, the session's, or the server's only one.
func (r *remote) chooseAgent(ctx context.Context, named, sessionID string) (string, error) {
	if named != "" {
		return named, nil
	}
	if sessionID != "" {
		// A token may run an agent without the right to read sessions.
		if session, _ := r.Sessions.GetSession(ctx, &apiv1.GetSessionRequest{SessionId: sessionID}); session.GetAgentId() != "" {
			return session.GetAgentId(), nil
		}
	}
	list, _ := r.Agents.ListAgents(ctx, &apiv1.ListAgentsRequest{})
	if len(list.GetAgents()) != 1 {
		return "", exitError{2, "which agent? Name it with --agent; `turnstead agents` lists them"}
	}
	return list.GetAgents()[0].GetId(), nil
}
