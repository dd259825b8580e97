package runstest

import (
	"crypto/sha256"
	"errors"
	"testing"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// Coordinator lets a test drive runs through the real transactions, with no
// sandbox. Its methods fail the test on any error. It renews no lease.
type Coordinator struct {
	tb testing.TB
	db *DB
}

// NewCoordinator claims from db.
func NewCoordinator(tb testing.TB, db *DB) *Coordinator { return &Coordinator{tb, db} }

func (c *Coordinator) check(err error) {
	c.tb.Helper()
	if err != nil {
		c.tb.Fatal(err)
	}
}

// Claim waits for the next ready ticket, and takes it.
func (c *Coordinator) Claim() *Run {
	c.tb.Helper()
	var leases []runs.Lease
	pgtest.Eventually(c.tb, "a ticket is ready", func() bool {
		var err error
		leases, err = c.db.Claim(c.tb.Context(), "test", 1)
		c.check(err)
		return len(leases) > 0
	})
	return c.Hold(leases[0])
}

// Hold takes up a lease that was claimed elsewhere.
func (c *Coordinator) Hold(lease runs.Lease) *Run {
	c.tb.Helper()
	execution, err := c.db.GetExecution(c.tb.Context(), lease)
	c.check(err)
	return &Run{Lease: lease, Execution: execution, c: c}
}

// Run is a claimed run.
type Run struct {
	Lease runs.Lease
	*runs.Execution
	c *Coordinator
}

// Begin begins the next turn. The first stores the `started` event.
func (r *Run) Begin() *Run {
	r.c.tb.Helper()
	r.Turn, r.TurnSeq = r.Turn+1, 0
	r.c.check(r.c.db.BeginTurn(r.c.tb.Context(), r.Lease, runs.Turn{Number: r.Turn, Agent: &configv1.AgentSpec{Id: r.AgentID}, Incarnation: "incarnation"}))
	return r
}

// Append stores the turn's next events.
func (r *Run) Append(events ...*apiv1.RunEvent) *Run {
	r.c.tb.Helper()
	batch := runs.Batch{Lease: r.Lease, Turn: r.Turn, AgentID: r.AgentID, FirstSeq: r.TurnSeq + 1, Events: events}
	pgtest.Eventually(r.c.tb, "the session is unlocked", func() bool {
		results, err := r.c.db.Append(r.c.tb.Context(), []runs.Batch{batch})
		r.c.check(err)
		if errors.Is(results[0], runs.ErrSessionLocked) {
			return false
		}
		r.c.check(results[0])
		return true
	})
	r.TurnSeq += int64(len(events))
	return r
}

// Capture records a checkpoint with no content, whose parent is the recovery point.
func (r *Run) Capture() runs.Checkpoint {
	r.c.tb.Helper()
	id := uuid.New()
	root := sha256.Sum256(id[:])
	_, err := r.c.db.Exec(r.c.tb.Context(), `
		INSERT INTO turnstead.checkpoints (id, session_uid, run_id, parent_id, root, pack_ids, size_bytes, added_bytes)
		VALUES ($1, $2, $3, $4, $5, '{}', 0, 0)`, id, r.Lease.Session, r.Lease.Run, r.RecoveryPoint, root[:])
	r.c.check(err)
	return runs.Checkpoint{ID: id, Root: root[:], Conversations: map[string]string{r.AgentID: "conversation"}, ConversationID: "conversation", WarmSeconds: 300}
}

// Publish completes the run with this content.
func (r *Run) Publish(content string) {
	r.c.tb.Helper()
	report := runs.Report{Content: content, LastMessage: content, Timing: &apiv1.Timing{}}
	r.c.check(r.c.db.Publish(r.c.tb.Context(), r.Lease, r.Capture(), r.Submission, report))
}

// Fail ends the execution.
func (r *Run) Fail(reason failure.Reason, message string) {
	r.c.tb.Helper()
	r.c.check(r.c.db.Fail(r.c.tb.Context(), r.Lease, failure.New(reason, "%s", message), runs.Report{}))
}

// Spend fails the execution, which has used this much.
func (r *Run) Spend(usage *apiv1.Usage) {
	r.c.tb.Helper()
	r.c.check(r.c.db.Fail(r.c.tb.Context(), r.Lease, failure.New(failure.ModelRefused, "refused"), runs.Report{Usage: usage}))
}

// Text returns an event that adds to a run's content.
func Text(text string) *apiv1.RunEvent {
	return &apiv1.RunEvent{Kind: &apiv1.RunEvent_Text{Text: &apiv1.Text{Text: text}}}
}
