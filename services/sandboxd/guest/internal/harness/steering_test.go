package harness_test

import (
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
)

// Any holder of a run may deliver any stretch of its messages, and again.
func TestEachMessageIsDeliveredOnceAndInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		saved := rapid.IntRange(0, 3).Draw(t, "saved")
		steering := harness.NewSteering(int32(saved))
		var got, want []string
		defer steering.Listen(harness.Listener{Deliver: func(m harness.Message) { got = append(got, m.Text) }})()
		for range rapid.IntRange(1, 20).Draw(t, "calls") {
			had := saved + len(want)
			first := rapid.IntRange(1, had+2).Draw(t, "first")
			var texts []string
			for i := range rapid.IntRange(1, 4).Draw(t, "messages") {
				texts = append(texts, strconv.Itoa(first+i))
			}
			follows := first <= had+1
			if steering.Add(int32(first), texts) != follows {
				t.Fatalf("after %d messages, Add from %d did not report %v", had, first, follows)
			}
			for number := had + 1; follows && number < first+len(texts); number++ {
				want = append(want, strconv.Itoa(number))
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("delivered %v, want %v", got, want)
		}
	})
}

func TestAMessageIsGivenAgainUntilATranscriptHoldsIt(t *testing.T) {
	steering := harness.NewSteering(2)
	steering.Add(3, []string{"third", "fourth", "fifth"})
	messages := steering.Untaken()
	if taken := steering.Take(messages[0], messages[2]); taken != 3 {
		t.Errorf("with the fourth missing, %d count as taken", taken)
	}
	var again []harness.Message
	steering.Listen(harness.Listener{Deliver: func(m harness.Message) { again = append(again, m) }})()
	if !slices.Equal(again, messages[1:2]) {
		t.Errorf("the next program was given %v", again)
	}
	if taken := steering.Take(again...); taken != 5 {
		t.Errorf("at last, %d count as taken", taken)
	}
}

func TestAnInterruptReachesEarlyAndLateListenersOnce(t *testing.T) {
	steering := harness.NewSteering(0)
	interrupts := 0
	listener := harness.Listener{
		Deliver:   func(m harness.Message) { t.Errorf("%q was delivered after the interrupt", m.Text) },
		Interrupt: func() { interrupts++ },
	}
	defer steering.Listen(listener)()
	steering.Interrupt()
	steering.Interrupt()
	steering.Add(1, []string{"late"})
	defer steering.Listen(listener)()
	if interrupts != 2 || len(steering.Untaken()) != 1 {
		t.Errorf("got %d interrupts, and %v is left to take", interrupts, steering.Untaken())
	}
}

func TestTrailReadsATranscriptInMidTurn(t *testing.T) {
	messages := []harness.Message{{ID: "m1"}, {ID: "m2"}, {ID: "m3"}}
	for name, test := range map[string]struct {
		entries         []string
		whole           bool
		prompted, sound bool
		held            int
	}{
		"caught up":       {entries: []string{"prompt", "result"}, whole: true, prompted: true, sound: true},
		"result not yet":  {entries: []string{"prompt"}, whole: true, prompted: true},
		"half a line":     {entries: []string{"prompt", "result"}, prompted: true},
		"nothing yet":     {whole: true},
		"joined messages": {entries: []string{"prompt", "m2", "result"}, whole: true, prompted: true, sound: true, held: 2},
	} {
		var trail harness.Trail
		trail.Begin("conversation", "prompt", func(found func(string)) (whole, callOpen bool) {
			for _, id := range test.entries {
				found(id)
			}
			return test.whole, false
		})
		trail.Expect("result")
		got := trail.Read(messages)
		if got.Prompted != test.prompted || got.Sound != test.sound || !slices.Equal(got.Messages, messages[:test.held]) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
