//go:build integration && failpoints

package chaos

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func tokens(tasks []*task) (all []string) {
	for _, t := range tasks {
		all = append(all, t.token)
	}
	return all
}

// shortHash is a hash as the probe prints it.
func shortHash(data []byte) string { return fmt.Sprintf("%.8x", sha256.Sum256(data)) }

// findings returns what the probes of a task told its streams and its model.
func (k *checker) findings(t *task) (all []*finding) {
	for _, e := range t.entries {
		all = append(all, e.findings()...)
	}
	for _, call := range k.calls[t.token] {
		all = append(all, call.findings...)
	}
	return all
}

// checkFinalWorkspace: the workspace holds exactly the completed tasks, in order.
func (k *checker) checkFinalWorkspace(s *story) {
	var want []string
	for _, t := range s.history(nil) {
		want = append(want, marksOf(s.log, t.token)...)
	}
	k.require(3, slices.Equal(s.log, want), "%s completed %v, but its workspace holds %v", s.id, tokens(s.history(nil)), s.log)
	for _, t := range s.inherited {
		k.require(3, slices.Equal(marksOf(s.log, t.token), marksOf(s.parentLog, t.token)), "the fork %s has other marks of %s than its parent", s.id, t.token)
	}
	for _, t := range s.tasks() {
		marks := marksOf(s.log, t.token)
		if !t.completed() {
			k.require(4, len(marks) == 0, "%s did not complete, but is in the workspace", t.token)
			continue
		}
		whole := k.checkSteps(s, t, marks)
		k.require(3, whole || t.last().interrupted(), "%s completed, but the workspace holds only %v of %v", t.token, marks, t.steps)
	}
}

// checkCheckpoints: the session's checkpoints are those of its latest completed runs, in order.
// An older one may be there too, since it stays for as long as a savepoint is built on it.
func (k *checker) checkCheckpoints(s *story) {
	var published []string
	for _, e := range s.entries {
		if e.completed() {
			published = append(published, e.run.GetMetadata().GetSandbox().GetCheckpoint().GetId())
		}
	}
	var listed []string
	for i, checkpoint := range slices.Backward(s.checkpoints) {
		k.require(3, checkpoint.GetRecoveryPoint() == (i == 0), "the recovery point of %s is not its last checkpoint", s.id)
		if checkpoint.GetOrigin() == apiv1.CheckpointOrigin_CHECKPOINT_ORIGIN_RUN {
			listed = append(listed, checkpoint.GetId())
		}
	}
	latest := len(published) - keep
	var want []string
	for i, id := range published {
		if i >= latest || slices.Contains(listed, id) {
			want = append(want, id)
		}
	}
	k.require(3, slices.Equal(listed, want), "the completed runs of %s published %v, but it has %v", s.id, published, listed)
}

// checkWhatProbesFound: every step, warm or cold, had the completed tasks and its own earlier steps behind it, and nothing else.
func (k *checker) checkWhatProbesFound(s *story, t *task) {
	earlier := marksOf(s.log, tokens(s.history(t))...)
	for _, found := range k.findings(t) {
		k.compareTasks(s, "workspace of "+t.token, found.tasks, tasksIn(earlier))
		k.require(6, found.earlier == shortHash([]byte(strings.Join(earlier, ""))), "%s did not find the marks %v", t.token, earlier)
		k.require(5, found.blob == shortHash(s.blob), "%s ran on a damaged file", t.token)
		k.require(10, !found.sawKey, "%s could see the model key", t.token)
		k.checkSteps(s, t, found.marks)
	}
}

// checkSteps: a workspace holds a task's first steps, each once. It reports whether those are all of them.
//
// The scripted model goes on from the results in its conversation. So a savepoint whose
// files are ahead of its conversation shows here as a repeat, and the opposite as a gap.
func (k *checker) checkSteps(s *story, t *task, marks []string) (whole bool) {
	left := marks
	whole = true
	for _, step := range t.steps {
		times := 0
		for len(left) > 0 && stepOf(left[0]) == step.name {
			left = left[1:]
			times++
		}
		// A leader that is resumed gives out its open task again.
		mayRepeat := s.target.isTeam() && step.agent == s.target.second && t.wasResumed()
		k.require(7, times <= 1 || mayRepeat, "a workspace holds the step %s %d times: %v", step.name, times, marks)
		// A workflow that is resumed by hand passes over a command that had started.
		mayLack := step.agent == "" && len(t.entries) > 1
		if times == 0 && !mayLack {
			whole = false
			break
		}
	}
	k.require(11, len(left) == 0, "a workspace holds %v, which is not the start of %v", marks, t.steps)
	return whole
}

// checkCommandsRanOnce: no attempt and no resume has run a command again.
func (k *checker) checkCommandsRanOnce(s *story, t *task) {
	marks := marksOf(s.log, t.token)
	for _, found := range k.findings(t) {
		marks = append(marks, found.marks...)
	}
	slices.Sort(marks)
	marks = slices.Compact(marks)
	for _, step := range t.steps {
		runs := slices.DeleteFunc(slices.Clone(marks), func(mark string) bool { return stepOf(mark) != step.name })
		k.require(7, step.agent != "" || len(runs) <= 1, "the command %s ran %d times: %v", step.name, len(runs), runs)
	}
}

// checkComputers: a computer that served a run which did not complete served no later one.
// A task had one computer for each attempt and each resume.
func (k *checker) checkComputers(s *story) {
	spoilt := map[string]string{}
	for _, t := range s.tasks() {
		allowed := 0
		for _, e := range t.entries {
			allowed += int(e.run.GetAttempt()) + e.count(isResumed)
			findings := e.findings()
			if len(t.entries) == 1 {
				// The model may have got results that never became events.
				findings = k.findings(t)
			}
			for _, found := range findings {
				user := spoilt[found.computer]
				k.require(4, user == "" || user == e.name, "%s ran in the computer of %s", e.name, user)
				if !e.completed() {
					spoilt[found.computer] = e.name
				}
			}
		}
		used := map[string]bool{}
		for _, found := range k.findings(t) {
			used[found.computer] = true
		}
		k.require(7, len(used) <= allowed, "%s ran in %d computers, but had %d attempts and resumes", t.token, len(used), allowed)
	}
}
