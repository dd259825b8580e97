//go:build integration && failpoints

package chaos

import (
	"fmt"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/failure"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// happening is a kind of thing that the clients' work is meant to bring about. A schedule
// in which one never happens gives the checker nothing to check of it.
type happening string

const (
	claudeCompleted   happening = "completed runs with Claude Code"
	codexCompleted    happening = "completed runs with Codex"
	commandCompleted  happening = "completed commands"
	teamCompleted     happening = "completed runs of a team"
	workflowCompleted happening = "completed runs of a workflow"
	savepointSeen     happening = "savepoints seen"
	savepointLeft     happening = "savepoints left by ended runs"
	automaticResume   happening = "automatic resumes from a savepoint"
	manualResume      happening = "manual resumes"
	sendAccepted      happening = "sends accepted"
	sendRefused       happening = "sends refused"
	interruption      happening = "interrupts"
	approval          happening = "approvals"
	faultBeforeText   happening = "vendor faults before text"
	faultAfterText    happening = "vendor faults after text"
	vendorRefusal     happening = "vendor refusals"
	spareTaken        happening = "completed runs on a spare"
	diskTaken         happening = "completed runs on a parked disk"
	diskSpoilt        happening = "parked disks changed from outside"
	diskRemoved       happening = "parked disks removed between two runs"
)

var happenings = []happening{
	claudeCompleted, codexCompleted, commandCompleted, teamCompleted, workflowCompleted, savepointSeen, savepointLeft,
	automaticResume, manualResume, sendAccepted, sendRefused, interruption, approval, faultBeforeText, faultAfterText, vendorRefusal,
	spareTaken, diskTaken, diskSpoilt, diskRemoved,
}

// tally counts what has happened in a run that has ended. It goes by what the run shows, and not by what was planned.
func (l *ledger) tally(s *story, e *entry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.happened == nil {
		l.happened = map[happening]int{}
	}
	countIf := func(kind happening, happened bool) {
		if happened {
			l.happened[kind]++
		}
	}
	if e.completed() && !e.interrupted() {
		l.happened[kindOfWork(s, e)]++
	}
	countIf(spareTaken, e.completed() && e.run.GetMetadata().GetTiming().GetStart() == "spare")
	countIf(diskTaken, e.completed() && e.run.GetMetadata().GetTiming().GetStart() == "parked")
	l.happened[savepointSeen] += len(e.savepoints)
	countIf(savepointLeft, e.run.GetSavepoint() != nil)
	countIf(manualResume, e.resumedFrom != nil && e.run.GetStartTime() != nil)
	countIf(interruption, e.interrupted())
	countIf(vendorRefusal, e.run.GetFailure().GetReason() == string(failure.ModelError))
	for _, m := range e.messages {
		countIf(sendAccepted, m.accepted)
		countIf(sendRefused, !m.accepted)
	}
	for _, event := range e.live {
		countIf(automaticResume, event.GetResumed().GetSavepoint() != nil)
		countIf(approval, len(event.GetContinued().GetDecisions()) > 0)
	}
	waited := e.count(func(event *apiv1.RunEvent) bool { return event.GetWaiting() != nil }) > 0
	retracted := e.count(func(event *apiv1.RunEvent) bool { return event.GetTextRetracted() != nil }) > 0
	countIf(faultBeforeText, e.task.vendorFault == faultBeforeText && waited)
	countIf(faultAfterText, e.task.vendorFault == faultAfterText && waited && retracted)
}

// note counts something that a client has done between runs, of which at least one has been tallied.
func (l *ledger) note(kind happening) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.happened[kind]++
}

func kindOfWork(s *story, e *entry) happening {
	switch {
	case e.task.isCommand:
		return commandCompleted
	case s.target.isTeam():
		return teamCompleted
	case s.target.isWorkflow():
		return workflowCompleted
	case strings.HasPrefix(s.target.id, "codex"):
		return codexCompleted
	}
	return claudeCompleted
}

// neverHappened returns the kinds that have not happened so far.
func (l *ledger) neverHappened() []happening {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(happenings), func(kind happening) bool { return l.happened[kind] > 0 })
}

// reportHappenings must follow the clients' end.
func (l *ledger) reportHappenings() (report string) {
	for _, kind := range happenings {
		report += fmt.Sprintf("\n%6d %s", l.happened[kind], kind)
	}
	return report
}
