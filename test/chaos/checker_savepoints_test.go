//go:build integration && failpoints

package chaos

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// timeline goes through a run's events, and works out which of its task's marks the workspace holds at each.
// A savepoint says how many events it covers, so the timeline also says what that must hold.
type timeline struct {
	// byHand says that the run resumes another, and origin has the marks of that one's savepoint. Each attempt
	// starts with at least those, since a second one goes on from the run's own savepoint if it has taken one.
	byHand bool
	origin []string
	// before has the marks as they were before each event so far, and marks has them as they are now.
	before [][]string
	marks  []string
	// due has the marks at the latest pause or workflow step's end, where a savepoint is taken.
	// They become safe with the next step, which shows that the computer outlived that moment.
	due, safe []string
	// restored says that no step has been taken since the workspace came from a savepoint.
	restored bool
	// started is the index of the attempt's first event, and resumes counts its resumes.
	started, resumes int32
	// finished has the index at which each workflow step ended, for those that stay finished.
	finished map[string]int32
	// unfinishedCommand says that a workflow's command has started, and has not ended.
	unfinishedCommand bool
}

func (l *timeline) startOver() {
	l.marks, l.due, l.safe = l.origin, l.origin, l.origin
	l.restored = l.byHand
	l.resumes = 0
	l.finished = map[string]int32{}
	l.unfinishedCommand = false
}

// covered returns the marks that a savepoint holds at least.
func (l *timeline) covered(savepoint *apiv1.Savepoint) []string {
	if savepoint == nil {
		return nil
	}
	if count := int(savepoint.GetEventCount()); count < len(l.before) {
		return l.before[count]
	}
	return l.marks
}

// checkWorkIsKept: a run goes back no further than its newest savepoint, and keeps that if it does not complete.
func (k *checker) checkWorkIsKept(s *story, e *entry) {
	l := &timeline{byHand: e.resumedFrom != nil}
	if l.byHand {
		l.origin = marksOf(e.resumedFrom.savedAtEnd.marks, e.task.token)
	}
	l.startOver()
	for _, event := range e.replay {
		l.before = append(l.before, l.marks)
		found := findingIn(event)
		switch {
		case event.GetStarted() != nil:
			l.started = event.GetIndex()
		case event.GetRequeued() != nil:
			k.checkNotResumable(s, e, l, event.GetRequeued().GetFailure(), nil)
			l.startOver()
		case event.GetFailed() != nil:
			k.checkNotResumable(s, e, l, event.GetFailed().GetFailure(), event.GetFailed().GetSavepoint())
		case event.GetResumed() != nil:
			k.checkResume(s, e, l, event)
		case event.GetPaused() != nil:
			l.due = l.marks
		case event.GetStepStarted() != nil:
			_, finished := l.finished[event.GetStepId()]
			k.require(7, !finished, "%s started its finished step %s again", e.name, event.GetStepId())
			l.unfinishedCommand = isCommandStep(event.GetStepId())
		case event.GetStepCompleted() != nil:
			l.due = l.marks
			l.finished[event.GetStepId()] = event.GetIndex()
			l.unfinishedCommand = false
		case found != nil:
			k.checkStep(e, l, found)
		}
	}
	if e.completed() {
		published := marksOf(s.log, e.task.token)
		k.require(3, startsWith(published, l.marks), "%s took the steps %v, but published %v", e.name, l.marks, published)
		// An interrupt can cut off a step's result, and a savepoint can hold a step whose event was lost with the computer.
		allTold := len(published) == len(l.marks) || e.interrupted() || l.restored
		k.require(9, allTold, "%s published %v, but its stream tells only of %v", e.name, published, l.marks)
		k.require(11, e.run.GetSavepoint() == nil, "%s completed, but still has a savepoint", e.name)
		return
	}
	k.checkLastSavepoint(s, e, l)
}

// checkStep: a step finds the marks of all steps that came before it, and that were not lost.
func (k *checker) checkStep(e *entry, l *timeline, found *finding) {
	had := found.marks[:len(found.marks)-1]
	if l.restored {
		k.require(11, startsWith(had, l.marks), "%s went on from %v, but its savepoint had %v", e.name, had, l.marks)
	} else {
		k.require(9, slices.Equal(had, l.marks), "a step of %s found %v, but its stream tells of %v", e.name, had, l.marks)
	}
	l.marks = found.marks
	l.restored = false
	if !e.savepointFailed() {
		l.safe = l.due
	}
}

// checkResume: a run goes on by itself only as often as it may, and from its newest savepoint.
func (k *checker) checkResume(s *story, e *entry, l *timeline, event *apiv1.RunEvent) {
	savepoint := event.GetResumed().GetSavepoint()
	l.resumes++
	allowed := s.target.resumes && !e.task.isCommand && l.resumes <= maxResumes
	k.require(7, allowed, "%s was resumed %d times in one attempt, which %s does not allow", e.name, l.resumes, s.target.id)
	for _, seen := range e.savepoints {
		takenBefore := seen.GetEventCount() > l.started && seen.GetEventCount() <= event.GetIndex()
		k.require(11, !takenBefore || savepoint.GetEventCount() >= seen.GetEventCount(), "%s went on from the savepoint {%v}, but had shown {%v}", e.name, savepoint, seen)
	}
	kept := l.covered(savepoint)
	k.require(11, startsWith(kept, l.safe), "%s went back to %v, but had saved %v", e.name, kept, l.safe)
	l.marks, l.due = kept, kept
	l.restored = savepoint != nil
	for step, index := range l.finished {
		if index >= savepoint.GetEventCount() {
			delete(l.finished, step)
		}
	}
}

// checkNotResumable: an execution that fails for its lost computer had no resume left, or would have repeated a command.
func (k *checker) checkNotResumable(s *story, e *entry, l *timeline, cause *apiv1.Failure, savepoint *apiv1.Savepoint) {
	if cause.GetReason() != string(failure.ComputerLost) || !s.target.resumes || e.task.isCommand || l.resumes == maxResumes {
		return
	}
	// A workflow that was resumed by hand may still have a started command ahead of it.
	unsavedCommand := l.unfinishedCommand || (s.target.isWorkflow() && l.byHand)
	for step, index := range l.finished {
		unsavedCommand = unsavedCommand || (isCommandStep(step) && index >= savepoint.GetEventCount())
	}
	k.require(11, unsavedCommand, "%s had been resumed only %d times, but gave up: %v", e.name, l.resumes, cause)
}

// checkLastSavepoint: a run that did not complete has its newest savepoint, and has the same when its session closes.
func (k *checker) checkLastSavepoint(s *story, e *entry, l *timeline) {
	savepoint := e.run.GetSavepoint()
	for _, seen := range e.savepoints {
		isNewest := savepoint != nil && !savepoint.GetCreateTime().AsTime().Before(seen.GetCreateTime().AsTime())
		k.require(11, isNewest, "%s ended with the savepoint {%v}, but had shown {%v}", e.name, savepoint, seen)
	}
	for _, listed := range s.runs {
		k.require(11, listed.GetId() != e.ids[0] || proto.Equal(listed.GetSavepoint(), savepoint), "%s ended with the savepoint {%v}, and later had {%v}", e.name, savepoint, listed.GetSavepoint())
	}
	// A run that the vendor fails is saved as it fails, if its computer is still there.
	if e.run.GetFailure().GetReason() == string(failure.ModelError) && !e.savepointFailed() && !k.lostDuring(s, e) {
		l.safe = l.marks
	}
	if savepoint == nil {
		k.require(11, len(l.safe) == 0, "%s had saved %v, but has no savepoint", e.name, l.safe)
		return
	}
	earlier := marksOf(s.log, tokens(s.history(e.task))...)
	for _, saved := range []savedLog{e.savedAtEnd, e.savedAtClose} {
		if saved.err != nil {
			excused := failure.Is(saved.err, failure.CheckpointDamaged) && k.damaged[string(s.blob)]
			k.require(11, excused, "the savepoint of %s cannot be read: %v", e.name, saved.err)
			continue
		}
		own := marksOf(saved.marks, e.task.token)
		k.require(11, slices.Equal(saved.marks, slices.Concat(earlier, own)), "the savepoint of %s holds %v, but its session had %v", e.name, saved.marks, earlier)
		k.require(11, startsWith(own, l.covered(savepoint)), "the savepoint of %s holds %v, but covers the events of %v", e.name, own, l.covered(savepoint))
		k.require(11, startsWith(own, l.safe), "the savepoint of %s holds %v, but the run had saved %v", e.name, own, l.safe)
		k.checkSteps(s, e.task, own)
	}
}

// savepointFailed reports whether the run was warned that its work is not safe.
func (e *entry) savepointFailed() bool {
	return e.count(func(event *apiv1.RunEvent) bool {
		return strings.HasPrefix(event.GetWarning().GetText(), "a savepoint failed")
	}) > 0
}
