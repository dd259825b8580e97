// Package files makes and describes directories and archives, for tests.
package files

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Shell runs a script in dir, apart from the user's git settings, and returns its stdout.
func Shell(tb testing.TB, dir, script string) string {
	tb.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(tb.Context(), "bash", "-euc", script)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "LC_ALL=C",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
	output, err := cmd.Output()
	if err != nil {
		tb.Fatalf("%v: %s%s\nin: %s", err, output, &stderr, script)
	}
	return string(output)
}

// Make returns a new directory in which a script has run.
func Make(tb testing.TB, script string) string {
	tb.Helper()
	dir := tb.TempDir()
	Shell(tb, dir, script)
	return dir
}

// Describe gives a line for each entry below dir, with its mode and content, less those of the given names.
func Describe(tb testing.TB, dir string, except ...string) string {
	tb.Helper()
	var text strings.Builder
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == dir {
			return err
		}
		for _, name := range except {
			if entry.Name() == name && entry.IsDir() {
				return filepath.SkipDir
			}
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		var content []byte
		target, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			content, err = os.ReadFile(path)
		}
		fmt.Fprintf(&text, "%q %v %q %.8x\n", path[len(dir)+1:], info.Mode(), target, sha256.Sum256(content))
		return err
	})
	if err != nil {
		tb.Fatal(err)
	}
	return text.String()
}

// Tar makes an archive of entries written as "dir/", "file=content", "link->target" or "name=>hard link".
func Tar(entries ...string) []byte {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, entry := range entries {
		h, content := &tar.Header{Name: entry, Typeflag: tar.TypeDir, Mode: 0o755}, ""
		name, rest, isFile := strings.Cut(entry, "=")
		if first, isLink := strings.CutPrefix(rest, ">"); isLink {
			h = &tar.Header{Name: name, Typeflag: tar.TypeLink, Linkname: first}
		} else if isFile {
			h, content = &tar.Header{Name: name, Typeflag: tar.TypeReg, Mode: 0o644, Size: int64(len(rest))}, rest
		} else if name, target, ok := strings.Cut(entry, "->"); ok {
			h = &tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target}
		}
		if err := w.WriteHeader(h); err != nil {
			panic(err)
		}
		_, _ = w.Write([]byte(content))
	}
	_ = w.Close()
	return archive.Bytes()
}
