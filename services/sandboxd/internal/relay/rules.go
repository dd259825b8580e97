package relay

import (
	"bytes"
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
	// kind judges the "type" of an object that lies under the key parent.
	kind func(parent, kind string) error
}

// check reads a request as the most lenient parser would, and refuses what two
// parsers could read differently.
func (r rules) check(body []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	if first, err := decoder.Token(); err != nil || first != json.Delim('{') || !utf8.Valid(body) {
		return errNotJSON
	}
	if err := r.object(decoder, "", 0); err != nil {
		return err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return errNotJSON
	}
	return nil
}

// fold gives one form to the spellings that some parser takes for the same key.
func fold(key string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(key, "_", ""), "-", ""))
}

type skipped struct{}

func (skipped) UnmarshalJSON([]byte) error { return nil }

// object reads the members and the end of an object.
func (r rules) object(decoder *json.Decoder, parent string, depth int) error {
	var seen []string
	for decoder.More() {
		token, err := decoder.Token()
		spelled, ok := token.(string)
		if err != nil || !ok {
			return errNotJSON
		}
		key := fold(spelled)
		switch {
		case len(seen) == maxKeys:
			return errors.New("an object of the request has too many keys")
		case slices.Contains(seen, key) || strings.ContainsFunc(spelled, func(c rune) bool { return c <= ' ' || c >= unicode.MaxASCII }):
			return fmt.Errorf("the key %.60q is repeated or ambiguous", spelled)
		case slices.Contains(r.refused, key):
			return fmt.Errorf("%.60q reaches past the sandbox, and is refused", spelled)
		case slices.Contains(r.opaque, key):
			if decoder.Decode(&skipped{}) != nil {
				return errNotJSON
			}
		case key == "type":
			var kind string
			if decoder.Decode(&kind) != nil {
				return errors.New("a type in the request is not a string")
			}
			err = r.kind(parent, kind)
		default:
			err = r.value(decoder, key, depth+1)
		}
		if err != nil {
			return err
		}
		seen = append(seen, key)
	}
	return closing(decoder)
}

func (r rules) value(decoder *json.Decoder, parent string, depth int) error {
	token, err := decoder.Token()
	switch {
	case err != nil:
		return errNotJSON
	case depth > maxDepth:
		return errors.New("the request nests too deeply")
	case token == json.Delim('{'):
		return r.object(decoder, parent, depth)
	case token == json.Delim('['):
		for decoder.More() {
			if err := r.value(decoder, parent, depth+1); err != nil {
				return err
			}
		}
		return closing(decoder)
	}
	return nil
}

func closing(decoder *json.Decoder) error {
	if _, err := decoder.Token(); err != nil {
		return errNotJSON
	}
	return nil
}
