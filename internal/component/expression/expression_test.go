package expression

import (
	"strings"
	"testing"
)

func TestTemplates(t *testing.T) {
	values := Values{
		"text": "a ${{ 1 }} <b>", "big": strings.Repeat("x", 1<<20), "steps.test.exit_code": int64(1),
		"input": FromJSON(map[string]any{"n": 2.0, "half": 0.5, "tags": []any{"a", "b"}, "many": make([]any, 1000)}),
	}
	for template, want := range map[string]string{
		"plain {{ text }} }}":                          "plain {{ text }} }}",
		"<${{ text }}>":                                "<a ${{ 1 }} <b>>",
		"${{ '${{' }} ${{ '}}' }} ${{ 'it\\'s' }}":     "${{ }} it's",
		"${{ {'a': {'b': text}} }}":                    `{"a":{"b":"a ${{ 1 }} <b>"}}`,
		"${{input.n + 1}} ${{ input.half }}":           "3 0.5",
		"${{ steps.test.exit_code != 0 }}":             "true",
		"${{ input.?absent.orValue('none') }}":         "none",
		"${{ input.tags.join('+').replace('a','c') }}": "c+b",
		"${{ 'aaa'.replace('a', 'b', 2) }}":            "bba",

		"${{ text":                         "error: has a `${{` with no `}}`",
		"${{ steps.tset.exit_code }}":      "error: use text",
		"${{ request.headers['x'] }}":      "error: read `claims`",
		"${{ steps.test.exit_code + '' }}": "error: not a valid CEL expression",
		"${{ input.absent }}":              "error: no such key",
		"${{ 1.0 / 0.0 }}":                 "error: JSON cannot hold",

		"${{ input.many.all(a, big.upperAscii() != '') }}":                             "error: cost limit",
		"${{ [1]" + strings.Repeat(".map(x, {x: x})", 25) + " }}":                      "error: computed key",
		"${{ [1]" + strings.Repeat(".map(x, [x, x, x, x])", 20) + ".all(x, x == x) }}": "error: memory limit",
		"${{ text.indexOf(text) }}":                                                    "error: indexOf is not available",
		"${{ big.matches('(x?){900}y') }}":                                             "error: regex",
		"${{ big.replace('x', big) }}":                                                 "error: larger than 8MiB",
		"${{ input.many.map(a, '').join(big) }}":                                       "error: larger than 8MiB",
		"${{ input.many.map(a, big) }}":                                                "error: memory limit",
		"${{ '%s'.format([big]) }}":                                                    "error: format is not available",
		strings.Repeat("${{ big }}", 9):                                                "error: larger than 8MiB",
	} {
		scope, err := NewScope(values, "use text")
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		compiled, err := scope.Template(template)
		if err == nil {
			got, err = compiled.Render(values)
		}
		if cause, fails := strings.CutPrefix(want, "error: "); fails != (err != nil) || fails && !strings.Contains(err.Error(), cause) || !fails && got != want {
			t.Errorf("%.80s gave %.80q, %v; want %q", template, got, err, want)
		}
	}
}

func TestConditions(t *testing.T) {
	values := Values{"code": int64(0), "input": map[string]any{"word": "yes"}}
	scope, err := NewScope(values, "")
	if err != nil {
		t.Fatal(err)
	}
	for source, want := range map[string]string{
		"code == 0": "true", " ${{ code > 0 }}\r\n": "false", "code": "refused", "input.word": "fails",
	} {
		got := "refused"
		if condition, err := scope.Condition(source); err == nil {
			holds, err := condition.Holds(values)
			got = map[bool]string{true: "true", false: "false"}[holds]
			if err != nil {
				got = "fails"
			}
		}
		if got != want {
			t.Errorf("%q: %s, want %s", source, got, want)
		}
	}
}
