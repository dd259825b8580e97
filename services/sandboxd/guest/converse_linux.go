package guest

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/internal/component/outputschema"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/readonly"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/uploads"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

// agent is one agent's harness on this computer.
type agent struct {
	kind, relayURL string
	harness        harness.Harness
	// unsaved is the conversation's id while it has turns that no capture holds.
	unsaved string
	// afresh is set while the last capture or restore holds a conversation that has been given up.
	afresh bool
}

// stage writes the attachments, and returns a note of them for the prompt.
func (g *guest) stage(req *guestv1.StartTurnRequest) (note string, media []uploads.Media, err error) {
	// A workflow's earlier steps may have changed them, and that must stay.
	if execution := req.GetKey().GetExecutionId(); execution == g.stagedBy {
		note, media = uploads.Describe(g.workspace, req.GetRunId(), req.GetAttachments())
		return note, media, nil
	} else if len(req.GetAttachments()) > 0 {
		g.stagedBy = execution
	}
	note, media, err = uploads.Stage(g.workspace, req.GetRunId(), req.GetAttachments())
	if errors.Is(err, syscall.ENOSPC) {
		err = failure.New(failure.WorkspaceFull, "the attachments do not fit in %s; remove files from it, or raise sandbox.workspace_bytes", g.workspace)
	} else if err != nil {
		err = fmt.Errorf("stage the attachments: %w", err)
	}
	return note, media, err
}

// exchange is one prompt to one agent.
type exchange struct {
	*agent
	harness.Turn
	id      string
	outcome harness.Outcome
}

// prepare readies an agent for a prompt. schema, if set, replaces the agent's own.
func (g *guest) prepare(t harness.Turn, schema, relayURL string) (x *exchange, err error) {
	x = &exchange{Turn: t, id: t.Agent.GetId()}
	if slices.Contains(t.Agent.GetToolkits(), "chart") {
		x.ChartURL = g.toolsURL + chartPath
	}
	if text := cmp.Or(schema, harnesses.SettingsOf(t.Agent).GetOutputSchema()); text != "" {
		if x.Schema, err = outputschema.Parse(text); err != nil {
			e := failure.New(failure.InvalidOutput, "output_schema %v", err)
			e.Retryable = false
			return nil, e
		}
	}
	x.agent, err = g.agentFor(x.id, t.Agent.GetHarness(), relayURL)
	return x, err
}

// converse runs the harness between two checks of its conversation.
func (g *guest) converse(req *guestv1.StartTurnRequest, approvals *harness.Approvals, out *harness.Output, usage *tally) (outcome harness.Outcome, err error) {
	x, err := g.prepare(harness.Turn{Agent: req.GetAgent(), KeyEnv: req.GetModelKeyEnv(), Approvals: approvals}, req.GetOutputSchema(), g.relayURL)
	if err != nil {
		return outcome, err
	}
	note, media, err := g.stage(req)
	if err != nil {
		return outcome, err
	}
	x.Prompt, x.Media = harness.Paragraphs(req.GetPrompt(), note), media
	var audit *readonly.Audit
	// A leader's members may write, so only the kernel can hold it to its mode.
	if leads := len(req.GetAgent().GetMembers()) > 0; x.ReadOnly() && (!leads || !readonly.Enforced()) {
		audit = readonly.NewAudit(g.workspace)
	}
	bystanders := g.conversationSizes()

	members := g.gather(req, x, usage)
	err = g.speak(x, req.GetConversationId(), out)
	exchanges, failed := members.dismiss(err != nil)
	approvals.Clear()
	// Stopping comes first, so that nothing can change what the checks have seen.
	if err := cmp.Or(failed, err, g.settle()); err != nil {
		return outcome, err
	}
	for _, each := range append(exchanges, x) {
		delete(bystanders, each.id)
		if err := cmp.Or(g.verify(each), keepOnly(filepath.Join(g.conversations(), each.id), each.harness.Saved())); err != nil {
			return outcome, err
		}
	}
	if err := cmp.Or(g.conversationsIntact(bystanders, "the agent"), audited(audit)); err != nil {
		return outcome, err
	}
	x.unsaved = x.outcome.ConversationID
	x.outcome.Answer, err = checkedAnswer(x.Schema, x.outcome, out)
	return x.outcome, err
}

// speak runs the harness in the conversation that the checkpoint names as want.
func (g *guest) speak(x *exchange, want string, out *harness.Output) (err error) {
	if x.ConversationID, err = g.resumable(x.id, x.agent, want); err == nil {
		x.outcome, err = x.harness.Run(x.Turn, out)
	}
	// Only an explicit false gives a conversation up.
	if lost, ok := errors.AsType[*harness.ResumeError](err); ok && x.Agent.RequireNativeResume != nil && !x.Agent.GetRequireNativeResume() {
		out.Warn(fmt.Sprintf("%s: %s, so the agent starts afresh: it has the workspace, but remembers no earlier message", failure.NativeStateMissing, lost.Cause))
		x.harness.Close()
		removeTree(filepath.Join(g.conversations(), x.id))
		x.afresh, x.ConversationID = true, ""
		x.outcome, err = x.harness.Run(x.Turn, out)
	}
	return err
}

// verify checks that the conversation holds the exchange, after all that was saved of it.
func (g *guest) verify(x *exchange) error {
	if err := x.harness.Verify(); err != nil {
		return err
	}
	if err := g.verifySaved(x.id); err != nil {
		return harness.ConversationLost(err.Error())
	}
	return nil
}

// audited fails if a read-only agent, whose audit is not nil, has changed the workspace.
func audited(audit *readonly.Audit) error {
	if audit == nil {
		return nil
	}
	if err := audit.Settle(readonly.Enforced()); err != nil {
		e := failure.New(failure.HarnessFailed, "the agent's sandbox_mode is read-only, but %v, so nothing of this turn is kept; ask for no changes, or use workspace-write", err)
		e.Retryable = false
		return e
	}
	return nil
}

// resumable returns the conversation to go on with, if its files are exactly as they were left.
func (g *guest) resumable(id string, a *agent, want string) (string, error) {
	saved := g.tree.ConversationID(id)
	// One that began afresh earlier in this run is not what any checkpoint names.
	if want != saved && (want == "" || want != a.unsaved) && (!a.afresh || a.unsaved == "") {
		return "", harness.Unresumable("the computer does not hold the conversation that the session's checkpoint names")
	}
	if err := g.verifySaved(id); err != nil {
		return "", harness.Unresumable(err.Error())
	}
	if a.unsaved == "" && treeSize(filepath.Join(g.conversations(), id)) != g.savedSizes[id] {
		return "", harness.Unresumable("the conversation has changed since it was saved")
	}
	return cmp.Or(a.unsaved, saved), nil
}

func (g *guest) verifySaved(id string) error {
	if a := g.agents[id]; a != nil && a.afresh {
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

func (g *guest) agentFor(id, kind, relayURL string) (*agent, error) {
	driver, ok := g.drivers[kind]
	if !ok {
		return nil, failure.New(failure.GuestIncompatible, "the image's guest has no harness %q; run `turnstead image build` with this version of turnstead", kind)
	}
	a := g.agents[id]
	if a != nil && a.kind == kind && a.relayURL == relayURL {
		return a, nil
	}
	if a != nil {
		a.harness.Close()
	}
	a = &agent{kind: kind, relayURL: relayURL, harness: driver(harness.Place{
		Workspace:     g.workspace,
		State:         filepath.Join(g.runtime, kind, id),
		Conversations: filepath.Join(g.conversations(), id),
		Env:           g.env,
		RelayURL:      relayURL,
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

func (g *guest) conversationSizes() map[string]int64 {
	sizes := map[string]int64{}
	entries, _ := os.ReadDir(g.conversations())
	for _, entry := range entries {
		sizes[entry.Name()] = treeSize(filepath.Join(g.conversations(), entry.Name()))
	}
	return sizes
}

// conversationsIntact keeps a turn from publishing a change to a conversation that is not its own.
func (g *guest) conversationsIntact(before map[string]int64, who string) error {
	for id, size := range before {
		if size != treeSize(filepath.Join(g.conversations(), id)) || g.verifySaved(id) != nil {
			return harness.ConversationLost(who + " changed a conversation under " + g.conversations())
		}
	}
	return nil
}
