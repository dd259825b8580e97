package modelcalls

import (
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

func TestUsageOfAnAnswerGoesOnceToItsAgent(t *testing.T) {
	const (
		created   = `data: {"type":"response.created","response":{"usage":null}}` + "\n\n"
		toolCall  = `data: {"type":"response.output_item.done","item":{"type":"custom_tool_call"}}` + "\n\n"
		completed = `data: {"type":"response.completed","response":{"usage":{"input_tokens":100,"output_tokens":7,` +
			`"input_tokens_details":{"cached_tokens":60,"cache_write_tokens":10},"output_tokens_details":{"reasoning_tokens":2}}}}` + "\n\n"
	)
	want := &apiv1.Usage{InputTokens: 30, CacheReadTokens: 60, CacheWriteTokens: 10, OutputTokens: 7, ReasoningTokens: 2}
	leader := patient(60)
	leader.Members = []*configv1.AgentSpec{{Id: "m"}}
	r := newRig(t, leader, stream(created, nil), stream(created, toolCall, completed), stream(created, completed), stream(whole))
	type report struct {
		member       string
		askedForTool bool
	}
	reports := make(chan report, 10)
	for _, member := range []string{"", "m"} {
		r.turn.OnUsage(member, func(answer *apiv1.Usage, askedForTool bool) {
			if !proto.Equal(answer, want) {
				t.Errorf("the usage is %v", answer)
			}
			reports <- report{member, askedForTool}
		})
	}

	r.wantAnswer(r.call(responses), created+toolCall+completed)
	r.wantAnswer(r.call(layout.MemberPath+"m"+responses), created+completed)
	r.wantAnswer(r.call(messages), whole)
	if len(reports) != 2 {
		t.Fatalf("two answers have a usage, but there are %d reports", len(reports))
	}
	if first, second := <-reports, <-reports; first != (report{"", true}) || second != (report{"m", false}) {
		t.Errorf("the reports are %+v and %+v", first, second)
	}
}
