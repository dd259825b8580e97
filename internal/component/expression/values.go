package expression

import (
	"errors"
	"fmt"
	"math"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

// valueOverhead is about what a value costs beyond its text.
const valueOverhead = 16

var errTooLarge = errors.New("its result is larger than 8MiB")

// FromJSON prepares a decoded value for CEL, and changes it in place. Its whole numbers become
// ints, since CEL would not add 1 to a double.
func FromJSON(value any) any {
	switch v := value.(type) {
	case float64:
		if v == math.Trunc(v) && math.Abs(v) <= 1<<53 {
			return int64(v)
		}
	case []any:
		for i := range v {
			v[i] = FromJSON(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = FromJSON(v[key])
		}
	}
	return value
}

// native converts a result, and takes its size from room. The size needs a bound of its
// own, since a list that is cheap to make can hold one large text many times.
func native(value ref.Val, room *int) (any, error) {
	if text, ok := value.(types.String); ok {
		*room -= len(text)
	}
	*room -= valueOverhead
	if *room < 0 {
		return nil, errTooLarge
	}
	switch v := value.(type) {
	case types.Null:
		return nil, nil
	case types.String, types.Int, types.Uint, types.Bool:
		return v.Value(), nil
	case types.Double:
		if !math.IsNaN(float64(v)) && !math.IsInf(float64(v), 0) {
			return FromJSON(float64(v)), nil
		}
	case *types.Optional:
		if !v.HasValue() {
			return nil, nil
		}
		return native(v.GetValue(), room)
	case traits.Mapper:
		return nativeMap(v, room)
	case traits.Lister:
		list := []any{}
		for items := v.Iterator(); items.HasNext() == types.True; {
			item, err := native(items.Next(), room)
			if err != nil {
				return nil, err
			}
			list = append(list, item)
		}
		return list, nil
	}
	return nil, fmt.Errorf("it gives a %s that JSON cannot hold: convert it with string()", value.Type().TypeName())
}

func nativeMap(from traits.Mapper, room *int) (any, error) {
	object := map[string]any{}
	for keys := from.Iterator(); keys.HasNext() == types.True; {
		key := keys.Next()
		name, err := native(key, room)
		if err == nil {
			object[fmt.Sprint(name)], err = native(from.Get(key), room)
		}
		if err != nil {
			return nil, err
		}
	}
	return object, nil
}
