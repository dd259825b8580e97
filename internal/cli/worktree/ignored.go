package worktree

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/turnstead/turnstead/internal/gitrules"
)

// globalIgnores returns the user's own patterns, if there are any. Without git, git's default applies.
func globalIgnores(ctx context.Context, dir string) []byte {
	g := askGit(ctx, dir)
	if g == nil {
		g = &localGit{ctx: ctx, dir: dir}
	}
	return g.userFile("core.excludesFile", "ignore")
}

// enclosingTop returns the top of the work tree that dir is or lies in, or "".
func enclosingTop(dir string) string {
	for top := dir; top != filepath.Dir(top); top = filepath.Dir(top) {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			return top
		}
	}
	return ""
}

// rulesAt includes the rules of the repository that dir lies in, unless they ignore all of dir.
func rulesAt(dir string, global []byte) (rules *gitrules.Rules, outerRulesHold bool, err error) {
	if at := enclosingTop(dir); at != "" && at != dir {
		rules, err = gitrules.New(global, filesOf(at))
		for _, name := range namesBelow(at, dir) {
			if err != nil {
				return nil, false, err
			}
			at = filepath.Join(at, name)
			rules, err = rules.Enter(name, filesOf(at))
		}
		if err != nil || !rules.Excluded() {
			return rules, true, err
		}
	}
	rules, err = gitrules.New(global, filesOf(dir))
	return rules, false, err
}

func namesBelow(top, dir string) []string {
	return strings.Split(strings.TrimPrefix(dir, top+"/"), "/")
}

// learnTracked asks the user's git which files it tracks in a directory, which is sent under
// prefix. Git knows every form of its index, and package gitrules only the usual ones.
func (p *packer) learnTracked(dir, prefix string) error {
	g := askGit(p.ctx, dir)
	if g == nil {
		return nil
	}
	names, err := g.list(nil, "ls-files", "-z")
	for _, name := range names {
		// On macOS, git may spell a name in another form than its directory does.
		for name = norm.NFC.String(prefix + name); name != "." && !p.tracked[name]; name = path.Dir(name) {
			p.tracked[name] = true
		}
	}
	return err
}

// ignores reports whether an entry, which would be sent under name, is left out.
func (p *packer) ignores(rules *gitrules.Rules, entry os.DirEntry, name string) bool {
	return !p.All && rules.Ignores(entry.Name(), entry.IsDir()) && !p.tracked[norm.NFC.String(strings.TrimSuffix(name, "/"))]
}

// addEnclosing tells the workspace of the repository that the directory lies in, if it is not that repository's top.
func (p *packer) addEnclosing() error {
	top := enclosingTop(p.top)
	if info, err := os.Lstat(filepath.Join(p.top, path.Dir(gitrules.EnclosingFile))); top == "" || top == p.top || err == nil && !info.IsDir() {
		return nil
	}
	names := namesBelow(top, p.top)
	enclosing := gitrules.Enclosing{Prefix: strings.Join(names, "/"), Patterns: make([]string, 1+len(names))}
	if p.outerRulesHold {
		var err error
		enclosing.Patterns, err = patternsAbove(top, names)
		if err != nil {
			return err
		}
	}
	if g := askGit(p.ctx, p.top); g != nil {
		var err error
		enclosing.Tracked, err = g.list(nil, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
		if err != nil {
			return err
		}
	}
	text := enclosing.Encode()
	if len(text) > gitrules.MaxEnclosingBytes {
		// Without the list of tracked files, the patterns would hide changes to those.
		p.note("the ignore rules of %s are too large to send, so diffs will show what they ignore", top)
		text = gitrules.Enclosing{Prefix: enclosing.Prefix, Patterns: make([]string, 1+len(names))}.Encode()
	}
	return p.addText(gitrules.EnclosingFile, string(text))
}

func patternsAbove(top string, names []string) ([]string, error) {
	exclude, err := filesOf(top)(".git/info/exclude", gitrules.MaxEnclosingBytes)
	patterns := []string{string(exclude)}
	for i := 0; i < len(names) && err == nil; i++ {
		var text []byte
		text, err = filesOf(filepath.Join(top, filepath.Join(names[:i]...)))(".gitignore", gitrules.MaxEnclosingBytes)
		patterns = append(patterns, string(text))
	}
	return patterns, err
}

func filesOf(dir string) gitrules.Files {
	git := findGit(dir)
	return func(name string, limit int64) ([]byte, error) {
		path := filepath.Join(dir, name)
		if inside, ok := strings.CutPrefix(name, ".git/"); ok {
			if git == nil {
				return nil, nil
			}
			path = git.path(inside)
		}
		info, err := os.Lstat(path)
		switch {
		case isMissing(err):
			return nil, nil
		case err != nil || !info.Mode().IsRegular():
			return nil, err
		case info.Size() > limit:
			return nil, fmt.Errorf("%s is over %d bytes, so what git ignores cannot be told: shorten it", path, limit)
		}
		return os.ReadFile(path)
	}
}
