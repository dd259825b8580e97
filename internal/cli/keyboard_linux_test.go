package cli

import (
	"bufio"
	"strings"
	"testing"

	xterm "golang.org/x/term"

	"github.com/turnstead/turnstead/internal/runs/runstest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/ptytest"
)

// runOnTerminal starts `turnstead run` on a terminal, and begins the run's turn.
func (s *server) runOnTerminal() (*ptytest.Terminal, *runstest.Run, <-chan error) {
	term := ptytest.Open(s.t)
	done := s.launch(s.t.Context(), term.Device, term.Device, term.Device, "run", "build it")
	return term, s.Claim().Begin(), done
}

func (s *server) pause(run *runstest.Run, ids ...string) {
	var calls []*apiv1.ToolCall
	for _, id := range ids {
		calls = append(calls, &apiv1.ToolCall{Id: id, Name: "Bash", Arguments: `{"command": "rm -r build"}`})
	}
	check(s.t, s.db.Pause(s.t.Context(), run.Lease, calls, 0))
}

func TestTypedLinesAreMessagesOrAnswers(t *testing.T) {
	s := startServer(t)
	term, run, done := s.runOnTerminal()
	term.Type("\n  \nuse make\n")
	term.Await("< sent: use make")

	s.pause(run, "a", "b")
	term.Await("Allow it?")
	// Somebody else's message leaves the question open.
	s.cli("send", run.Lease.Run.String(), "from elsewhere")
	term.Await("< sent: from elsewhere")
	term.Type("y\nkeep it\n")
	run = s.Claim()
	equal(t, "decisions", len(run.Decisions), 2)
	equal(t, "the first is approved", run.Decisions[0].GetApproved(), true)
	equal(t, "the second's note", run.Decisions[1].GetNote(), "keep it")

	term.Type("and test it\n")
	term.Await("< sent: and test it")
	equal(t, "messages", strings.Join(s.steering(run).Messages, ","), "use make,from elsewhere,and test it")
	run.Publish("done")
	check(t, <-done)
}

func TestAQuestionThatWasAnsweredElsewhereTakesNoLine(t *testing.T) {
	s := startServer(t)
	term, run, done := s.runOnTerminal()
	s.pause(run, "a")
	term.Await("Allow it?")
	s.cli("approve", run.Lease.Run.String())
	run = s.Claim().Append(runstest.Text("going on"))
	term.Await("going on")
	term.Type("use make\n")
	term.Await("< sent: use make")
	run.Publish("done")
	check(t, <-done)
}

func TestARefusedLineIsReported(t *testing.T) {
	s := startServer(t)
	term, run, done := s.runOnTerminal()
	check(t, s.db.Interrupt(t.Context(), run.Lease.Run))
	term.Type("use make\n")
	term.Await(`Your message "use make" was not delivered`)
	run.Publish("done")
	check(t, <-done)
}

func TestAPagersKeysAreLeftToIt(t *testing.T) {
	s := startServer(t)
	term, run, done := s.runOnTerminal()
	_, err := xterm.MakeRaw(int(term.Device.Fd()))
	check(t, err)
	term.Type("q\n")
	run.Append(runstest.Text("going on"))
	term.Await("going on")
	run.Publish("done")
	check(t, <-done)
	term.Type("!")
	keys, err := bufio.NewReader(term.Device).ReadString('!')
	check(t, err)
	equal(t, "what the pager reads", keys, "q\n!")
}

func TestTheEndOfInputDecidesNothing(t *testing.T) {
	s := startServer(t)
	term, run, done := s.runOnTerminal()
	term.Type("\x04")
	s.pause(run, "a")
	term.Await("answer with `turnstead approve")
	stdout, _ := s.cli("runs")
	contains(t, "the list", stdout, "paused")
	s.cli("cancel", run.Lease.Run.String())
	contains(t, "the end", (<-done).Error(), "was cancelled")
}
