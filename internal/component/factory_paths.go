package component

import (
	"errors"
	"fmt"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

const inStep = "a step reads `claims` and `input` itself: write the expression there"

// whyFixed returns the reason and the remedy if a factory cannot compute a field, and otherwise "".
// deeper says that the path goes on below the field.
func whyFixed(field protoreflect.FieldDescriptor, deeper bool) string {
	ofStep := field.ContainingMessage().Name() == "Step"
	switch name := field.Name(); {
	case name == "id":
		return "ids are fixed: remove it"
	case name == "factory":
		return "a factory cannot change itself: remove it"
	case name == "provider":
		return "the provider is chosen at start-up: compute `sandbox_profile`"
	case name == "command" && ofStep:
		return "input must not become shell text: pass ${{ input.NAME }} under the step's args"
	case name == "args" && ofStep, name == "prompt", name == "stdin", name == "if", name == "until":
		return inStep
	case name == "steps" && !deeper:
		// A path can lead into the steps, but cannot replace them.
		return inStep
	}
	return ""
}

// set writes a value at a path such as agents.coder.claude.model, in which a
// list's entry goes by its id. With nil it only checks the path.
func set(object map[string]any, m protoreflect.MessageDescriptor, path string, value any) error {
	key, rest, deeper := strings.Cut(path, ".")
	field := dialect.Field(m, key)
	if field == nil {
		return fmt.Errorf("%q: %s", key, dialect.UnknownKey(m, key))
	}
	if why := whyFixed(field, deeper); why != "" {
		return fmt.Errorf("cannot be computed: %s", why)
	}
	key = keyFor(object, key)
	inner := field.Message()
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
			if path, ok := strings.CutPrefix(rest, textAt(entry, "id")+"."); ok && entry != nil {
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
	}
	if value != nil {
		entries[rest] = value
	}
	return nil
}

// child returns the object under a key. One that is missing is added only if attach is set.
func child(object map[string]any, key string, attach bool) map[string]any {
	inner, ok := object[key].(map[string]any)
	if !ok {
		inner = map[string]any{}
		if attach {
			object[key] = inner
		}
	}
	return inner
}
