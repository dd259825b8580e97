package agentcore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/internal/component/providers"
	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/internal/stack"
	"github.com/turnstead/turnstead/internal/stack/devdb"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/pkg/client"
	"github.com/turnstead/turnstead/services/sandboxd"
)

const (
	checkSession = "check"
	checkFile    = "check.txt"
	turnTimeout  = 5 * time.Minute
	stopTimeout  = time.Minute

	// The file's content is in no message, and the ticket in no file, so neither can stand in for the other.
	firstMessage = "This is a test of session recovery. Our ticket number is %s; do not write it to a file.\n" +
		"Run this shell command: head -c 12 /dev/urandom | base64 > " + checkFile + "\nThen answer: done"
	secondMessage = "Run this shell command: cat " + checkFile + "\nThen repeat the ticket number\nthat I gave you earlier."
)

// CheckOptions says what to check.
type CheckOptions struct {
	// Config is the user's. Only an agent's harness, model and sandbox are taken from it.
	Config *configv1.Config
	// Agent is an agent's id. The default is the first one on AgentCore.
	Agent    string
	Getenv   func(string) string
	Log      *slog.Logger
	Progress io.Writer
}

// Check runs one session on two microVMs, with a database and a store of its own, and leaves nothing behind.
func Check(ctx context.Context, options CheckOptions) (err error) {
	cfg, err := checkConfig(options.Config, strings.TrimSpace(options.Agent))
	if err != nil {
		return err
	}
	agent := cfg.GetAgents()[0]
	provider := agent.GetModelProvider()
	if err := sandboxd.CheckCredentials(ctx, cfg, options.Getenv, provider); err != nil {
		return err
	}
	say(options.Progress, "Checking the agent %s on %s", agent.GetId(), agent.GetSandbox().GetRuntimeArn())
	say(options.Progress, "You pay AWS for two microVMs, each for one short turn, and %s for about four model calls.", provider)

	dir, err := os.MkdirTemp("", "turnstead-check-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	store := filepath.Join(dir, "checkpoints")
	// Under root, Postgres runs as another user, who must get through to its directory.
	if err := errors.Join(os.Chmod(dir, 0o711), os.Mkdir(store, 0o700)); err != nil { //nolint:gosec // nothing in it is readable by others
		return err
	}
	cluster, err := devdb.Start(ctx, devdb.Options{Dir: filepath.Join(dir, "postgres"), Log: options.Log})
	if err != nil {
		return fmt.Errorf("start a temporary database: %w", err)
	}
	defer func() { err = errors.Join(err, cluster.Stop()) }()
	cfg.DatabaseUrl = cluster.URL()
	cfg.Checkpoints.Url = (&url.URL{Scheme: "file", Path: store}).String()
	running, err := stack.Start(ctx, cfg, options.Log, stack.Options{Listen: stack.Everything(), Getenv: options.Getenv})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, running.Stop()) }()

	c := &checker{agent: agent.GetId(), progress: options.Progress}
	c.db, err = postgres.Open(ctx, cfg, options.Log)
	if err != nil {
		return err
	}
	defer c.db.Close()
	c.Client, err = client.New(running.Address(stack.Gateway))
	if err != nil {
		return err
	}
	defer func() { _ = c.Close() }()
	return c.recovery(ctx)
}

// checkConfig leaves out what could keep a turn from its task, or act outside
// the microVM: prompts, approvals, output schemas, toolkits and MCP servers.
func checkConfig(user *configv1.Config, id string) (*configv1.Config, error) {
	i := slices.IndexFunc(user.GetAgents(), func(a *configv1.AgentSpec) bool {
		return a.GetSandbox().GetProvider() == providers.AgentCore.Name && (id == "" || strings.EqualFold(a.GetId(), id))
	})
	if i < 0 && id != "" {
		return nil, fmt.Errorf("the config has no agent %q with `provider: agentcore`: name another with --agent", id)
	} else if i < 0 {
		return nil, errors.New("no agent in the config has `provider: agentcore`: add the lines that `turnstead agentcore deploy` prints")
	}
	from := user.GetAgents()[i]
	agent := &configv1.AgentSpec{
		Id: from.GetId(), Harness: from.GetHarness(), ModelProvider: from.GetModelProvider(),
		Sandbox: &configv1.Sandbox{Provider: providers.AgentCore.Name, RuntimeArn: from.GetSandbox().GetRuntimeArn(), Environment: from.GetSandbox().GetEnvironment()},
		// A model that cannot be reached must fail the check with its cause, before the turn times out.
		ModelRetrySeconds: new(20.0),
	}
	if model := component.Model(from); model != "" {
		harnesses.Named(from.GetHarness()).SetModel(agent, model)
	}
	// Parsing supplies the defaults.
	text, err := protojson.MarshalOptions{UseProtoNames: true}.Marshal(&configv1.Config{
		Models: user.GetModels(), Agents: []*configv1.AgentSpec{agent}, Queue: &configv1.Queue{TimeoutSeconds: new(turnTimeout.Seconds())},
	})
	if err != nil {
		return nil, err
	}
	return config.Parse("the check's config", text)
}

type checker struct {
	*client.Client
	db       *postgres.DB
	agent    string
	progress io.Writer
}

func (c *checker) recovery(ctx context.Context) error {
	ticket := rand.Text()[:10]
	say(c.progress, "==> Turn 1: write a file, and hear a ticket number")
	first, err := c.turn(ctx, fmt.Sprintf(firstMessage, ticket))
	if err != nil {
		return fmt.Errorf("turn 1: %w", err)
	}
	var saved strings.Builder
	err = c.ReadFile(ctx, &apiv1.ReadFileRequest{SessionId: checkSession, Path: checkFile}, &saved)
	content := strings.TrimSpace(saved.String())
	if err != nil && status.Code(err) != codes.NotFound {
		return fmt.Errorf("read %s from the checkpoint: %w", checkFile, err)
	} else if content == "" {
		return fmt.Errorf("turn 1 saved no %s; the agent answered %.300q", checkFile, first.GetContent())
	}

	say(c.progress, "==> Turn 2, on a new microVM: read the file, and recall the number")
	second, err := c.turn(ctx, secondMessage)
	switch {
	case err != nil:
		return fmt.Errorf("turn 2: %w", err)
	case second.GetMetadata().GetSandbox().GetGeneration() == first.GetMetadata().GetSandbox().GetGeneration():
		return errors.New("turn 2 ran on the first microVM, so nothing was recovered")
	case !slices.ContainsFunc(second.GetToolCalls(), func(call *apiv1.ToolCall) bool { return strings.Contains(call.GetResult(), content) }):
		return fmt.Errorf("turn 2 did not read what turn 1 wrote to %s; the agent answered %.300q", checkFile, second.GetContent())
	case !strings.Contains(strings.ToUpper(second.GetContent()), ticket):
		return fmt.Errorf("turn 2 did not recall the ticket number %s from the conversation; the agent answered %.300q", ticket, second.GetContent())
	}
	return nil
}

// turn runs a message, and then stops its microVM, whatever has happened.
func (c *checker) turn(ctx context.Context, message string) (_ *apiv1.Run, err error) {
	began := time.Now()
	// An interruption must not leave a run whose id is unknown.
	submitted, err := c.Submit(context.WithoutCancel(ctx), &apiv1.CreateRunRequest{AgentId: c.agent, SessionId: checkSession, Message: message})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, c.stop(context.WithoutCancel(ctx), submitted.GetId())) }()
	run, err := c.Wait(ctx, submitted.GetId())
	if ctx.Err() != nil {
		return nil, errors.New("interrupted")
	} else if err != nil {
		return nil, err
	}
	if run.GetStatus() != apiv1.RunStatus_RUN_STATUS_COMPLETED {
		return nil, fmt.Errorf("%s: %s", run.GetFailure().GetReason(), run.GetFailure().GetMessage())
	}
	say(c.progress, "It took %.1f s", time.Since(began).Seconds())
	return run, nil
}

func (c *checker) stop(ctx context.Context, runID string) error {
	ctx, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	// A run that has ended needs no cancelling, and Wait tells whether it has.
	_, _ = c.Runs.CancelRun(ctx, &apiv1.CancelRunRequest{RunId: runID})
	_, err := c.Wait(ctx, runID)
	if err == nil {
		_, err = c.Computers.RetireComputer(ctx, &apiv1.RetireComputerRequest{SessionId: checkSession})
	}
	var left []runs.Computer
	if err == nil {
		left, err = runs.NewFleet(c.db).RetiredComputers(ctx, nil)
	}
	const billed = "it is billed until the runtime's idle timeout"
	if err != nil {
		return fmt.Errorf("stop the microVM: %w; %s", err, billed)
	}
	if len(left) > 0 {
		return fmt.Errorf("could not stop the runtime session %s, for the reason logged above, which needs bedrock-agentcore:StopRuntimeSession; if it has a microVM, %s", left[0].Name, billed)
	}
	say(c.progress, "No microVM is left")
	return nil
}
