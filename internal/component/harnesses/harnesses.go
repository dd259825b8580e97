// Package harnesses describes each program that can run an agent. All that the
// services and the command line know of a harness is in its descriptor. The code
// that runs it is its driver, under services/sandboxd/guest/internal/harness.
//
// The guest imports this package, so it must stay free of heavy dependencies.
package harnesses

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/turnstead/turnstead/internal/config/yamlproto"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// All lists every harness, in the order in which messages name them.
var All = []*Harness{Claude, Codex}

// Harness describes one harness.
type Harness struct {
	// Name is the value of an agent's `harness`. It is also the name of the
	// field of AgentSpec that holds its settings, and of its command in the image.
	Name string
	// Title is its name in prose.
	Title string
	// Framework is its name on the AgentOS routes.
	Framework string
	// API is the one through which it calls its model.
	API *API
	// ReservedVariables are those that the driver sets, or that would lead the
	// harness away from the relay or its saved state. A config cannot set them.
	ReservedVariables []string

	// Version is the release that the driver is tested against.
	Version string
	// Packages holds that release for each of Architectures.
	Packages map[string]Package
	// Programs names the files of a package that go to /usr/local/bin.
	Programs []string

	// Efforts lists the values of its `effort`.
	Efforts []string
	// ModeKey is its setting for what needs approval, which takes Modes. ModeSynonyms maps other names to those.
	ModeKey      protoreflect.Name
	Modes        []string
	ModeSynonyms map[string]string
	// TenantKeys lists the settings that a stored component may have.
	TenantKeys []string
	// OperatorKeys maps each other setting to what it would let a tenant do, such as "name a host".
	OperatorKeys map[string]string
	// Aliases maps the folded names that Agno or the harness has for its settings to ours.
	Aliases map[string]string
	// Unsupported maps the folded settings that it cannot honour to what to do instead.
	Unsupported map[string]string
	// ReadKey, which may be nil, is as in yamlproto.Dialect. It sees the keys of every message.
	ReadKey func(r *yamlproto.Reader, p *yamlproto.Pair, m protoreflect.Message, path string) (done bool)
	// ApplyDefaults adds its settings to an agent that has none, and completes them.
	ApplyDefaults func(agent *configv1.AgentSpec)
	// Check examines those of its settings that are not in Settings. They were written at path.
	Check func(r *yamlproto.Reader, agent *configv1.AgentSpec, path string)
	// ReadOnly, which may be nil, reports whether its settings forbid an agent to change the workspace.
	ReadOnly func(agent *configv1.AgentSpec) bool
}

// Architectures lists those that a sandbox image can have, as GOARCH spells them.
var Architectures = []string{"amd64", "arm64"}

// Package is an npm package that holds native programs.
type Package struct {
	Name, Version string
	// Integrity is what `npm view NAME@VERSION dist.integrity` prints.
	Integrity string
}

// Named returns the harness of that name, or nil.
func Named(name string) *Harness {
	for _, h := range All {
		if h.Name == name {
			return h
		}
	}
	return nil
}

// Names lists the values of an agent's `harness`.
func Names() (names []string) {
	for _, h := range All {
		names = append(names, h.Name)
	}
	return names
}

// Releases names each harness with its version, joined by a separator.
func Releases(separator string) string {
	var releases []string
	for _, h := range All {
		releases = append(releases, h.Title+" "+h.Version)
	}
	return strings.Join(releases, separator)
}

// IsReserved reports whether Turnstead keeps an environment variable of a sandbox for itself.
func IsReserved(variable string) bool {
	return variable == "HOME" || slices.ContainsFunc(All, func(h *Harness) bool { return slices.Contains(h.ReservedVariables, variable) })
}
