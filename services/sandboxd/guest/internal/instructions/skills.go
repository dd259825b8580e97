package instructions

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/truncate"
)

const (
	skillFile      = "SKILL.md"
	maxSkills      = 200
	maxDescription = 1024

	skillsPreamble = "Skills are instructions for one kind of task. When a task fits a skill's description, or the user names the skill, " +
		"read its file first and follow it. Paths in that file are relative to its directory. You have these skills:"
)

// ClaudeSkills is the directory of a workspace in which Claude Code looks for skills.
const ClaudeSkills = ".claude/skills"

// workspaceSkills are the directories in which either harness would look.
var workspaceSkills = []string{".agents/skills", ClaudeSkills, ".codex/skills"}

// UsesWorkspaceSkills reports whether the skills of the workspace count for an agent.
func UsesWorkspaceSkills(agent *configv1.AgentSpec) bool {
	if skills := agent.GetSkills(); skills != nil && skills.Workspace != nil {
		return skills.GetWorkspace()
	}
	return agent.GetTrustWorkspace()
}

// InlineSkills returns the files of the skills that an agent's settings define, by their paths below some directory.
func InlineSkills(agent *configv1.AgentSpec) map[string]string {
	files := map[string]string{}
	for name, skill := range agent.GetSkills().GetInline() {
		files[path.Join(name, skillFile)] = skill.GetInstructions()
	}
	return files
}

// Skills returns the text that tells the model of an agent's skills, or "" if it has none.
// The files of InlineSkills must be put below inlineDir. Of two skills with one name,
// the settings' own wins, then that of the image, and then that of the workspace.
func Skills(agent *configv1.AgentSpec, workspace, inlineDir string, native Native, warn func(string)) string {
	found := skillList{}
	for name, skill := range agent.GetSkills().GetInline() {
		found.add(name, skill.GetDescription(), path.Join(inlineDir, name, skillFile))
	}
	for _, dir := range agent.GetSkills().GetDirectories() {
		if !found.addDir(dir, ".") {
			warn(fmt.Sprintf("the sandbox has no directory %q, so the agent lacks its skills; add it to the image, or correct skills.directories", dir))
		}
	}
	for _, dir := range workspaceSkills {
		isNative := native.Reads != nil && native.Reads(dir)
		if UsesWorkspaceSkills(agent) && !isNative {
			found.addDir(workspace, dir)
		}
	}
	if len(found) == 0 {
		return ""
	}
	names := slices.Sorted(maps.Keys(found))
	if len(names) > maxSkills {
		warn(fmt.Sprintf("the model is told of only the first %d of %d skills; remove some", maxSkills, len(names)))
		names = names[:maxSkills]
	}
	lines := []string{skillsPreamble}
	for _, name := range names {
		lines = append(lines, found[name])
	}
	return strings.Join(lines, "\n")
}

// skillList maps the name of a skill to its line in the list.
type skillList map[string]string

func (l skillList) add(name, description, file string) {
	if l[name] == "" {
		l[name] = fmt.Sprintf("- %s: %s (file: %s)", oneLine(name), oneLine(description), file)
	}
}

func oneLine(text string) string {
	return truncate.Bytes(strings.Join(strings.Fields(text), " "), maxDescription)
}

// addDir adds the skills in a directory below top, and reports whether that exists. No link may leave top.
func (l skillList) addDir(top, dir string) bool {
	root, err := os.OpenRoot(top)
	if err != nil {
		return false
	}
	defer root.Close()
	// Opening a pipe of that name would never return.
	if info, err := root.Stat(dir); err != nil || !info.IsDir() {
		return false
	}
	entries, _ := fs.ReadDir(root.FS(), dir)
	for _, entry := range entries {
		file := path.Join(dir, entry.Name(), skillFile)
		text := ReadText(root, file)
		about := describeSkill(text)
		if text != "" && !about.Hidden {
			l.add(cmp.Or(about.Name, entry.Name()), about.Description, path.Join(top, file))
		}
	}
	return true
}

// skillHeader is the part of a skill's front matter that is text. Its hooks and permissions are not read.
type skillHeader struct {
	Name        string `yaml:"name"`
	Description string `yaml:"description"`
	Hidden      bool   `yaml:"disable-model-invocation"`
}

func describeSkill(text string) (about skillHeader) {
	matter := frontMatter(text)
	// A description often has a colon, which makes it bad YAML. The model can still read it.
	_ = yaml.Unmarshal([]byte(matter), &about)
	about.Description = cmp.Or(about.Description, matter, text)
	return about
}
