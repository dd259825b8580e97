// Package outputschema checks an agent's answer, or a factory's input, against a JSON
// Schema. It never fetches a schema that a $ref names.
package outputschema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/turnstead/turnstead/internal/platform/bom"
)

// MaxBytes keeps a schema within what one argument of a program may hold.
const MaxBytes = 64 << 10

var (
	drafts = regexp.MustCompile(`^https?://json-schema\.org/(draft-07|draft/2020-12)/schema#?$`)
	fenced = regexp.MustCompile("(?is)^```(?:json)?\\s*(.*?)\\s*```$")
)

// Schema describes a JSON object.
type Schema struct {
	// JSON is the schema as the harnesses take it: compact, in its own order, and without $schema.
	JSON     json.RawMessage
	resolved *jsonschema.Resolved
	weight   weight
}

// Parse reads a schema. Its errors go on from the name of the setting.
func Parse(text string) (*Schema, error) {
	data := []byte(bom.Strip(text))
	if len(data) > MaxBytes {
		return nil, errors.New("is larger than 64KiB: shorten it")
	}
	weight := weigh(data)
	if err := weight.check(); err != nil {
		return nil, err
	}
	var root jsonschema.Schema
	if err := json.Unmarshal(data, &root); err != nil {
		return nil, fmt.Errorf(`is not a JSON Schema (%.200v): write one such as {"type": "object", "properties": {}}`, err)
	}
	switch draft := drafts.FindStringSubmatch(root.Schema); {
	case root.Type != "object":
		return nil, errors.New(`must describe an object: give it "type": "object", and put anything else in a property`)
	case draft == nil && root.Schema != "":
		return nil, fmt.Errorf("names the dialect %.100q: use draft-07 or 2020-12, or remove $schema", root.Schema)
	case draft != nil && draft[1] == "draft-07":
		root.Schema = "http://json-schema.org/draft-07/schema#"
	default:
		root.Schema = ""
	}
	resolved, err := root.Resolve(&jsonschema.ResolveOptions{Loader: func(*url.URL) (*jsonschema.Schema, error) {
		return nil, errors.New("other documents are never fetched, so copy it under $defs")
	}})
	if err != nil {
		return nil, fmt.Errorf("is not a usable JSON Schema: %.400v", err)
	}
	plain, err := withoutDialect(data)
	return &Schema{JSON: plain, resolved: resolved, weight: weight}, err
}

// withoutDialect drops $schema, since Claude Code refuses 2020-12 by name.
func withoutDialect(object []byte) ([]byte, error) {
	in := json.NewDecoder(bytes.NewReader(object))
	members := []string{}
	_, err := in.Token()
	for err == nil && in.More() {
		var key json.Token
		var value json.RawMessage
		key, err = in.Token()
		if err == nil {
			err = in.Decode(&value)
		}
		if name, _ := json.Marshal(key); key != "$schema" {
			members = append(members, string(name)+":"+string(value))
		}
	}
	var out bytes.Buffer
	if err == nil {
		err = json.Compact(&out, []byte("{"+strings.Join(members, ",")+"}"))
	}
	return out.Bytes(), err
}

// Accept returns the answer as compact JSON, if it fits. A code fence around it is ignored.
func (s *Schema) Accept(answer string) (string, error) {
	data := []byte(fenced.ReplaceAllString(strings.TrimSpace(answer), "$1"))
	var value any
	if json.Unmarshal(data, &value) != nil || !utf8.Valid(data) {
		return "", fmt.Errorf("it is not JSON: %.80q", answer)
	}
	if err := s.resolved.Validate(value); err != nil {
		return "", fmt.Errorf("%.1000v", err)
	}
	var compact bytes.Buffer
	err := json.Compact(&compact, data)
	return compact.String(), err
}

// ParseInput reads a schema that a service, and not a sandbox, will apply. It refuses
// references, since checking against a schema that refers to itself could run for ever.
func ParseInput(text string) (*Schema, error) {
	s, err := Parse(text)
	if err != nil {
		return nil, err
	}
	// Encoding it again undoes any escapes in its keys.
	if plain, err := json.Marshal(s.resolved.Schema()); err != nil || bytes.Contains(plain, []byte(`"$ref":`)) || bytes.Contains(plain, []byte(`"$dynamicRef":`)) {
		return nil, errors.New("cannot use $ref: write each definition where it is used")
	}
	return s, nil
}

// Complete adds the schema's defaults to an object, and checks it.
func (s *Schema) Complete(object map[string]any) error {
	err := s.resolved.ApplyDefaults(&object)
	if err == nil {
		err = s.weight.checkCost(object)
	}
	if err == nil {
		err = s.resolved.Validate(object)
	}
	if err != nil {
		return fmt.Errorf("%.1000v", err)
	}
	return nil
}
