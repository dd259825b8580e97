package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/turnstead/turnstead/internal/component/expression"
	"github.com/turnstead/turnstead/internal/component/outputschema"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

const maxSettings = 64

// fixed holds the fields that a factory cannot compute, with the reason and the remedy.
var fixed = map[string]string{
	"id":       "ids are fixed: remove it",
	"factory":  "a factory cannot change itself: remove it",
	"provider": "the provider is chosen at start-up: compute `sandbox_profile`",
	"command":  "input must not become shell text: pass ${{ input.NAME }} under the step's args",
	"prompt":   inStep, "args": inStep, "stdin": inStep, "if": inStep, "until": inStep, "steps": inStep,
}

const inStep = "a step reads `claims` and `input` itself: write the expression there"

// Caller is all that a factory knows of a run.
type Caller struct {
	UserID string
	// Claims come only from a verified token. Input has passed AcceptInput.
	Claims, Input map[string]any
}

func (c Caller) values() expression.Values {
	return expression.Values{"user_id": c.UserID, "claims": expression.FromJSON(c.Claims), "input": expression.FromJSON(c.Input)}
}

func factoryScope() (*expression.Scope, error) {
	return expression.NewScope(Caller{}.values(), "use claims, user_id or input, and put quotes around plain text")
}

// keepTemplate saves a factory as it was written, since defaults depend on what it computes.
func (r *reader) keepTemplate(n *yaml.Node, m protoreflect.Message, path string) {
	if c, ok := m.Interface().(Component); ok && c.GetFactory() != nil && len(r.problems) == 0 {
		text, _ := json.Marshal(r.plain(n, path))
		c.GetFactory().Template = string(text)
	}
}

func (r *reader) validateFactory(c Component, path string) {
	factory := c.GetFactory()
	if factory == nil {
		return
	}
	if factory.InputSchema != "" {
		if _, err := outputschema.ParseInput(factory.InputSchema); err != nil {
			r.complain(path+".input_schema", "%v", err)
		}
	}
	scope, err := factoryScope()
	if err == nil && factory.Allow != "" {
		_, err = scope.Condition(factory.Allow)
	}
	if err != nil {
		r.complain(path+".allow", "%v", err)
	}
	if len(factory.Settings) > maxSettings || scope == nil {
		r.complain(path+".settings", "too many: write at most %d", maxSettings)
		return
	}
	var document map[string]any
	_ = json.Unmarshal([]byte(factory.Template), &document)
	for key, source := range factory.Settings {
		_, err := scope.Compile(source)
		if err = cmp.Or(set(document, c.ProtoReflect().Descriptor(), key, nil), err); err != nil {
			r.complain(path+".settings."+key, "%v", err)
		}
	}
}

// set writes a value at a path such as agents.coder.claude.model, in which a
// list's entry goes by its id. With nil it only checks the path.
func set(object map[string]any, m protoreflect.MessageDescriptor, path string, value any) error {
	key, rest, deeper := strings.Cut(path, ".")
	field := fieldNamed(m, key)
	if field == nil {
		return fmt.Errorf("%q: %s", key, unknownKey(m, key))
	}
	// Steps can be entered, but not replaced.
	if why, ok := fixed[string(field.Name())]; ok && (field.Name() != "steps" || !deeper) && (field.Name() != "command" && field.Name() != "args" || m.Name() == "Step") {
		return fmt.Errorf("cannot be computed: %s", why)
	}
	key, inner := keyFor(object, key), field.Message()
	switch {
	case !deeper && inner != nil && !field.IsMap():
		return errors.New("names a whole section: name one key in it")
	case !deeper:
		if value != nil {
			object[key] = value
		}
		return nil
	case inner == nil:
		return fmt.Errorf("%q has no keys under it: end the path there", key)
	case field.IsList():
		entries, _ := object[key].([]any)
		for _, entry := range entries {
			entry, _ := entry.(map[string]any)
			if path, ok := strings.CutPrefix(rest, nodeOf(entry[keyFor(entry, "id")]).Value+"."); ok && entry != nil {
				return set(entry, inner, path, value)
			}
		}
		return fmt.Errorf("no entry of %q has this id: write its id, a dot, and then the key", key)
	case !field.IsMap():
		return set(child(object, key, value != nil), inner, rest, value)
	}
	entries := child(object, key, value != nil)
	if name, path, ok := strings.Cut(rest, "."); ok && field.MapValue().Message() != nil {
		return set(child(entries, name, value != nil), field.MapValue().Message(), path, value)
	} else if value != nil {
		entries[rest] = value
	}
	return nil
}

// child returns the object under a key. One that is missing is added only if attach is set.
func child(object map[string]any, key string, attach bool) map[string]any {
	inner, ok := object[key].(map[string]any)
	if !ok {
		if inner = map[string]any{}; attach {
			object[key] = inner
		}
	}
	return inner
}

// AcceptInput checks a run's factory input, and adds the schema's defaults to it.
func AcceptInput(c Component, input map[string]any) error {
	text := c.GetFactory().GetInputSchema()
	if text == "" {
		if len(input) > 0 {
			return failure.New(failure.InvalidArgument, "%q takes no factory_input, since it has no factory.input_schema: leave it out", c.GetId())
		}
		return nil
	}
	schema, err := outputschema.ParseInput(text)
	if err == nil {
		err = schema.Complete(input)
	}
	if err != nil {
		return failure.New(failure.InvalidArgument, "factory_input does not fit the input schema of %q (%v): correct it", c.GetId(), err)
	}
	return nil
}

// Expand fills in a factory for one caller, and returns any other component as it is.
// It fails with permission_denied or factory_failed.
func Expand(cfg *configv1.Config, c Component, stored bool, caller Caller) (Component, error) {
	factory, values := c.GetFactory(), caller.values()
	if factory == nil {
		return c, nil
	}
	broken := func(err error) error {
		return failure.New(failure.FactoryFailed, "the factory %q could not be filled in (%.1000s): correct it, or the input or claims that it reads", c.GetId(), err)
	}
	scope, err := factoryScope()
	var document map[string]any
	if err := cmp.Or(err, json.Unmarshal([]byte(factory.Template), &document)); err != nil {
		return nil, broken(err)
	}
	if factory.Allow != "" {
		condition, err := scope.Condition(factory.Allow)
		if err != nil {
			return nil, broken(err)
		}
		// What cannot be decided, as for want of a claim, is refused.
		if allowed, _ := condition.Holds(values); !allowed {
			return nil, failure.New(failure.PermissionDenied, "%s", cmp.Or(factory.Refusal, fmt.Sprintf("the factory %q refuses this caller or this input: see its `allow`", c.GetId())))
		}
	}
	size := 0
	for _, key := range slices.Sorted(maps.Keys(factory.Settings)) {
		var value any
		setting, err := scope.Compile(factory.Settings[key])
		if err == nil {
			value, err = setting.Value(values)
		}
		encoded, _ := json.Marshal(value)
		if size += len(encoded); size > MiB {
			err = errors.New("the settings come to more than 1MiB")
		}
		if err := cmp.Or(err, set(document, c.ProtoReflect().Descriptor(), key, value)); err != nil {
			return nil, broken(fmt.Errorf("%s: %w", key, err))
		}
	}
	// A workflow's steps may read what the factory does.
	document[keyFor(document, "factory")] = map[string]any{}
	expanded, err := parseComponent(cfg, TypeOf(c), document, stored)
	if err != nil {
		return nil, broken(err)
	}
	return expanded, nil
}
