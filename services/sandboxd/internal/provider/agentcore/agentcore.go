// Package agentcore makes each computer a session of Amazon Bedrock AgentCore Runtime.
//
// AWS can neither list sessions nor say whether one still has its microVM, and
// any invocation starts a new one. So a computer is claimed when it is made, and
// is lost once its guest answers that nobody has claimed it.
package agentcore

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/bedrockagentcore"

	"github.com/turnstead/turnstead/internal/component/providers"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
)

const (
	// startTimeout covers a microVM's start, for which AWS allows two minutes.
	startTimeout = 3 * time.Minute
	stopTimeout  = 30 * time.Second
)

// Locate reads from a computer's row, even a retired one, the ARN of its runtime
// and its secret. It returns a *provider.Lost if there is no row.
type Locate func(ctx context.Context, name string) (arn string, secret []byte, err error)

// Provider implements provider.Provider, for every runtime.
type Provider struct {
	client       *bedrockagentcore.Client
	installation string
	locate       Locate

	mu sync.Mutex
	// known has the computers that this process has claimed or linked to, and has not destroyed.
	known map[string]*session
}

// New makes no call to AWS. Variables that getenv has come before the SDK's own sources.
func New(ctx context.Context, installation string, locate Locate, getenv func(string) string) (*Provider, error) {
	client, err := newClient(ctx, getenv)
	if err != nil {
		return nil, err
	}
	return &Provider{client: client, installation: installation, locate: locate, known: map[string]*session{}}, nil
}

func (p *Provider) Node() provider.Node {
	return provider.Node{ID: providers.AgentCore.Name, Name: "AgentCore", Provider: providers.AgentCore.Name}
}

// Ping asks nothing, since the only question that AWS takes starts a microVM.
func (p *Provider) Ping(context.Context) error { return nil }

func (p *Provider) Close() error { return nil }

func (p *Provider) newSession(name, arn string, secret []byte) (*session, error) {
	runtime, err := providers.ParseRuntime(arn)
	if err != nil {
		return nil, permanentFailure("sandbox.runtime_arn is not valid; %v", err)
	}
	credential := sha256.Sum256(fmt.Appendf(nil, "%s %s %x", p.installation, name, secret))
	return &session{client: p.client, runtime: runtime, id: name, credential: fmt.Sprintf("%x", credential)}, nil
}

func (p *Provider) remembered(name string) *session {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.known[name]
}

func (p *Provider) remember(s *session) *session {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.known[s.id] == nil {
		p.known[s.id] = s
	}
	return p.known[s.id]
}

func (p *Provider) forget(name string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.known, name)
}

func (p *Provider) session(ctx context.Context, name string) (*session, error) {
	if s := p.remembered(name); s != nil {
		return s, nil
	}
	arn, secret, err := p.locate(ctx, name)
	if err != nil {
		return nil, err
	}
	return p.newSession(name, arn, secret)
}

// Create claims the session's microVM. Another replica may claim the successor
// of one that has ended, which is harmless: its guest draws a new incarnation.
func (p *Provider) Create(ctx context.Context, spec provider.Spec) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	s, err := p.newSession(spec.Name, spec.Sandbox.GetRuntimeArn(), spec.Secret)
	if err != nil {
		return err
	}
	// Even a claim that fails may leave a microVM to stop.
	s = p.remember(s)
	claim := &guestv1.Invocation{Claim: spec.Sandbox}
	if s.claimed.Load() {
		claim = &guestv1.Invocation{}
	}
	err = s.ask(ctx, claim)
	// A Destroy may have come in between, and before the claim had landed.
	p.remember(s)
	switch {
	case err == nil:
		s.claimed.Store(true)
		return nil
	case errors.Is(err, errForeign):
		p.forget(spec.Name)
		return failure.New(failure.ComputerFailed, "the runtime session %s belongs to someone else; check who may invoke the runtime", spec.Name)
	default:
		return explainStart(s.runtime, err)
	}
}

func (p *Provider) Find(ctx context.Context, name string) error {
	_, err := p.find(ctx, name)
	return err
}

func (p *Provider) find(ctx context.Context, name string) (*session, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	s, err := p.session(ctx, name)
	if err != nil {
		return nil, err
	}
	err = s.ask(ctx, &guestv1.Invocation{})
	if errors.Is(err, errForeign) {
		err = &provider.Lost{}
	}
	return s, err
}

// Connect costs no invocation for a computer that this process knows to have been claimed.
func (p *Provider) Connect(ctx context.Context, name string) (provider.Conn, error) {
	if s := p.remembered(name); s != nil && s.claimed.Load() && !s.lost.Load() {
		return conn{s}, nil
	}
	s, err := p.find(ctx, name)
	if err != nil {
		return nil, err
	}
	s = p.remember(s)
	s.claimed.Store(true)
	return conn{s}, nil
}

func (p *Provider) Freeze(context.Context, string) error {
	return fmt.Errorf("freeze a microVM: %w", errors.ErrUnsupported)
}

func (p *Provider) Thaw(ctx context.Context, name string) error { return p.Find(ctx, name) }

// List names only the computers that this process knows of. The rows account
// for the others, and AWS's idle timeout for any that has lost its row.
func (p *Provider) List(context.Context) ([]string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Sorted(maps.Keys(p.known)), nil
}

func (p *Provider) Destroy(ctx context.Context, name string) error {
	s, err := p.session(ctx, name)
	if provider.IsLost(err) {
		return nil
	} else if err != nil {
		return err
	}
	// A call that is still being repeated must not start another microVM.
	s.lost.Store(true)
	if err := s.stop(ctx); err != nil {
		return err
	}
	p.forget(name)
	return nil
}
