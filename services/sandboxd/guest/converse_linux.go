package guest

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/outputschema"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/readonly"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/uploads"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

// agent is one agent's harness on this computer.
type agent struct {
	kind    string
	harness harness.Harness
	// unsaved is the conversation's id while it has turns that no capture holds.
	unsaved string
	// afresh is set while the last capture or restore holds a conversation that has been given up.
	afresh bool
}

// prepare stages the attachments, and returns the turn that a harness gets.
func (g *guest) prepare(req *guestv1.StartTurnRequest, approvals *harness.Approvals) (t harness.Turn, err error) {
	spec := req.GetAgent()
	t = harness.Turn{Agent: spec, KeyEnv: req.GetModelKeyEnv(), Approvals: approvals}
	if slices.Contains(spec.GetToolkits(), "chart") {
		t.ChartURL = g.chartURL
	}
	if text := cmp.Or(req.GetOutputSchema(), spec.GetClaude().GetOutputSchema(), spec.GetCodex().GetOutputSchema()); text != "" {
		if t.Schema, err = outputschema.Parse(text); err != nil {
			e := failure.New(failure.InvalidOutput, "output_schema %v", err)
			e.Retryable = false
			return t, e
		}
	}
	note, media, err := uploads.Stage(g.workspace, req.GetRunId(), req.GetAttachments())
	if errors.Is(err, syscall.ENOSPC) {
		return t, failure.New(failure.WorkspaceFull, "the attachments do not fit in %s; remove files from it, or raise sandbox.workspace_bytes", g.workspace)
	} else if err != nil {
		return t, fmt.Errorf("stage the attachments: %w", err)
	}
	t.Prompt, t.Media = harness.Paragraphs(req.GetPrompt(), note), media
	return t, nil
}

// converse runs the harness between two checks of its conversation.
func (g *guest) converse(req *guestv1.StartTurnRequest, approvals *harness.Approvals, out *harness.Output) (outcome harness.Outcome, err error) {
	id := req.GetAgent().GetId()
	a, err := g.agentFor(id, req.GetAgent().GetHarness())
	if err != nil {
		return outcome, err
	}
	t, err := g.prepare(req, approvals)
	if err != nil {
		return outcome, err
	}
	var audit *readonly.Audit
	if t.ReadOnly() {
		audit = readonly.NewAudit(g.workspace)
	}

	dir := filepath.Join(g.conversations(), id)
	if t.ConversationID, err = g.resumable(id, a, req.GetConversationId()); err == nil {
		outcome, err = a.harness.Run(t, out)
	}
	// Only an explicit false gives a conversation up.
	if lost, ok := errors.AsType[*harness.ResumeError](err); ok && req.GetAgent().RequireNativeResume != nil && !req.GetAgent().GetRequireNativeResume() {
		out.Warn(fmt.Sprintf("%s: %s, so the agent starts afresh: it has the workspace, but remembers no earlier message", failure.NativeStateMissing, lost.Cause))
		a.harness.Close()
		removeTree(dir)
		a.afresh, t.ConversationID = true, ""
		outcome, err = a.harness.Run(t, out)
	}
	approvals.Clear()
	// Stopping comes first, so that nothing can change what the checks have seen.
	if err := cmp.Or(err, g.settle()); err != nil {
		return outcome, err
	}
	if err := a.harness.Verify(); err != nil {
		return outcome, err
	}
	if err := g.verifySaved(id, a); err != nil {
		return outcome, harness.ConversationLost(err.Error())
	}
	if audit != nil {
		if err := audit.Settle(readonly.Enforced()); err != nil {
			e := failure.New(failure.HarnessFailed, "the agent's sandbox_mode is read-only, but %v, so nothing of this turn is kept; ask for no changes, or use workspace-write", err)
			e.Retryable = false
			return outcome, e
		}
	}
	if outcome.Answer, err = checkedAnswer(t.Schema, outcome, out); err != nil {
		return outcome, err
	}
	a.unsaved = outcome.ConversationID
	return outcome, keepOnly(dir, a.harness.Saved())
}

// resumable returns the conversation to go on with, if its files are exactly as they were left.
func (g *guest) resumable(id string, a *agent, want string) (string, error) {
	saved := g.tree.ConversationID(id)
	if want != saved && (want == "" || want != a.unsaved) {
		return "", harness.Unresumable("the computer does not hold the conversation that the session's checkpoint names")
	}
	if err := g.verifySaved(id, a); err != nil {
		return "", harness.Unresumable(err.Error())
	}
	if a.unsaved == "" && treeSize(filepath.Join(g.conversations(), id)) != g.savedSizes[id] {
		return "", harness.Unresumable("the conversation has changed since it was saved")
	}
	return cmp.Or(a.unsaved, saved), nil
}

func (g *guest) verifySaved(id string, a *agent) error {
	if a.afresh {
		return nil
	}
	return g.tree.VerifyConversation(id)
}

// checkedAnswer returns the answer that the schema accepts. A turn that stopped at a limit needs none.
func checkedAnswer(schema *outputschema.Schema, outcome harness.Outcome, out *harness.Output) (string, error) {
	if schema == nil {
		return "", nil
	}
	answer, err := schema.Accept(cmp.Or(outcome.Answer, out.LastMessage()))
	if err == nil && len(answer) > layout.MaxContent {
		answer, err = "", errors.New("it is larger than 1 MiB")
	}
	if err != nil && outcome.StopReason == "" {
		return "", failure.New(failure.InvalidOutput, "the answer does not fit the output schema (%v); send the message again, or loosen the schema", err)
	}
	return answer, nil
}

func (g *guest) agentFor(id, kind string) (*agent, error) {
	driver, ok := g.drivers[kind]
	if !ok {
		return nil, failure.New(failure.GuestIncompatible, "the image's guest has no harness %q; run `turnstead image build` with this version of turnstead", kind)
	}
	a := g.agents[id]
	if a != nil && a.kind == kind {
		return a, nil
	}
	if a != nil {
		a.harness.Close()
	}
	a = &agent{kind: kind, harness: driver(harness.Place{
		Workspace:     g.workspace,
		State:         filepath.Join(g.runtime, kind, id),
		Conversations: filepath.Join(g.conversations(), id),
		Env:           g.env,
		RelayURL:      g.relayURL,
		Starter:       g.processes,
	})}
	g.agents[id] = a
	return a, nil
}

// keepOnly removes the entries of dir that are not on the allow-list.
func keepOnly(dir string, allowed []string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if !slices.Contains(allowed, entry.Name()) {
			err = cmp.Or(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	if err != nil {
		return fmt.Errorf("clear strays from the conversation's directory: %w", err)
	}
	return nil
}
