package chart_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/chart"
)

func TestBlock(t *testing.T) {
	const want = "```chart" + `
{
  "type": "pie",
  "data": [
    {
      "n": "<\u00e9\ud83d\ude00\n>",
      "v": 0.5,
      "year": "2024"
    }
  ],
  "config": {
    "v": {
      "label": "V"
    }
  },
  "title": "T",
  "description": "D",
  "nameKey": "n",
  "valueKey": "v"
}
` + "```"
	if got := chart.Create([]byte(`{"value_key":"v","name_key":"n","description":"D","title":"T","x_key":null,"config":{"v":"V"},
		"data":[{"n":"<é😀\n>","v":" .5","year":"2024"}],"chart_type":"pie"}`)); got != want {
		t.Errorf("got %s", got)
	}
}

func TestSeries(t *testing.T) {
	for _, kind := range []string{"bar", "line", "area", "bar-horizontal", "bar-stacked", "area-stacked"} {
		for keys, want := range map[string]string{`null`: "z a", `["other"]`: "other"} {
			block := chart.Create([]byte(`{"chart_type":"` + kind + `","x_key":"x","y_keys":` + keys +
				`,"config":{"z":"Z","x":"X","a":"A"},"data":[{"x":"Jan","a":"-1e3","z":2,"other":"+07"}]}`))
			var got struct {
				Type, XKey string
				YKeys      []string
			}
			err := json.Unmarshal([]byte(strings.Trim(strings.TrimPrefix(block, "```chart"), "`")), &got)
			if err != nil || got.Type != kind || got.XKey != "x" || strings.Join(got.YKeys, " ") != want {
				t.Errorf("got %s", block)
			}
		}
	}
}

func TestFaultsAreNamedInOrder(t *testing.T) {
	const bar, pie = `"chart_type":"bar","config":{"v":"V"},`, `"chart_type":"pie","config":{"n":"N"},"name_key":"n","value_key":"v",`
	for arguments, want := range map[string]string{
		`"chart_type":"donut"`:                                   "one of bar, line, area, pie",
		`"chart_type":"bar","data":"[]"`:                         "data has the wrong type",
		`"chart_type":"bar","data":[]`:                           "at least one row",
		`"chart_type":"bar","data":[1],"config":{}`:              "config must map",
		bar + `"data":[1]`:                                       "data[0] must be an object",
		bar + `"data":[{"a":1},{"a":true}]`:                      `"a" in data[1] must be a string or a number`,
		bar + `"data":[{"a":null}]`:                              "must be a string or a number",
		bar + `"data":[{"a":[1]}]`:                               "must be a string or a number",
		bar + `"data":[{"a":1}]`:                                 `config key "v" is in no row`,
		`"chart_type":"bar","config":{"v":{}},"data":[{"v":1}]`:  "plain string",
		bar + `"data":[{"v":1}]`:                                 "needs x_key",
		bar + `"x_key":"x","data":[{"v":1,"x":1},{"v":1}]`:       `x_key "x" is missing from data[1]`,
		bar + `"x_key":"v","data":[{"v":1}]`:                     "no series",
		bar + `"x_key":"x","data":[{"v":1,"x":1},{"x":1}]`:       `series "v" is missing from data[1]`,
		bar + `"x_key":"x","data":[{"v":"nan","x":1}]`:           "finite number",
		bar + `"x_key":"x","data":[{"v":1e999,"x":1}]`:           "finite number",
		bar + `"x_key":"x","data":[{"v":"1,000","x":1}]`:         "finite number",
		`"chart_type":"pie","config":{"v":"V"},"data":[{"v":1}]`: "needs name_key and value_key",
		pie + `"data":[{"n":"a","v":1},{"v":1}]`:                 `name_key "n" is missing`,
		pie + `"data":[{"n":"a","v":"many"}]`:                    "finite number",
		pie + `"data":[{"n":"a","v":1}]`:                         "config needs a label",
	} {
		got := chart.Create([]byte("{" + arguments + "}"))
		if !strings.HasPrefix(got, "Chart validation failed: ") || !strings.Contains(got, want) || !strings.HasSuffix(got, "call create_chart again.") {
			t.Errorf("%s gave %q, want %q", arguments, got, want)
		}
	}
}
