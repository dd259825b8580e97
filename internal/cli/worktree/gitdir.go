package worktree

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// gitDir is where a work tree's repository is. The two differ for a linked work tree.
type gitDir struct {
	own, common string
	// inPlace is set if .git is the directory itself, and relative if it names it by a relative path.
	inPlace, relative bool
}

// readPathFile reads a file that holds a path, and resolves it.
func readPathFile(file, prefix string) (path string, relative bool) {
	text, err := os.ReadFile(file)
	path, ok := strings.CutPrefix(strings.TrimSpace(string(text)), prefix)
	if err != nil || !ok {
		return "", false
	}
	if filepath.IsAbs(path) {
		return path, false
	}
	return filepath.Join(filepath.Dir(file), path), true
}

// findGit returns nil if dir has no .git that leads to a repository.
func findGit(dir string) *gitDir {
	g := &gitDir{own: filepath.Join(dir, ".git")}
	info, err := os.Lstat(g.own)
	if err != nil {
		return nil
	}
	g.inPlace = info.IsDir()
	if info.Mode().IsRegular() {
		g.own, g.relative = readPathFile(g.own, "gitdir: ")
	}
	g.common, _ = readPathFile(filepath.Join(g.own, "commondir"), "")
	if g.common == "" {
		g.common = g.own
	}
	if !g.inPlace && (g.own == "" || !isGitDir(g.common)) {
		return nil
	}
	return g
}

func (g *gitDir) path(name string) string {
	if name == "index" {
		return filepath.Join(g.own, name)
	}
	return filepath.Join(g.common, name)
}

func isGitDir(dir string) bool {
	return !slices.ContainsFunc([]string{"HEAD", "objects", "refs"}, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err != nil
	})
}

// perWorkTree matches what, in a repository, belongs to its main work tree alone.
var perWorkTree = regexp.MustCompile(`^([A-Z_]+|index|sharedindex\..*|config\.worktree|logs/HEAD|worktrees|modules|rebase-.*|sequencer|info/sparse-checkout|refs/(bisect|worktree|rewritten))$`)

// git adds the .git of a work tree. One that points out of what is sent is replaced by a repository of its own.
func (p *packer) git(dir, prefix string) error {
	g := findGit(dir)
	name := prefix + ".git"
	switch {
	case g == nil:
		p.note("left out %s, which leads to no repository", name)
		return nil
	case g.relative && g.own == g.common && strings.HasPrefix(g.own, p.top+string(filepath.Separator)):
		return p.add(filepath.Join(dir, ".git"), name, nil)
	case g.inPlace && g.own == g.common:
		if err := p.add(g.own, name+"/", nil); err != nil {
			return err
		}
		return p.gitTree(g.own, name+"/", nil)
	}
	p.note("%s points elsewhere, so a copy of that repository took its place", name)
	if g.own != g.common {
		if err := p.gitTree(g.common, name+"/", perWorkTree.MatchString); err != nil {
			return err
		}
	}
	return p.gitTree(g.own, name+"/", func(inside string) bool {
		return slices.Contains([]string{"commondir", "gitdir", "locked", "modules", "worktrees"}, inside)
	})
}

// gitTree adds what a repository holds. omit is set for one that is moved into its work tree.
func (p *packer) gitTree(top, prefix string, omit func(inside string) bool) error {
	top, err := realPath(top)
	if err != nil {
		return err
	}
	return filepath.WalkDir(top, func(path string, entry os.DirEntry, err error) error {
		if err != nil || path == top {
			return err
		}
		inside := filepath.ToSlash(path[len(top)+1:])
		base := entry.Name()
		name := prefix + inside
		within := "/" + inside
		switch omitted := omit != nil && omit(inside); {
		case omitted && entry.IsDir():
			return filepath.SkipDir
		case omitted:
			return nil
		case entry.IsDir():
			return p.add(path, name+"/", nil)
		case base == "FETCH_HEAD", strings.Contains(within, "/logs/") && !isGitDir(filepath.Dir(path)):
			return p.add(path, name, p.withoutCredentials(name, cleanURLs))
		case strings.HasSuffix(within, "/objects/info/alternates"):
			p.note("%s borrows objects from a repository that is not sent: run `git repack -a -d` first", name)
		case strings.Contains(within, "/refs/") && !isGitDir(filepath.Dir(path)), strings.Contains(within, "/hooks/"):
			// A branch or a hook is sent as it is, even if its name has one of the words below.
		case strings.Contains(base, "credentials"), strings.Contains(base, "cookies"):
			p.note("left out %s, which holds credentials", name)
			return nil
		case strings.Contains(base, "config"), strings.HasSuffix(base, ".inc"):
			clean := p.withoutCredentials(name, cleanConfig)
			if omit == nil {
				return p.add(path, name, clean)
			}
			return p.add(path, name, func(text string) string { return placeSettings.ReplaceAllString(clean(text), "") })
		}
		return p.add(path, name, nil)
	})
}

// placeSettings matches the settings that say where a repository's work tree is.
var placeSettings = regexp.MustCompile(`(?im)^[ \t]*(worktree|bare)[ \t]*=.*\n?`)

func (p *packer) withoutCredentials(name string, clean func(string) string) func(string) string {
	return func(text string) string {
		cleaned := clean(text)
		if cleaned != text {
			p.note("removed credentials from the copy of %s", name)
		}
		return cleaned
	}
}
