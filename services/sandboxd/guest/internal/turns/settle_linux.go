package turns

// Settling decides that a turn is over, and that what it leaves may be saved.
//
// A turn's work ends when the harness reports its result, or the command's shell
// exits. That alone proves little. Background jobs may still be writing files, a
// harness reports success even if it could not write its transcript, and the
// workload is free to edit any transcript. So the guest goes on in two steps.
//
// First it stops the workload. It suspends the harnesses with SIGSTOP, and gives
// whatever the turn has left running a SIGTERM and a short grace. It kills every
// process except the harnesses that can take another turn, and waits until no thread
// of the workload can run. From then until the next turn nothing can change a
// file, so whatever is checked now is also what a capture will read.
//
// Then it checks the files. Each transcript that took part must hold this turn in
// whole lines, from the prompt to the last message, and must still start with the
// bytes that were last saved. Every other conversation must be untouched, a
// read-only agent must have changed nothing, and the workspace must not be full.
// If any check fails, the turn fails, and the guest refuses to capture or use
// these files again, except for a savepoint, which has checks of its own.

import (
	"cmp"
	"maps"
	"slices"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/environment"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/files"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/readonly"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/workload"
)

// StopWorkload is KillWorkload for the end of a turn, whose leftovers get a grace first.
// afterTurn reports them. The caller holds the lock of the files.
func (r *Runner) StopWorkload() error {
	leftovers, err := r.opts.Processes.EndLeftovers(leftoverGrace)
	if err != nil {
		return errNotStopped(err)
	}
	r.leftovers = append(r.leftovers, leftovers...)
	// A harness that went on would find that its job has ended, and might start a turn of its own to say so.
	var outdated []harness.Harness
	for _, a := range r.agents {
		pids := a.harness.Processes()
		if slices.ContainsFunc(leftovers, func(l workload.Leftover) bool { return slices.Contains(pids, l.Harness) }) {
			outdated = append(outdated, a.harness)
		}
	}
	if err := r.KillWorkload(); err != nil {
		return err
	}
	for _, h := range outdated {
		h.Close()
	}
	r.opts.Files.RestoreRuntimeAccess()
	return nil
}

// KillWorkload kills every process but the agents' harnesses, and suspends those.
// The caller holds the lock of the files.
func (r *Runner) KillWorkload() error {
	var keep []int
	for _, a := range r.agents {
		keep = append(keep, a.harness.Processes()...)
	}
	if err := r.opts.Processes.Settle(keep); err != nil {
		return errNotStopped(err)
	}
	return nil
}

func errNotStopped(cause error) error {
	return failure.New(failure.ComputerFailed, "the sandbox's processes could not be stopped (%v); send the message again", cause)
}

// verifyConversations checks the conversations after a prompt, once the workload has stopped.
func (r *Runner) verifyConversations(rd *round) error {
	for _, x := range rd.exchanges() {
		transcriptErr := r.verifyTranscript(x)
		// All that is left in the directory will be saved, so only the harness's own entries may stay.
		strayErr := r.opts.Files.Conversations.KeepOnly(x.agentID, x.harness.Saved())
		if err := cmp.Or(transcriptErr, strayErr); err != nil {
			return err
		}
	}
	return r.verifyUnchanged(rd.bystanders(), "the agent")
}

// verifyTranscript checks that a conversation holds the exchange, after all that was saved of it.
func (r *Runner) verifyTranscript(x *exchange) error {
	if x.endsOpen() {
		if !x.holdsPrompt() {
			return harness.ConversationLost(errNotWritten.Error())
		}
	} else if err := x.harness.Verify(); err != nil {
		return err
	}
	if err := r.opts.Files.Conversations.VerifySaved(x.agentID); err != nil {
		return harness.ConversationLost(err.Error())
	}
	return nil
}

// verifyUnchanged keeps a turn from publishing a change to a conversation that is not its own.
func (r *Runner) verifyUnchanged(before files.Sizes, suspect string) error {
	if err := r.opts.Files.Conversations.VerifyUnchanged(before, suspect); err != nil {
		return harness.ConversationLost(err.Error())
	}
	return nil
}

// verifyReadOnly fails if the workspace has changed since an exchange's audit began. One with no audit passes.
func verifyReadOnly(x *exchange) error {
	audit := x.audit.Load()
	if audit == nil {
		return nil
	}
	if err := audit.Finish(readonly.Enforced()); err != nil {
		e := failure.New(failure.HarnessFailed, "the agent's sandbox_mode is read-only, but %v, so nothing of this turn is kept; ask for no changes, or use workspace-write", err)
		e.Retryable = false
		return e
	}
	x.audit.Store(nil)
	return nil
}

// afterTurn follows every turn, failed or not, once the workload has stopped.
func (r *Runner) afterTurn(warn func(string)) {
	for _, warning := range r.opts.TakeWarnings() {
		warn(warning)
	}
	secrets := slices.Collect(maps.Values(r.Latest().req.GetSecrets()))
	if warning := leftoverWarning(r.leftovers, secrets); warning != "" {
		warn(warning)
	}
	// A capture removes these too, but a workflow's next step comes before any capture.
	if len(r.leftovers) > 0 {
		for _, warning := range r.opts.Files.RemoveGitLocks() {
			warn(warning)
		}
	}
	r.leftovers = nil
	environment.HideInstalls(r.opts.Workspace)
}
