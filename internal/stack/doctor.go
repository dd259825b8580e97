package stack

import (
	"slices"

	"github.com/turnstead/turnstead/internal/platform/doctor"
	"github.com/turnstead/turnstead/services/checkpointd"
	"github.com/turnstead/turnstead/services/gateway"
	"github.com/turnstead/turnstead/services/sandboxd"
)

// Checks returns the checks of what some services need. Only Postgres is common to them all.
func Checks(subject *doctor.Subject, services []string) []doctor.Check {
	own := map[string]func(*doctor.Subject) []doctor.Check{Checkpointd: checkpointd.Checks, Sandboxd: sandboxd.Checks, Gateway: gateway.Checks}
	checks := doctor.Shared(subject)
	for _, name := range Services {
		if own[name] != nil && slices.Contains(services, name) {
			checks = append(checks, own[name](subject)...)
		}
	}
	return checks
}
