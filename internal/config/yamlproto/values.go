package yamlproto

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// SetDefault fills a field whose zero value is not a choice.
func SetDefault[T comparable](field *T, value T) { *field = cmp.Or(*field, value) }

// Section returns the message in a field, and first adds one if the file has left it out.
func Section[T any](field **T) *T {
	SetDefault(field, new(T))
	return *field
}

// Spelled returns the choice that value is a spelling of, or else value.
// The synonyms, which may be nil, map other folded names to choices.
func Spelled(value string, choices []string, synonyms map[string]string) string {
	for _, choice := range choices {
		if Fold(choice) == Fold(value) || choice == synonyms[Fold(value)] {
			return choice
		}
	}
	return value
}

// OneOf reports whether value is among the choices, and complains if it is not.
func (r *Reader) OneOf(path, value string, choices []string) bool {
	switch {
	case slices.Contains(choices, value):
		return true
	case value == "":
		r.Complain(path, "missing: write %s", strings.Join(choices, " or "))
	default:
		r.Complain(path, "cannot use %q: write %s", value, strings.Join(choices, " or "))
	}
	return false
}

// CheckURL complains unless value is an HTTP or HTTPS URL.
func (r *Reader) CheckURL(path, value string) {
	if u, err := url.Parse(value); err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		r.Complain(path, "not a URL: write one that starts with https:// or http://")
	}
}

// IsVariableName reports whether an environment variable can have this name.
func IsVariableName(name string) bool { return variableName.MatchString(name) }

// CheckVariable complains unless name is empty or names an environment variable.
// The complaint never repeats the name, which may be a key pasted in by mistake.
func (r *Reader) CheckVariable(path, name string) {
	if name != "" && !IsVariableName(name) {
		r.Complain(path, "write the name of an environment variable, such as MY_KEY, with no $ and not its value")
	}
}
