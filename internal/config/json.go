package config

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/turnstead/turnstead/internal/component/outputschema"
)

// maxValues bounds what aliases can make of one component.
const maxValues = 50_000

func isSchema(p pair) bool {
	return p.value.Kind == yaml.MappingNode && slices.Contains([]string{"outputschema", "inputschema", "factoryinputschema"}, fold(p.key.Value))
}

func (r *reader) jsonText(n *yaml.Node, path string) string {
	var text strings.Builder
	r.writeJSON(&text, n, path, 0)
	return text.String()
}

// writeJSON keeps the order of keys, which is the order in which a model answers.
func (r *reader) writeJSON(out *strings.Builder, n *yaml.Node, path string, depth int) {
	// Aliases can make a small file stand for an endless value.
	if out.Len() > outputschema.MaxBytes || depth > 64 {
		return
	}
	switch n = resolveAlias(n); n.Kind {
	case yaml.MappingNode:
		out.WriteByte('{')
		for i, p := range r.pairs(n, path, strings.Clone, 0) {
			key, _ := json.Marshal(p.key.Value)
			out.WriteString(strings.Repeat(",", min(i, 1)) + string(key) + ":")
			r.writeJSON(out, p.value, path, depth+1)
		}
		out.WriteByte('}')
	case yaml.SequenceNode:
		out.WriteByte('[')
		for i, item := range n.Content {
			out.WriteString(strings.Repeat(",", min(i, 1)))
			r.writeJSON(out, item, path, depth+1)
		}
		out.WriteByte(']')
	default:
		var value any = n.Value
		if tag := n.ShortTag(); tag != "!!str" && tag != "!!timestamp" {
			_ = n.Decode(&value)
		}
		text, _ := json.Marshal(value)
		out.Write(text)
	}
}

// plain turns YAML into JSON values that read back as the same settings. A schema
// becomes text, which keeps its order, as does a number that JSON would write otherwise.
func (r *reader) plain(n *yaml.Node, path string) any {
	room := maxValues
	var convert func(*yaml.Node, int) any
	convert = func(n *yaml.Node, depth int) any {
		if room--; room < 0 || depth > 4*maxDepth {
			room = -1
			return nil
		}
		switch n = resolveAlias(n); n.Kind {
		case yaml.MappingNode:
			object := map[string]any{}
			for _, p := range r.pairs(n, path, strings.Clone, 0) {
				if isSchema(p) {
					object[p.key.Value] = r.jsonText(p.value, path)
				} else {
					object[p.key.Value] = convert(p.value, depth+1)
				}
			}
			return object
		case yaml.SequenceNode:
			list := make([]any, len(n.Content))
			for i, item := range n.Content {
				list[i] = convert(item, depth+1)
			}
			return list
		}
		var value any
		if n.ShortTag() == "!!str" || json.Unmarshal([]byte(n.Value), &value) != nil && !isNull(n) || value != nil && nodeOf(value).Value != n.Value {
			return n.Value
		}
		return value
	}
	value := convert(n, 0)
	if room < 0 {
		r.complainAt(n.Line, path, "too large, once its aliases are written out: use fewer")
	}
	return value
}

// nodeOf turns JSON values into what a file would have given.
func nodeOf(value any) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode}
	switch v := value.(type) {
	case nil:
		n.Tag = "!!null"
	case string:
		return scalar(v, 0)
	case map[string]any:
		n.Kind = yaml.MappingNode
		for _, key := range slices.Sorted(maps.Keys(v)) {
			n.Content = append(n.Content, scalar(key, 0), nodeOf(v[key]))
		}
	case []any:
		n.Kind = yaml.SequenceNode
		for _, item := range v {
			n.Content = append(n.Content, nodeOf(item))
		}
	case float64:
		n.Value = strconv.FormatFloat(v, 'f', -1, 64)
	default:
		text, _ := json.Marshal(v)
		n.Value = string(text)
	}
	return n
}
