// Package auth decides who a caller is and what it may do. Every protocol
// reaches it through the gRPC interceptors, so there is one policy.
package auth

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/failure"
)

const adminScope = "agent_os:admin"

// Scope is an AgentOS permission. A token grants it for everything, as
// resource:action or resource:*:action, or for one thing, as resource:<id>:action.
type Scope struct{ resource, action string }

// The scopes that methods need.
var (
	ComponentsRead   = Scope{"components", "read"}
	ComponentsWrite  = Scope{"components", "write"}
	ComponentsDelete = Scope{"components", "delete"}
	ConfigRead       = Scope{"config", "read"}
	SchedulesRead    = Scope{"schedules", "read"}
	SchedulesWrite   = Scope{"schedules", "write"}
	SchedulesDelete  = Scope{"schedules", "delete"}
	SecretsRead      = Scope{"secrets", "read"}
	SecretsWrite     = Scope{"secrets", "write"}
	SecretsDelete    = Scope{"secrets", "delete"}
	SessionsRead     = Scope{"sessions", "read"}
	SessionsWrite    = Scope{"sessions", "write"}
	SessionsDelete   = Scope{"sessions", "delete"}
	WebhooksRead     = Scope{"webhooks", "read"}
	WebhooksWrite    = Scope{"webhooks", "write"}
	WebhooksDelete   = Scope{"webhooks", "delete"}
	// Admin is granted only by the admin scope, the shared key, or a server without auth.
	Admin = Scope{"agent_os", "admin"}
)

// Action is what can be done with an agent, a team or a workflow.
type Action string

// The actions.
const (
	Read Action = "read"
	Run  Action = "run"
	Exec Action = "exec"
)

// On returns the action's scope for a type of component, such as teams:run.
func (a Action) On(componentType string) Scope { return Scope{componentType + "s", string(a)} }

// onAny returns its scopes for every type.
func (a Action) onAny() (scopes []Scope) {
	for _, kind := range component.Types {
		scopes = append(scopes, a.On(kind))
	}
	return scopes
}

func (s Scope) String() string { return s.resource + ":" + s.action }

// Principal is an authenticated caller.
type Principal struct {
	// Subject and SessionID come from a JWT, and replace what a request says.
	Subject, SessionID string
	Scopes             []string
	IsAdmin            bool
	// Claims is all that a verified JWT says, or nil.
	Claims map[string]any
	// Isolated callers see only what their subject owns.
	Isolated bool
	// Confined is set for the token of one session.
	Confined *Confinement
	// Expires is zero for a token that never does.
	Expires time.Time
	// hint ends the refusal of a token that has its scopes in a claim which is not read.
	hint string
}

type principalKey struct{}

// From returns the caller of a gRPC method. Outside one, it can do nothing.
func From(ctx context.Context) *Principal {
	if p, ok := ctx.Value(principalKey{}).(*Principal); ok {
		return p
	}
	return &Principal{Isolated: true}
}

// Can reports whether the caller has the scope for the thing with this id, or for all things if id is empty.
func (p *Principal) Can(scope Scope, id string) bool {
	if p.IsAdmin || scope == Admin {
		return p.IsAdmin
	}
	has := func(parts ...string) bool { return slices.Contains(p.Scopes, strings.Join(parts, ":")) }
	forAll := has(scope.resource, scope.action) || has(scope.resource, "*", scope.action)
	return forAll || (id != "" && has(scope.resource, id, scope.action))
}

// canSome reports whether the caller has the scope for anything at all.
func (p *Principal) canSome(scope Scope) bool {
	return p.IsAdmin || (scope != Admin && slices.ContainsFunc(p.Scopes, func(granted string) bool {
		return strings.HasPrefix(granted, scope.resource+":") && strings.HasSuffix(granted, ":"+scope.action)
	}))
}

// Require fails unless the caller has every scope for the thing with this id.
func (p *Principal) Require(id string, scopes ...Scope) error {
	for _, scope := range scopes {
		if !p.Can(scope, id) {
			return p.denied(scope)
		}
	}
	return nil
}

// RequireOn fails unless the caller may take every action on a component. If
// its type is not known yet, any will do.
func (p *Principal) RequireOn(componentType, id string, actions ...Action) error {
	for _, action := range actions {
		scopes := action.onAny()
		if componentType != "" {
			scopes = []Scope{action.On(componentType)}
		}
		if !slices.ContainsFunc(scopes, func(scope Scope) bool { return p.Can(scope, id) }) {
			return p.denied(scopes[0])
		}
	}
	return nil
}

// Sees reports whether something that this user owns exists for the caller.
func (p *Principal) Sees(owner string) bool {
	return !p.Isolated || (owner == p.Subject && owner != "")
}

// WorksIn reports whether the caller may give work to a session. A token that names a session allows no other.
func (p *Principal) WorksIn(sessionID string) bool {
	return p.SessionID == "" || p.SessionID == sessionID
}

// ActsFor returns the user whose components the caller means. Only a caller that is not isolated can name another.
func (p *Principal) ActsFor(named string) string {
	if p.Isolated || named == "" {
		return p.Subject
	}
	return named
}

func (p *Principal) denied(scope Scope) error {
	return failure.New(failure.PermissionDenied, "the token does not allow this: it needs the scope %s%s", scope, p.hint)
}
