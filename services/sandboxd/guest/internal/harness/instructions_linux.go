package harness

import (
	"path/filepath"

	"github.com/turnstead/turnstead/internal/platform/paragraphs"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/instructions"
)

// WhatOutlives is for the system prompt of an agent that can run commands.
const WhatOutlives = "Only the files in the workspace and this conversation outlive your turn. " +
	"You may run commands in the background, but whatever a tool's description says, every process is stopped when you give your final answer, " +
	"and nothing wakes you afterwards: wait for a command if you need its result. Files outside the workspace may be gone by the next turn, " +
	"and so may those that git ignores, if the workspace is too large to save with them."

// AddInstructions puts the workspace's instructions and the list of the agent's skills into one
// of a launch's files. The skills that the agent's settings define go to a directory beside it.
func (p Place) AddInstructions(l *Launch, file string, turn Turn, native instructions.Native, out *Output) {
	inlineDir := filepath.Join(filepath.Dir(file), "agent-skills")
	for name, content := range instructions.InlineSkills(turn.Agent) {
		l.Files[filepath.Join(inlineDir, name)] = content
	}
	l.Files[file] = paragraphs.Join(
		instructions.Gather(p.Workspace, p.FindFiles, native, out.Warn),
		instructions.Skills(turn.Agent, p.Workspace, filepath.Join(p.State, inlineDir), native, out.Warn),
	)
}
