package expression

import (
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

// boundedStrings rebinds the functions whose result or time can be the product of two
// sizes. CEL counts the cost of a call only after it has been made.
var boundedStrings = []cel.EnvOption{
	cel.Function("replace",
		textOverload("string_replace_string_string", replace, cel.StringType, cel.StringType, cel.StringType),
		textOverload("string_replace_string_string_int", replace, cel.StringType, cel.StringType, cel.StringType, cel.IntType)),
	cel.Function("join",
		textOverload("list_join", join, cel.ListType(cel.StringType)),
		textOverload("list_join_string", join, cel.ListType(cel.StringType), cel.StringType)),
	disabled("format", "string_format", cel.StringType, cel.ListType(cel.DynType)),
	disabled("indexOf", "string_index_of_string", cel.IntType, cel.StringType),
	disabled("indexOf", "string_index_of_string_int", cel.IntType, cel.StringType, cel.IntType),
	disabled("lastIndexOf", "string_last_index_of_string", cel.IntType, cel.StringType),
	disabled("lastIndexOf", "string_last_index_of_string_int", cel.IntType, cel.StringType, cel.IntType),
}

func disabled(name, id string, result *cel.Type, args ...*cel.Type) cel.EnvOption {
	return cel.Function(name, cel.MemberOverload(id, append([]*cel.Type{cel.StringType}, args...), result, cel.FunctionBinding(func(...ref.Val) ref.Val {
		return types.NewErr("%s is not available: use +, string(), contains() or split()", name)
	})))
}

func textOverload(id string, binding func(...ref.Val) ref.Val, args ...*cel.Type) cel.FunctionOpt {
	return cel.MemberOverload(id, args, cel.StringType, cel.FunctionBinding(binding))
}

func replace(args ...ref.Val) ref.Val {
	text := string(args[0].(types.String))
	old := string(args[1].(types.String))
	with := string(args[2].(types.String))
	times := strings.Count(text, old)
	if len(args) > 3 && args[3].(types.Int) >= 0 {
		times = min(times, int(args[3].(types.Int)))
	}
	if len(text)+times*(len(with)-len(old)) > MaxBytes {
		return types.WrapErr(errTooLarge)
	}
	return types.String(strings.Replace(text, old, with, times))
}

func join(args ...ref.Val) ref.Val {
	var separator types.String
	if len(args) > 1 {
		separator = args[1].(types.String)
	}
	var parts []string
	size := 0
	for items := args[0].(traits.Lister).Iterator(); items.HasNext() == types.True; {
		part, ok := items.Next().(types.String)
		if !ok {
			return types.NewErr("join takes a list of strings")
		}
		size += len(part) + len(separator)
		if size > MaxBytes {
			return types.WrapErr(errTooLarge)
		}
		parts = append(parts, string(part))
	}
	return types.String(strings.Join(parts, string(separator)))
}
