//go:build integration && failpoints

package chaos

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// story is all that clients know of one session.
type story struct {
	id string
	// blob is a file that no run changes. A fork has its parent's.
	blob []byte
	// inherited are the completed runs that a fork began with.
	inherited []*entry
	// entries are in the order submitted.
	entries []*entry
	// The counts of runs that have ended, and whether no more will be submitted.
	ended   atomic.Int32
	closing atomic.Bool

	// The final state: the runs as listed, the file `log`, and the checkpoints, newest first.
	runs        []*apiv1.Run
	log         string
	checkpoints []*apiv1.Checkpoint
}

// entry is all that clients know of one submission.
type entry struct {
	token, prompt string
	// ids are the run ids that its submissions were answered with.
	ids []string
	// cancelled is the answer to its cancel, if one was sent.
	cancelled *apiv1.Run
	// live is its stream as followed, with cuts, and replay as read after the session's last run.
	live, replay []*apiv1.RunEvent
	// run is how it ended, as first read.
	run *apiv1.Run
}

func (e *entry) completed() bool { return e.run.GetStatus() == apiv1.RunStatus_RUN_STATUS_COMPLETED }

// history returns the completed runs that come before s.entries[n].
func (s *story) history(n int) []*entry {
	return slices.DeleteFunc(slices.Concat(s.inherited, s.entries[:n]), func(e *entry) bool { return !e.completed() })
}

// ledger records the stories, and the faults that may excuse a failure in them.
type ledger struct {
	mu      sync.Mutex
	stories []*story
	// lost holds the sessions whose containers were removed, and damaged the blobs that were corrupted.
	lost, damaged map[string]bool
	faults        map[string]int
	diary         []string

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

func yes(bool) bool { return true }

func (l *ledger) noteLoss(session string) { note(l, &l.lost, session, yes) }
func (l *ledger) noteDamage(s *story)     { note(l, &l.damaged, string(s.blob), yes) }

func (l *ledger) noteFault(kind, detail string) {
	l.injected.Add(1)
	note(l, &l.faults, kind, func(n int) int {
		l.diary = append(l.diary, fmt.Sprintf("%s %s: %s", time.Now().UTC().Format("15:04:05.000"), kind, detail))
		return n + 1
	})
}
