package component

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/turnstead/turnstead/internal/component/expression"
	"github.com/turnstead/turnstead/internal/component/outputschema"
	"github.com/turnstead/turnstead/internal/config/yamlproto"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

const maxSettings = 64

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
func keepTemplate(r *yamlproto.Reader, n *yaml.Node, m protoreflect.Message, path string) {
	if c, ok := m.Interface().(Component); ok && c.GetFactory() != nil && !r.Failed() {
		text, _ := json.Marshal(r.Plain(n, path))
		c.GetFactory().Template = string(text)
	}
}

func (r *checker) checkFactory(c Component, path string) {
	factory := c.GetFactory()
	if factory == nil {
		return
	}
	if factory.InputSchema != "" {
		if _, err := outputschema.ParseInput(factory.InputSchema); err != nil {
			r.Complain(path+".input_schema", "%v", err)
		}
	}
	scope, err := factoryScope()
	if err == nil && factory.Allow != "" {
		_, err = scope.Condition(factory.Allow)
	}
	if err != nil {
		r.Complain(path+".allow", "%v", err)
	}
	if len(factory.Settings) > maxSettings || scope == nil {
		r.Complain(path+".settings", "too many: write at most %d", maxSettings)
		return
	}
	var document map[string]any
	_ = json.Unmarshal([]byte(factory.Template), &document)
	for key, source := range factory.Settings {
		_, err := scope.Compile(source)
		pathErr := set(document, c.ProtoReflect().Descriptor(), key, nil)
		if err := cmp.Or(pathErr, err); err != nil {
			r.Complain(path+".settings."+key, "%v", err)
		}
	}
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
//
// A factory keeps its text as it was written, as a template. Expand evaluates
// each setting, writes the value into a copy of that template, and parses the
// result anew. The computed values therefore meet the same defaults and checks as
// written ones, and those of a stored component meet the same limits on tenants.
func Expand(cfg *configv1.Config, c Component, stored bool, caller Caller) (Component, error) {
	factory := c.GetFactory()
	values := caller.values()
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
		// A condition that fails, as when a claim is missing, refuses the caller.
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
		size += len(encoded)
		if size > yamlproto.MiB {
			err = errors.New("the settings come to more than 1MiB")
		}
		if err := cmp.Or(err, set(document, c.ProtoReflect().Descriptor(), key, value)); err != nil {
			return nil, broken(fmt.Errorf("%s: %w", key, err))
		}
	}
	// An empty factory stays in the result, so that a workflow's steps may still read `claims` and `input`.
	document[keyFor(document, "factory")] = map[string]any{}
	expanded, err := parse(cfg, TypeOf(c), document, stored)
	if err != nil {
		return nil, broken(err)
	}
	return expanded, nil
}
