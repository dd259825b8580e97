package imagecheck

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/services/sandboxd/internal/execution"
	"github.com/turnstead/turnstead/services/sandboxd/internal/keyring"
	"github.com/turnstead/turnstead/services/sandboxd/internal/links"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
	"github.com/turnstead/turnstead/services/sandboxd/internal/relay"
	"github.com/turnstead/turnstead/services/sandboxd/internal/trial"
)

// keyVariable is the only variable that the relay can read. Its value is a dummy.
const keyVariable = "SCRIPTED_MODEL_KEY"

// dummyKey stands in for os.Getenv, so that no key of this machine is ever read.
func dummyKey(variable string) string {
	if variable == keyVariable {
		return "not-a-real-key"
	}
	return ""
}

// newConfig returns a config with an agent of default settings, whose model is at a URL.
func newConfig(image string, h *harnesses.Harness, modelURL string) (*configv1.Config, error) {
	document, err := json.Marshal(object{
		"models": object{h.API.ModelProvider: object{"base_url": modelURL, "api_key_env": keyVariable}},
		"agents": []object{{"id": "check", "harness": h.Name, "sandbox": object{"image": image, "network": "none"}}},
	})
	if err != nil {
		return nil, err
	}
	return config.Parse("image check", document)
}

// session is one harness's conversation, with the computer that holds it at present.
type session struct {
	provider provider.Provider
	agent    *configv1.AgentSpec
	dialect  dialect
	model    *model
	relay    *relay.Relay

	computer *trial.Computer
	tunnels  sync.WaitGroup

	conversationID string
	// said holds what the user has written so far. The model must be sent all of it in each later turn.
	said     []string
	warnings []string
	// fileContent is what the agent has written to its workspace.
	fileContent string
}

// newSession starts a model and a relay to it. The session has no computer yet.
func newSession(p provider.Provider, image string, h *harnesses.Harness) (*session, error) {
	s := &session{provider: p, dialect: dialects[h]}
	var err error
	s.model, err = startModel(s.dialect)
	if err != nil {
		return nil, err
	}
	cfg, err := newConfig(image, h, s.model.url)
	if err != nil {
		s.model.close()
		return nil, err
	}
	s.agent = cfg.GetAgents()[0]
	live := func(context.Context, string) (execution.Execution, error) {
		return execution.Execution{Agent: s.agent}, nil
	}
	// The agent has no limit on its tokens, so the relay needs no ledger.
	s.relay = relay.New(cfg.GetModels(), keyring.New(cfg.GetModels(), dummyKey, discard), live, nil, discard)
	return s, nil
}

func (s *session) close(ctx context.Context) error {
	defer s.model.close()
	defer s.relay.Close()
	return s.destroyComputer(ctx)
}

// replaceComputer destroys the session's computer, if it has one, and starts an empty one.
func (s *session) replaceComputer(ctx context.Context) error {
	if err := s.destroyComputer(ctx); err != nil {
		return err
	}
	c, err := trial.Start(ctx, s.provider, s.agent.GetSandbox())
	if err != nil {
		return err
	}
	s.computer = c
	secret := c.Fence.GetSecret()
	handler := s.relay.For(c.Fence.GetComputer())
	s.tunnels.Go(func() {
		defer panics.Log()
		// The tunnel outlasts the step, and ends with the computer's link.
		links.ServeTunnel(context.WithoutCancel(ctx), c.Conn, secret, handler, discard)
	})
	return nil
}

func (s *session) destroyComputer(ctx context.Context) error {
	if s.computer == nil {
		return nil
	}
	defer s.tunnels.Wait()
	return s.computer.Destroy(ctx)
}

// prompt starts a turn of an agent that goes on with the conversation.
func (s *session) prompt(ctx context.Context, agent *configv1.AgentSpec, text string) (*trial.Turn, error) {
	s.said = append(s.said, text)
	return s.computer.StartTurn(ctx, &guestv1.StartTurnRequest{Agent: agent, Prompt: text, ConversationId: s.conversationID, ModelKeyEnv: keyVariable})
}

// finish waits for a turn that must succeed.
func (s *session) finish(turn *trial.Turn) (trial.Outcome, error) {
	o, err := turn.Wait()
	for _, event := range o.Events {
		if warning := event.GetWarning(); warning != nil {
			s.warnings = append(s.warnings, warning.GetText())
		}
	}
	if err == nil {
		s.conversationID = o.GetConversationId()
	}
	return o, err
}

// finishWith waits for a turn that must end with the text of a reply.
func (s *session) finishWith(turn *trial.Turn, last *reply) (trial.Outcome, error) {
	o, err := s.finish(turn)
	if err == nil && o.GetContent() != last.text {
		err = fmt.Errorf("the turn's answer is %.100q, and should be %q", o.GetContent(), last.text)
	}
	return o, err
}

// await returns a value from a channel, or an error that says what should have happened before the turn ended.
func await[T any](s *session, turn *trial.Turn, channel <-chan T, what string) (value T, err error) {
	select {
	case value = <-channel:
		return value, nil
	case <-turn.Ended:
	}
	if _, err := s.finish(turn); err != nil {
		return value, err
	}
	return value, fmt.Errorf("the turn ended before %s", what)
}

// takeWarnings returns those that have come since the last call.
func (s *session) takeWarnings() []string {
	warnings := s.warnings
	s.warnings = nil
	return warnings
}
