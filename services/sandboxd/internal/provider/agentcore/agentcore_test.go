//go:build integration

package agentcore_test

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider/agentcore"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider/providertest"
	emulator "github.com/turnstead/turnstead/test/agentcore"
	"github.com/turnstead/turnstead/test/dockertest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, options emulator.Options) *emulator.Emulator {
	t.Parallel()
	options.Image = dockertest.Image(t)
	return emulator.Start(t, options)
}

func sandbox(arn string) *configv1.Sandbox {
	return &configv1.Sandbox{RuntimeArn: arn, MaxLifetimeSeconds: 3600, WorkspaceBytes: 4 << 20, RuntimeBytes: 4 << 20}
}

// open returns a provider that has a row for each name that holds its installation's.
func open(t *testing.T, env map[string]string, installation string) provider.Provider {
	p, err := agentcore.New(t.Context(), installation, func(_ context.Context, name string) (string, []byte, error) {
		if !strings.Contains(name, installation) {
			return "", nil, &provider.Lost{}
		}
		return emulator.RuntimeARN, nil, nil
	}, func(name string) string { return env[name] })
	check(t, err)
	return p
}

const ours = "installation"

func newSpec() provider.Spec {
	return provider.Spec{Name: ours + "-" + rand.Text(), Sandbox: sandbox(emulator.RuntimeARN)}
}

func TestConformance(t *testing.T) {
	aws := start(t, emulator.Options{})
	providertest.Run(t, providertest.Subject{
		Sandbox: sandbox(emulator.RuntimeARN),
		Open:    func(t *testing.T, installation string) provider.Provider { return open(t, aws.Env(), installation) },
		End:     func(_ *testing.T, name string) { aws.End(name) },
	})
}

func enrol(t *testing.T, p provider.Provider, spec provider.Spec) (guestv1.GuestServiceClient, *guestv1.Fence) {
	t.Helper()
	check(t, p.Create(t.Context(), spec))
	conn, err := p.Connect(t.Context(), spec.Name)
	check(t, err)
	guest := guestv1.NewGuestServiceClient(conn)
	secret := []byte("secret")
	enrolled, err := guest.Enrol(t.Context(), &guestv1.EnrolRequest{Secret: secret, ProtocolVersion: layout.ProtocolVersion, Sandbox: spec.Sandbox})
	check(t, err)
	return guest, &guestv1.Fence{Secret: secret, Incarnation: enrolled.GetIncarnation()}
}

func TestStaleHandleNeverActsOnALaterEnrolment(t *testing.T) {
	aws := start(t, emulator.Options{})
	spec := newSpec()
	stale, fence := enrol(t, open(t, aws.Env(), ours), spec)
	aws.End(spec.Name)
	p := open(t, aws.Env(), ours)
	guest, later := enrol(t, p, spec)
	if _, err := stale.GetState(t.Context(), &guestv1.GetStateRequest{Fence: fence}); !failure.Is(err, failure.ComputerLost) {
		t.Errorf("the stale handle gave %v", err)
	}
	spec.Sandbox.Environment = map[string]string{"OTHER": "settings"}
	if err := open(t, aws.Env(), ours).Create(t.Context(), spec); !failure.Is(err, failure.ComputerFailed) {
		t.Errorf("a claim with other settings gave %v", err)
	}
	_, err := guest.GetState(t.Context(), &guestv1.GetStateRequest{Fence: later})
	check(t, err)
	if err := p.Freeze(t.Context(), spec.Name); !errors.Is(err, errors.ErrUnsupported) || p.Node().CanFreeze {
		t.Errorf("Freeze gave %v", err)
	}
}

func awaitNone(t *testing.T, aws *emulator.Emulator) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); len(aws.Live()) > 0; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%v still run", aws.Live())
		}
	}
}

func TestEndOfLifetimeIsALossAndItsProbeIsStopped(t *testing.T) {
	aws := start(t, emulator.Options{MaxLifetime: 2 * time.Second})
	spec := newSpec()
	p := open(t, aws.Env(), ours)
	stops := 0
	check(t, p.Create(t.Context(), spec))
	awaitNone(t, aws)
	aws.Inject(func(call emulator.Call) emulator.Fault {
		if call.Stop {
			stops++
		}
		return emulator.None
	})
	err := p.Find(t.Context(), spec.Name)
	aws.Inject(nil)
	if !provider.IsLost(err) || stops == 0 {
		t.Errorf("Find gave %v, and stopped %d", err, stops)
	}
}

func TestCreateWaitsForTheQuota(t *testing.T) {
	aws := start(t, emulator.Options{MaxSessions: 1})
	first := newSpec()
	second := newSpec()
	p := open(t, aws.Env(), ours)
	tries := make(chan struct{}, 100)
	created := make(chan error)
	check(t, p.Create(t.Context(), first))
	aws.Inject(func(emulator.Call) emulator.Fault {
		tries <- struct{}{}
		return emulator.None
	})
	go func() { created <- p.Create(t.Context(), second) }()
	<-tries
	<-tries
	aws.Inject(nil)
	// Another replica needs only the row.
	check(t, open(t, aws.Env(), ours).Destroy(t.Context(), first.Name))
	check(t, <-created)
}

func TestWrongSetupIsNamedAtOnce(t *testing.T) {
	aws := start(t, emulator.Options{})
	wrongKey := maps.Clone(aws.Env())
	wrongKey["AWS_SECRET_ACCESS_KEY"] = "another"
	for want, c := range map[string]struct {
		env map[string]string
		arn string
	}{
		"need bedrock-agentcore:InvokeAgentRuntime": {wrongKey, emulator.RuntimeARN},
		"correct sandbox.runtime_arn":               {aws.Env(), strings.Replace(emulator.RuntimeARN, "turnstead", "other", 1)},
		"with the endpoint old":                     {aws.Env(), emulator.RuntimeARN + "/runtime-endpoint/old"},
	} {
		spec := newSpec()
		spec.Sandbox = sandbox(c.arn)
		err := open(t, c.env, ours).Create(t.Context(), spec)
		if e, ok := failure.From(err); !ok || e.Retryable || !strings.Contains(e.Message, want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if aws.Started() > 0 {
		t.Error("a microVM was started")
	}
}
