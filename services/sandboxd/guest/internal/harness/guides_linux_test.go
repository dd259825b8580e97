package harness

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func TestGuides(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "outside")
	write := func(path, text string) error { return os.WriteFile(path, []byte(text), 0o644) }
	for name, test := range map[string]struct {
		make         func(claude string) error
		native, want string
	}{
		"UTF-16":      {func(p string) error { return write(p, "\xff\xfeb\x00\r\x00\n\x00c\x00") }, "", "AGENTS.md:\n\na\n\nCLAUDE.md:\n\nb\nc"},
		"same text":   {func(p string) error { return os.Symlink("AGENTS.md", p) }, "", "AGENTS.md:\n\na"},
		"read anyway": {func(p string) error { return os.Symlink("AGENTS.md", p) }, "CLAUDE.md", ""},
		"outside":     {func(p string) error { return cmp.Or(write(outside, "b"), os.Symlink(outside, p)) }, "", "AGENTS.md:\n\na"},
		"pipe":        {func(p string) error { return syscall.Mkfifo(p, 0o644) }, "", "AGENTS.md:\n\na"},
		"long": {func(p string) error { return write(p, strings.Repeat("b", 3*maxGuide)) }, "AGENTS.md",
			"CLAUDE.md:\n\n" + strings.Repeat("b", maxGuide)},
	} {
		dir := t.TempDir()
		warned := false
		if err := cmp.Or(write(filepath.Join(dir, "AGENTS.md"), "a\n"), test.make(filepath.Join(dir, "CLAUDE.md"))); err != nil {
			t.Fatal(err)
		}
		got := Place{Workspace: dir}.Guides(NewOutput(func(*apiv1.RunEvent) { warned = true }), strings.Fields(test.native)...)
		got = strings.ReplaceAll(got, "Instructions from "+dir+"/", "")
		if got != test.want || warned != (name == "long") {
			t.Errorf("%s: got %.100q, warned %v", name, got, warned)
		}
	}
}
