package yamlproto

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Dialect holds what a message's descriptor does not say about its keys. The zero value says nothing.
type Dialect struct {
	// Root names the message of a whole file. An unknown key there may have been meant for an entry of one of its lists.
	Root protoreflect.Name
	// Refused maps the keys that other systems accept to what to do instead.
	Refused map[string]string
	// Derived lists the fields that the program fills in, and that a file cannot set.
	Derived []protoreflect.FullName
	// CaseSensitive lists the maps of messages in whose keys letter case matters.
	CaseSensitive []protoreflect.Name
	// Verbatim lists the text fields that keep the white space around their values.
	Verbatim []protoreflect.Name
	// Prose lists the text fields whose values may be in curly quotes. Those whose names end in _prompt may be too.
	Prose []protoreflect.Name
	// Dollars lists the numbers that may be written with a dollar sign.
	Dollars []protoreflect.Name
	// JSONKeys lists, folded, the keys whose value is JSON text that may also be written as a mapping.
	JSONKeys []string
	// MaxJSONBytes is the length beyond which such a mapping is cut short.
	MaxJSONBytes int

	// ReadKey sees each key of a message first, and reports whether it has dealt
	// with it. It may instead rewrite p into a key and a value that fit a field.
	ReadKey func(r *Reader, p *Pair, m protoreflect.Message, path string) (done bool)
	// AfterMessage sees each message once its keys have been read from n.
	AfterMessage func(r *Reader, n *yaml.Node, m protoreflect.Message, path string)
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// Fold makes keys equal whatever their letter case or word separators.
func Fold(key string) string { return strings.ToLower(separators.Replace(strings.TrimSpace(key))) }

// Field returns the field that a key sets, or nil.
func (d *Dialect) Field(m protoreflect.MessageDescriptor, key string) protoreflect.FieldDescriptor {
	key = Fold(key)
	for i := range m.Fields().Len() {
		field := m.Fields().Get(i)
		if Fold(string(field.Name())) == key && !slices.Contains(d.Derived, field.FullName()) {
			return field
		}
	}
	return nil
}

// UnknownKey returns the complaint about a key that sets no field, with the likeliest remedy.
func (d *Dialect) UnknownKey(m protoreflect.MessageDescriptor, key string) string {
	for name, remedy := range d.Refused {
		if Fold(name) == Fold(key) {
			return "not allowed: " + remedy
		}
	}
	var names []string
	for i := range m.Fields().Len() {
		field := m.Fields().Get(i)
		if slices.Contains(d.Derived, field.FullName()) {
			continue
		}
		names = append(names, string(field.Name()))
		isSection := field.Message() != nil && !field.IsMap() && (!field.IsList() || m.Name() == d.Root)
		if isSection && d.Field(field.Message(), key) != nil {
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
	word = Fold(word)
	best, bestDistance := "", len(word)/4+2
	for _, name := range names {
		distance := editDistance(word, Fold(name))
		if len(word) > 3 && strings.Contains(Fold(name), word) {
			distance = min(distance, 1)
		}
		if distance < bestDistance {
			best, bestDistance = name, distance
		}
	}
	return best
}

// editDistance is the Levenshtein distance. It keeps only one row of the usual table.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			replaced := diagonal
			if a[i] != b[j] {
				replaced++
			}
			diagonal = row[j+1]
			row[j+1] = min(replaced, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
