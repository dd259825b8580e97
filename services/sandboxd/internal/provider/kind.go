package provider

import (
	"context"
	"log/slog"
	"time"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/doctor"
)

// DoctorTimeout is how long a Doctor has to start computers. Its first question gets only the subject's Patience.
const DoctorTimeout = 2 * time.Minute

// Kind is all that sandboxd uses of a provider's package. The settings that the
// provider takes are in its descriptor, in internal/component/providers.
type Kind struct {
	// Open connects to the provider's node.
	Open func(ctx context.Context, env Env) (Provider, error)
	// Doctor adds its findings to the report of `turnstead doctor`. It gets the agents that use the provider, at least one.
	Doctor func(ctx context.Context, r *doctor.Report, s *doctor.Subject, agents []*configv1.AgentSpec)
}

// Monitor is a Provider that has checks of its own to make while sandboxd runs.
type Monitor interface {
	// Monitor returns when ctx ends. It gets the agents that use the provider, at least one.
	Monitor(ctx context.Context, agents []*configv1.AgentSpec, log *slog.Logger)
}

// Env holds what any provider may need.
type Env struct {
	Config *configv1.Config
	// Installation marks the computers that belong to this database.
	Installation string
	// Locate reads the location and the secret on a computer's row, even a retired one. It returns a *Lost if there is no row.
	Locate func(ctx context.Context, name string) (location string, secret []byte, err error)
	Getenv func(string) string
	Log    *slog.Logger
}
