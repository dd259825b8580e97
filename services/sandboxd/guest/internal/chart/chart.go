// Package chart is the tool create_chart, and the MCP server that offers it.
package chart

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Instructions go into the system prompt of an agent that has the tool.
const Instructions = "When numbers are clearer as a chart, call the tool create_chart (of the MCP server chart_tools). " +
	"Use bar or bar-horizontal to compare, line or area for change over time, pie for parts of a whole, " +
	"and bar-stacked or area-stacked for parts across categories or time. " +
	"It returns a fenced `chart` block, which the user's client draws. Paste that block into your answer exactly as it is, " +
	"with one sentence before it and one after, and do not repeat its data as a table. " +
	"If it returns \"Chart validation failed\", correct what it names and call it again. Never write a chart block yourself."

var (
	kinds = []string{"bar", "line", "area", "pie", "bar-horizontal", "bar-stacked", "area-stacked"}

	decimal = regexp.MustCompile(`^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$`)
)

// object is a JSON object that keeps the order of its keys.
type object struct {
	keys   []string
	values map[string]any
}

func (o *object) set(key string, value any) {
	if o.values == nil {
		o.values = map[string]any{}
	}
	if !o.has(key) {
		o.keys = append(o.keys, key)
	}
	o.values[key] = value
}

func (o *object) has(key string) bool {
	_, ok := o.values[key]
	return ok
}

func parseObject(data []byte) (*object, bool) {
	in := json.NewDecoder(bytes.NewReader(data))
	o := &object{}
	in.UseNumber()
	if first, err := in.Token(); err != nil || first != json.Delim('{') {
		return o, false
	}
	for in.More() {
		var value any
		key, err := in.Token()
		if err != nil || in.Decode(&value) != nil {
			return o, false
		}
		o.set(key.(string), value)
	}
	return o, true
}

type arguments struct {
	Kind        string            `json:"chart_type"`
	Data        []json.RawMessage `json:"data"`
	Config      json.RawMessage   `json:"config"`
	Title       string            `json:"title"`
	Description string            `json:"description"`
	XKey        string            `json:"x_key"`
	YKeys       []string          `json:"y_keys"`
	NameKey     string            `json:"name_key"`
	ValueKey    string            `json:"value_key"`
}

// Create returns the fenced block for the tool's arguments, or says what to fix.
func Create(input []byte) string {
	chart, err := build(input)
	if err != nil {
		return fmt.Sprintf("Chart validation failed: %v. Correct this and call create_chart again.", err)
	}
	var out strings.Builder
	write(&out, chart, "\n")
	return "```chart\n" + out.String() + "\n```"
}

func build(input []byte) (*object, error) {
	var a arguments
	if err := json.Unmarshal(input, &a); err != nil {
		if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mistyped.Field != "" {
			return nil, fmt.Errorf("%s has the wrong type; data is an array of objects, y_keys an array of strings, config an object, and the others are strings", mistyped.Field)
		}
		return nil, errors.New("the arguments must be an object with chart_type, data and config")
	}
	config, _ := parseObject(a.Config)
	switch {
	case !slices.Contains(kinds, a.Kind):
		return nil, fmt.Errorf("chart_type is %q, but must be one of %s", a.Kind, strings.Join(kinds, ", "))
	case len(a.Data) == 0:
		return nil, errors.New("data must hold at least one row")
	case len(config.keys) == 0:
		return nil, errors.New(`config must map at least one series key to its label, as in {"sales": "Sales"}`)
	}
	rows, err := parseRows(a.Data)
	if err != nil {
		return nil, err
	}
	labels := &object{}
	for _, key := range config.keys {
		label, ok := config.values[key].(string)
		if !slices.ContainsFunc(rows, func(row *object) bool { return row.has(key) }) {
			return nil, fmt.Errorf("the config key %q is in no row of data", key)
		}
		if !ok {
			return nil, fmt.Errorf("the label of %q in config must be a plain string", key)
		}
		labels.set(key, &object{[]string{"label"}, map[string]any{"label": label}})
	}

	chart := &object{}
	chart.set("type", a.Kind)
	chart.set("data", list(rows))
	chart.set("config", labels)
	for _, text := range [][2]string{{"title", a.Title}, {"description", a.Description}} {
		if text[1] != "" {
			chart.set(text[0], text[1])
		}
	}
	if a.Kind == "pie" {
		return chart, a.addSlices(chart, rows, config)
	}
	return chart, a.addAxes(chart, rows, config)
}

func parseRows(data []json.RawMessage) (rows []*object, err error) {
	for i, raw := range data {
		row, ok := parseObject(raw)
		if !ok {
			return nil, fmt.Errorf("data[%d] must be an object", i)
		}
		for _, key := range row.keys {
			switch row.values[key].(type) {
			case string, json.Number:
			default:
				return nil, fmt.Errorf("%q in data[%d] must be a string or a number, not a boolean, null, array or object", key, i)
			}
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func (a arguments) addSlices(chart *object, rows []*object, config *object) error {
	if a.NameKey == "" || a.ValueKey == "" {
		return errors.New("a pie chart needs name_key and value_key")
	}
	if err := requireColumn(rows, "name_key", a.NameKey); err != nil {
		return err
	}
	if err := makeNumeric(rows, "value_key", a.ValueKey); err != nil {
		return err
	}
	if !config.has(a.ValueKey) {
		return fmt.Errorf("config needs a label for the value_key %q", a.ValueKey)
	}
	chart.set("nameKey", a.NameKey)
	chart.set("valueKey", a.ValueKey)
	return nil
}

func (a arguments) addAxes(chart *object, rows []*object, config *object) error {
	if a.XKey == "" {
		return fmt.Errorf("a chart of type %s needs x_key", a.Kind)
	}
	if err := requireColumn(rows, "x_key", a.XKey); err != nil {
		return err
	}
	series := a.YKeys
	if len(series) == 0 {
		series = slices.DeleteFunc(slices.Clone(config.keys), func(key string) bool { return key == a.XKey })
	}
	if len(series) == 0 {
		return errors.New("there is no series to draw; give y_keys, or a config key other than x_key")
	}
	for _, key := range series {
		if err := makeNumeric(rows, "series", key); err != nil {
			return err
		}
	}
	chart.set("xKey", a.XKey)
	chart.set("yKeys", list(series))
	return nil
}

func requireColumn(rows []*object, role, key string) error {
	if at := slices.IndexFunc(rows, func(row *object) bool { return !row.has(key) }); at >= 0 {
		return fmt.Errorf("the %s %q is missing from data[%d], and must be in every row", role, key, at)
	}
	return nil
}

// makeNumeric turns a column's numeric strings into numbers.
func makeNumeric(rows []*object, role, key string) error {
	if err := requireColumn(rows, role, key); err != nil {
		return err
	}
	for i, row := range rows {
		text := strings.TrimSpace(fmt.Sprint(row.values[key]))
		number, _ := strconv.ParseFloat(text, 64)
		if !decimal.MatchString(text) || math.IsInf(number, 0) {
			return fmt.Errorf("the %s %q is %.40q in data[%d], and must be a finite number with no unit or separator", role, key, text, i)
		}
		if !json.Valid([]byte(text)) {
			text = strconv.FormatFloat(number, 'f', -1, 64)
		}
		row.values[key] = json.Number(text)
	}
	return nil
}

func list[T any](items []T) (values []any) {
	for _, item := range items {
		values = append(values, item)
	}
	return values
}

// write indents by two spaces. newline ends with the indentation so far.
func write(out *strings.Builder, value any, newline string) {
	switch value := value.(type) {
	case *object:
		out.WriteString("{")
		for i, key := range value.keys {
			out.WriteString(strings.Repeat(",", min(i, 1)) + newline + "  " + quote(key) + ": ")
			write(out, value.values[key], newline+"  ")
		}
		out.WriteString(newline + "}")
	case []any:
		out.WriteString("[")
		for i, item := range value {
			out.WriteString(strings.Repeat(",", min(i, 1)) + newline + "  ")
			write(out, item, newline+"  ")
		}
		out.WriteString(newline + "]")
	case string:
		out.WriteString(quote(value))
	case json.Number:
		out.WriteString(value.String())
	}
}

// quote writes a JSON string in ASCII.
func quote(text string) string {
	var encoded, out strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text)
	for _, r := range strings.TrimSuffix(encoded.String(), "\n") {
		if r < utf8.RuneSelf-1 {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}
