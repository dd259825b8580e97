// Package users holds the rules of `allowed_users`, which entries of `models` and sandboxes have.
package users

import (
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/config/yamlproto"
)

// Allowed reports whether a list of allowed_users admits a user. An empty
// list admits everyone, and no other list admits the runs that have no user.
func Allowed(user string, allowed []string) bool {
	return len(allowed) == 0 || slices.ContainsFunc(allowed, func(name string) bool { return strings.TrimSpace(name) == user })
}

// Check examines a list of allowed_users. One that is written and
// empty is refused, since it reads as "nobody" and would admit everyone.
func Check(r *yamlproto.Reader, allowed []string, path string) {
	if r.Written(path) && len(allowed) == 0 {
		r.Complain(path, "is empty: list the users, or remove the key to allow everyone")
	}
	for _, name := range allowed {
		switch {
		case strings.TrimSpace(name) == "":
			r.Complain(path, "an entry is empty: write a user's id")
		case strings.Contains(name, "*"):
			r.Complain(path, "takes no patterns: list the users, or remove the key to allow everyone")
		}
	}
}
