//go:build integration && failpoints

package chaos

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// story is all that clients know of one session.
type story struct {
	id     string
	target target
	// blob is a file that no run changes. A fork has its parent's.
	blob []byte
	// inherited are the completed tasks that a fork began with, and parentLog is its parent's final log.
	inherited []*task
	parentLog []string
	// entries are in the order submitted.
	entries []*entry
	// The counts of runs that have ended, and whether no more will be submitted.
	ended   atomic.Int32
	closing atomic.Bool

	// The final state: the runs as listed, the marks in the file `log`, and the checkpoints, newest first.
	runs        []*apiv1.Run
	log         []string
	checkpoints []*apiv1.Checkpoint
}

// entry is all that clients know of one run.
type entry struct {
	// name is its task's token, with a plus sign for each resume by hand.
	name string
	task *task
	// resumedFrom is nil unless the run resumes another.
	resumedFrom *entry
	// ids are the run ids that its submissions were answered with.
	ids []string
	// actions are those that its client has yet to do.
	actions []action
	// cancelled is the answer to its cancel, if one was sent.
	cancelled         *apiv1.Run
	interruptAccepted bool
	messages          []message
	// live is its stream as followed, with cuts, and replay as read after the session's last run.
	live, replay []*apiv1.RunEvent
	// savepoints are those that it showed while it was followed.
	savepoints []*apiv1.Savepoint
	// run is how it ended, as first read.
	run *apiv1.Run
	// Its last savepoint is read when it ends, and again after the session's last run.
	savedAtEnd, savedAtClose savedLog
}

// message is one that a client has sent to a run.
type message struct {
	text     string
	accepted bool
}

// savedLog is the file `log` of a savepoint, or the reason why that was refused.
type savedLog struct {
	marks []string
	err   error
}

func (e *entry) completed() bool   { return e.run.GetStatus() == apiv1.RunStatus_RUN_STATUS_COMPLETED }
func (e *entry) interrupted() bool { return e.run.GetStopReason() == "interrupted" }

// count returns how many of the events that have been followed match.
func (e *entry) count(matches func(*apiv1.RunEvent) bool) (n int) {
	for _, event := range e.live {
		if matches(event) {
			n++
		}
	}
	return n
}

// findings returns what the probes of a run told its stream.
func (e *entry) findings() (all []*finding) {
	for _, event := range e.live {
		if found := findingIn(event); found != nil {
			all = append(all, found)
		}
	}
	return all
}

func (s *story) nextToken() string { return fmt.Sprint(s.id, "r", len(s.entries)) }

// tasks returns the session's own, in order.
func (s *story) tasks() (all []*task) {
	for _, e := range s.entries {
		all = append(all, e.task)
	}
	return slices.Compact(all)
}

// history returns the completed tasks that come before one of the session's, or all of them for nil.
func (s *story) history(before *task) []*task {
	all := slices.Concat(s.inherited, s.tasks())
	if before != nil {
		all = all[:slices.Index(all, before)]
	}
	return slices.DeleteFunc(all, func(t *task) bool { return !t.completed() })
}

// ledger records the stories, and the faults that may excuse a failure in them.
type ledger struct {
	mu      sync.Mutex
	stories []*story
	// lost has, by session, when each of its containers was removed. damaged holds the blobs that were corrupted.
	lost     map[string][]time.Time
	damaged  map[string]bool
	faults   map[string]int
	happened map[happening]int
	diary    []string

	submitted, injected atomic.Int32
}

func (l *ledger) open(s *story) *story {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stories = append(l.stories, s)
	return s
}

func (l *ledger) liveStory(random *rand.Rand) *story {
	l.mu.Lock()
	defer l.mu.Unlock()
	live := slices.DeleteFunc(slices.Clone(l.stories), func(s *story) bool { return s.closing.Load() })
	if len(live) == 0 {
		return nil
	}
	// Of two, the one that has had fewer runs has more to come.
	return slices.MinFunc([]*story{pick(random, live), pick(random, live)}, func(a, b *story) int { return int(a.ended.Load() - b.ended.Load()) })
}

func note[V any](l *ledger, set *map[string]V, key string, next func(V) V) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if *set == nil {
		*set = map[string]V{}
	}
	(*set)[key] = next((*set)[key])
}

func (l *ledger) noteLoss(session string) {
	note(l, &l.lost, session, func(times []time.Time) []time.Time { return append(times, time.Now()) })
}

func (l *ledger) noteDamage(s *story) {
	note(l, &l.damaged, string(s.blob), func(bool) bool { return true })
}

// lostDuring reports whether one of a session's containers was removed in the life of a run.
func (l *ledger) lostDuring(s *story, e *entry) bool {
	return slices.ContainsFunc(l.lost[s.id], func(removed time.Time) bool {
		return removed.After(e.run.GetCreateTime().AsTime()) && removed.Before(e.run.GetEndTime().AsTime())
	})
}

func (l *ledger) noteFault(kind, detail string) {
	l.injected.Add(1)
	note(l, &l.faults, kind, func(n int) int {
		l.diary = append(l.diary, fmt.Sprintf("%s %s: %s", time.Now().UTC().Format("15:04:05.000"), kind, detail))
		return n + 1
	})
}

// writeLedger writes the faults, and each run's events, for whoever looks into a failure.
func (l *ledger) writeLedger(directory string) {
	must(0, os.WriteFile(filepath.Join(directory, "faults.log"), []byte(strings.Join(l.diary, "\n")), 0o600))
	var runs []byte
	for _, s := range l.stories {
		for _, e := range s.entries {
			runs = fmt.Appendf(runs, "%s is run %s of %s: %q\n", e.name, e.ids[0], s.target.id, e.task.message)
			for _, event := range e.live {
				at := event.GetCreateTime().AsTime().Format("15:04:05.000")
				runs = fmt.Appendf(runs, "%s %d %s %s %v\n", e.name, event.GetIndex(), at, event.GetAgentId(), &apiv1.RunEvent{StepId: event.GetStepId(), Kind: event.GetKind()})
			}
		}
	}
	must(0, os.WriteFile(filepath.Join(directory, "runs.log"), runs, 0o600))
}
