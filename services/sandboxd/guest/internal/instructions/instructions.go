// Package instructions gathers the text that a repository has for its agents, and the
// list of an agent's skills. It only reads: nothing that it finds is run, and nothing
// configures a harness. So it serves a workspace that is not trusted.
package instructions

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/turnstead/turnstead/internal/platform/bom"
	"github.com/turnstead/turnstead/internal/platform/paragraphs"
	"github.com/turnstead/turnstead/internal/platform/truncate"
)

const (
	// maxFile bounds what the model gets of one file.
	maxFile = 128 << 10
	// maxGeneral bounds the files that apply to all work.
	maxGeneral = 4 * maxFile
	// maxScoped bounds those that apply to a part of the tree. It is small, since
	// a large repository has many, and a task needs few of them.
	maxScoped = 64 << 10
	// maxNamed bounds the files that the model is told of, and must read by itself.
	maxNamed = 200
	// maxRules bounds the walk of rulesDir.
	maxRules = 1000

	rulesDir     = ".claude/rules"
	agentsFile   = "AGENTS.md"
	overrideFile = "AGENTS.override.md"
)

// fileNames are those of a directory's instructions.
var fileNames = []string{overrideFile, agentsFile, "CLAUDE.md", "CLAUDE.local.md"}

// Finder returns the paths of a workspace's files that have one of these
// names. It passes over the directories that are named in skip.
type Finder func(names, skip []string) []string

// Native describes what a harness reads by itself, and so must not get twice.
type Native struct {
	// Reads is given a path in the workspace. It is nil if the harness reads nothing.
	Reads func(name string) bool
	// FollowsImports says that the harness also reads what those files import.
	FollowsImports bool
}

// Gather returns the instructions of a workspace as one text. It reports to warn what it must leave out.
func Gather(workspace string, find Finder, native Native, warn func(string)) string {
	// The root keeps a link from leading the guest to its own files under /proc.
	root, err := os.OpenRoot(workspace)
	if err != nil {
		return ""
	}
	defer root.Close()
	g := &gatherer{
		root: root, warn: warn, general: maxGeneral, scoped: maxScoped,
		seenNames: map[string]bool{}, seenTexts: map[scopedText]bool{},
	}
	sources := slices.Concat(topFiles(root), ruleFiles(root), nestedFiles(root, find))
	// The harness's own go first, so that a copy under another name is known as one.
	for i, s := range sources {
		sources[i].native = native.Reads != nil && native.Reads(s.name)
		if sources[i].native {
			g.add(sources[i], native.FollowsImports, 0)
		}
	}
	for _, s := range sources {
		g.add(s, false, 0)
	}
	return paragraphs.Join(append(g.parts, g.listNamed())...)
}

// source is a file that may hold instructions.
type source struct {
	name string
	// scope says what they apply to. It is empty if they apply to all work.
	scope  string
	native bool
}

// scopedText tells a copy of a file from the same words about another directory.
type scopedText struct{ scope, text string }

type gatherer struct {
	root *os.Root
	warn func(string)
	// general and scoped are the bytes that each kind of file has left.
	general, scoped int
	seenNames       map[string]bool
	seenTexts       map[scopedText]bool
	parts           []string
	// named has the files for which there was no room.
	named []string
}

// add takes a file and then its imports, unless it has been seen.
func (g *gatherer) add(s source, importsAreNative bool, depth int) {
	if g.seenNames[s.name] {
		return
	}
	g.seenNames[s.name] = true
	text := ReadText(g.root, s.name)
	if text == "" || g.seenTexts[scopedText{s.scope, text}] {
		return
	}
	g.seenTexts[scopedText{s.scope, text}] = true
	given := s.native || g.give(s, text)
	if !given || depth == maxImportDepth {
		return
	}
	for _, name := range importsOf(g.root, s.name, text) {
		g.add(source{name: name, scope: s.scope, native: importsAreNative}, importsAreNative, depth+1)
	}
}

// give reports whether the model gets the file's text, and not only its name.
func (g *gatherer) give(s source, text string) bool {
	room := &g.general
	if s.scope != "" {
		room = &g.scoped
	}
	kept := truncate.Bytes(text, maxFile)
	if len(kept) > *room {
		if s.scope == "" {
			g.warn(fmt.Sprintf("the workspace's instructions are over %d KiB, so the model is only told to read %q; shorten them", maxGeneral>>10, s.name))
		}
		g.named = append(g.named, g.title(s))
		return false
	}
	*room -= len(kept)
	if len(kept) < len(text) {
		g.warn(fmt.Sprintf("the model got only the first %d KiB of %s; shorten it", maxFile>>10, s.name))
	}
	g.parts = append(g.parts, fmt.Sprintf("Instructions from %s:\n\n%s", g.title(s), kept))
	return true
}

func (g *gatherer) title(s source) string {
	title := path.Join(g.root.Name(), s.name)
	if s.scope != "" {
		title += ", for " + s.scope
	}
	return title
}

func (g *gatherer) listNamed() string {
	if len(g.named) == 0 {
		return ""
	}
	list := "These files hold further instructions. Read each before you work on what it applies to:\n- " +
		strings.Join(g.named[:min(len(g.named), maxNamed)], "\n- ")
	if len(g.named) > maxNamed {
		list += "\nThere are more: look for AGENTS.md and CLAUDE.md in each directory that you work in."
	}
	return list
}

// topFiles returns the instructions at the top of the workspace.
func topFiles(root *os.Root) (sources []source) {
	for _, name := range append(slices.Clone(fileNames), ".claude/CLAUDE.md", ".claude/AGENTS.md") {
		if !isOverridden(root, name) {
			sources = append(sources, source{name: name})
		}
	}
	return sources
}

// isOverridden reports whether a file gives way to the AGENTS.override.md beside it, as it does in Codex.
func isOverridden(root *os.Root, name string) bool {
	return path.Base(name) == agentsFile && ReadText(root, path.Join(path.Dir(name), overrideFile)) != ""
}

// ruleFiles returns the rules. One whose front matter has `paths` applies only to those.
func ruleFiles(root *os.Root) (sources []source) {
	// Opening a pipe of that name would never return.
	if info, err := root.Stat(rulesDir); err != nil || !info.IsDir() {
		return nil
	}
	_ = fs.WalkDir(root.FS(), rulesDir, func(name string, _ fs.DirEntry, err error) error {
		if len(sources) == maxRules {
			return fs.SkipAll
		}
		if err != nil || !strings.EqualFold(path.Ext(name), ".md") {
			return nil
		}
		rule := source{name: name}
		if strings.Contains("\n"+frontMatter(ReadText(root, name)), "\npaths:") {
			rule.scope = "the files that its `paths` match"
		}
		sources = append(sources, rule)
		return nil
	})
	return sources
}

// ReadText returns the start of a file in a directory that the workload controls, or "" for
// anything but a regular file of text.
func ReadText(root *os.Root, name string) string {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data, _ := io.ReadAll(io.LimitReader(bom.NewReader(file), 2*maxFile))
	if slices.Contains(data, 0) {
		return ""
	}
	return strings.TrimSpace(strings.ReplaceAll(strings.ToValidUTF8(string(data), "\uFFFD"), "\r\n", "\n"))
}

// frontMatter returns what stands between the two lines of dashes with which a text begins, if it does.
func frontMatter(text string) string {
	first, rest, _ := strings.Cut(text, "\n")
	matter, _, closed := strings.Cut(rest, "\n---")
	if strings.TrimSpace(first) != "---" || !closed {
		return ""
	}
	return matter
}
