package harness_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/turnstead/turnstead/internal/platform/truncate"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

func TestEventsJoinToContent(t *testing.T) {
	texts := rapid.SampledFrom([]string{"", "a", "\n\n", "é", "\xff", strings.Repeat("✓", 130_000)})
	rapid.Check(t, func(t *rapid.T) {
		joined := ""
		out := harness.NewOutput(func(event *apiv1.RunEvent) {
			added := event.GetText().GetText()
			retracted := event.GetTextRetracted().GetText()
			var ok bool
			joined, ok = strings.CutSuffix(joined+added, retracted)
			if !ok || !utf8.ValidString(added+retracted) || len(added+retracted) > layout.MaxField {
				t.Fatalf("bad event %.50v", event)
			}
		})
		var messages []string
		for range rapid.IntRange(0, 6).Draw(t, "messages") {
			out.BeginMessage()
			out.Text(texts.Draw(t, "delta"))
			whole := texts.Draw(t, "whole")
			out.EndMessage(whole)
			messages = append(messages, strings.ToValidUTF8(whole, "\uFFFD"))
			if keep := rapid.IntRange(0, 20).Draw(t, "keep"); keep < len(messages) {
				out.Retract(keep)
				messages = messages[:keep]
			}
		}
		want := ""
		for _, message := range messages {
			if want != "" && message != "" {
				want += "\n\n"
			}
			want += message
		}
		if got := out.Finish().GetContent(); got != joined || got != truncate.Bytes(want, layout.MaxContent) {
			t.Fatalf("content has %d bytes, events %d, messages %d", len(got), len(joined), len(want))
		}
	})
}

func TestLargeToolCallsAreCutAndMarked(t *testing.T) {
	var wide strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&wide, `"key%d":1,`, i)
	}
	long := strings.Repeat(`\"é`, 50_000)
	for name, test := range map[string]struct {
		arguments, keeps string
	}{
		"long strings": {`{"a":"` + long + `","b":"` + long + `","path":"p"}`, "path"},
		"long array":   {`{"a":[` + strings.Repeat("1,", 99_000) + `1],"path":"p"}`, "path"},
		"many keys":    {`{` + wide.String() + `"z":1}`, ""},
	} {
		var call *apiv1.ToolCall
		out := harness.NewOutput(func(event *apiv1.RunEvent) { call = event.GetToolCompleted() })
		out.ToolStarted("id", "Tool", []byte(test.arguments))
		out.ToolCompleted("id", "x"+strings.Repeat("é", 50_000), false)
		var object map[string]any
		if err := json.Unmarshal([]byte(call.GetArguments()), &object); err != nil || test.keeps != "" && object[test.keeps] != "p" ||
			!call.GetTruncated() || max(len(call.GetArguments()), len(call.GetResult())) > layout.MaxField || !utf8.ValidString(call.GetResult()) {
			t.Errorf("%s: %v in %.100v", name, err, call)
		}
	}
}
