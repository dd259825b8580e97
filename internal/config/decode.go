package config

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/reflect/protoreflect"
)

const (
	noHost        = "it is a host-only setting, and every agent runs in a sandbox; "
	typedSettings = noHost + "use the typed settings under `claude` or `codex`"
	maxMergeDepth = 16
	maxDepth      = 12
)

// refused holds the keys that other systems accept, with what to do instead.
var refused = map[string]string{
	"cwd":            noHost + "remove it: the agent always works in /workspace",
	"env":            noHost + "put variables under `sandbox.environment`",
	"retries":        noHost + "set `queue.max_attempts`",
	"keep_uploads":   noHost + "remove it: uploads are always kept in the workspace",
	"codex_bin":      noHost + "remove it: the harness comes from `sandbox.image`",
	"options":        typedSettings,
	"options_kwargs": typedSettings,
	"client_options": typedSettings,
	"thread_kwargs":  typedSettings,
	"api_key":        "keys do not belong in this file; put the key in a variable and name that in `models.<name>.api_key_env`",
	"security_key":   "keys do not belong in this file; put the key in a variable and name that in `auth.security_key_env`",
}

// derived holds the fields that are no keys.
var derived = map[protoreflect.FullName]bool{"turnstead.config.v1.AgentSpec.members": true, "turnstead.config.v1.Factory.template": true}

type pair struct{ key, value *yaml.Node }

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

// isExtension reports whether a top-level key only holds anchors for use elsewhere, as in Compose files.
func isExtension(key string) bool { return strings.HasPrefix(key, "x-") }

func resolveAlias(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// fold makes keys equal whatever their letter case or word separators.
func fold(key string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "", " ", "").Replace(strings.TrimSpace(key)))
}

// pairs lists a mapping's entries, then those that `<<` adds. same says which keys are one.
func (r *reader) pairs(n *yaml.Node, path string, same func(string) string, depth int) []pair {
	if n.Kind != yaml.MappingNode || depth > maxMergeDepth {
		r.complainAt(n.Line, path, "found %s: write `key: value` lines here, with a space after each colon", describe(n))
		return nil
	}
	var own, merged []pair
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
				merged = append(merged, r.pairs(resolveAlias(source), path, same, depth+1)...)
			}
		case repeated:
			r.complainAt(key.Line, join(path, key.Value), "already set on line %d: keep one of the two", first)
		default:
			seen[same(key.Value)] = key.Line
			own = append(own, pair{key, value})
		}
	}
	for _, p := range merged {
		if _, overridden := seen[same(p.key.Value)]; !overridden {
			seen[same(p.key.Value)] = p.key.Line
			own = append(own, p)
		}
	}
	return own
}

func (r *reader) message(n *yaml.Node, m protoreflect.Message, path string) {
	// An alias can stand for a mapping that it is part of.
	if strings.Count(path, ".") > maxDepth {
		r.complainAt(n.Line, "", "nested too deeply: use fewer levels")
		return
	}
	defer r.keepTemplate(n, m, path)
	for _, p := range r.pairs(n, path, fold, 0) {
		if path == "" && isExtension(p.key.Value) {
			continue
		}
		if r.harnessKey(&p, m, path) {
			continue
		}
		field := fieldNamed(m.Descriptor(), p.key.Value)
		if field == nil {
			r.complainAt(p.key.Line, join(path, p.key.Value), "%s", unknownKey(m.Descriptor(), p.key.Value))
			continue
		}
		at := join(path, string(field.Name()))
		r.lines[at] = p.key.Line
		switch {
		case isNull(p.value):
		case field.IsMap():
			r.mapField(p.value, m.Mutable(field).Map(), field, at)
		case field.IsList():
			r.listField(p.value, m.Mutable(field).List(), field, at)
		default:
			if value, ok := r.value(p.value, field, m.NewField(field), at); ok {
				m.Set(field, value)
				if field.Kind() != protoreflect.StringKind && !m.Has(field) {
					r.zeros = append(r.zeros, zero{m, field, at})
				}
			}
		}
	}
}

func (r *reader) mapField(n *yaml.Node, m protoreflect.Map, field protoreflect.FieldDescriptor, path string) {
	// Letter case matters in the names of variables and MCP servers, and not in those of sections.
	normal := strings.TrimSpace
	if field.MapValue().Message() != nil && field.Name() != "mcp_servers" {
		normal = func(name string) string { return strings.ToLower(strings.TrimSpace(name)) }
	}
	for _, p := range r.pairs(n, path, normal, 0) {
		name := normal(p.key.Value)
		at := join(path, name)
		r.lines[at] = p.key.Line
		if value, ok := r.value(p.value, field.MapValue(), m.NewValue(), at); ok {
			m.Set(protoreflect.ValueOfString(name).MapKey(), value)
		}
	}
}

func (r *reader) listField(n *yaml.Node, list protoreflect.List, field protoreflect.FieldDescriptor, path string) {
	items := n.Content
	switch {
	case n.Kind == yaml.ScalarNode && field.Message() == nil:
		items = []*yaml.Node{n}
	case n.Kind != yaml.SequenceNode:
		r.complain(path, "expected a list, found %s: start each item with `- `", describe(n))
		return
	}
	for _, item := range items {
		if isNull(item) {
			continue
		}
		at := fmt.Sprintf("%s[%d]", path, list.Len())
		r.lines[at] = item.Line
		if value, ok := r.value(resolveAlias(item), field, list.NewElement(), at); ok {
			list.Append(value)
		}
	}
}

// value reads one scalar or message; empty is the field's zero value.
func (r *reader) value(n *yaml.Node, field protoreflect.FieldDescriptor, empty protoreflect.Value, path string) (protoreflect.Value, bool) {
	switch {
	case isNull(n):
		return empty, true
	case field.Message() != nil:
		r.message(n, empty.Message(), path)
		return empty, true
	case n.Kind != yaml.ScalarNode:
		r.complain(path, "found %s: write a single value, in quotes if it holds brackets or a colon", describe(n))
		return empty, false
	}
	value, err := parseScalar(n.Value, field)
	if err != nil {
		r.complain(path, "%v", err)
	}
	return value, err == nil
}

func fieldNamed(m protoreflect.MessageDescriptor, key string) protoreflect.FieldDescriptor {
	for i := range m.Fields().Len() {
		if field := m.Fields().Get(i); fold(string(field.Name())) == fold(key) && !derived[field.FullName()] {
			return field
		}
	}
	return nil
}

func unknownKey(m protoreflect.MessageDescriptor, key string) string {
	for name, remedy := range refused {
		if fold(name) == fold(key) {
			return "not allowed: " + remedy
		}
	}
	var names []string
	for i := range m.Fields().Len() {
		field := m.Fields().Get(i)
		if derived[field.FullName()] {
			continue
		}
		names = append(names, string(field.Name()))
		if field.Message() != nil && !field.IsMap() && (!field.IsList() || m.Name() == "Config") && fieldNamed(field.Message(), key) != nil {
			return fmt.Sprintf("unknown key here: move it under `%s`", field.Name())
		}
	}
	if guess := closest(key, names); guess != "" {
		return fmt.Sprintf("unknown key: did you mean `%s`?", guess)
	}
	return "unknown key: remove it, or use one of " + strings.Join(names, ", ")
}

// closest returns the name that word probably misspells or shortens, if any.
func closest(word string, names []string) string {
	word = fold(word)
	best, bestDistance := "", len(word)/4+2
	for _, name := range names {
		distance := editDistance(word, fold(name))
		if len(word) > 3 && strings.Contains(fold(name), word) {
			distance = min(distance, 1)
		}
		if distance < bestDistance {
			best, bestDistance = name, distance
		}
	}
	return best
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

func describe(n *yaml.Node) string {
	switch n.Kind {
	case yaml.SequenceNode:
		return "a list"
	case yaml.MappingNode:
		return "`key: value` lines"
	default:
		return fmt.Sprintf("%.40q", n.Value)
	}
}

func join(path, key string) string { return strings.TrimPrefix(path+"."+key, ".") }
