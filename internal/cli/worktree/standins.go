package worktree

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

// maxPointer is the largest that a pointer of Git LFS may be.
const maxPointer = 1024

var lfsPointer = regexp.MustCompile(`^version https://(git-lfs|hawser)\.github\.com/spec/v1\r?\n(.*\n)*oid sha256:[0-9a-f]{64}\r?\n`)

func isPointer(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	start, _ := io.ReadAll(io.LimitReader(file, maxPointer+1))
	return len(start) <= maxPointer && lfsPointer.Match(start)
}

// replacesContent reports whether incoming is only what git stores in the place of a
// filtered file, such as a pointer or a cipher text, while local has the file itself.
func replacesContent(ctx context.Context, local, incoming string, filtered bool) bool {
	if isPointer(incoming) {
		return !isPointer(local)
	}
	if !filtered {
		return false
	}
	g := askGit(ctx, filepath.Dir(local))
	if g == nil || !g.stores(incoming) {
		return false
	}
	// A filter that leaves this content as it is, as it does an empty file, has made no stand-in of it.
	blob, _ := g.rawID(incoming)
	current, _ := g.read("hash-object", "--", local)
	if raw, _ := g.rawID(local); raw == current {
		return false
	}
	return blob == current || !smudgesToItself(g, filepath.Base(local), blob)
}

func smudgesToItself(g *localGit, name, blob string) bool {
	from, to := io.Pipe()
	go func() { _ = to.CloseWithError(g.pipe(nil, to, "cat-file", "--filters", "--path="+g.prefix+name, blob)) }()
	defer func() { _ = from.Close() }()
	id, err := g.readFrom(from, "hash-object", "--no-filters", "--stdin")
	return err == nil && id == blob
}

// withoutStandIns drops the changes that would put a stand-in, which has been fetched to staged, in the place of a file.
func (p *puller) withoutStandIns(ctx context.Context, due []*Change, staged map[*Change]string) ([]*Change, error) {
	var overwritten []string
	for _, c := range due {
		if local, _, _ := p.local(c.Path); c.After.SHA256 != "" && local.SHA256 != "" && local != notAFile {
			overwritten = append(overwritten, c.Path)
		}
	}
	slices.Sort(overwritten)
	dir := p.root.Name()
	var filters map[string]map[string]string
	if g := askGit(ctx, dir); g != nil && len(overwritten) > 0 {
		var err error
		// Git reads the attributes within submodules too.
		filters, err = g.attributes(overwritten, "filter")
		if err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(due, func(c *Change) bool {
		_, overwrites := slices.BinarySearch(overwritten, c.Path)
		spared := overwrites && replacesContent(ctx, filepath.Join(dir, c.Path), filepath.Join(dir, staged[c]), filters[c.Path] != nil)
		if spared && p.Spared != nil {
			p.Spared(c.Path)
		}
		return spared
	}), nil
}
