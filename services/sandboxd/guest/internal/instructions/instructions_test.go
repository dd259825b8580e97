package instructions

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// tree maps paths to contents. "-> TARGET" is a link, "|" is a pipe, and WORKSPACE stands for the directory.
type tree map[string]string

func (files tree) write(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "w")
	for name, content := range files {
		file := filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(file), 0o755)
		target, isLink := strings.CutPrefix(content, "-> ")
		switch {
		case err != nil:
		case isLink:
			err = os.Symlink(target, file)
		case content == "|":
			err = syscall.Mkfifo(file, 0o644)
		default:
			err = os.WriteFile(file, []byte(strings.ReplaceAll(content, "WORKSPACE", dir)), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func (files tree) find(names, _ []string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool { return !slices.Contains(names, path.Base(name)) })
}

// gather returns the text with its paths and titles shortened, and the warnings.
func (files tree) gather(t *testing.T, native Native) (text string, warnings []string) {
	dir := files.write(t)
	text = Gather(dir, files.find, native, func(warning string) { warnings = append(warnings, warning) })
	return strings.NewReplacer("Instructions from ", "", dir+"/", "", ":\n\n", "=", "\n\n", "; ").Replace(text), warnings
}

func TestGather(t *testing.T) {
	readsClaude := func(name string) bool { return name == "CLAUDE.md" }
	for name, test := range map[string]struct {
		files  tree
		native Native
		want   string
	}{
		"UTF-16":         {files: tree{"CLAUDE.md": "\xff\xfeb\x00\r\x00\n\x00c\x00"}, want: "CLAUDE.md=b\nc"},
		"a copy":         {files: tree{"AGENTS.md": "a\n", "CLAUDE.md": "-> AGENTS.md"}, want: "AGENTS.md=a"},
		"a native copy":  {files: tree{"AGENTS.md": "a", "CLAUDE.md": "-> AGENTS.md"}, native: Native{Reads: readsClaude}},
		"native imports": {files: tree{"AGENTS.md": "a", "CLAUDE.md": "@AGENTS.md"}, native: Native{readsClaude, true}},
		"left imports":   {files: tree{"b.md": "b", "CLAUDE.md": "@b.md"}, native: Native{Reads: readsClaude}, want: "b.md=b"},
		"outside":        {files: tree{"../secret": "s", "CLAUDE.md": "-> ../secret", "AGENTS.md": "@../secret @/etc/passwd"}, want: "AGENTS.md=@../secret @/etc/passwd"},
		"pipes":          {files: tree{"CLAUDE.md": "|", ".claude/rules": "|", "AGENTS.md": "@p", "p": "|"}, want: "AGENTS.md=@p"},
		"override":       {files: tree{"AGENTS.md": "a", "AGENTS.override.md": "o"}, want: "AGENTS.override.md=o"},
		"imports": {
			files: tree{"CLAUDE.md": "See @d/a.md, or me@b.md.\r\n", "d/a.md": `@my\ b.md#top @WORKSPACE/CLAUDE.md @logo`, "d/my b.md": "b", "b.md": "no", "d/logo": "\x00"},
			want:  `CLAUDE.md=See @d/a.md, or me@b.md.; d/a.md=@my\ b.md#top @CLAUDE.md @logo; d/my b.md=b`,
		},
		"rules": {
			files: tree{".claude/rules/x/all.md": "r", ".claude/rules/go.md": "---\npaths: '*.go'\n---\ng", ".claude/rules/notes.txt": "no"},
			want:  ".claude/rules/go.md, for the files that its `paths` match=---\npaths: '*.go'\n---\ng; .claude/rules/x/all.md=r",
		},
		"nested": {
			files: tree{".gitignore": "dist\nCLAUDE.local.md", "a/b/AGENTS.md": "n", "c/CLAUDE.local.md": "n", "a/dist/x/AGENTS.md": "no", "a/.gitignore": "/gen", "a/gen/CLAUDE.md": "no"},
			want:  "c/CLAUDE.local.md, for work under c=n; a/b/AGENTS.md, for work under a/b=n",
		},
	} {
		if got, warnings := test.files.gather(t, test.native); got != test.want || len(warnings) > 0 {
			t.Errorf("%s: got %q and %q, want %q", name, got, warnings, test.want)
		}
	}
}

func TestWhatDoesNotFitIsCutOrNamed(t *testing.T) {
	files := tree{"CLAUDE.md": strings.Repeat("x", 3*maxFile)}
	for i := range maxNamed + 10 {
		files[fmt.Sprintf("p%03d/AGENTS.md", i)] = strings.Repeat("y", maxScoped/2)
	}
	got, warnings := files.gather(t, Native{})
	if strings.Count(got, "xx") != maxFile/2 || strings.Count(got, "yy") != maxScoped/2 || len(warnings) != 1 {
		t.Errorf("got %d bytes, and the warnings %q", len(got), warnings)
	}
	if !strings.Contains(got, "\n- p002/AGENTS.md, for work under p002\n") || !strings.Contains(got, "There are more") {
		t.Errorf("the rest are not named: %q", got[len(got)-200:])
	}
}

func TestOnlyMentionsOutsideCodeAreImports(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		var text strings.Builder
		var want []string
		for i := range random.IntN(20) {
			name := fmt.Sprintf("docs/%d.md", i)
			forms := []string{"@%s\n", "- See @%s and more\n", "```inline``` @%s\n", "`@%s`\n", "```sh\n@%s\n```\n", "~~~\n```\n@%s\n~~~\n", "````\n```\n@%s\n````\n", "me@%s\n"}
			form := random.IntN(len(forms))
			fmt.Fprintf(&text, forms[form], name)
			if form < 3 {
				want = append(want, name)
			}
		}
		if got := mentions(text.String()); !slices.Equal(got, want) {
			t.Fatalf("seed %d: got %q, want %q, in\n%s", seed, got, want, &text)
		}
	}
}

func TestSkills(t *testing.T) {
	image := tree{"lint/SKILL.md": "\ufeff---\r\ndescription: >\r\n  Of the\r\n  image\r\n---\r\nSteps."}.write(t)
	workspace := tree{
		".claude/skills/lint/SKILL.md":   "---\ndescription: Shadowed\n---",
		".claude/skills/colon/SKILL.md":  "---\ndescription: Use when: asked\n---",
		".agents/skills/dir/SKILL.md":    "---\nname: named\ndescription: d\nhooks: {}\n---",
		".agents/skills/manual/SKILL.md": "---\ndescription: d\ndisable-model-invocation: true\n---",
		".codex/skills":                  "|",
	}.write(t)
	agent := &configv1.AgentSpec{Skills: &configv1.Skills{Directories: []string{image}, Inline: map[string]*configv1.Skill{"own": {Description: "Mine"}}}}
	list := func() string {
		text := Skills(agent, workspace, "/inline", Native{}, func(warning string) { t.Error(warning) })
		return strings.NewReplacer(skillsPreamble+"\n", "", workspace, "W", image, "I", "/SKILL.md", "").Replace(text)
	}
	if got, want := list(), "- lint: Of the image (file: I/lint)\n- own: Mine (file: /inline/own)"; got != want {
		t.Errorf("without the workspace's: got %q", got)
	}
	agent.Skills.Workspace = new(true)
	want := "- colon: description: Use when: asked (file: W/.claude/skills/colon)\n- lint: Of the image (file: I/lint)\n" +
		"- named: d (file: W/.agents/skills/dir)\n- own: Mine (file: /inline/own)"
	if got := list(); got != want {
		t.Errorf("with them: got %q", got)
	}
}
