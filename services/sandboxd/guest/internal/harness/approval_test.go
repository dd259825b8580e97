package harness

import (
	"fmt"
	"slices"
	"testing"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

func TestEachQuestionIsAnsweredOnce(t *testing.T) {
	var shown []*apiv1.ToolCall
	var answered []string
	a := NewApprovals(func(calls []*apiv1.ToolCall) { shown = calls })
	ask := func(request, id string) {
		a.Ask(Question{Request: request, ID: id, Tool: "Bash", Arguments: []byte("{}"), Answer: func(*apiv1.Decision) { answered = append(answered, request) }})
	}
	decide := func(id string) { a.Decide([]*apiv1.Decision{{ToolCallId: id, Approved: true}}) }

	ask("first", "call")
	decide("call")
	ask("second", "call")
	decide("call")
	if len(shown) != 1 || shown[0].GetId() != "call-2" {
		t.Fatalf("a repeated decision left %v", shown)
	}
	a.Withdraw("second")
	decide("call-2")

	for i := range layout.MaxAwaiting + 1 {
		ask(fmt.Sprint(i), fmt.Sprint(i))
	}
	decide("0")
	if len(shown) != layout.MaxAwaiting || shown[len(shown)-1].GetId() != fmt.Sprint(layout.MaxAwaiting) {
		t.Errorf("shown %v", shown)
	}
	a.Clear()
	decide("1")
	if len(shown) > 0 || !slices.Equal(answered, []string{"first", "0"}) {
		t.Errorf("answered %q, with %v still shown", answered, shown)
	}
}
