// Package secrets holds what the services and the guest must agree on about a
// stored secret: its name, its hosts and its placeholder. Package store has the
// rows, and only sandboxd's vault can read a value.
package secrets

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// DefaultKeyVariable holds sandboxd's keys, unless secrets.key_env names another.
const DefaultKeyVariable = "TURNSTEAD_SECRETS_KEY"

var secretName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]{0,63}$`)

// CheckName says what is wrong with a secret's name. It does not quote the name, which may be a value in the wrong place.
func CheckName(name string) error {
	if !secretName.MatchString(name) || LooksLikeToken(name) {
		return errors.New("is not the name of a secret: write up to 64 letters, digits, dots, dashes and underscores, and not the value itself")
	}
	return nil
}

// Placeholder is what stands for a secret's value in a sandbox. It is the same in every
// computer, so it may be written into the workspace, and it needs no quoting in a shell or a URL.
func Placeholder(name string) string { return fmt.Sprintf("turnstead-secret-%s-placeholder", name) }

// Expander returns a replacer that turns ${NAME} into the placeholder, for these names alone.
func Expander(names []string) *strings.Replacer {
	var pairs []string
	for _, name := range names {
		pairs = append(pairs, "${"+name+"}", Placeholder(name))
	}
	return strings.NewReplacer(pairs...)
}

var token = regexp.MustCompile(`^(gh[pousr]_|github_pat_|gl[a-z]{2,4}-|sk-|npm_)\S*[A-Za-z0-9]{16}|^[A-Za-z0-9]{32,}$`)

// LooksLikeToken reports whether a text that is meant as a name has the form of a common host's token. Such a name would be stored and shown.
func LooksLikeToken(text string) bool { return token.MatchString(text) }
