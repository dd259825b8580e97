package imagecheck

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/trial"
)

// step is one line of the report.
type step struct {
	name string
	// shows is what has been seen if run returns nil.
	shows string
	run   func(context.Context, *session) error
}

var steps = []step{
	{"text", "an answer is streamed", checkText},
	{"warm turn", "a second turn remembers the first", checkWarmTurn},
	{"tool", "a shell command runs, and the model gets its output", checkTool},
	{"usage", "a turn counts the tokens that the model reported", checkUsage},
	{"savepoint", "a turn is saved between two steps, and goes on", checkSavepoint},
	{"send", "a message joins a running turn", checkSend},
	{"interrupt", "a running turn stops, and is kept", checkInterrupt},
	{"restore", "a new computer has the files and the conversation", checkRestore},
	{"approval", "a command waits for approval, and then runs", checkApproval},
}

// newWord returns text that occurs nowhere else in a conversation.
func newWord() string { return "check-" + strings.ToLower(rand.Text()[:12]) }

// echo returns a command that prints a word. The command does not itself contain
// the word, so a request that does has brought the command's output.
func echo(word string) string { return "echo " + word[:1] + "''" + word[1:] }

// exchange takes a turn of one model call, and returns the model's reply.
func exchange(ctx context.Context, s *session) (trial.Outcome, *reply, error) {
	prompt := newWord()
	answer := s.model.on(prompt, &reply{text: newWord()})
	turn, err := s.prompt(ctx, s.agent, prompt)
	if err != nil {
		return trial.Outcome{}, nil, err
	}
	o, err := s.finishWith(turn, answer)
	return o, answer, err
}

// runCommand takes a turn in which the model calls the shell. The command must print output.
func runCommand(ctx context.Context, s *session, command, output string) (trial.Outcome, *reply, error) {
	prompt := newWord()
	s.model.on(prompt, &reply{command: command})
	answer := s.model.on(output, &reply{text: newWord()})
	turn, err := s.prompt(ctx, s.agent, prompt)
	if err != nil {
		return trial.Outcome{}, nil, err
	}
	o, err := s.finishWith(turn, answer)
	return o, answer, err
}

// remembers checks that the call which got a reply held all that the user has said.
func remembers(s *session, r *reply) error {
	if !s.model.wasSent(r, s.said) {
		return errors.New("the model was not sent the conversation's earlier messages")
	}
	return nil
}

func checkText(ctx context.Context, s *session) error {
	if err := s.replaceComputer(ctx); err != nil {
		return err
	}
	o, answer, err := exchange(ctx, s)
	if err != nil {
		return err
	}
	streamed := ""
	for _, event := range o.Events {
		streamed += event.GetText().GetText()
	}
	if streamed != answer.text {
		return fmt.Errorf("the streamed text is %.100q, and should be %q", streamed, answer.text)
	}
	return nil
}

func checkWarmTurn(ctx context.Context, s *session) error {
	_, answer, err := exchange(ctx, s)
	if err != nil {
		return err
	}
	return remembers(s, answer)
}

// checkTool also leaves a file for checkRestore. Its content is never printed until then.
func checkTool(ctx context.Context, s *session) error {
	output := newWord()
	s.fileContent = newWord()
	o, _, err := runCommand(ctx, s, echo(s.fileContent)+" > check.txt && "+echo(output), output)
	if err != nil {
		return err
	}
	started := slices.ContainsFunc(o.Events, func(event *apiv1.RunEvent) bool { return event.GetToolStarted() != nil })
	completed := slices.ContainsFunc(o.Events, func(event *apiv1.RunEvent) bool {
		call := event.GetToolCompleted()
		return !call.GetIsError() && strings.Contains(call.GetResult(), output)
	})
	if !started || !completed {
		return errors.New("the command ran, but the turn's events do not show its start and its output")
	}
	return nil
}

// checkUsage takes a warm turn of two calls. A harness that reported only its last call, or its whole conversation, would be caught.
func checkUsage(ctx context.Context, s *session) error {
	before := s.model.calls()
	output := newWord()
	o, _, err := runCommand(ctx, s, echo(output), output)
	if err != nil {
		return err
	}
	calls := s.model.calls() - before
	usage := o.GetUsage()
	if usage.GetInputTokens() != calls*inputTokens || usage.GetOutputTokens() != calls*outputTokens {
		return fmt.Errorf("the turn counts %d input and %d output tokens, and the model reported %d and %d",
			usage.GetInputTokens(), usage.GetOutputTokens(), calls*inputTokens, calls*outputTokens)
	}
	return nil
}

func checkSavepoint(ctx context.Context, s *session) error {
	prompt := newWord()
	output := newWord()
	s.model.on(prompt, &reply{command: echo(output)})
	answer := s.model.on(output, &reply{text: newWord(), release: make(chan struct{})})
	turn, err := s.prompt(ctx, s.agent, prompt)
	if err != nil {
		return err
	}
	if _, err := await(s, turn, answer.asked, "the model got the command's output"); err != nil {
		return err
	}
	stream, err := s.computer.Guest.Savepoint(ctx, &guestv1.SavepointRequest{Fence: s.computer.Fence, Key: turn.Key, AtNextStep: true})
	if err != nil {
		return err
	}
	if _, err := receiveCheckpoint(stream); err != nil {
		return err
	}
	close(answer.release)
	_, err = s.finishWith(turn, answer)
	return err
}

// steer starts a turn, and delivers a request while the model holds back its first reply.
func steer(ctx context.Context, s *session, first *reply, req *guestv1.SteerRequest) (*trial.Turn, error) {
	turn, err := s.prompt(ctx, s.agent, first.cue)
	if err != nil {
		return nil, err
	}
	if _, err := await(s, turn, first.asked, "the model was called"); err != nil {
		return nil, err
	}
	req.Fence = s.computer.Fence
	req.Key = turn.Key
	req.FirstNumber = 1
	_, err = s.computer.Guest.Steer(ctx, req)
	return turn, err
}

func checkSend(ctx context.Context, s *session) error {
	message := newWord()
	output := newWord()
	first := s.model.on(newWord(), &reply{command: echo(output), release: make(chan struct{})})
	// A harness may make one more call before it takes the message.
	s.model.on(output, &reply{text: newWord()})
	answer := s.model.on(message, &reply{text: newWord()})
	turn, err := steer(ctx, s, first, &guestv1.SteerRequest{Messages: []string{message}})
	if err != nil {
		return err
	}
	s.said = append(s.said, message)
	close(first.release)
	o, err := s.finish(turn)
	if err == nil && (o.GetMessages() != 1 || o.GetLastMessage() != answer.text) {
		err = errors.New("the turn ended without an answer to the message")
	}
	return err
}

func checkInterrupt(ctx context.Context, s *session) error {
	withheld := s.model.on(newWord(), &reply{text: newWord(), release: make(chan struct{})})
	turn, err := steer(ctx, s, withheld, &guestv1.SteerRequest{Interrupt: true})
	if err != nil {
		return err
	}
	o, err := s.finish(turn)
	if err == nil && o.GetStopReason() != "interrupted" {
		err = fmt.Errorf("the turn's stop reason is %q, and should be \"interrupted\"", o.GetStopReason())
	}
	return err
}

func checkRestore(ctx context.Context, s *session) error {
	stream, err := s.computer.Guest.Capture(ctx, &guestv1.CaptureRequest{Fence: s.computer.Fence, Full: true})
	if err != nil {
		return err
	}
	saved, err := receiveCheckpoint(stream)
	if err != nil {
		return err
	}
	if err := s.replaceComputer(ctx); err != nil {
		return err
	}
	if err := saved.restore(ctx, s.computer); err != nil {
		return err
	}
	_, answer, err := runCommand(ctx, s, "cat check.txt", s.fileContent)
	if err != nil {
		return err
	}
	return remembers(s, answer)
}

func checkApproval(ctx context.Context, s *session) error {
	agent := proto.CloneOf(s.agent)
	s.dialect.requireApproval(agent)
	prompt := newWord()
	output := newWord()
	// A command that only prints may be allowed without a question.
	s.model.on(prompt, &reply{command: "touch approved.txt && " + echo(output)})
	answer := s.model.on(output, &reply{text: newWord()})
	turn, err := s.prompt(ctx, agent, prompt)
	if err != nil {
		return err
	}
	call, err := await(s, turn, turn.Awaiting, "approval was asked for")
	if err != nil {
		return err
	}
	decisions := []*apiv1.Decision{{ToolCallId: call.GetId(), Approved: true}}
	if _, err := s.computer.Guest.Decide(ctx, &guestv1.DecideRequest{Fence: s.computer.Fence, Key: turn.Key, Decisions: decisions}); err != nil {
		return err
	}
	_, err = s.finishWith(turn, answer)
	return err
}
