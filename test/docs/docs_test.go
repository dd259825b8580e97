package docs

import (
	"bytes"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/test/markdown"
)

const (
	root  = "../.."
	index = "docs/README.md"
)

var (
	// manualPath finds the path of a page, from the root or by way of "../". It passes over the paths of URLs.
	manualPath = regexp.MustCompile(`(?:^|[^\w/.-]|\.\./|\)/)(docs/[\w/.-]+\.(?:md|svg))(#[\w-]+)?`)
	// releasedMigration matches files that are never edited, and so may name a page that has moved.
	releasedMigration = regexp.MustCompile(`^internal/postgres/migrations/0000[1-4]_`)
)

func TestLinksResolve(t *testing.T) {
	for _, file := range sourceFiles(t) {
		if !isMarkdown(file) {
			continue
		}
		for _, link := range readPage(t, file).Links {
			target, anchor, local := resolve(t, file, link)
			if local {
				checkTarget(t, file, target, anchor)
			}
		}
	}
}

func TestPagesNamedInCodeExist(t *testing.T) {
	named := 0
	for _, file := range sourceFiles(t) {
		if releasedMigration.MatchString(file) {
			continue
		}
		content, err := os.ReadFile(filepath.Join(root, file))
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range manualPath.FindAllSubmatch(content, -1) {
			named++
			checkTarget(t, file, string(match[1]), string(bytes.TrimPrefix(match[2], []byte("#"))))
		}
	}
	if named == 0 {
		t.Error("no file names a page, so the pattern must be wrong")
	}
}

func TestEveryPageIsInTheIndex(t *testing.T) {
	listed := map[string]bool{index: true}
	for _, link := range readPage(t, index).Links {
		target, _, _ := resolve(t, index, link)
		listed[target] = true
	}
	for _, file := range sourceFiles(t) {
		if strings.HasPrefix(file, "docs/") && isMarkdown(file) && !listed[file] {
			t.Errorf("%s does not list %s", index, file)
		}
	}
}

// sourceFiles lists the regular files that git tracks or would track, as paths from the root.
func sourceFiles(t *testing.T) []string {
	t.Helper()
	list := exec.CommandContext(t.Context(), "git", "-C", root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	output, err := list.Output()
	if err != nil {
		t.Fatalf("list the files of the checkout with git: %v", err)
	}
	var files []string
	for file := range strings.SplitSeq(string(output), "\x00") {
		// Git still lists a file that has been deleted, until that is staged.
		info, err := os.Lstat(filepath.Join(root, file))
		if err == nil && info.Mode().IsRegular() {
			files = append(files, file)
		}
	}
	return files
}

// resolve returns the path from the root that a link in file leads to. A link to another site is not local.
func resolve(t *testing.T, file, link string) (target, anchor string, local bool) {
	t.Helper()
	address, err := url.Parse(link)
	switch {
	case err != nil:
		t.Errorf("%s: %v", file, err)
		return "", "", false
	case address.Scheme != "" || address.Host != "":
		return "", "", false
	case address.Path == "":
		return file, address.Fragment, true
	default:
		return path.Join(path.Dir(file), address.Path), address.Fragment, true
	}
}

// checkTarget reports a target that is missing, or that lacks the heading of a non-empty anchor.
func checkTarget(t *testing.T, file, target, anchor string) {
	t.Helper()
	if _, err := os.Stat(filepath.Join(root, target)); err != nil || !filepath.IsLocal(target) {
		t.Errorf("%s refers to %s, which is not in the repository", file, target)
		return
	}
	if anchor != "" && !(isMarkdown(target) && readPage(t, target).Anchors[anchor]) {
		t.Errorf("%s refers to %s, which has no heading #%s", file, target, anchor)
	}
}

func isMarkdown(file string) bool { return path.Ext(file) == ".md" }

func readPage(t *testing.T, file string) markdown.Page {
	t.Helper()
	return markdown.Read(t, filepath.Join(root, file))
}
