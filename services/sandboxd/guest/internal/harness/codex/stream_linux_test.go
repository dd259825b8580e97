//go:build !race

package codex

import (
	"io"
	"runtime"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/jsonclip"
)

func TestBulkLineOf100MiB(t *testing.T) {
	mebibyte := strings.Repeat("x", 1<<20)
	for name, form := range map[string][3]string{
		"one string": {`"type":"commandExecution","aggregatedOutput":"`, "", `"`},
		// Here the cut takes the turn's id too.
		"many strings": {`"type":"mcpToolCall","result":{"content":[{"type":"text","text":"`, `"},{"type":"text","text":"`, `"}]}`},
	} {
		parts := []io.Reader{strings.NewReader(`{"method":"item/completed","params":{"item":{"id":"i",` + form[0])}
		for range 100 {
			parts = append(parts, strings.NewReader(mebibyte), strings.NewReader(form[1]))
		}
		parts = append(parts, strings.NewReader(form[2]+`},"turnId":"t"}}`+"\n"))
		var call *apiv1.ToolCall
		s := &stream{id: "t", out: harness.NewOutput(func(event *apiv1.RunEvent) { call = event.GetToolCompleted() })}

		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		data, cut, err := jsonclip.NewReader(io.MultiReader(parts...), harness.LineLimits).Line()
		if err == nil {
			_, err = s.handle(parse(data, cut))
		}
		runtime.ReadMemStats(&after)
		if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; err != nil || !call.GetTruncated() || allocated > 32 {
			t.Errorf("%s: allocated %d MiB for %.60v, %v", name, allocated, call, err)
		}
	}
}

func TestBulkUsageCountsEachCallOfTheTurnOnce(t *testing.T) {
	s := &stream{id: "t", thread: &thread{}, out: harness.NewOutput(func(*apiv1.RunEvent) {})}
	for _, report := range [][2]string{{"earlier", "1"}, {"t", "1"}, {"t", "2"}, {"t", "2"}, {"t", "3"}} {
		_, _ = s.handle(parse([]byte(`{"method":"thread/tokenUsage/updated","params":{"turnId":"`+report[0]+`","tokenUsage":{"total":{"inputTokens":`+report[1]+
			`},"last":{"inputTokens":100,"cachedInputTokens":60,"cacheWriteInputTokens":10,"outputTokens":7,"reasoningOutputTokens":2}}}}`), false))
	}
	want := &apiv1.Usage{InputTokens: 60, CacheReadTokens: 120, CacheWriteTokens: 20, OutputTokens: 14, ReasoningTokens: 4}
	if got := s.out.Finish().GetUsage(); !proto.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
