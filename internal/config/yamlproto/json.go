package yamlproto

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxValues bounds the values that aliases can make of one node.
const maxValues = 50_000

// IsJSON reports whether p has a mapping in the place of JSON text.
func (r *Reader) IsJSON(p Pair) bool {
	return p.Value.Kind == yaml.MappingNode && slices.Contains(r.dialect.JSONKeys, Fold(p.Key.Value))
}

// JSONText writes a node as JSON.
func (r *Reader) JSONText(n *yaml.Node, path string) string {
	var text strings.Builder
	r.writeJSON(&text, n, path, 0)
	return text.String()
}

// writeJSON keeps the order of keys, which is the order in which a model answers.
func (r *Reader) writeJSON(out *strings.Builder, n *yaml.Node, path string, depth int) {
	// Aliases can make a small file stand for an endless value.
	if out.Len() > r.dialect.MaxJSONBytes || depth > 64 {
		return
	}
	n = resolveAlias(n)
	switch n.Kind {
	case yaml.MappingNode:
		out.WriteByte('{')
		for i, p := range r.Pairs(n, path, strings.Clone) {
			key, _ := json.Marshal(p.Key.Value)
			if i > 0 {
				out.WriteByte(',')
			}
			out.WriteString(string(key) + ":")
			r.writeJSON(out, p.Value, path, depth+1)
		}
		out.WriteByte('}')
	case yaml.SequenceNode:
		out.WriteByte('[')
		for i, item := range n.Content {
			if i > 0 {
				out.WriteByte(',')
			}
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

// Plain turns YAML into JSON values that read back as the same settings. A schema
// becomes text, which keeps its order, as does a number that JSON would write otherwise.
func (r *Reader) Plain(n *yaml.Node, path string) any {
	room := maxValues
	var convert func(*yaml.Node, int) any
	convert = func(n *yaml.Node, depth int) any {
		room--
		if room < 0 || depth > 4*maxDepth {
			room = -1
			return nil
		}
		n = resolveAlias(n)
		switch n.Kind {
		case yaml.MappingNode:
			object := map[string]any{}
			for _, p := range r.Pairs(n, path, strings.Clone) {
				if r.IsJSON(p) {
					object[p.Key.Value] = r.JSONText(p.Value, path)
				} else {
					object[p.Key.Value] = convert(p.Value, depth+1)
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
		return plainScalar(n)
	}
	value := convert(n, 0)
	if room < 0 {
		r.ComplainAt(n.Line, path, "too large, once its aliases are written out: use fewer")
	}
	return value
}

// plainScalar keeps a scalar as text unless JSON would write it back exactly. So 1.10 and 0755 stay as they are.
func plainScalar(n *yaml.Node) any {
	if n.ShortTag() == "!!str" {
		return n.Value
	}
	var value any
	if err := json.Unmarshal([]byte(n.Value), &value); err != nil && !IsNull(n) {
		return n.Value
	}
	if value != nil && NodeOf(value).Value != n.Value {
		return n.Value
	}
	return value
}

// Scalar returns a node that holds text.
func Scalar(text string, line int) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text, Line: line}
}

// NodeOf turns JSON values into what a file would have given.
func NodeOf(value any) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode}
	switch v := value.(type) {
	case nil:
		n.Tag = "!!null"
	case string:
		return Scalar(v, 0)
	case map[string]any:
		n.Kind = yaml.MappingNode
		for _, key := range slices.Sorted(maps.Keys(v)) {
			n.Content = append(n.Content, Scalar(key, 0), NodeOf(v[key]))
		}
	case []any:
		n.Kind = yaml.SequenceNode
		for _, item := range v {
			n.Content = append(n.Content, NodeOf(item))
		}
	case float64:
		n.Value = strconv.FormatFloat(v, 'f', -1, 64)
	default:
		text, _ := json.Marshal(v)
		n.Value = string(text)
	}
	return n
}
