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
		return p.gitTree(g.own, name+"/", dir, nil)
	}
	p.note("%s points elsewhere, so a copy of that repository took its place", name)
	if g.own != g.common {
		if err := p.gitTree(g.common, name+"/", dir, perWorkTree.MatchString); err != nil {
			return err
		}
	}
	return p.gitTree(g.own, name+"/", dir, func(inside string) bool {
		return slices.Contains([]string{"commondir", "gitdir", "locked", "modules", "worktrees"}, inside)
	})
}

// gitTree adds what a repository holds. workTree is empty for a bare one. omit is set for one that is moved into its work tree.
func (p *packer) gitTree(top, prefix, workTree string, omit func(inside string) bool) error {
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
			return p.addConfig(path, name, top, workTree, omit != nil)
		}
		return p.add(path, name, nil)
	})
}

// addConfig adds a file of settings from the git directory top. For a repository's main one, it adds its conversions too.
func (p *packer) addConfig(path, name, top, workTree string, moved bool) error {
	c, err := p.conversionsFor(path, top, workTree)
	if err != nil {
		return err
	}
	err = p.add(path, name, func(text string) string {
		text = p.withoutCredentials(name, cleanConfig)(text)
		if moved {
			text = placeSettings.ReplaceAllString(text, "")
		}
		if c != nil {
			text = c.editConfig(text)
		}
		return text
	})
	if err != nil || c == nil {
		return err
	}
	return p.addConversions(c, strings.TrimSuffix(name, "config"))
}

// conversionsFor returns nil unless path is the main config of a repository that has a work tree.
func (p *packer) conversionsFor(path, top, workTree string) (*conversions, error) {
	gitDir, sentAt := filepath.Dir(path), ".git"
	if filepath.Base(path) != "config" || !isGitDir(gitDir) || workTree == "" {
		return nil, nil
	}
	if gitDir != top {
		// A submodule's repository lies in that of its parent, and says where its own work tree is.
		relative := (&localGit{ctx: p.ctx, dir: gitDir}).setting("--file", path, "core.worktree")
		workTree = filepath.Join(gitDir, relative)
		sentAt, _ = filepath.Rel(workTree, gitDir)
	}
	g := askGit(p.ctx, workTree)
	if g == nil || g.prefix != "" || findGit(workTree) == nil {
		return nil, nil
	}
	return conversionsOf(g, gitDir, sentAt)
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
