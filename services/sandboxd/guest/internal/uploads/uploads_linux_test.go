package uploads_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/uploads"
)

func TestStagingFollowsNothingThatWasPlanted(t *testing.T) {
	const dirs = "mkdir -p .agno/uploads/run; "
	for _, plant := range []string{
		"ln -s ../outside .agno", "ln -s src .agno", "echo mine > .agno", "mkdir .agno; ln -s ../src .agno/uploads",
		"mkdir -p .agno/uploads; ln -s ../../../outside .agno/uploads/run", dirs + "chmod 0 .agno/uploads .agno",
		dirs + "ln -s ../../../src/a .agno/uploads/run/a; ln -s ../src/a .agno/.gitignore",
		dirs + "ln src/a .agno/uploads/run/a; mkfifo .agno/.gitignore", dirs + "mkdir -p .agno/uploads/run/a/b",
	} {
		workspace := filepath.Join(t.TempDir(), "workspace")
		shell := func(script string) string {
			out, err := exec.CommandContext(t.Context(), "sh", "-ec", `mkdir -p "$0"; cd "$0"; `+script, workspace).CombinedOutput()
			if err != nil {
				t.Fatalf("%s: %v: %s", plant, err, out)
			}
			return string(out)
		}
		shell("mkdir ../outside src; echo kept > src/a; " + plant)
		if _, _, err := uploads.Stage(workspace, "run", []*apiv1.Attachment{{Name: "a", Data: []byte("sent\n")}}); err != nil {
			t.Fatalf("%s: %v", plant, err)
		}
		if got := shell("find ../outside src .agno/uploads/run -type f; cat src/a .agno/uploads/run/a .agno/.gitignore"); got != "src/a\n.agno/uploads/run/a\nkept\nsent\n*\n" {
			t.Errorf("%s: %q", plant, got)
		}
		if moved, _ := os.ReadFile(filepath.Join(workspace, ".agno.before-run")); plant == "echo mine > .agno" && string(moved) != "mine\n" {
			t.Errorf("the file that was in the way is now %q", moved)
		}
	}
}

func TestWhatGoesInline(t *testing.T) {
	png := func(size int) []byte { return append([]byte("\x89PNG\r\n\x1a\n"), make([]byte, size-8)...) }
	var files []*apiv1.Attachment
	for i, data := range slices.Concat([][]byte{png(4<<20 + 1), []byte("%PDF-1.4 cut"), []byte("BM bitmap")}, slices.Repeat([][]byte{png(4 << 20)}, 6)) {
		files = append(files, &apiv1.Attachment{Name: fmt.Sprint(i), MediaType: "image/png", Data: data})
	}
	_, media, err := uploads.Stage(t.TempDir(), "run", files)
	names := ""
	for _, m := range media {
		names += filepath.Base(m.Path)
	}
	if err != nil || names != "34567" {
		t.Errorf("inline are %q, %v", names, err)
	}
	for _, names := range [][]string{{""}, {".."}, {"a/b"}, {"a", "a"}} {
		files = nil
		for _, name := range names {
			files = append(files, &apiv1.Attachment{Name: name})
		}
		if uploads.Check("run", files) == nil {
			t.Errorf("%q passed", names)
		}
	}
}
