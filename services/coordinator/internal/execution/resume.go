package execution

import (
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/attachments"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/platform/paragraphs"
	"github.com/turnstead/turnstead/internal/runs"
)

// What a model is told when its turn goes on in another computer.
const (
	resumedNotice = "[Turnstead] Your turn was cut off, and has been restored from a savepoint on a new computer. " +
		"The workspace is as it was at that point of this conversation. Running processes and files outside the workspace are gone. " +
		"You may have taken further steps that you cannot see here. Their changes to the workspace are undone, " +
		"but what they did outside it, such as a push or a request, may have happened: check before you repeat such a step. " +
		"Go on with the task."
	startedOverNotice = "[Turnstead] An earlier try at this was cut off when its computer was lost. Its changes to the workspace are undone, " +
		"but what it did " + mayHaveHappened
	memberNotice = "[Turnstead] Your team's turn was cut off, and goes on in a new computer. Running processes and files outside the workspace are gone. " +
		"You may have taken steps that you cannot see here. Their changes to the workspace are undone, " +
		"but what they did " + mayHaveHappened
	mayHaveHappened = "outside it, such as a push or a request, may have happened: check before you do such a thing."
)

// isLoss reports whether the computer has gone, through no fault of the run's.
func isLoss(err error) bool {
	return failure.Is(err, failure.ComputerLost) || failure.Is(err, failure.ComputerEvicted)
}

// origin is where in its run an execution begins: at the start, or at a savepoint.
// It fits each turn to that. Every holder passes it the same turns in the same
// order, those that it only replays too, and so comes to the same prompts.
type origin struct {
	// position is nil unless the execution begins at a savepoint.
	position *storedv1.Position
	// lostComputer says that the execution has had a computer before this one.
	lostComputer bool
	// message is the one with which the run was resumed, until an agent has had it.
	message string
	// startedCommands are those of the position that no turn has been matched with yet.
	startedCommands []*storedv1.StartedCommand
	attachmentPaths []string
}

func (x *execution) newOrigin() *origin {
	resumption, resume := x.claimed.Resumption, x.claimed.Submission.GetResume()
	o := &origin{
		position: resumption.GetPosition(), lostComputer: resumption.GetResumes() > 0,
		startedCommands: resumption.GetPosition().GetStartedCommands(), attachmentPaths: resume.GetAttachmentPaths(),
		message: runs.UngivenResumeMessages(resumption.GetPosition(), resume),
	}
	for _, attachment := range x.claimed.Submission.GetAttachments() {
		o.attachmentPaths = append(o.attachmentPaths, attachments.Path(x.lease.Run.String(), attachment.GetName()))
	}
	return o
}

// finished reports whether the savepoint holds a workflow's turn as finished.
func (o *origin) finished(number int32) bool { return number < o.position.GetTurn() }

// takeStartedCommand reports whether a workflow's command had started before the run was resumed.
func (o *origin) takeStartedCommand(command *storedv1.StartedCommand) bool {
	at := slices.IndexFunc(o.startedCommands, func(started *storedv1.StartedCommand) bool {
		return started.GetStepId() == command.GetStepId() && started.GetIteration() == command.GetIteration()
	})
	if at >= 0 {
		o.startedCommands = slices.Concat(o.startedCommands[:at], o.startedCommands[at+1:])
	}
	return at >= 0
}

// positionBefore is that of a savepoint which is taken just before a turn.
func (o *origin) positionBefore(number int32) *storedv1.Position {
	position := &storedv1.Position{Turn: number, ResumeMessageGiven: o.message == "", StartedCommands: o.startedCommands}
	if o.message != "" {
		position.EarlierResumeMessages = o.position.GetEarlierResumeMessages()
	}
	return position
}

// fit returns a turn as it must be started, with the position of any savepoint that is taken during it.
func (o *origin) fit(t turn) turn {
	if t.command == nil {
		t.prompt = o.promptFor(t)
		o.message = ""
	}
	if o.position != nil || o.lostComputer {
		t.memberNotice = memberNotice
	}
	// The savepoint's workspace has the attachments, which the agent may have changed.
	t.attach = t.attach && o.position == nil
	t.position = o.positionBefore(t.number)
	t.position.StepId = t.step
	t.position.Prompted = t.command == nil
	return t
}

func (o *origin) promptFor(t turn) string {
	isFirst := t.number == max(o.position.GetTurn(), 1)
	// A workflow's definition may have changed, so that the turn is now another step's.
	if isFirst && o.position.GetPrompted() && o.position.GetStepId() == t.step {
		return paragraphs.Join(resumedNotice, o.message)
	}
	parts := []string{t.prompt}
	if t.attach && o.position != nil && len(o.attachmentPaths) > 0 {
		parts = append(parts, "These files came with the message:\n"+strings.Join(o.attachmentPaths, "\n"))
	}
	if isFirst && o.lostComputer {
		parts = append(parts, startedOverNotice)
	}
	return paragraphs.Join(append(parts, o.message)...)
}
