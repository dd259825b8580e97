// Package expression evaluates the CEL of factories and workflows. Tenants write
// it, so every evaluation is bounded in cost and in the size of its result.
package expression

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/ext"
)

const (
	// CostLimit is in CEL's units: about one for each operation, and one for ten bytes of text.
	CostLimit = 1_000_000
	// MaxBytes bounds a result.
	MaxBytes      = 8 << 20
	maxCharacters = 4096
	maxDepth      = 32
)

var (
	base = sync.OnceValues(func() (*cel.Env, error) {
		return cel.NewEnv(append([]cel.EnvOption{
			ext.Strings(), cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true),
			cel.ParserExpressionSizeLimit(maxCharacters), cel.ParserRecursionLimit(maxDepth),
		}, boundedStrings...)...)
	})
	undeclared = regexp.MustCompile(`^undeclared reference to '([^']+)'`)
)

// Values gives each variable its value. The type of a value is that of its variable:
// a string, an int64, a bool, or else any JSON.
type Values map[string]any

// Scope holds the variables that expressions may name.
type Scope struct {
	env *cel.Env
	// hint tells whoever names another variable which there are.
	hint string
}

// NewScope declares the variables of which these are the values, or examples.
func NewScope(examples Values, hint string) (*Scope, error) {
	env, err := base()
	if err != nil {
		return nil, err
	}
	var variables []cel.EnvOption
	for _, name := range slices.Sorted(maps.Keys(examples)) {
		kind := cel.DynType
		switch examples[name].(type) {
		case string:
			kind = cel.StringType
		case int64:
			kind = cel.IntType
		case bool:
			kind = cel.BoolType
		}
		variables = append(variables, cel.Variable(name, kind))
	}
	env, err = env.Extend(variables...)
	return &Scope{env: env, hint: hint}, err
}

// Expression is compiled, and safe for concurrent use.
type Expression struct {
	program cel.Program
	output  *cel.Type
}

// Compile takes one expression, with or without `${{ }}` around it. Its errors name the remedy.
func (s *Scope) Compile(source string) (*Expression, error) {
	source = strings.TrimSpace(source)
	if inner, ok := strings.CutPrefix(source, opening); ok {
		source = strings.TrimSuffix(inner, closing)
	}
	ast, issues := s.env.Compile(source)
	if issues.Err() != nil {
		return nil, s.explain(source, issues.Errors()[0].Message)
	}
	program, err := s.env.Program(ast, cel.CostLimit(CostLimit))
	return &Expression{program, ast.OutputType()}, err
}

func (s *Scope) explain(source, complaint string) error {
	switch name := undeclared.FindStringSubmatch(complaint); {
	case name != nil && name[1] == "request":
		return errors.New("reads the live `request`, which is gone when a queued run starts on another replica: " +
			"put what it needs in the token and read `claims`, or send it as factory_input and read `input`")
	case name != nil:
		return fmt.Errorf("%.200q names something unknown (%.60s): %s", strings.TrimSpace(source), name[1], s.hint)
	}
	return fmt.Errorf("%.200q is not a valid CEL expression (%.200s): correct it, and put quotes around any plain text in it", strings.TrimSpace(source), complaint)
}

// Condition is Compile for an expression that must be true or false.
func (s *Scope) Condition(source string) (*Expression, error) {
	e, err := s.Compile(source)
	if err == nil && !e.output.IsAssignableType(cel.BoolType) {
		err = fmt.Errorf("gives a %s: compare it with something, so that it is true or false", e.output)
	}
	return e, err
}

// Value returns the result as encoding/json would decode it, but with whole numbers as int64.
func (e *Expression) Value(values Values) (any, error) {
	result, _, err := e.program.Eval(map[string]any(values))
	if err != nil {
		return nil, fmt.Errorf("%.300s", err)
	}
	room := MaxBytes
	return native(result, &room)
}

// Holds evaluates a condition.
func (e *Expression) Holds(values Values) (bool, error) {
	value, err := e.Value(values)
	holds, ok := value.(bool)
	if err == nil && !ok {
		err = errors.New("it is neither true nor false")
	}
	return holds, err
}
