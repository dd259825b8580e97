package untrusted

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

func batch(events ...*apiv1.RunEvent) *guestv1.WatchTurnResponse {
	return &guestv1.WatchTurnResponse{FirstSeq: 1, Events: events}
}

func ending(result *guestv1.TurnResult) *guestv1.WatchTurnResponse {
	return &guestv1.WatchTurnResponse{FirstSeq: 1, Result: result}
}

func text(size int) *apiv1.RunEvent {
	return &apiv1.RunEvent{Kind: &apiv1.RunEvent_Text{Text: &apiv1.Text{Text: strings.Repeat("x", size)}}}
}

func waiting(wait *apiv1.ModelWait) *apiv1.RunEvent {
	return &apiv1.RunEvent{Kind: &apiv1.RunEvent_Waiting{Waiting: wait}}
}

func usageByModel(parts map[string]*apiv1.Usage) *apiv1.RunEvent {
	return &apiv1.RunEvent{Kind: &apiv1.RunEvent_Usage{Usage: &apiv1.Usage{ByModel: parts}}}
}

func asking(calls ...*apiv1.ToolCall) *guestv1.WatchTurnResponse {
	return &guestv1.WatchTurnResponse{FirstSeq: 1, AwaitingApproval: calls}
}

func TestBatchRefusesBrokenContracts(t *testing.T) {
	call := &apiv1.ToolCall{Id: "a", Arguments: "{}"}
	if err := Batch(asking(call), 0); err != nil {
		t.Errorf("a request for approval with no events: %v", err)
	}
	if err := Batch(batch(), 0); err != nil {
		t.Errorf("a heartbeat: %v", err)
	}
	for name, m := range map[string]*guestv1.WatchTurnResponse{
		"sent message": batch(&apiv1.RunEvent{Kind: &apiv1.RunEvent_MessageSent{MessageSent: &apiv1.Text{Text: "as if from the user"}}}),
		"resume":       batch(&apiv1.RunEvent{Kind: &apiv1.RunEvent_Resumed{Resumed: &apiv1.RunResumed{}}}),
		"endless wait": batch(waiting(&apiv1.ModelWait{WaitSeconds: math.Inf(1)})),
		"messages":     ending(&guestv1.TurnResult{Messages: -1}),
		"gap":          {FirstSeq: 2, Events: []*apiv1.RunEvent{text(1)}},
		"no kind":      batch(&apiv1.RunEvent{}),
		"final event":  batch(&apiv1.RunEvent{Kind: &apiv1.RunEvent_Completed{}}),
		"step's end":   batch(&apiv1.RunEvent{Kind: &apiv1.RunEvent_StepCompleted{}}),
		"no member":    batch(&apiv1.RunEvent{Kind: &apiv1.RunEvent_MemberCompleted{}}),
		"odd member":   batch(&apiv1.RunEvent{AgentId: "a\x00", Kind: &apiv1.RunEvent_MemberStarted{}}),
		"long text":    batch(text(layout.MaxField + 1)),
		"large batch":  batch(slices.Repeat([]*apiv1.RunEvent{text(layout.MaxField)}, 17)...),
		"arguments":    batch(&apiv1.RunEvent{Kind: &apiv1.RunEvent_ToolStarted{ToolStarted: &apiv1.ToolCall{Arguments: "{"}}}),
		"refund":       batch(&apiv1.RunEvent{Kind: &apiv1.RunEvent_Usage{Usage: &apiv1.Usage{InputTokens: -1}}}),
		"model refund": batch(usageByModel(map[string]*apiv1.Usage{"a": {InputTokens: -1}})),
		"odd model":    batch(usageByModel(map[string]*apiv1.Usage{"a\x00": {}})),
		"cost":         ending(&guestv1.TurnResult{Usage: &apiv1.Usage{CostUsd: math.NaN()}}),
		"long content": ending(&guestv1.TurnResult{Content: strings.Repeat("x", layout.MaxContent+1)}),
		"stop reason":  ending(&guestv1.TurnResult{StopReason: "tired"}),
		"answer":       ending(&guestv1.TurnResult{StructuredOutput: "{"}),
		"exit code":    ending(&guestv1.TurnResult{ExitCode: new(int32(-1))}),
		"no call id":   asking(&apiv1.ToolCall{Arguments: "{}"}),
		"odd call id":  asking(&apiv1.ToolCall{Id: "a\x00", Arguments: "{}"}),
		"same call":    asking(call, call),
		"ask and end":  {FirstSeq: 1, AwaitingApproval: []*apiv1.ToolCall{call}, Result: &guestv1.TurnResult{}},
		"id":           ending(&guestv1.TurnResult{ConversationId: "a\x00"}),
	} {
		if err := Batch(m, 0); !failure.Is(err, failure.ComputerFailed) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestBatchCleans(t *testing.T) {
	m := batch(text(1))
	m.Events[0].RunId = "another run"
	m.Events[0].Index = 9
	m.Result = &guestv1.TurnResult{Failure: &apiv1.Failure{Reason: string(failure.Unauthenticated), Message: "\x1b[2J" + strings.Repeat("é", 9000)}}
	if err := Batch(m, 0); err != nil {
		t.Fatal(err)
	}
	f := m.GetResult().GetFailure()
	if !proto.Equal(m.Events[0], text(1)) || f.GetReason() != string(failure.HarnessFailed) || len(f.GetMessage()) > layout.MaxNote || f.GetMessage()[0] != ' ' {
		t.Errorf("got %.300v", m)
	}
}

func TestTheCauseOfAWaitIsCleaned(t *testing.T) {
	wait := &apiv1.ModelWait{Cause: "\x1b[2J" + strings.Repeat("é", 9000)}
	if err := Batch(batch(waiting(wait)), 0); err != nil || len(wait.GetCause()) > layout.MaxNote || strings.Contains(wait.GetCause(), "\x1b") {
		t.Errorf("got %.100q, %v", wait.GetCause(), err)
	}
}

func TestCaptureRefusesANegativeCut(t *testing.T) {
	for _, cut := range []*guestv1.Cut{{Seq: -1}, {Step: -1}, {Messages: -1}} {
		if err := Capture(&guestv1.CaptureResponse{Cut: cut}); !failure.Is(err, failure.ComputerFailed) {
			t.Errorf("%v: got %v", cut, err)
		}
	}
}

func TestCaptureBoundsTheStamp(t *testing.T) {
	if err := Capture(&guestv1.CaptureResponse{Stamp: make([]byte, 128)}); err != nil {
		t.Errorf("the longest stamp gave %v", err)
	}
	if err := Capture(&guestv1.CaptureResponse{Stamp: make([]byte, 129)}); !failure.Is(err, failure.ComputerFailed) {
		t.Errorf("a longer one gave %v", err)
	}
}

func TestBatchKeepsTheReasonOfAPanic(t *testing.T) {
	m := batch(text(1))
	m.Result = &guestv1.TurnResult{Failure: failure.New(failure.InternalError, "a bug").Proto()}
	if err := Batch(m, 0); err != nil || m.GetResult().GetFailure().GetReason() != string(failure.InternalError) {
		t.Errorf("got %v, %v", m.GetResult(), err)
	}
}

func TestCodecRefusesAmplification(t *testing.T) {
	encode := func(m proto.Message) []byte {
		data, err := proto.Marshal(m)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	everyModel := map[string]*apiv1.Usage{}
	for i := range layout.MaxModels {
		everyModel[fmt.Sprint(i)] = &apiv1.Usage{InputTokens: 1}
	}
	deep := usageByModel(map[string]*apiv1.Usage{"a": {ByModel: everyModel}})
	manyModels := map[string]*apiv1.Usage{}
	for i := range layout.MaxBatch {
		manyModels[fmt.Sprint(i)] = &apiv1.Usage{}
	}
	for name, test := range map[string]struct {
		data []byte
		ok   bool
	}{
		"full batch":   {encode(batch(slices.Repeat([]*apiv1.RunEvent{text(1)}, layout.MaxBatch)...)), true},
		"empty events": {bytes.Repeat(encode(&guestv1.WatchTurnResponse{Events: []*apiv1.RunEvent{{}}}), 100_000), false},
		"full usage":   {encode(batch(slices.Repeat([]*apiv1.RunEvent{usageByModel(everyModel)}, layout.MaxBatch)...)), true},
		"many models":  {encode(batch(slices.Repeat([]*apiv1.RunEvent{usageByModel(manyModels)}, 100)...)), false},
		"cut short":    {encode(batch(text(10)))[:8], false},
		"nesting":      {encode(batch(deep)), false},
	} {
		if err := (codec{}).Unmarshal(test.data, &guestv1.WatchTurnResponse{}); (err == nil) != test.ok {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
