package relay

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxDepth = 32
	maxKeys  = 256
)

var errNotJSON = errors.New("the request is not one JSON object")

// rules say what a request may not hold. They name keys in the form that fold gives.
type rules struct {
	// opaque keys hold the user's own data, in which the vendor sees no instruction.
	opaque []string
	// refused keys name stored objects or other servers.
	refused []string
	// inspect looks at each object once it has been read. It also gets the agent's vendor_tools.
	inspect func(o object, enabled []string) error
}

// object is one JSON object of a request.
type object struct {
	// parent is the key that it lies under, and empty for the request itself.
	parent string
	// members has each scalar's value, and a json.Delim for the others.
	members map[string]any
}

// asks reports whether a member is anything but absent, null or false.
func (o object) asks(key string) bool { return o.members[key] != nil && o.members[key] != false }

// reader checks one request.
type reader struct {
	rules
	*json.Decoder
	enabled []string
}

// check reads a request as the most lenient parser would, and refuses what two
// parsers could read differently. It returns the model that the request names.
func (r rules) check(body []byte, enabled []string) (model string, err error) {
	in := reader{r, json.NewDecoder(bytes.NewReader(body)), enabled}
	in.UseNumber()
	if first, err := in.Token(); err != nil || first != json.Delim('{') || !utf8.Valid(body) {
		return "", errNotJSON
	}
	request, err := in.object("", 0)
	if err != nil {
		return "", err
	}
	if _, err := in.Token(); !errors.Is(err, io.EOF) {
		return "", errNotJSON
	}
	model, _ = request.members["model"].(string)
	return model, nil
}

// fold gives one form to the spellings that some parser takes for the same key.
func fold(key string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(key, "_", ""), "-", ""))
}

type skipped struct{}

func (skipped) UnmarshalJSON([]byte) error { return nil }

// object reads the members and the end of an object.
func (r reader) object(parent string, depth int) (object, error) {
	o := object{parent, map[string]any{}}
	for r.More() {
		token, err := r.Token()
		spelled, ok := token.(string)
		if err != nil || !ok {
			return o, errNotJSON
		}
		key := fold(spelled)
		switch _, seen := o.members[key]; {
		case len(o.members) == maxKeys:
			return o, errors.New("an object of the request has too many keys")
		case seen || strings.ContainsFunc(spelled, func(c rune) bool { return c <= ' ' || c >= unicode.MaxASCII }):
			return o, fmt.Errorf("the key %.60q is repeated or ambiguous", spelled)
		case slices.Contains(r.refused, key):
			return o, fmt.Errorf("%.60q reaches past the sandbox, and is refused", spelled)
		case slices.Contains(r.opaque, key):
			o.members[key] = json.Delim('{')
			if r.Decode(&skipped{}) != nil {
				return o, errNotJSON
			}
		default:
			o.members[key], err = r.value(key, depth+1)
			if err != nil {
				return o, err
			}
			if _, text := o.members[key].(string); key == "type" && !text {
				return o, errors.New("a type in the request is not a string")
			}
		}
	}
	return o, cmp.Or(r.closing(), r.inspect(o, r.enabled))
}

// value reads a value, and returns its first token.
func (r reader) value(parent string, depth int) (json.Token, error) {
	token, err := r.Token()
	switch {
	case err != nil:
		return nil, errNotJSON
	case depth > maxDepth:
		return nil, errors.New("the request nests too deeply")
	case token == json.Delim('{'):
		_, err = r.object(parent, depth)
	case token == json.Delim('['):
		for r.More() {
			if _, err := r.value(parent, depth+1); err != nil {
				return nil, err
			}
		}
		err = r.closing()
	}
	return token, err
}

func (r reader) closing() error {
	if _, err := r.Token(); err != nil {
		return errNotJSON
	}
	return nil
}
