package yamlproto

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// An alias can stand for a mapping that it is part of, so merges and nesting need bounds.
const (
	maxMergeDepth = 16
	maxDepth      = 12
)

// Pair is one entry of a mapping.
type Pair struct{ Key, Value *yaml.Node }

// IsNull reports whether a key has no value.
func IsNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

// IsExtension reports whether a top-level key only holds anchors for use elsewhere, as in Compose files.
func IsExtension(key string) bool { return strings.HasPrefix(key, "x-") }

func resolveAlias(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// Pairs lists a mapping's entries, then those that `<<` adds. Two keys count as one if same maps them to one text.
func (r *Reader) Pairs(n *yaml.Node, path string, same func(string) string) []Pair {
	return r.mergedPairs(n, path, same, 0)
}

func (r *Reader) mergedPairs(n *yaml.Node, path string, same func(string) string, depth int) []Pair {
	if n.Kind != yaml.MappingNode || depth > maxMergeDepth {
		r.ComplainAt(n.Line, path, "found %s: write `key: value` lines here, with a space after each colon", Describe(n))
		return nil
	}
	var own, merged []Pair
	seen := map[string]int{}
	for entry := range slices.Chunk(n.Content, 2) {
		key, value := entry[0], resolveAlias(entry[1])
		switch first, repeated := seen[same(key.Value)]; {
		case key.ShortTag() == "!!merge":
			sources := []*yaml.Node{value}
			if value.Kind == yaml.SequenceNode {
				sources = value.Content
			}
			for _, source := range sources {
				merged = append(merged, r.mergedPairs(resolveAlias(source), path, same, depth+1)...)
			}
		case repeated:
			r.ComplainAt(key.Line, Join(path, key.Value), "already set on line %d: keep one of the two", first)
		default:
			seen[same(key.Value)] = key.Line
			own = append(own, Pair{key, value})
		}
	}
	for _, p := range merged {
		if _, overridden := seen[same(p.Key.Value)]; !overridden {
			seen[same(p.Key.Value)] = p.Key.Line
			own = append(own, p)
		}
	}
	return own
}

func (r *Reader) message(n *yaml.Node, m protoreflect.Message, path string) {
	if strings.Count(path, ".") > maxDepth {
		r.ComplainAt(n.Line, "", "nested too deeply: use fewer levels")
		return
	}
	for _, p := range r.Pairs(n, path, Fold) {
		if path == "" && IsExtension(p.Key.Value) {
			continue
		}
		if r.dialect.ReadKey != nil && r.dialect.ReadKey(r, &p, m, path) {
			continue
		}
		field := r.Field(m.Descriptor(), p.Key.Value)
		if field == nil {
			r.ComplainAt(p.Key.Line, Join(path, p.Key.Value), "%s", r.dialect.UnknownKey(m.Descriptor(), p.Key.Value))
			continue
		}
		at := Join(path, string(field.Name()))
		r.lines[at] = p.Key.Line
		switch {
		case IsNull(p.Value):
		case field.IsMap():
			r.mapField(p.Value, m.Mutable(field).Map(), field, at)
		case field.IsList():
			r.listField(p.Value, m.Mutable(field).List(), field, at)
		default:
			if value, ok := r.value(p.Value, field, m.NewField(field), at); ok {
				m.Set(field, value)
				if field.Kind() != protoreflect.StringKind && !m.Has(field) {
					r.zeros = append(r.zeros, zero{m, field, at})
				}
			}
		}
	}
	if r.dialect.AfterMessage != nil {
		r.dialect.AfterMessage(r, n, m, path)
	}
}

func (r *Reader) mapField(n *yaml.Node, m protoreflect.Map, field protoreflect.FieldDescriptor, path string) {
	// Letter case matters in the keys of plain values, such as variables, and as a rule not in the names of sections.
	normal := strings.TrimSpace
	if field.MapValue().Message() != nil && !slices.Contains(r.dialect.CaseSensitive, field.Name()) {
		normal = func(name string) string { return strings.ToLower(strings.TrimSpace(name)) }
	}
	for _, p := range r.Pairs(n, path, normal) {
		name := normal(p.Key.Value)
		at := Join(path, name)
		r.lines[at] = p.Key.Line
		if value, ok := r.value(p.Value, field.MapValue(), m.NewValue(), at); ok {
			m.Set(protoreflect.ValueOfString(name).MapKey(), value)
		}
	}
}

func (r *Reader) listField(n *yaml.Node, list protoreflect.List, field protoreflect.FieldDescriptor, path string) {
	items := n.Content
	switch {
	case n.Kind == yaml.ScalarNode && field.Message() == nil:
		items = []*yaml.Node{n}
	case n.Kind != yaml.SequenceNode:
		r.Complain(path, "expected a list, found %s: start each item with `- `", Describe(n))
		return
	}
	for _, item := range items {
		if IsNull(item) {
			continue
		}
		at := fmt.Sprintf("%s[%d]", path, list.Len())
		r.lines[at] = item.Line
		if value, ok := r.value(resolveAlias(item), field, list.NewElement(), at); ok {
			list.Append(value)
		}
	}
}

// value reads one scalar or message. The caller passes the field's zero value as empty.
func (r *Reader) value(n *yaml.Node, field protoreflect.FieldDescriptor, empty protoreflect.Value, path string) (protoreflect.Value, bool) {
	switch {
	case IsNull(n):
		return empty, true
	case field.Message() != nil:
		r.message(n, empty.Message(), path)
		return empty, true
	case n.Kind != yaml.ScalarNode:
		r.Complain(path, "found %s: write a single value, in quotes if it holds brackets or a colon", Describe(n))
		return empty, false
	}
	value, err := r.dialect.parseScalar(n.Value, field)
	if err != nil {
		r.Complain(path, "%v", err)
	}
	return value, err == nil
}

// Field returns the field that a key sets, or nil.
func (r *Reader) Field(m protoreflect.MessageDescriptor, key string) protoreflect.FieldDescriptor {
	return r.dialect.Field(m, key)
}

// Describe names a node for a complaint.
func Describe(n *yaml.Node) string {
	switch n.Kind {
	case yaml.SequenceNode:
		return "a list"
	case yaml.MappingNode:
		return "`key: value` lines"
	default:
		return fmt.Sprintf("%.40q", n.Value)
	}
}
