// Package expression evaluates the CEL of factories and workflows. Tenants write
// it, so every evaluation is bounded in cost and in the size of its result.
package expression

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/ext"
)

const (
	// costLimit is in CEL's units: about one for each operation, and one for ten bytes of text.
	costLimit = 1_000_000
	// MaxBytes bounds a result.
	MaxBytes      = 8 << 20
	maxCharacters = 4096
	maxDepth      = 32
	// maxExpressions bounds the work of compiling one component.
	maxExpressions = 512
	// maxElements bounds every value on the way, in CEL's count: one for an item, or for ten bytes of text.
	maxElements = 1_000_000
	maxNesting  = 70
	maxPattern  = 500
	// timeLimit is for all of a scope's evaluations together.
	timeLimit = 10 * time.Second
)

var (
	base = sync.OnceValues(func() (*cel.Env, error) {
		return cel.NewEnv(append([]cel.EnvOption{
			ext.Strings(), cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true),
			cel.ParserExpressionSizeLimit(maxCharacters), cel.ParserRecursionLimit(maxDepth), cel.RegexProgramSizeLimit(maxPattern),
		}, boundedStrings...)...)
	})
	undeclared = regexp.MustCompile(`^undeclared reference to '([^']+)'`)
)

// Values gives each variable its value. The type of a value is that of its variable:
// a string, an int64, a bool, or else any JSON.
type Values map[string]any

// Scope holds the variables that expressions may name. It is not safe for concurrent use.
type Scope struct {
	env *cel.Env
	// hint tells whoever names another variable which there are.
	hint     string
	compiled map[string]*Expression
	spent    time.Duration
}

// NewScope declares a variable for each example, with the type of its value.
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
	return &Scope{env: env, hint: hint, compiled: map[string]*Expression{}}, err
}

// Expression is a compiled expression.
type Expression struct {
	scope   *Scope
	program cel.Program
	output  *cel.Type
}

// Compile takes one expression, with or without `${{ }}` around it. Its errors name the remedy.
func (s *Scope) Compile(source string) (*Expression, error) {
	source = strings.TrimSpace(source)
	if inner, ok := strings.CutPrefix(source, opening); ok {
		source = strings.TrimSuffix(inner, closing)
	}
	if e := s.compiled[source]; e != nil {
		return e, nil
	} else if len(s.compiled) == maxExpressions {
		return nil, fmt.Errorf("is one expression too many: use at most %d in a component", maxExpressions)
	}
	tree, issues := s.env.Parse(source)
	if issues.Err() == nil {
		if computesKeys(tree) {
			return nil, errors.New("has a map with a computed key: write its keys out")
		}
		tree, issues = s.env.Check(tree)
	}
	if issues.Err() != nil {
		return nil, s.explain(source, issues.Errors()[0].Message)
	}
	sizes := types.NewSizeCalculator(types.SizeCalculatorMaxDepth(maxNesting), types.SizeCalculatorMaxTraversal(maxElements))
	program, err := s.env.Program(tree, cel.CostLimit(costLimit), cel.InterruptCheckFrequency(1),
		cel.MemoryTracking(types.MemoryTrackerSizeCalculator(sizes)), cel.MemoryLimit(maxElements))
	if err != nil {
		return nil, s.explain(source, err.Error())
	}
	s.compiled[source] = &Expression{s, program, tree.OutputType()}
	return s.compiled[source], nil
}

// computesKeys reports whether a map has a key that is not a literal. That is the one
// way for a short expression to have a huge type, which would stall the type checker.
func computesKeys(tree *cel.Ast) bool {
	for _, literal := range ast.MatchDescendants(ast.NavigateAST(tree.NativeRep()), ast.KindMatcher(ast.MapKind)) {
		for _, entry := range literal.AsMap().Entries() {
			if entry.AsMapEntry().Key().Kind() != ast.LiteralKind {
				return true
			}
		}
	}
	return false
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
	if e.scope.spent >= timeLimit {
		return nil, fmt.Errorf("the component's expressions have taken more than %v", timeLimit)
	}
	defer func(began time.Time) { e.scope.spent += time.Since(began) }(time.Now())
	ctx, cancel := context.WithTimeout(context.Background(), timeLimit-e.scope.spent)
	defer cancel()
	result, _, err := e.program.ContextEval(ctx, map[string]any(values))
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
