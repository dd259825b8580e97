//go:build integration && failpoints

package chaos

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/failure"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// follow reads a run's stream to its end. On the way it approves what the run asks for, and does the run's actions.
func (c *cluster) follow(s *story, e *entry) {
	defer s.ended.Add(1)
	c.act(s, e, 0)
	for more := true; more; {
		more = c.readSome(s, e)
	}
	c.insist("wait for "+e.name, func(ctx context.Context) (err error) {
		e.run, err = c.gateway().Wait(ctx, e.ids[0])
		return err
	})
	c.act(s, e, math.MaxInt)
	e.savedAtEnd = c.readSavepoint(s, e)
	c.tally(s, e)
}

// readSome reads a few events from one gateway, and reports whether the stream goes on.
func (c *cluster) readSome(s *story, e *entry) (more bool) {
	c.insist("follow "+e.name, func(ctx context.Context) error {
		for event, err := range c.gateway().Watch(ctx, e.ids[0], int32(len(e.live))) {
			if err != nil {
				return err
			}
			e.live = append(e.live, event)
			if isMilestone(event) {
				c.lookAtSavepoint(e)
				c.act(s, e, e.count(isMilestone))
			}
			if event.GetPaused() != nil {
				c.approve(e, event.GetPaused())
			}
			more = rand.IntN(6) == 0
			if more {
				break
			}
		}
		return nil
	})
	return more
}

// lookAtSavepoint notes the savepoint that the run shows now, if it is a new one.
func (c *cluster) lookAtSavepoint(e *entry) {
	c.insist("get "+e.name, func(ctx context.Context) error {
		run, err := c.gateway().Runs.GetRun(ctx, &apiv1.GetRunRequest{RunId: e.ids[0]})
		shown := run.GetSavepoint()
		known := slices.ContainsFunc(e.savepoints, func(seen *apiv1.Savepoint) bool { return seen.GetId() == shown.GetId() })
		if shown != nil && !known {
			e.savepoints = append(e.savepoints, shown)
		}
		return err
	})
}

// readSavepoint reads the file `log` from the savepoint of a run that has ended, if it has one.
func (c *cluster) readSavepoint(s *story, e *entry) (saved savedLog) {
	if e.run.GetSavepoint() == nil {
		return saved
	}
	c.insist("read the savepoint of "+e.name, func(ctx context.Context) (err error) {
		saved.marks, err = c.readLog(ctx, s, e.ids[0])
		if _, final := failure.From(err); final {
			saved.err = err
			return nil
		}
		return err
	})
	return saved
}

// readLog returns the marks in a run's checkpoint, or with no run those in the recovery point.
func (c *cluster) readLog(ctx context.Context, s *story, runID string) ([]string, error) {
	var log strings.Builder
	err := c.gateway().ReadFile(ctx, &apiv1.ReadFileRequest{SessionId: s.id, RunId: runID, Path: "log"}, &log)
	return strings.Fields(log.String()), err
}
