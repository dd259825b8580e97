package turns

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/internal/component/outputschema"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/caller"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/environment"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/readonly"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

// exchange is one prompt to one agent, and its answer. A turn has one, and a team's
// turn has one more for each task that the leader gives out.
type exchange struct {
	agentID string
	harness harness.Harness
	turn    harness.Turn
	// outcome is set by runHarness.
	outcome harness.Outcome
	// audit is set while a read-only agent has yet to be cleared.
	audit atomic.Pointer[readonly.Audit]
	// over is set once the harness has returned, and delegating while a leader waits for a member.
	over, delegating atomic.Bool
}

// newExchange readies an agent for a prompt. schema, if set, replaces the agent's own.
func (r *Runner) newExchange(turn harness.Turn, schema, relayURL string) (*exchange, error) {
	turn.Trail = &harness.Trail{}
	turn.Agent = environment.ExpandServers(turn.Agent)
	if slices.Contains(turn.Agent.GetToolkits(), "chart") {
		turn.ChartURL = r.opts.Tools.url + chartPath
	}
	if tools := caller.ToolsOf(turn.Agent); len(tools) > 0 {
		// A harness that is kept has listed its tools already. With other tools it gets another URL, and so starts anew.
		described, _ := json.Marshal(tools)
		turn.CallerURL = fmt.Sprintf("%s%s%s/%.8x", r.opts.Tools.url, callerPath, turn.Agent.GetId(), sha256.Sum256(described))
	}
	if text := cmp.Or(schema, harnesses.SettingsOf(turn.Agent).GetOutputSchema()); text != "" {
		parsed, err := outputschema.Parse(text)
		if err != nil {
			e := failure.New(failure.InvalidOutput, "output_schema %v", err)
			e.Retryable = false
			return nil, e
		}
		turn.Schema = parsed
		turn.SchemaOfRun = text != harnesses.SettingsOf(turn.Agent).GetOutputSchema()
	}
	h, err := r.harnessFor(turn.Agent, relayURL)
	if err != nil {
		return nil, err
	}
	return &exchange{agentID: turn.Agent.GetId(), harness: h, turn: turn}, nil
}

// runHarness takes an exchange to its outcome. killed reports whether an interrupt has had the workload killed.
func (r *Runner) runHarness(x *exchange, want string, out *harness.Output, killed func() bool) error {
	defer x.over.Store(true)
	err := r.runOrStartAfresh(x, want, out)
	if failure.Is(err, failure.HarnessFailed) && killed() {
		x.outcome = harness.Outcome{ConversationID: x.turn.Trail.Read(nil).ConversationID, StopReason: harness.Interrupted}
		return nil
	}
	owesAnswer := !x.turn.Quiet && !x.turn.Compact && x.outcome.StopReason == ""
	if err == nil && owesAnswer && !out.Answered() {
		out.Warn("empty_answer: the model ended its turn without an answer, so the task may be unfinished; check the result, or ask it to go on")
	}
	if err == nil && x.endsOpen() {
		// Nothing marks the end of such an exchange in its transcript, so the harness is given time to write.
		waitUntil(context.Background(), transcriptWait, x.holdsPrompt)
	}
	return err
}

// endsOpen reports whether the exchange has ended with no closing answer from the model.
func (x *exchange) endsOpen() bool {
	return x.turn.Quiet || x.outcome.StopReason == harness.Interrupted
}

// holdsPrompt reports whether the transcript is sound, and holds the exchange from its prompt to its last result.
func (x *exchange) holdsPrompt() bool {
	written := x.turn.Trail.Read(nil)
	return written.Prompted && written.Sound
}

// caughtUp reports whether the transcript of a harness that waits for its model has all that came before that call.
// A leader's call to the member that is at work stays open.
func (x *exchange) caughtUp() bool {
	if x.over.Load() {
		return true
	}
	written := x.turn.Trail.Read(nil)
	return written.Prompted && written.Sound && (!written.CallOpen || x.delegating.Load())
}

// runOrStartAfresh sends the prompt in the conversation that the coordinator names as want.
// If that conversation is lost, and the agent's settings allow it, it starts a new one.
func (r *Runner) runOrStartAfresh(x *exchange, want string, out *harness.Output) error {
	err := r.resumeAndRun(x, want, out)
	lost, isLost := errors.AsType[*harness.ResumeError](err)
	// require_native_resume counts as true unless it is set to false.
	mayStartAfresh := x.turn.Agent.RequireNativeResume != nil && !x.turn.Agent.GetRequireNativeResume()
	if !isLost || !mayStartAfresh {
		return err
	}
	out.Warn(fmt.Sprintf("%s: %s, so the agent starts afresh: it has the workspace, but remembers no earlier message", failure.NativeStateMissing, lost.Cause))
	x.harness.Close()
	r.opts.Files.Conversations.Discard(x.agentID)
	x.turn.ConversationID = ""
	x.outcome, err = x.harness.Run(x.turn, out)
	return err
}

func (r *Runner) resumeAndRun(x *exchange, want string, out *harness.Output) error {
	id, err := r.opts.Files.Conversations.Resume(x.agentID, want)
	if err != nil {
		return harness.Unresumable(err.Error())
	}
	x.turn.ConversationID = id
	x.outcome, err = x.harness.Run(x.turn, out)
	return err
}

// checkedAnswer returns the answer that the schema accepts, or "" if there is no
// schema. An exchange that stopped early does not fail for lack of one.
func (x *exchange) checkedAnswer(out *harness.Output) (string, error) {
	if x.turn.Schema == nil || x.turn.Compact {
		return "", nil
	}
	answer, err := x.turn.Schema.Accept(cmp.Or(x.outcome.Answer, out.LastMessage()))
	if err == nil && len(answer) > layout.MaxContent {
		answer = ""
		err = errors.New("it is larger than 1 MiB")
	}
	if err != nil && x.outcome.StopReason == "" {
		return "", failure.New(failure.InvalidOutput, "the answer does not fit the output schema (%v); send the message again, or loosen the schema", err)
	}
	return answer, nil
}
