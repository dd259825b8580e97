// Package harness is what the guest asks of an agent program, and what the
// drivers of such programs share.
package harness

import (
	"slices"
	"strings"

	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/instructions"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/jsonclip"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/workload"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

// PlaceholderKey is what a harness sends as its key. The relay replaces it.
const PlaceholderKey = "turnstead-placeholder"

// LineLimits bound the memory that one line from a harness costs. A string that
// they cut is still longer than any event may be, so its event is marked.
var LineLimits = jsonclip.Limits{String: 2 * layout.MaxContent, Total: 3 * layout.MaxContent}

// Driver makes the harness of one agent. It starts nothing yet.
type Driver func(Place) Harness

// Harness is one agent's program. Its methods, except Saved, are called one at a time.
type Harness interface {
	// Run takes one turn. It starts the program, or continues it if its settings
	// still hold. After a *ResumeError it has called no model.
	Run(turn Turn, out *Output) (Outcome, error)
	// Verify checks that the transcript holds all of the turn that Run has finished.
	Verify() error
	// Saved is the allow-list of names in Place.Conversations.
	Saved() []string
	// Processes lists what outlives a turn: the program and its helpers, if they can take another.
	Processes() []int
	// Close ends them.
	Close()
}

// Starter starts the workload's programs.
type Starter interface {
	Start(dir string, env, argv []string) (*workload.Process, error)
}

// Place is where a harness runs. Its own two directories may not exist yet.
type Place struct {
	Starter
	Workspace string
	// State is never saved.
	State string
	// Conversations is saved with the workspace.
	Conversations string
	// FindFiles looks through the workspace without reading it.
	FindFiles instructions.Finder
	Env       []string
	// RelayURL stands for the model's base URL.
	RelayURL string
}

// EnvWith returns the workload's environment with a driver's entries on top.
func (p Place) EnvWith(entries ...string) []string {
	// A proxy that the image names must not come between harness and relay.
	if value(p.Env, "http_proxy", "https_proxy", "all_proxy") != "" {
		direct := strings.TrimPrefix(value(p.Env, "no_proxy")+",127.0.0.1", ",")
		entries = append(entries, "NO_PROXY="+direct, "no_proxy="+direct)
	}
	env := slices.DeleteFunc(slices.Clone(p.Env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.ContainsFunc(entries, func(own string) bool { return strings.HasPrefix(own, name+"=") })
	})
	return append(env, entries...)
}

// value returns what one of these variables is set to, in either letter case.
func value(env []string, names ...string) string {
	for _, entry := range env {
		if name, value, _ := strings.Cut(entry, "="); value != "" && slices.Contains(names, strings.ToLower(name)) {
			return value
		}
	}
	return ""
}

// EnvNames lists the variables of the workload's environment.
func (p Place) EnvNames() (names []string) {
	for _, entry := range p.Env {
		name, _, _ := strings.Cut(entry, "=")
		names = append(names, name)
	}
	return names
}
