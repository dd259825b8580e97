package checkpointd

import (
	"fmt"
	"slices"
	"testing"

	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/test/files"
)

func TestChangedFilesListWhatGitTracksFirst(t *testing.T) {
	r := start(t)
	s := r.newSession()
	index := files.Shell(t, t.TempDir(), "git init -q .; mkdir build; touch build/keep z.go; git add .; cat .git/index")
	var build []snapshot.Entry
	for i := range 1500 {
		build = append(build, s.File(fmt.Sprintf("%04d.o", i), nil))
	}
	build = append(build, s.File("keep", nil))
	workspace := s.Dir("",
		s.Dir(".git", s.File("index", []byte(index))), s.File(".gitignore", []byte("build/\n")),
		s.Dir("build", build...), s.File("new.go", nil), s.File("z.go", nil))
	changes := r.commit(s, s.Root(workspace, []byte("transcript"))).GetChangedFiles()
	var paths []string
	for _, file := range changes.GetFiles() {
		paths = append(paths, file.GetPath())
	}
	want := []string{"build/keep", "z.go", ".gitignore", "new.go", "build/0000.o"}
	if len(paths) != 1000 || !changes.GetTruncated() || !slices.Equal(paths[:len(want)], want) {
		t.Errorf("got %d files, which start with %q; truncated: %v", len(paths), paths[:min(len(paths), len(want))], changes.GetTruncated())
	}
}

func TestChangedFilesFindEditsInARepositoryBelowTheTop(t *testing.T) {
	r := start(t)
	s := r.newSession()
	index := files.Shell(t, t.TempDir(), "git init -q .; touch main.go; git add .; cat .git/index")
	clone := func(content string) snapshot.Entry {
		return s.Dir("src", s.Dir("app", s.Dir(".git", s.File("index", []byte(index))), s.File("main.go", []byte(content))))
	}
	r.commit(s, s.Root(s.Dir("", clone("old")), []byte("transcript")))
	var data []snapshot.Entry
	for i := range 1500 {
		data = append(data, s.File(fmt.Sprintf("%04d.csv", i), nil))
	}
	changes := r.commit(s, s.Root(s.Dir("", s.Dir("data", data...), clone("new")), []byte("transcript"))).GetChangedFiles()
	if first := changes.GetFiles()[0].GetPath(); first != "src/app/main.go" || !changes.GetTruncated() {
		t.Errorf("the list starts with %s; truncated: %v", first, changes.GetTruncated())
	}
}
