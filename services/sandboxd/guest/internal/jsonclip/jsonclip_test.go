package jsonclip_test

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/jsonclip"
)

func TestStringsAreCutBetweenCharacters(t *testing.T) {
	const value = `["aé\"\\\n\u00e9\ud83d\ude00😀\\ud83d,]}z","end"]`
	var whole []string
	if err := json.Unmarshal([]byte(value), &whole); err != nil {
		t.Fatal(err)
	}
	for limit := 3; limit < len(value); limit++ {
		clipped := jsonclip.Clip([]byte(value), jsonclip.Limits{String: limit, Total: 1000})
		var got []string
		if err := json.Unmarshal(clipped, &got); err != nil || !utf8.Valid(clipped) ||
			!strings.HasPrefix(whole[0], got[0]) || got[1] != "end" || len(got[0]) > limit+8 {
			t.Errorf("limit %d: %s, %v", limit, clipped, err)
		}
	}
}

func TestLines(t *testing.T) {
	many := strings.Repeat(`{"a":["]",1]},`, 20_000)
	lines := jsonclip.NewReader(strings.NewReader(
		`{"short":1}`+"\n"+`{"list":[`+many+`0],"type":"kept"}`+"\n"+`[`+many+"0]\n"+`{"next":2}`+"\n"+`{"unended"`,
	), jsonclip.Limits{String: 100, Total: 1000})

	if line, cut, err := lines.Line(); string(line) != "{\"short\":1}\n" || cut || err != nil {
		t.Errorf("short line: %s, %v, %v", line, cut, err)
	}
	var wide struct{ Type string }
	if line, cut, err := lines.Line(); json.Unmarshal(line, &wide) != nil || wide.Type != "kept" || len(line) > 1100 || !cut || err != nil {
		t.Errorf("wide line: %s, %v, %v", line, cut, err)
	}
	if line, cut, err := lines.Line(); line != nil || !cut || err != nil {
		t.Errorf("line that cannot fit: %s, %v, %v", line, cut, err)
	}
	if line, _, _ := lines.Line(); string(line) != "{\"next\":2}\n" {
		t.Errorf("line after it: %s", line)
	}
	if _, _, err := lines.Line(); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("unended line: %v", err)
	}
}
