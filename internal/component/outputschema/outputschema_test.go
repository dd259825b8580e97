package outputschema_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/component/outputschema"
)

func TestUnusableSchemas(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a $ref was fetched") }))
	defer server.Close()
	for schema, want := range map[string]string{
		`{"type": "object"`:              "is not a JSON Schema",
		`{"type":"array"}`:               "must describe an object",
		`true`:                           "must describe an object",
		`{"type":"object","required":1}`: "is not a JSON Schema",
		`{"type":"object","$schema":"http://json-schema.org/draft-04/schema#"}`: "dialect",
		`{"type":"object","properties":{"a":{"$ref":"` + server.URL + `/s"}}}`:  "never fetched",
		`{"type":"object","properties":{"a":{"$ref":"#/$defs/none"}}}`:          "not a usable",
		`{"type":"object","properties":{"a":{"pattern":"("}}}`:                  "not a usable",
		`{"type":"object","title":"` + strings.Repeat("a", 64<<10) + `"}`:       "64KiB",
	} {
		if _, err := outputschema.Parse(schema); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s gave %v, want %q", schema, err, want)
		}
	}
}

func TestAccept(t *testing.T) {
	const plain = `{"type":"object","required":["z"],"properties":{"z":{"type":"integer"},"a":{"$ref":"#"}}}`
	schema, err := outputschema.Parse("\uFEFF{\r\n\"$schema\": \"https://json-schema.org/draft-07/schema\", " + plain[1:])
	if err != nil || string(schema.JSON) != plain {
		t.Fatalf("got %v, %v", schema, err)
	}
	for answer, want := range map[string]string{
		` {"z": 12345678901234567890} `: `{"z":12345678901234567890}`, "```JSON\n{\"z\": 1}\n```": `{"z":1}`,
		`{"z":1.5}`: "", `{"z":1,"a":{}}`: "", `Here: {"z":1}`: "", `{"z":1}{"z":1}`: "", ``: "", `null`: "",
	} {
		if got, err := schema.Accept(answer); got != want || (err == nil) != (want != "") {
			t.Errorf("%q gave %q, %v", answer, got, err)
		}
	}
}

func TestCostlySchemasAndInputsAreRefused(t *testing.T) {
	property := func(schema string) string { return `{"type":"object","properties":{"a":` + schema + `}}` }
	repeats := strings.Repeat("a{0,1000}", 60)
	for schema, want := range map[string]string{
		property(`{"pattern":"` + repeats + `"}`):                                  "maxLength",
		property(`{"patternProperties":{"b":{},"` + repeats + `":{}}}`):            "maxLength",
		property(`{"pattern":"` + strings.Repeat("a", 9<<10) + `"}`):               "use fewer",
		property(strings.Repeat(`{"not":`, 100) + "{}" + strings.Repeat("}", 100)): "levels",
	} {
		if _, err := outputschema.Parse(schema); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s gave %v, want %q", schema, err, want)
		}
	}
	text := strings.Repeat("a", 60<<10)
	list := slices.Repeat([]any{1.0}, 1000)
	for _, c := range []struct {
		schema  string
		input   any
		refused bool
	}{
		{`{"items":{"anyOf":[` + strings.Repeat(`{"const":2},`, 500) + `{}]}}`, list, true},
		{`{"pattern":"` + strings.Repeat("a{0,1000}", 3) + `"}`, text, true},
		{`{"pattern":"^[a-z]{1,64}","enum":[` + strings.Repeat(`"b",`, 500) + `"` + text + `"]}`, text, false},
		{`{"items":{"type":"integer","minimum":0}}`, list, false},
	} {
		schema, err := outputschema.ParseInput(property(c.schema))
		if err != nil {
			t.Fatal(err)
		}
		if err := schema.Complete(map[string]any{"a": c.input}); (err != nil) != c.refused || err != nil && !strings.Contains(err.Error(), "simplify the schema") {
			t.Errorf("%.80s gave %v", c.schema, err)
		}
	}
}
