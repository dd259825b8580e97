//go:build !race

package claude

import (
	"io"
	"runtime"
	"strings"
	"testing"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/jsonclip"
)

func TestBulkLineOf100MiB(t *testing.T) {
	parts := []io.Reader{strings.NewReader(`{"message":{"content":[{"tool_use_id":"t","content":"`)}
	mebibyte := strings.Repeat("x", 1<<20)
	for range 100 {
		parts = append(parts, strings.NewReader(mebibyte))
	}
	parts = append(parts, strings.NewReader(`","type":"tool_result"}]},"type":"user"}`+"\n"))
	var call *apiv1.ToolCall
	s := newStream(&claude{}, harness.Turn{Trail: &harness.Trail{}}, harness.NewOutput(func(event *apiv1.RunEvent) { call = event.GetToolCompleted() }))
	s.out.ToolStarted("t", "Read", []byte("{}"))

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	line, cut, err := jsonclip.NewReader(io.MultiReader(parts...), harness.LineLimits).Line()
	if err == nil {
		_, err = s.handle(line, cut)
	}
	runtime.ReadMemStats(&after)
	if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; err != nil || !call.GetTruncated() || allocated > 32 {
		t.Errorf("allocated %d MiB for %.60v, %v", allocated, call, err)
	}
}
