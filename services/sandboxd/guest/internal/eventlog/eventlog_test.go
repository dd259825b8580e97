package eventlog_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/eventlog"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

func text(s string) *apiv1.RunEvent {
	return &apiv1.RunEvent{Kind: &apiv1.RunEvent_Text{Text: &apiv1.Text{Text: s}}}
}

func read(t *testing.T, log *eventlog.Log, after int64) (texts []string) {
	t.Helper()
	batch, err := log.Next(t.Context(), after)
	if err != nil || batch.GetFirstSeq() != after+1 {
		t.Fatal(batch, err)
	}
	for _, event := range batch.GetEvents() {
		texts = append(texts, event.GetText().GetText())
	}
	return texts
}

func TestOnlyUnreadDeltasMerge(t *testing.T) {
	log := eventlog.New()
	log.Append(text("a"))
	log.Append(text("b"))
	read(t, log, 0)
	log.Append(text("c"))
	log.Append(text("d"))
	log.Append(&apiv1.RunEvent{Kind: &apiv1.RunEvent_Reasoning{Reasoning: &apiv1.Text{Text: "r"}}})
	log.Append(text("e"))
	if got := fmt.Sprint(read(t, log, 0)); got != "[ab cd  e]" {
		t.Errorf("got %s", got)
	}
	if err := log.Ack(5); !failure.Is(err, failure.InvalidArgument) {
		t.Errorf("acknowledging an unsent event gave %v", err)
	}
	if err := log.Ack(2); err != nil {
		t.Fatal(err)
	}
	if _, err := log.Next(t.Context(), 1); !failure.Is(err, failure.InvalidArgument) {
		t.Errorf("reading a forgotten event gave %v", err)
	}
}

// A savepoint covers the events up to a step's end, so later text must not hide in one of them.
func TestNoDeltaJoinsAStepThatHasEnded(t *testing.T) {
	log := eventlog.New()
	log.Append(text("a"))
	log.EndStep()
	log.Append(text("b"))
	log.Append(text("c"))
	if got := log.LastStepEnd(); got != 1 {
		t.Errorf("with a model call under way, the last step ends at %d", got)
	}
	log.Append(&apiv1.RunEvent{Kind: &apiv1.RunEvent_ToolStarted{ToolStarted: &apiv1.ToolCall{}}})
	log.Append(text("d"))
	if got := log.LastStepEnd(); got != 3 {
		t.Errorf("after a tool call, the last step ends at %d", got)
	}
	log.Finish(&guestv1.TurnResult{})
	log.Reopen()
	log.Append(text("e"))
	if got := fmt.Sprint(read(t, log, 0)); got != "[a bc  d e]" || log.Result() != nil {
		t.Errorf("got %s and the result %v", got, log.Result())
	}
}

func TestFullLogStallsAndLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const count, size = 200, layout.MaxField
		log := eventlog.New()
		appended := 0
		go func() {
			for ; appended < count; appended++ {
				log.Append(text(fmt.Sprintf("%-*d", size, appended)))
			}
			log.Finish(&guestv1.TurnResult{Content: "end"})
		}()
		synctest.Wait()
		if appended != eventlog.Capacity/size {
			t.Fatalf("stalled after %d events", appended)
		}
		for seq := 0; seq < count; {
			texts := read(t, log, int64(seq))
			if len(texts)*size > layout.MaxContent {
				t.Fatalf("a batch of %d", len(texts))
			}
			for _, got := range texts {
				if strings.TrimSpace(got) != fmt.Sprint(seq) {
					t.Fatalf("event %d is %.9s", seq, got)
				}
				seq++
			}
			if err := log.Ack(int64(seq)); err != nil {
				t.Fatal(err)
			}
		}
		if last, err := log.Next(t.Context(), count); err != nil || last.GetResult().GetContent() != "end" {
			t.Errorf("the end is %v, %v", last, err)
		}
	})
}
